"""A checkpoint on an engine's own host that follows the versions which a trainer publishes.

Version N lies in the folder `weight_v00000N` of a shared source, as a full checkpoint or as a delta from version N - 1.
Version 0 is the checkpoint that the engine started from.
"""

import contextlib
import fcntl
import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from rollout_runtime.errors import BadWeights
from rollout_runtime.weights.checkpoint import INDEX, PULL_STATE, check_against_model, read_shapes, weight_files
from rollout_runtime.weights.delta import Delta

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class LocalCheckpoint:
    """All the workers of a host may pull at once: one does the work, and the others find it done."""

    def __init__(self, folder: Path, source: Path, base: Path) -> None:
        if folder.resolve() in (base.resolve(), source.resolve()) or folder.resolve().parent == source.resolve():
            raise BadWeights(f"A pull would overwrite the checkpoints in {folder}. Give it a folder of its own.")
        self._folder, self._source, self._base = folder, source, base
        self._state = folder / PULL_STATE

    def pull(self, target: int) -> None:
        """After a failure the folder holds an earlier version or none, and a later pull repairs it."""
        with self._locked(fcntl.LOCK_EX):
            version, deltas, held = target, [], self._held()
            self._require_published(target)
            while version != held:
                published = self._require_published(version)
                if version == 0 or not (delta := Delta.read(published, version)):
                    self._copy(version)
                    break
                deltas.append(delta)
                version -= 1
            for delta in reversed(deltas):
                version += 1
                with self._becoming(version):
                    delta.apply(self._folder)

    @contextlib.contextmanager
    def files_of(self, version: int) -> Iterator[list[Path]]:
        """No pull changes them meanwhile."""
        with self._locked(fcntl.LOCK_SH):
            if self._held() != version:
                raise BadWeights(f"{self._folder} does not hold version {version}. Pull it again.")
            yield weight_files(self._folder)

    def _published(self, version: int) -> Path:
        return self._source / f"weight_v{version:06}" if version else self._base

    def _require_published(self, version: int) -> Path:
        if not (folder := self._published(version)).is_dir():
            raise BadWeights(f"Version {version} is missing: this host sees no folder {folder}.")
        return folder

    def _copy(self, version: int) -> None:
        published = self._published(version)
        shapes = read_shapes(published)
        check_against_model(shapes, str(self._base), str(published))
        with self._becoming(version):
            for old in (self._folder / INDEX, *self._folder.glob("*.safetensors")):
                old.unlink(missing_ok=True)
            for file in filter(Path.is_file, published.iterdir()):
                (self._folder / file.name).unlink(missing_ok=True)  # it may be a link to another checkpoint
                shutil.copyfile(file, self._folder / file.name)
            if any(
                file.stat().st_size != (self._folder / file.name).stat().st_size for file in weight_files(published)
            ):
                raise BadWeights(f"The copy of {published} was cut short. Pull it again.")

    def _held(self) -> int | None:
        """An earlier run leaves the same numbers for other weights, and a host that went down may have lost writes."""
        try:
            state = json.loads(self._state.read_bytes())
            version = int(state["version"])
            is_pruned = not self._published(version).exists() and state["source"] == str(self._source.resolve())
            return (
                version if state["boot"] == _boot() and (is_pruned or state["from"] == self._stamp(version)) else None
            )
        except (FileNotFoundError, ValueError, KeyError):
            return None

    def _stamp(self, version: int) -> str:
        files = sorted(self._published(version).resolve().glob("*.safetensors*"))
        listing = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()

    @contextlib.contextmanager
    def _becoming(self, version: int) -> Iterator[None]:
        state = {"version": f"{version:06}", "from": self._stamp(version), "boot": _boot()}
        state["source"] = str(self._source.resolve())
        self._state.unlink(missing_ok=True)
        yield
        self._state.write_text(json.dumps(state))

    @contextlib.contextmanager
    def _locked(self, mode: int) -> Iterator[None]:
        self._state.parent.mkdir(parents=True, exist_ok=True)
        with self._state.with_name("lock").open("a+") as lock:
            fcntl.flock(lock, mode)
            yield


def _boot() -> str:
    return _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else ""
