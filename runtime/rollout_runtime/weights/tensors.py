"""The sync methods that take a trainer's tensors: on the same host, or by broadcast."""

import contextlib
import functools
import itertools
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import torch

from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import InvalidRequest, RolloutError
from rollout_runtime.network import LOOPBACK, listen
from rollout_runtime.weights import checkpoint, transfer
from rollout_runtime.weights.buckets import Bucket, SharedBucket, buckets, describe, write_bucket
from rollout_runtime.weights.sync import on_each
from rollout_runtime.weights.torch_group import Rendezvous, TorchGroup

T = TypeVar("T")
DEFAULT_BUCKET_BYTES = 512 * 2**20


class _TensorMethod:
    def __init__(self, tensors: Mapping[str, torch.Tensor], *, bucket_bytes: int = DEFAULT_BUCKET_BYTES) -> None:
        if not isinstance(tensors, Mapping) or bucket_bytes <= 0:
            raise InvalidRequest("Give tensors by name, as model.state_dict() does, and a positive bucket size.")
        self._tensors = tensors
        self._bucket_bytes = bucket_bytes

    def check(self, engine: Engine) -> None:
        shapes = {name: tuple(tensor.shape) for name, tensor in self._tensors.items()}
        checkpoint.check_against_model(shapes, engine.model(), "The set of tensors")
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
                on_each(engines, _sender(shared.transport, shared.details, deadline))


class Broadcast(_TensorMethod):
    """A collective broadcast: by NCCL from tensors on a GPU, else by gloo. Engines reach this process at `host`."""

    def __init__(
        self, tensors: Mapping[str, torch.Tensor], *, bucket_bytes: int = DEFAULT_BUCKET_BYTES, host: str = LOOPBACK
    ) -> None:
        super().__init__(tensors, bucket_bytes=bucket_bytes)
        self._host = host

    def load(self, engines: Sequence[Engine], deadline: Deadline) -> None:
        on_gpu = all(tensor.is_cuda for tensor in self._tensors.values())
        group = (_NcclSender if on_gpu else _GlooSender)(self._host, engines, deadline)
        try:
            group.connect()
            with transfer.updating(engines, deadline):
                for bucket in self._buckets():
                    receive = _sender(group.transport, describe(bucket), deadline, group.name)
                    _alongside(engines, receive, functools.partial(group.broadcast, bucket))
        except BaseException:
            with contextlib.suppress(RolloutError):
                group.leave()
            raise
        group.leave()


class _GroupSender:
    """Rank 0 of a group that lasts for one update, so that engines may come and go between updates."""

    transport: str

    def __init__(self, host: str, engines: Sequence[Engine], deadline: Deadline) -> None:
        self.name = f"weights-{uuid.uuid4().hex}"
        self._host = host
        self._engines = engines
        self._deadline = deadline
        *first_ranks, self._world_size = itertools.accumulate((each.world_size() for each in engines), initial=1)
        self._first_rank = dict(zip(engines, first_ranks, strict=True))

    def leave(self) -> None:
        on_each(self._engines, lambda engine: transfer.leave_group(engine, self.name))

    def _meet(self, details: Mapping[str, Any], join_as_rank_zero: Callable[[], T]) -> T:
        def join(engine: Engine) -> None:
            own = {**details, "world_size": self._world_size, "rank_offset": self._first_rank[engine]}
            transfer.join_group(engine, self.name, self.transport, own, self._deadline.remaining)

        return _alongside(self._engines, join, join_as_rank_zero)


class _GlooSender(_GroupSender):
    transport = "group"

    def connect(self) -> None:
        listener = listen(self._host)
        port = listener.getsockname()[1]
        at = Rendezvous(self.name, self._host, port, self._world_size, "gloo", self._deadline.remaining)
        details = {"host": at.host, "port": at.port, "backend": at.backend, "timeout": at.timeout}
        self._group = self._meet(details, lambda: TorchGroup.join(at, 0, listener.detach()))

    def broadcast(self, bucket: Bucket) -> None:
        self._group.broadcast(tensor.cpu() for tensor in bucket.values())


class _NcclSender(_GroupSender):
    transport = "nccl"

    def connect(self) -> None:
        from vllm.distributed.weight_transfer.nccl_common import trainer_init

        with listen(self._host) as probe:
            details = {"master_address": self._host, "master_port": probe.getsockname()[1]}
        self._group = self._meet(details, lambda: trainer_init({**details, "world_size": self._world_size}))

    def broadcast(self, bucket: Bucket) -> None:
        stream = torch.cuda.current_stream()
        for tensor in bucket.values():
            self._group.broadcast(tensor, src=0, stream=stream)

    def leave(self) -> None:
        super().leave()
        if hasattr(self, "_group"):
            self._group.destroy()


def _sender(
    transport: str, details: Mapping[str, Any], deadline: Deadline, group: str = ""
) -> Callable[[Engine], None]:
    return lambda engine: transfer.send_bucket(engine, transport, details, deadline.remaining, group)


def _alongside(engines: Sequence[Engine], their_part: Callable[[Engine], None], our_part: Callable[[], T]) -> T:
    """Runs both sides of a collective call. Ours stays on this thread, which has the trainer's GPU selected."""
    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(on_each, engines, their_part)
        try:
            return our_part()
        finally:
            theirs.result()  # an engine's error explains ours, so it takes its place
