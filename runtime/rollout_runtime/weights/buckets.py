"""Tensors in buckets, and how a bucket is shown to an engine on the same host."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from rollout_runtime.weights.cuda_ipc import dtype_name, export_tensor

Bucket = dict[str, torch.Tensor]
_SHARED_MEMORY = Path("/dev/shm")


def buckets(tensors: Iterable[tuple[str, torch.Tensor]], limit: int) -> Iterator[Bucket]:
    """Keeps the order, so that vLLM can finish each layer early. A tensor over the limit travels alone."""
    bucket: Bucket = {}
    size = 0
    for name, tensor in tensors:
        if bucket and size + tensor.nbytes > limit:
            yield bucket
            bucket, size = {}, 0
        bucket[name] = tensor.detach().contiguous()
        size += tensor.nbytes
    if bucket:
        yield bucket


def describe(bucket: Mapping[str, torch.Tensor]) -> dict[str, Any]:
    return {
        "names": list(bucket),
        "dtype_names": [dtype_name(tensor.dtype) for tensor in bucket.values()],
        "shapes": [list(tensor.shape) for tensor in bucket.values()],
    }


def write_bucket(bucket: Mapping[str, torch.Tensor], path: Path) -> None:
    """Copies first, since safetensors refuses tensors that share memory, as tied embeddings do."""
    save_file({name: tensor.to("cpu", copy=True) for name, tensor in bucket.items()}, path)


class SharedBucket:
    """A bucket that other processes on this host can read for as long as this object lives."""

    def __init__(self, tensors: Iterable[tuple[str, torch.Tensor]]) -> None:
        self._bucket = {name: tensor.detach().contiguous() for name, tensor in tensors}
        if all(tensor.is_cuda for tensor in self._bucket.values()):
            self.transport = "ipc"
            handles = [export_tensor(tensor) for tensor in self._bucket.values()]
            self.details = {**describe(self._bucket), "ipc_handles": handles}
            return
        folder = tempfile.mkdtemp(prefix="rollout-weights-", dir=self._roomy_folder())
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        path = Path(folder, "bucket.safetensors")
        write_bucket(self._bucket, path)
        self.transport = "file"
        self.details = {**describe(self._bucket), "path": str(path)}

    def _roomy_folder(self) -> Path | None:
        """Shared memory where there is enough of it; containers often have 64 MB."""
        size = sum(tensor.nbytes for tensor in self._bucket.values())
        return _SHARED_MEMORY if _SHARED_MEMORY.is_dir() and shutil.disk_usage(_SHARED_MEMORY).free > 4 * size else None
