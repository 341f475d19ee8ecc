"""Tensors in buckets, and how a bucket is shown to an engine on the same host."""

import functools
import math
import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from rollout_runtime.weights.cuda_ipc import dtype_name, export_tensor
from rollout_runtime.weights.transfer import BUCKET_FOLDER_PREFIX

Bucket = dict[str, torch.Tensor]
_SHARED_MEMORY = Path("/dev/shm")
_ALIGNMENT = 16


def buckets(tensors: Iterable[tuple[str, torch.Tensor]], limit: int) -> Iterator[Bucket]:
    """Keeps the order, so that vLLM can finish each layer early. A tensor over the limit travels alone.

    Each is copied as it comes, since a sender may gather the next one into the same buffer.
    """
    bucket: Bucket = {}
    size = 0
    for name, tensor in tensors:
        if bucket and size + tensor.nbytes > limit:
            yield bucket
            bucket, size = {}, 0
        bucket[name] = tensor.detach().clone(memory_format=torch.contiguous_format)
        size += tensor.nbytes
    if bucket:
        yield bucket


def describe(bucket: Mapping[str, torch.Tensor]) -> dict[str, Any]:
    return {
        "names": list(bucket),
        "dtype_names": [dtype_name(tensor.dtype) for tensor in bucket.values()],
        "shapes": [list(tensor.shape) for tensor in bucket.values()],
    }


def pack(bucket: Mapping[str, torch.Tensor]) -> torch.Tensor:
    """The bytes of all the tensors in one, which takes one IPC handle or one broadcast."""
    pieces = []
    for tensor in bucket.values():
        pieces.append(tensor.detach().contiguous().view(-1).view(torch.uint8))
        if padding := -tensor.nbytes % _ALIGNMENT:
            pieces.append(pieces[-1].new_zeros(padding))
    return torch.cat(pieces)


def unpack(
    packed: torch.Tensor, names: Sequence[str], dtype_names: Sequence[str], shapes: Sequence[Sequence[int]]
) -> Iterator[tuple[str, torch.Tensor]]:
    """Copies, since vLLM keeps a tensor until the rest of its layer has come, perhaps in a later bucket."""
    start = 0
    for name, type_name, shape in zip(names, dtype_names, shapes, strict=True):
        dtype = getattr(torch, type_name)
        size = math.prod(shape) * dtype.itemsize
        yield name, packed[start : start + size].view(dtype).view(shape).clone()
        start += size + -size % _ALIGNMENT


def write_bucket(bucket: Mapping[str, torch.Tensor], path: Path) -> None:
    """Copies first, since safetensors refuses tensors that share memory, as tied embeddings do."""
    save_file({name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in bucket.items()}, path)


class SharedBucket:
    """A copy of a bucket, which other processes on this host can read for as long as this object lives.

    With `until_read` it has one reader, and lasts until that is done: torch sees to that on a GPU, and a file is left
    for `transfer.remove_read_file`.
    """

    def __init__(self, tensors: Iterable[tuple[str, torch.Tensor]], *, until_read: bool = False) -> None:
        bucket = dict(tensors)
        self.details = describe(bucket)
        if bucket and all(tensor.is_cuda for tensor in bucket.values()):
            self._packed = pack(bucket)
            self.transport = "ipc"
            self.details["handles"] = export_tensor(self._packed, until_read=until_read)
            return
        path = Path(_own_folder(_roomy_folder(bucket), os.getpid()).name, f"{uuid.uuid4().hex}.safetensors")
        if not until_read:
            weakref.finalize(self, path.unlink, missing_ok=True)
        write_bucket(bucket, path)
        self.transport = "file"
        self.details["path"] = str(path)


@functools.cache
def _own_folder(parent: Path | None, _process: int) -> "tempfile.TemporaryDirectory[str]":
    """It goes when the process ends, with the buckets that nobody read."""
    return tempfile.TemporaryDirectory(prefix=BUCKET_FOLDER_PREFIX, dir=parent)


def _roomy_folder(bucket: Bucket) -> Path | None:
    """Shared memory where there is enough of it; containers often have 64 MB."""
    size = sum(tensor.nbytes for tensor in bucket.values())
    return _SHARED_MEMORY if _SHARED_MEMORY.is_dir() and shutil.disk_usage(_SHARED_MEMORY).free > 4 * size else None
