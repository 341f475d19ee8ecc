"""A delta checkpoint, as slime publishes it, and how it is applied to the files of a full one.

Its index says how it is encoded. Each tensor in its shards is the zstd-compressed change to the bytes of the tensor of
that name, and each shard's metadata has the checksums of the results.
"""

import json
import os
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import blake3
import numpy as np
import xxhash
import zstandard
from numpy.typing import NDArray

from rollout_runtime.errors import BadWeights
from rollout_runtime.weights.checkpoint import INDEX, read_shapes, weight_files

Bytes = NDArray[np.uint8]
_THREADS = min(16, os.cpu_count() or 1)


def _xor(old: Bytes, change: bytes) -> Bytes:
    if len(change) != old.size:
        raise ValueError(f"it has {len(change)} bytes for {old.size}")
    old ^= np.frombuffer(change, np.uint8)
    return old


def _overwrite(old: Bytes, change: bytes) -> Bytes:
    """A count, that many positions, and a byte for each."""
    count = int.from_bytes(change[:4], "little")
    old[np.frombuffer(change, "<u4", count, 4)] = np.frombuffer(change, np.uint8, count, 4 + 4 * count)
    return old


_ENCODINGS: Mapping[str, Callable[[Bytes, bytes], Bytes]] = {"xor": _xor, "overwrite": _overwrite}
_CHECKSUMS: Mapping[str, Callable[[Any], str]] = {
    "adler32": lambda data: f"{zlib.adler32(data):08x}",
    "blake3": lambda data: blake3.blake3(data).hexdigest(),
    "xxh3-128": xxhash.xxh3_128_hexdigest,
}


@dataclass(frozen=True)
class _Stored:
    """Where a tensor's bytes lie."""

    path: Path
    start: int
    size: int
    checksum: str | None

    def read(self) -> Bytes:
        return np.fromfile(self.path, np.uint8, self.size, offset=self.start)

    def write(self, data: Bytes) -> None:
        with self.path.open("r+b") as file:
            file.seek(self.start)
            file.write(data.data)


def _stored_in(folder: Path) -> dict[str, _Stored]:
    read_shapes(folder)  # refuses a shard that is missing or cut short
    found = {}
    for path in weight_files(folder):
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            checksums = header.pop("__metadata__", None) or {}
            for name, entry in header.items():
                start, end = entry["data_offsets"]
                found[name] = _Stored(path, file.tell() + start, end - start, checksums.get(name))
    return found


@dataclass(frozen=True)
class Delta:
    folder: Path
    encoding: str
    checksum_format: str
    changes: Mapping[str, _Stored]

    @classmethod
    def read(cls, folder: Path, version: int) -> Self | None:
        """None for a full checkpoint. Checks all that can be checked without the weights."""
        if not (folder / INDEX).exists():
            return None
        try:
            index = json.loads((folder / INDEX).read_bytes())
            about = index.get("metadata") or {}
            if "delta_encoding" not in about:
                return None
            step = int(about["base_version"]), int(about["version"])
            formats = about["delta_encoding"], about["checksum_format"], about["compression_format"]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise BadWeights(f"{folder / INDEX} is damaged ({error!r}). Publish it again.") from error
        if step != (version - 1, version):
            raise BadWeights(f"{folder} is out of order: it leads from version {step[0]} to {step[1]}.")
        for given, known in zip(formats, (_ENCODINGS, _CHECKSUMS, ["zstd"]), strict=True):
            if given not in known:
                raise BadWeights(f"{folder} uses the format {given!r}. Publish it with one of {', '.join(known)}.")
        changes = _stored_in(folder)
        if differing := changes.keys() ^ index["weight_map"].keys():
            raise BadWeights(f"The index and the shards of {folder} disagree on {min(differing)}. Publish it again.")
        return cls(folder, formats[0], formats[1], changes)

    def apply(self, checkpoint: Path) -> None:
        """In place. After an error, the checkpoint may have some of the changes."""
        tensors = _stored_in(checkpoint)
        if unknown := self.changes.keys() - tensors.keys():
            raise BadWeights(f"{self.folder} changes {min(unknown)}, which the checkpoint does not have.")
        with ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(lambda name: self._change(name, tensors[name]), self.changes))

    def _change(self, name: str, tensor: _Stored) -> None:
        change = self.changes[name]
        try:
            with zstandard.ZstdDecompressor().stream_reader(change.read().data) as reader:
                new = _ENCODINGS[self.encoding](tensor.read(), reader.readall())
        except (zstandard.ZstdError, ValueError, IndexError) as error:
            raise BadWeights(f"The change to {name} in {self.folder} is damaged ({error}).") from error
        if _CHECKSUMS[self.checksum_format](new.data) != change.checksum:
            raise BadWeights(
                f"{name} has the wrong checksum after {self.folder}. The delta is damaged, or was made from other "
                "weights than the engine's."
            )
        tensor.write(new)
