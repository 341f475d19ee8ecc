"""Refuses a run of slime that would meet a gap, when its arguments are parsed and before anything has loaded."""

import dataclasses
import os
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from rollout_runtime import releases
from rollout_runtime.arguments import engine_options
from rollout_runtime.compat.generate import require_true_logprobs
from rollout_runtime.compat.server_args import ServerArgs
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError

_PREFIX = "vllm_"
_OPTIONS_UNDER_GAPS = {
    "megatron_deepgemm_forward_layers": "engine-kernels",
    "megatron_deepgemm_moe_forward_layers": "engine-kernels",
}
_KERNEL_SWITCHES = ("MEGATRON_USE_SGLANG_", "MEGATRON_USE_VLLM_")
_WORKER_SETTINGS: Mapping[str, dict[str, Any]] = {
    "prefill": {"disaggregation_mode": "prefill"},
    "decode": {"disaggregation_mode": "decode"},
    "encoder": {"encoder_only": True},
}


def refuse_gaps(args: Namespace, arguments_file: str) -> None:
    """`arguments_file` is upstream's `utils/arguments.py`. What lies near it tells which release this is."""
    if getattr(args, "check_weight_update_equal", None) and not releases.has_weight_checker():
        raise GapError("weight-checker", "--check-weight-update-equal")
    for name, gap in _OPTIONS_UNDER_GAPS.items():
        if getattr(args, name, None):
            raise GapError(gap, f"--{name.replace('_', '-')}")
    for name, value in {**os.environ, **(getattr(args, "train_env_vars", None) or {})}.items():
        if name.startswith(_KERNEL_SWITCHES) and str(value) == "1":
            raise GapError("engine-kernels", f"{name}=1")
    if getattr(args, "update_weight_mode", None) == "delta" and not hasattr(args, "update_weight_local_checkpoint_dir"):
        raise GapError("delta-weights", "--update-weight-mode delta, in this release of upstream,")
    for dataset in getattr(args, "eval_datasets", None) or ():
        if getattr(dataset, "repetition_penalty", None) not in (None, 1):
            raise GapError("sampling-parameter", f"The repetition_penalty of the evaluation set {dataset.name}")
    require_true_logprobs({"temperature": getattr(args, "rollout_temperature", 1)})
    if not getattr(args, "rollout_external", False):
        trainer = Path(arguments_file).parents[1] / "backends/megatron_utils"
        for group in _server_groups(args):
            _check_group(args, group, routes_experts=(trainer / "update_weight/expert_routing.py").exists())


def _server_groups(args: Namespace) -> Iterator[Mapping[str, Any]]:
    if path := getattr(args, f"{_PREFIX}config", None):
        config = yaml.safe_load(Path(path).read_bytes())
        for model in config.get("vllm", ()) if isinstance(config, dict) else ():  # upstream refuses any other shape
            for group in model.get("server_groups") or model.get("engine_groups") or ():
                if group.get("worker_type") != "placeholder":
                    yield {name: model.get(name) for name in ("num_gpus_per_engine", "model_path")} | group
    elif getattr(args, "prefill_num_servers", None):
        yield from ({"worker_type": "prefill"}, {"worker_type": "decode"})
    else:
        yield {}


