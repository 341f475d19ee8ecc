"""SGLang's control routes: those that the runtime answers, and those that are gaps.

syncbot's rule pack for the runtime lists the same routes, so that its audit reports a call to any other.
"""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from rollout_runtime import releases
from rollout_runtime.compat import updates
from rollout_runtime.compat.call import Call
from rollout_runtime.compat.memory import GPU_MEMORY_TYPE_CUDA_GRAPH, GPU_MEMORY_TYPE_KV_CACHE, GPU_MEMORY_TYPE_WEIGHTS
from rollout_runtime.compat.pulls import pull_weights
from rollout_runtime.compat.servers import is_vllm
from rollout_runtime.compat.weight_check import check_weights
from rollout_runtime.compat.workers import workers
from rollout_runtime.engine import Engine
from rollout_runtime.gaps import GapError
from rollout_runtime.router import engines_behind

GENERATE = "/generate"
GAP_ROUTES: Mapping[str, str] = {
    "/engine_metrics": "router-metrics",
    "/weights_checker": "weight-checker",
}
_GAP_ON_THE_PIN: Mapping[str, Callable[[Call], Any]] = {"/weights_checker": check_weights}
"""A newer vLLM can answer these. Each raises its gap if the server cannot."""
_WHOLE_MEMORY = (GPU_MEMORY_TYPE_WEIGHTS, GPU_MEMORY_TYPE_KV_CACHE)
# Each takes several calls to vLLM, and RL2 sends one without waiting for the one before.
_ONE_AT_A_TIME = {
    "/pause_generation",
    "/continue_generation",
    "/release_memory_occupation",
    "/resume_memory_occupation",
}
_turns: dict[str, threading.Lock] = {}


def _health(call: Call) -> None:
    call.engine.http.request("GET", "/health", timeout=call.timeout)
    if engines_behind(call.server, call.api_key) == [call.server]:
        call.engine.is_paused(call.timeout)  # this asks the scheduler, so a hung engine does not answer


def _abort(call: Call) -> None:
    call.allow_only({"rid", "abort_all"})
    for url in engines_behind(call.server, call.api_key):
        if call.body.get("abort_all"):
            Engine(url, call.api_key).abort_all()
        elif call.body.get("rid"):
            Engine(url, call.api_key).abort(call.body["rid"])


def _loads(call: Call) -> dict[str, Any]:
    metrics = call.engine.metrics()
    return {"loads": [{"num_running_reqs": metrics.running, "num_waiting_reqs": metrics.waiting}]}


def _sleep(call: Call) -> None:
    """Keeps the weights: upstream wakes frozen models too, and the call does not say whether new weights follow."""
    call.allow_only({"tags"})
    if not set(_WHOLE_MEMORY) <= set(tags := call.body.get("tags") or _WHOLE_MEMORY):
        raise GapError("request-field", f"Releasing only {', '.join(tags)} (vLLM releases all its memory at once)")
    call.engine.sleep(new_weights_follow=False)
    updates.note_sleep(call)


def _wake(call: Call) -> None:
    call.allow_only({"tags"})
    tags = call.body.get("tags") or _WHOLE_MEMORY
    if GPU_MEMORY_TYPE_KV_CACHE in tags:
        updates.prepare_to_serve(call)
    call.engine.wake_parts([tag for tag in tags if tag != GPU_MEMORY_TYPE_CUDA_GRAPH])
    if GPU_MEMORY_TYPE_WEIGHTS in tags:
        updates.note_weights_awake(call)


def _server_info(call: Call) -> dict[str, Any]:
    config = call.engine.vllm_config()
    model, parallel = config["model_config"], config["parallel_config"]
    ranks = parallel["tensor_parallel_size"] * parallel["data_parallel_size"]
    return {
        "model_path": model["model"],
        "dtype": str(model["dtype"]).removeprefix("torch."),
        "context_length": model["max_model_len"],
        "enable_memory_saver": model["enable_sleep_mode"],
        "enable_return_routed_experts": releases.returns_routed_experts(config),
        "tp_size": ranks,
        "dp_size": parallel["data_parallel_size"],
        "pp_size": parallel["pipeline_parallel_size"],
        "ep_size": ranks if parallel["enable_expert_parallel"] else 1,
    }


def _profiler(call: Call) -> None:
    call.allow_only((), gap="profiler-options")
    call.engine.http.post(call.route, timeout=updates.TIMEOUT)


ROUTES: Mapping[str, Callable[[Call], Any]] = {
    "/abort_request": _abort,
    "/continue_generation": updates.finish_and_resume,
    "/destroy_weights_update_group": updates.leave_group,
    "/flush_cache": lambda call: call.engine.reset_cache(),
    "/get_server_info": _server_info,
    "/get_weight_version": lambda call: {"weight_version": call.engine.weight_version()},
    "/health_generate": _health,
    "/init_weights_update_group": updates.join_group,
    "/pause_generation": updates.pause,
    "/post_process_weights": updates.post_process,
    "/pull_weights": pull_weights,
    "/release_memory_occupation": _sleep,
    "/resume_memory_occupation": _wake,
    "/server_info": _server_info,
    "/start_profile": _profiler,
    "/stop_profile": _profiler,
    "/update_weight_version": lambda call: call.engine.publish_version(str(call.body["new_version"])),
    "/update_weights_from_disk": updates.from_disk,
    "/update_weights_from_distributed": updates.from_distributed,
    "/update_weights_from_tensor": updates.from_tensor,
    "/v1/loads": _loads,
    "/workers": workers,
}


def is_control(call: Call) -> bool:
    return call.route in ROUTES or call.route in GAP_ROUTES


def control(call: Call) -> Any:
    """The JSON with which SGLang would have answered."""
    if call.route in _GAP_ON_THE_PIN:
        return _GAP_ON_THE_PIN[call.route](call)
    if call.route in GAP_ROUTES:
        raise GapError(GAP_ROUTES[call.route], f"The route {call.route}")
    if call.route in _ONE_AT_A_TIME:
        with _turns.setdefault(call.server, threading.Lock()):
            return ROUTES[call.route](call)
    return ROUTES[call.route](call)


def explain_not_found(call: Call) -> None:
    """For a call that was passed on and got a 404: from vLLM, that is a route of SGLang's which nothing here knows."""
    if is_vllm(call):
        raise GapError("unknown-route", f"The route {call.route}")
