"""Keeps the replies of an engine's workers in step after one of them has reported an error.

vLLM stops reading at the first error, so the later workers' replies are taken for those to the next call. After a
refused pull or bucket, the next call would fail in its place, and a later error would be seen one call too late.
A newer vLLM numbers its calls, and needs no patch.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vllm.v1.executor.multiproc_executor import MultiprocExecutor, WorkerProc

from rollout_runtime import releases
from rollout_runtime.plugin import patch


@dataclass
class _Replies:
    """Of one worker, during one call."""

    queues: Sequence[Any]
    rank: int
    unread: Counter[int]
    all_reply: bool

    def dequeue(self, timeout: float | None = None) -> tuple[Any, Any]:
        while self.unread[self.rank]:
            self.queues[self.rank].dequeue(timeout=timeout)
            self.unread[self.rank] -= 1
        status, result = self.queues[self.rank].dequeue(timeout=timeout)
        if self.all_reply and status != WorkerProc.ResponseStatus.SUCCESS:
            self.unread.update(range(self.rank + 1, len(self.queues)))
        return status, result


class _InStep:
    """The executor, with other queues for the replies."""

    def __init__(self, executor: Any, all_reply: bool) -> None:
        self._executor = executor
        queues, unread = executor.response_mqs, vars(executor).setdefault("_unread_replies", Counter())
        self.response_mqs = [_Replies(queues, rank, unread, all_reply) for rank in range(len(queues))]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._executor, name)


def install() -> None:
    call: Any = MultiprocExecutor.collective_rpc
    if call.__module__ == __name__ or releases.numbers_calls_to_workers(call):
        return

    def collective_rpc(self: MultiprocExecutor, *args: Any, **options: Any) -> Any:
        is_gathered = options.get("kv_output_aggregator") or options.get("ec_output_aggregator")
        return call(_InStep(self, bool(is_gathered) or options.get("unique_reply_rank") is None), *args, **options)

    patch(MultiprocExecutor, collective_rpc=collective_rpc)
