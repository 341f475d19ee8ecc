"""vLLM's own executor, with scripted replies in place of two workers.

On a newer vLLM, test_own_experts.py has two real workers refuse a bucket and take the next.
"""

import collections
import types

import pytest
from on_release import only_pinned
from rollout_runtime.plugin import replies
from vllm.v1.executor.multiproc_executor import MultiprocExecutor, WorkerProc

GOOD, BAD = WorkerProc.ResponseStatus.SUCCESS, WorkerProc.ResponseStatus.FAILURE


def executor_with(*workers):
    executor = object.__new__(MultiprocExecutor)
    executor.is_failed, executor.futures_queue = False, collections.deque()
    executor.rpc_broadcast_mq = types.SimpleNamespace(enqueue=lambda _: None)
    executor.response_mqs = [types.SimpleNamespace(dequeue=lambda timeout, own=own: own.pop(0)) for own in workers]
    return executor


def after_a_refusal():
    executor = executor_with([(BAD, "refused"), (GOOD, 0)], [(BAD, "refused"), (GOOD, 1)])
    with pytest.raises(RuntimeError, match="refused"):
        executor.collective_rpc("pull")
    return executor.collective_rpc("rank")


@only_pinned
def test_the_call_after_a_refusal_gets_its_own_replies(monkeypatch):
    with pytest.raises(RuntimeError, match="refused"):
        after_a_refusal()
    monkeypatch.setattr(MultiprocExecutor, "collective_rpc", MultiprocExecutor.collective_rpc)
    replies.install()
    assert after_a_refusal() == [0, 1]
    executor = executor_with([(BAD, "refused"), (GOOD, 0)], [(GOOD, 1)])
    with pytest.raises(RuntimeError, match="refused"):
        executor.collective_rpc("step", unique_reply_rank=0)
    assert executor.collective_rpc("rank") == [0, 1]