def _check_group(args: Namespace, group: Mapping[str, Any], routes_experts: bool) -> None:
    """Works out the server's arguments as upstream will, in the engine's actor."""
    fields = {field.name for field in dataclasses.fields(ServerArgs)}
    overrides = {name.replace("-", "_"): value for name, value in (group.get("overrides") or {}).items()}
    if unknown := sorted(overrides.keys() - fields):  # upstream would drop them, with only a line in its log
        raise GapError("server-argument", f"The override {', '.join(unknown)}")
    for name, value in overrides.items():
        _check_override(name, value)
    settings = {name: getattr(args, _PREFIX + name) for name in fields if hasattr(args, _PREFIX + name)}
    gpus = group.get("num_gpus_per_engine") or args.rollout_num_gpus_per_engine
    settings["tp_size"] = gpus // int((settings | overrides).get("pp_size", 1))
    settings["nnodes"] = max(gpus // args.num_gpus_per_node, 1)
    settings["model_path"] = group.get("model_path") or getattr(args, "hf_checkpoint", None) or ""
    settings["dist_init_addr"] = "127.0.0.1:15000"  # stands for the one that upstream will pick
    settings["enable_memory_saver"] = bool(getattr(args, "offload_rollout", False))
    settings["enable_return_routed_experts"] = bool(getattr(args, "use_rollout_routing_replay", False))
    server = ServerArgs(**settings | _WORKER_SETTINGS.get(group.get("worker_type", ""), {}) | overrides)
    options = server.engine_config().options
    if server.enable_return_routed_experts:
        _check_routing_replay(options)
    sends_tensors = args.colocate and getattr(args, "update_weight_transport", None) != "disk"
    keeps_experts_whole = server.pp_size == 1 and getattr(args, "expert_tensor_parallel_size", 1) == 1
    if routes_experts and sends_tensors and keeps_experts_whole and server.ep_size > 1:
        _check_own_experts(args, server)
    _check_sampling(args, options)


def _check_routing_replay(options: Mapping[str, Any]) -> None:
    """vLLM refuses each of these too, but only when the engine starts."""
    if options["pipeline_parallel_size"] > 1:
        raise InvalidRequest("vLLM returns no routed experts under pipeline parallelism. Set pp_size to 1.")
    by_prefix = releases.keeps_routed_experts_by_prefix()
    for name in ["prefill_context_parallel_size", *([] if by_prefix else ["decode_context_parallel_size"])]:
        if int(options.get(name) or 1) > 1:
            raise InvalidRequest(f"vLLM returns no routed experts under context parallelism. Set {name} to 1.")
    if by_prefix and options.get("enable_prefix_caching") is False:
        raise InvalidRequest(
            f"vLLM {releases.installed()} returns routed experts only with its prefix cache. "
            f"Take out --no-vllm-enable-prefix-caching or disable_radix_cache, or install vLLM {releases.PINNED}."
        )
    if not by_prefix and options.get("kv_transfer_config"):
        raise InvalidRequest("This vLLM returns no routed experts with a KV connector. Take out kv_transfer_config.")


def _check_own_experts(args: Namespace, server: ServerArgs) -> None:
    """Upstream sends each worker one run of the experts, unless its own switch for rebalancing is on."""
    if not releases.takes_updates_for_each_worker():
        raise GapError("per-rank-weights", f"ep_size={server.ep_size} with --colocate")
    options = server.engine_config().options
    sends_all = getattr(args, f"{_PREFIX}enable_eplb", False)
    if not sends_all and (options.get("enable_eplb") or options.get("expert_placement_strategy", "linear") != "linear"):
        raise GapError("per-rank-weights", f"ep_size={server.ep_size} with --colocate and experts placed otherwise")


def _check_override(name: str, value: Any) -> None:
    if name == "seed":
        raise InvalidRequest("The override seed would lose to upstream's own. Override random_seed instead.")
    is_size = name in ("chunked_prefill_size", "max_num_batched_tokens") and isinstance(value, int)
    if is_size and value < 1 and (name, value) != ("chunked_prefill_size", -1):
        raise InvalidRequest(f"The override {name} is {value}. Give a size, or enable_chunked_prefill: false.")
    option = engine_options().get(name)
    if option and option.action.choices and isinstance(value, str) and value not in option.action.choices:
        raise InvalidRequest(
            f"The override {name} is {value!r}. Use one of {', '.join(map(str, option.action.choices))}."
        )


def _check_sampling(args: Namespace, options: Mapping[str, Any]) -> None:
    is_plain = getattr(args, "rollout_temperature", 1) in (0, 1) and getattr(args, "rollout_top_p", 1) == 1
    mode = options.get("logprobs_mode", "processed_logprobs")
    if mode != "processed_logprobs" and not (is_plain and mode == "raw_logprobs"):
        raise InvalidRequest(f"In the logprobs mode {mode}, the trainer's logprobs would differ. Take that option out.")
    context, answer = options.get("max_model_len"), getattr(args, "rollout_max_response_len", None) or 0
    if isinstance(context, int) and 0 < context <= answer and not getattr(args, "custom_generate_function_path", None):
        raise InvalidRequest(
            f"No prompt fits beside {answer} new tokens in a context of {context}. Raise max_model_len."
        )
