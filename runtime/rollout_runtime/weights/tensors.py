"""The sync methods that take a trainer's tensors: on the same host, or by broadcast."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch

from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.network import LOOPBACK
from rollout_runtime.weights import checkpoint, transfer
from rollout_runtime.weights.broadcast import group_of
from rollout_runtime.weights.buckets import Bucket, SharedBucket, buckets, write_bucket
from rollout_runtime.weights.together import on_each

DEFAULT_BUCKET_BYTES = 512 * 2**20


class _TensorMethod:
    def __init__(self, tensors: Mapping[str, torch.Tensor], *, bucket_bytes: int = DEFAULT_BUCKET_BYTES) -> None:
        if not isinstance(tensors, Mapping) or bucket_bytes <= 0:
            raise InvalidRequest("Give tensors by name, as model.state_dict() does, and a positive bucket size.")
        self._tensors = tensors
        self._bucket_bytes = bucket_bytes

    def check(self, engine: Engine) -> None:
        shapes = {name: tuple(tensor.shape) for name, tensor in self._tensors.items()}
        checkpoint.check_against_engine(shapes, engine, "The set of tensors")
        transfer.require_receiver(engine)

    def save(self, folder: Path) -> None:
        for number, bucket in enumerate(self._buckets()):
            write_bucket(bucket, folder / f"model-{number:05}.safetensors")

    def _buckets(self) -> Iterator[Bucket]:
        return buckets(self._tensors.items(), self._bucket_bytes)


class FromTensors(_TensorMethod):
    """Tensors on the engines' host. Those on a GPU go by CUDA IPC, others through a file in shared memory."""

    def load(self, engines: Sequence[Engine], deadline: Deadline) -> None:
        with transfer.updating(engines, deadline):
            for bucket in self._buckets():
                shared = SharedBucket(bucket.items())
                on_each(engines, transfer.sender(shared.transport, shared.details, deadline))


class Broadcast(_TensorMethod):
    """A collective broadcast: by NCCL from tensors on a GPU, else by gloo. Engines reach this process at `host`."""

    def __init__(
        self, tensors: Mapping[str, torch.Tensor], *, bucket_bytes: int = DEFAULT_BUCKET_BYTES, host: str = LOOPBACK
    ) -> None:
        super().__init__(tensors, bucket_bytes=bucket_bytes)
        self._host = host

    def load(self, engines: Sequence[Engine], deadline: Deadline) -> None:
        remaining = self._buckets()
        first = next(remaining)
        devices = {tensor.device for tensor in first.values()}
        gpu = devices.pop() if all(device.type == "cuda" for device in devices) else None
        remaining = itertools.chain([first], remaining)
        del first
        with group_of(engines, self._host, gpu, deadline) as group, transfer.updating(engines, deadline):
            for bucket in remaining:
                group.send(bucket, engines, deadline)
