"""The sequence of every update: check, pause, load, reset the cache, publish the version, resume."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import InvalidRequest, RolloutError, WeightSyncError
from rollout_runtime.weights import checker, checkpoint, transfer
from rollout_runtime.weights.together import GRACE_SECONDS, on_each, within


class Loader(Protocol):
    def check(self, engine: Engine) -> None:
        """Raises if the engine could not take these weights. Changes nothing."""

    def load(self, engines: Sequence[Engine], deadline: Deadline) -> None:
        """Puts the weights into paused engines."""


class SyncMethod(Loader, Protocol):
    def save(self, folder: Path) -> None:
        """Writes the weights as a checkpoint, for an engine that starts later."""


class FromCheckpoint:
    """A safetensors checkpoint in a folder that this process and every engine can read."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).absolute()

    def check(self, engine: Engine) -> None:
        checkpoint.require_finished_pull(self.folder)
        checkpoint.check_against_engine(checkpoint.read_shapes(self.folder), engine, str(self.folder))

    def load(self, engines: Sequence[Engine], deadline: Deadline) -> None:
        on_each(engines, lambda engine: self._load(engine, deadline))

    def _load(self, engine: Engine, deadline: Deadline) -> None:
        if engine.metrics().speculates and transfer.has_receiver(engine):  # vLLM's reload leaves out the draft layers
            with transfer.updating([engine], deadline):
                for file in checkpoint.weight_files(self.folder):
                    transfer.send_bucket(engine, "file", {"path": str(file)}, deadline.remaining)
            return
        call = {"method": "reload_weights", "kwargs": {"weights_path": str(self.folder)}}
        engine.http.post("/collective_rpc", call, timeout=deadline.remaining)

    def save(self, folder: Path) -> None:
        for file in checkpoint.weight_files(self.folder):
            shutil.copyfile(file, folder / file.name)


def sync_weights(
    engines: Engine | Sequence[Engine],
    method: Loader,
    *,
    version: str,
    timeout: float,
    checksums: Mapping[str, str] | None = None,
) -> None:
    """Gives the engines new weights within `timeout` seconds, and wakes them if they sleep.

    Running requests are aborted and can be resumed; new ones wait. Weights that fail their check change nothing.
    After a later failure the engines may hold mixed weights, so they stay paused, under their old version.
    Cleaning up after it may take two seconds more. With `checksums`, from `weight_checksums`, it is also a failure if
    an engine then has other weights.
    """
    engines = [engines] if isinstance(engines, Engine) else engines
    if not engines or not isinstance(version, str) or not version or timeout <= 0:
        raise InvalidRequest("A weight sync needs at least one engine, a version string and a positive timeout.")
    deadline, with_grace = Deadline(timeout), Deadline(timeout + GRACE_SECONDS)
    engines = [within(with_grace, engine) for engine in engines]
    for engine in engines:
        method.check(engine)
        if checksums is not None:
            checker.require_checker(engine)
    with failing_as_update(version):
        on_each(engines, lambda engine: _pause_with_room_for_weights(engine, deadline))
        method.load(engines, deadline)
        if checksums is not None:
            on_each(engines, lambda engine: checker.compare(engine, checksums, deadline.remaining))
        publish(engines, version, deadline)
    on_each(engines, _serve_again)


def weight_checksums(engine: Engine, timeout: float = 600) -> dict[str, str]:
    """A checksum for each tensor on each worker. Those of engines with the same options can be compared."""
    if engine.metrics().asleep:
        raise InvalidRequest(f"{engine.url} is asleep, so its weights cannot be read. Wake it first.")
    return checker.read(engine, timeout)


def publish(engines: Sequence[Engine], version: str | None, deadline: Deadline) -> None:
    """Follows a load. Without the reset, a cached prompt would match neither the old weights nor the new."""
    on_each(engines, lambda engine: engine.reset_cache(deadline.remaining))
    if version is None:
        return
    before = {engine: engine.weight_version() for engine in engines}
    if deadline.passed:
        raise TimeoutError(f"it took more than {deadline.seconds:g} s")
    try:
        on_each(engines, lambda engine: engine.publish_version(version, deadline.remaining))
    except RolloutError:
        with contextlib.suppress(RolloutError):
            on_each(engines, lambda engine: engine.publish_version(before[engine]))
        raise


@contextlib.contextmanager
def failing_as_update(version: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise WeightSyncError(
            f"The update to version {version} failed: {error}\n"
            "The version was not published, and the engines stay paused. Sync again, or restart them."
        ) from error


def _pause_with_room_for_weights(engine: Engine, deadline: Deadline) -> None:
    if engine.metrics().asleep:
        engine.wake_parts(["weights"], deadline.remaining)
    engine.pause(timeout=deadline.remaining)


def _serve_again(engine: Engine) -> None:
    engine.wake_parts(["kv_cache"])
    engine.resume()
