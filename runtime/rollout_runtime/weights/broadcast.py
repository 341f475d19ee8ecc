"""The trainer's end of a broadcast: rank 0 of a group with every worker of the engines."""

import contextlib
import itertools
import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch

from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import RolloutError
from rollout_runtime.network import listen
from rollout_runtime.weights import transfer
from rollout_runtime.weights.buckets import Bucket, describe, pack
from rollout_runtime.weights.together import alongside, on_each
from rollout_runtime.weights.torch_group import Rendezvous, TorchGroup


class SendingGroup:
    """Over NCCL from a `gpu`, and else over gloo."""

    def __init__(self, gpu: torch.device | None) -> None:
        self.name = f"weights-{uuid.uuid4().hex}"
        self.gpu = gpu
        self._transport = "nccl" if gpu else "group"
        self._group: Any = None

    def connect(self, engines: Sequence[Engine], host: str, deadline: Deadline) -> None:
        if self.gpu:  # a trainer on a CPU needs no vLLM
            from rollout_runtime.weights.nccl_group import NcclGroup, require_nccl

            require_nccl()  # before the engines begin to wait for this rank
        *offsets, world_size = itertools.accumulate((each.world_size() for each in engines), initial=1)
        first_rank = dict(zip(engines, offsets, strict=True))
        listener = listen(host)
        backend = "nccl" if self.gpu else "gloo"
        at = Rendezvous(self.name, host, listener.getsockname()[1], world_size, backend, deadline.remaining)
        details = {name: value for name, value in vars(at).items() if name != "name"}

        def join(engine: Engine) -> None:
            own = {**details, "rank_offset": first_rank[engine]}
            transfer.join_group(engine, self.name, self._transport, own, deadline.remaining)

        def join_as_rank_zero() -> None:
            if not self.gpu:
                self._group = TorchGroup.join(at, 0, listener.detach())
                return
            self._group = NcclGroup(at, 0, self.gpu, listener)

        alongside(engines, join, join_as_rank_zero, deadline)

    def send(self, bucket: Bucket, engines: Sequence[Engine], deadline: Deadline) -> None:
        details = describe(bucket)
        if self.gpu:
            packed = pack({name: tensor.to(self.gpu) for name, tensor in bucket.items()})
            torch.cuda.current_stream(self.gpu).synchronize()
            details |= {"size": len(packed), "timeout": deadline.remaining}
            our_part = partial(self._group.broadcast, packed, deadline)
        else:
            our_part = partial(self._group.broadcast, (tensor.cpu() for tensor in bucket.values()))
        try:
            alongside(engines, transfer.sender(self._transport, details, deadline, self.name), our_part, deadline)
        except BaseException:
            self._group.close()  # the other engines take no call while they wait for this bucket
            raise

    def dissolve(self, engines: Sequence[Engine]) -> None:
        if self._group:
            self._group.close()
        with contextlib.suppress(RolloutError):
            on_each(engines, lambda engine: transfer.leave_group(engine, self.name))


_kept: dict[frozenset[str], SendingGroup] = {}
"""By the URLs of their engines. Making an NCCL group takes a second, and NCCL never frees all of one."""


@contextlib.contextmanager
def group_of(
    engines: Sequence[Engine], host: str, gpu: torch.device | None, deadline: Deadline
) -> Iterator[SendingGroup]:
    """The NCCL group of the last update serves again, unless an engine has come, gone or restarted."""
    urls = frozenset(engine.url for engine in engines)
    group = _kept.pop(urls, None)
    for other in [each for each in list(_kept) if not urls.isdisjoint(each)]:
        _kept.pop(other).dissolve(engines)
    try:
        if not (group and group.gpu == gpu and _has_all(group, engines, deadline)):
            if group:
                group.dissolve(engines)
            group = SendingGroup(gpu)
            group.connect(engines, host, deadline)
        yield group
    except BaseException:
        if group:
            group.dissolve(engines)
        raise
    if gpu:
        _kept[urls] = group
    else:
        group.dissolve(engines)


def _has_all(group: SendingGroup, engines: Sequence[Engine], deadline: Deadline) -> bool:
    return all(transfer.is_in_group(engine, group.name, deadline.remaining) for engine in engines)
