"""Lets preempted requests finish before a pause that waits for the running ones.

vLLM counts only those that hold their cache. The others would go on after the update, with two versions in one reply.
"""

from typing import Any

from vllm.v1.core.sched.interface import PauseState
from vllm.v1.core.sched.scheduler import Scheduler

from rollout_runtime import releases
from rollout_runtime.plugin import patch


def install() -> None:
    schedule, count = Scheduler.schedule, Scheduler.get_num_unfinished_requests

    def schedule_preempted(scheduler: Any, *args: Any, **kwargs: Any) -> Any:
        if not _left_behind(scheduler):
            return schedule(scheduler, *args, **kwargs)
        queues = releases.queues_held_by_a_pause(scheduler)
        unbegun = [(queue, [each for each in queue if not each.num_preemptions]) for queue in queues]
        for queue, requests in unbegun:
            queue.remove_requests(requests)
        scheduler.set_pause_state(PauseState.UNPAUSED)
        try:
            return schedule(scheduler, *args, **kwargs)
        finally:
            scheduler.set_pause_state(PauseState.PAUSED_NEW)
            for queue, requests in unbegun:
                for request in requests:
                    queue.add_request(request)

    def count_with_preempted(scheduler: Scheduler) -> int:
        return count(scheduler) + _left_behind(scheduler)

    patch(Scheduler, schedule=schedule_preempted, get_num_unfinished_requests=count_with_preempted)


def _left_behind(scheduler: Scheduler) -> int:
    if scheduler.pause_state != PauseState.PAUSED_NEW:
        return 0
    return sum(each.num_preemptions > 0 for queue in releases.queues_held_by_a_pause(scheduler) for each in queue)
