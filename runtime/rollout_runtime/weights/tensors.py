"""The sync methods that take a trainer's tensors: on the same host, or by broadcast."""

import contextlib
import itertools
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import InvalidRequest, RolloutError
from rollout_runtime.network import LOOPBACK, listen
from rollout_runtime.weights import checkpoint, transfer
from rollout_runtime.weights.buckets import Bucket, SharedBucket, buckets, describe, pack, write_bucket
from rollout_runtime.weights.together import alongside, on_each
from rollout_runtime.weights.torch_group import Rendezvous, TorchGroup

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
                on_each(engines, _sender(shared.transport, shared.details, deadline))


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
        sender = _GroupSender(self._host, engines, deadline, gpu)
        remaining = itertools.chain([first], remaining)
        del first
        with sender.connected(), transfer.updating(engines, deadline):
            for bucket in remaining:
                sender.broadcast(bucket)


class _GroupSender:
    """Rank 0 of a group that lasts for one update, so that engines may come and go between updates."""

    def __init__(self, host: str, engines: Sequence[Engine], deadline: Deadline, gpu: torch.device | None) -> None:
        self._name = f"weights-{uuid.uuid4().hex}"
        self._host = host
        self._engines = engines
        self._deadline = deadline
        self._gpu = gpu
        self._transport = "nccl" if gpu else "group"
        self._group: Any = None

    @contextlib.contextmanager
    def connected(self) -> Iterator[None]:
        try:
            self._connect()
            yield
        except BaseException:
            with contextlib.suppress(RolloutError):
                self._leave()
            raise
        self._leave()

    def broadcast(self, bucket: Bucket) -> None:
        details = describe(bucket)
        payload: Any = (tensor.cpu() for tensor in bucket.values())
        if self._gpu:
            payload = pack({name: tensor.to(self._gpu) for name, tensor in bucket.items()})
            torch.cuda.current_stream(self._gpu).synchronize()
            details["size"] = len(payload)
        receive = _sender(self._transport, details, self._deadline, self._name)
        try:
            alongside(self._engines, receive, lambda: self._group.broadcast(payload), self._deadline)
        except BaseException:
            self._group.close()  # the other engines take no call while they wait for this bucket
            raise

    def _connect(self) -> None:
        *offsets, world_size = itertools.accumulate((each.world_size() for each in self._engines), initial=1)
        first_rank = dict(zip(self._engines, offsets, strict=True))
        listener = listen(self._host)
        backend = "nccl" if self._gpu else "gloo"
        at = Rendezvous(
            self._name, self._host, listener.getsockname()[1], world_size, backend, self._deadline.remaining
        )
        details = {name: value for name, value in vars(at).items() if name != "name"}

        def join(engine: Engine) -> None:
            own = {**details, "rank_offset": first_rank[engine]}
            transfer.join_group(engine, self._name, self._transport, own, self._deadline.remaining)

        def join_as_rank_zero() -> None:
            if not self._gpu:
                self._group = TorchGroup.join(at, 0, listener.detach())
                return
            from rollout_runtime.weights.nccl_group import NcclGroup  # a trainer on a CPU needs no vLLM

            self._group = NcclGroup(at, 0, self._gpu, listener)

        alongside(self._engines, join, join_as_rank_zero, self._deadline)

    def _leave(self) -> None:
        if self._group:
            self._group.close()
        on_each(self._engines, lambda engine: transfer.leave_group(engine, self._name))


def _sender(
    transport: str, details: Mapping[str, Any], deadline: Deadline, group: str = ""
) -> Callable[[Engine], None]:
    return lambda engine: transfer.send_bucket(engine, transport, details, deadline.remaining, group)
