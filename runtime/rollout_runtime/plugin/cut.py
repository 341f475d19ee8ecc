"""Tells a trainer what top-k and top-p cut away, so that its logprobs and the engine's mean the same.

vLLM's `processed_logprobs` are those after the cut, which a trainer can match only if it knows the tokens that were
kept. So a request either asks for those tokens, or gets the logprobs from before the cut. That is what SGLang does.

vLLM's own `--return-sampling-mask` holds for a whole server, which then refuses greedy requests and those without a
top-k, and it excludes speculation and the first model runner. Only its way from the worker to the reply is used here.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from vllm.v1.core.sched.output import SchedulerOutput
from vllm.v1.core.sched.scheduler import Scheduler
from vllm.v1.outputs import AsyncModelRunnerOutput, ModelRunnerOutput, SamplingMaskLists
from vllm.v1.worker.worker_base import WorkerBase, WorkerWrapperBase

from rollout_runtime import releases
from rollout_runtime.plugin import KEPT_TOKENS, patch
from rollout_runtime.plugin.cut_recorder import Recorder


def install() -> None:
    start_scheduler, execute_model = Scheduler.__init__, WorkerWrapperBase.execute_model
    requests = _CutRequests()

    @functools.wraps(start_scheduler)
    def start_passing_on_masks(scheduler: Scheduler, *args: Any, **kwargs: Any) -> None:
        start_scheduler(scheduler, *args, **kwargs)
        patch(scheduler, return_sampling_mask=True)

    def follow_and_execute(worker: WorkerWrapperBase, scheduled: SchedulerOutput) -> Any:
        requests.follow(scheduled)
        return execute_model(worker, scheduled)

    def sample_tokens(worker: Any, *args: Any, **kwargs: Any) -> Any:
        asks, model = requests.in_step, worker.vllm_config.model_config
        if not asks or model.logprobs_mode != "processed_logprobs" or model.return_sampling_mask:
            return worker.worker.sample_tokens(*args, **kwargs)
        with Recorder(worker.worker.model_runner, wants_kept=any(asks.values())) as recorder:
            output = worker.worker.sample_tokens(*args, **kwargs)
        amend = functools.partial(_amend, asks, requests.cut_in_step(model.get_vocab_size()), recorder)
        return _Later(output, amend) if isinstance(output, AsyncModelRunnerOutput) else output and amend(output)

    patch(Scheduler, __init__=start_passing_on_masks)
    patch(WorkerWrapperBase, execute_model=follow_and_execute)
    releases.require(WorkerBase, "sample_tokens")
    WorkerWrapperBase.sample_tokens = sample_tokens  # type: ignore[attr-defined]  # else it passes the call on


class _CutRequests:
    """The requests that have a cut or ask for their kept tokens, each with whether it asks."""

    def __init__(self) -> None:
        self._running: dict[str, bool] = {}
        self._params: dict[str, Any] = {}
        self.in_step: dict[str, bool] = {}

    def follow(self, scheduled: SchedulerOutput) -> None:
        for request_id in scheduled.finished_req_ids:
            self._running.pop(request_id, None)
            self._params.pop(request_id, None)
        for request in scheduled.scheduled_new_reqs:
            params = request.sampling_params
            asks = bool(params and (params.extra_args or {}).get(KEPT_TOKENS))
            if params and (asks or params.top_k > 0 or params.top_p < 1):
                self._running[request.req_id], self._params[request.req_id] = asks, params
        self.in_step = {each: asks for each, asks in self._running.items() if each in scheduled.num_scheduled_tokens}

    def cut_in_step(self, vocabulary: int) -> set[str]:
        """Those whose tokens vLLM cannot sample without a cut."""
        params = self._params
        return {each for each in self.in_step if 0 < params[each].top_k < vocabulary or params[each].top_p < 0.999}


def _amend(
    asks: dict[str, bool], with_cut: set[str], recorder: Recorder, output: ModelRunnerOutput
) -> ModelRunnerOutput:
    if not output.sampled_token_ids:
        return output  # an earlier stage of a pipeline
    counts = [len(tokens) for tokens in output.sampled_token_ids]
    sampled = {request_id for request_id, count in zip(output.req_ids, counts, strict=True) if count}
    if output.logprobs and sampled & with_cut and not recorder.saw_a_cut:
        raise releases.UnfitRelease("sampler whose top-k and top-p the runtime can watch")
    cut = recorder.cut(len(counts))
    kept: list[Any] = []
    for index, (request_id, count) in enumerate(zip(output.req_ids, counts, strict=True)):
        rows = range(cut.first_rows[index], cut.first_rows[index] + count)
        kept += map(cut.kept, rows) if asks.get(request_id) else [[]] * count
        if asks.get(request_id) is False and output.logprobs:
            output.logprobs.slice_request(index, count).logprobs[:] += cut.log_shares[rows, None]
    if any(asks.values()):
        token_ids = np.concatenate([[], *kept]).astype(np.int32)
        first_tokens = list(itertools.accumulate(counts, initial=0))
        output.sampling_masks = SamplingMaskLists(token_ids, np.cumsum([0, *map(len, kept)]), first_tokens)
    return output


class _Later(AsyncModelRunnerOutput):
    def __init__(self, output: AsyncModelRunnerOutput, amend: Callable[[ModelRunnerOutput], ModelRunnerOutput]) -> None:
        self._output = output
        self._amend = amend

    def get_output(self) -> ModelRunnerOutput:
        return self._amend(self._output.get_output())

    def get_kv_connector_output(self) -> Any:
        """A newer vLLM asks for it when `get_output` has failed."""
        return self._output.get_kv_connector_output()  # type: ignore[attr-defined]
