"""Turns the server arguments that upstream sets, under SGLang's names, into an `EngineConfig`."""

import logging
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rollout_runtime.compat.vllm_parsers import check_parser_name
from rollout_runtime.compat.worker_types import with_mode
from rollout_runtime.config import EngineConfig
from rollout_runtime.device import on_cpu
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.network import LOOPBACK

logger = logging.getLogger(__name__)

RENAMED: Mapping[str, str] = {
    "chunked_prefill_size": "max_num_batched_tokens",
    "context_length": "max_model_len",
    "cuda_graph_bs": "cudagraph_capture_sizes",
    "cuda_graph_max_bs": "max_cudagraph_capture_size",
    "disable_cuda_graph": "enforce_eager",
    "enable_memory_saver": "enable_sleep_mode",
    "max_running_requests": "max_num_seqs",
    "mem_fraction_static": "gpu_memory_utilization",
    "random_seed": "seed",
}
GAPS: Mapping[str, str] = {
    "encoder_only": "disaggregation",
    "encoder_urls": "disaggregation",
    "language_only": "disaggregation",
}
# These ask for what vLLM does anyway.
ALREADY_SO: Mapping[str, str] = {
    "cuda_graph_backend_prefill": "upstream turns SGLang's off to allow sleep, and vLLM's graphs survive that",
    "enable_dp_attention": "vLLM's data parallelism always splits attention",
    "enable_draft_weights_cpu_backup": "upstream's engines sleep at level 1, which keeps all weights",
    "enable_weights_cpu_backup": "upstream's engines sleep at level 1, which keeps all weights",
    "enable_metrics": "/metrics is always served",
    "load_balance_method": "vLLM picks the data-parallel rank, and a prefill engine says which one it was",
    "nccl_port": "vLLM finds its own",
    "prefill_round_robin_balance": "a decode engine is told which rank holds the prompt",
    "skip_server_warmup": "vLLM sends itself no warm-up request",
}
# vLLM's options that follow from `Placement`, and so cannot be set beside it.
DERIVED = frozenset(
    {"tensor_parallel_size", "data_parallel_size", "pipeline_parallel_size", "master_addr", "master_port", "headless"}
)


@dataclass
class Placement:
    """Where a server runs and how it is split. SGLang's `tp_size` counts the data-parallel ranks in."""

    model_path: str = ""
    host: str = LOOPBACK
    port: int = 30000
    nnodes: int = 1
    node_rank: int = 0
    dist_init_addr: str | None = None
    base_gpu_id: int = 0
    gpu_id_step: int = 1
    tp_size: int = 1
    dp_size: int = 1
    pp_size: int = 1
    ep_size: int = 1
    enable_deterministic_inference: bool = False
    disable_radix_cache: bool = False
    disaggregation_mode: str | None = None
    disaggregation_bootstrap_port: int | None = None
    disaggregation_transfer_backend: str | None = None
    disaggregation_ib_device: str | None = None


def engine_config(placement: Placement, settings: Mapping[str, Any]) -> EngineConfig:
    """`settings` holds the other arguments that were set, under SGLang's names or vLLM's."""
    for name, gap in GAPS.items():
        if settings.get(name):
            raise GapError(gap, f"The server argument {name}={settings[name]!r}")
    options = {name: value for name, value in settings.items() if name not in {*RENAMED, *GAPS, *ALREADY_SO}}
    # Last, since overrides for one group of servers use SGLang's names and must beat the command line.
    options |= _in_vllms_units(placement, settings)
    options |= _parser_names(options)
    if placement.disable_radix_cache:
        options["enable_prefix_caching"] = False
    if placement.enable_deterministic_inference and str(options.get("attention_backend")).upper() == "FLASHINFER":
        logger.warning("vLLM's FlashInfer attention is not batch invariant, so vLLM picks one that is.")
        del options["attention_backend"]
    config = EngineConfig(
        model=placement.model_path,
        options=options | _parallelism(placement) | _hosts(placement),
        host=placement.host.strip("[]"),
        port=placement.port,
        env={} if on_cpu() else _gpu_environment(placement),
        echo_log=True,
    )
    return with_mode(config, placement)


def _in_vllms_units(placement: Placement, settings: Mapping[str, Any]) -> dict[str, Any]:
    """SGLang's limits are for all data-parallel ranks together. Its graphs count requests, and vLLM's tokens."""
    options = {new: settings[old] for old, new in RENAMED.items() if old in settings}
    if options.get("max_num_batched_tokens") == -1:
        del options["max_num_batched_tokens"]
        options["enable_chunked_prefill"] = False
    for limit in options.keys() & {"max_num_batched_tokens", "max_num_seqs"}:
        if options[limit] is not None:
            options[limit] = int(options[limit]) // placement.dp_size
    drafting = settings.get("speculative_config")
    drafts = drafting.get("num_speculative_tokens") if isinstance(drafting, Mapping) else None
    tokens_per_request = 1 + int(drafts or settings.get("spec_tokens") or 0)
    if options.get("max_cudagraph_capture_size"):
        options["max_cudagraph_capture_size"] = int(options["max_cudagraph_capture_size"]) * tokens_per_request
    if options.get("cudagraph_capture_sizes") and tokens_per_request > 1:
        options["cudagraph_capture_sizes"] = [
            int(each) * tokens_per_request for each in options["cudagraph_capture_sizes"]
        ]
    return options


def _parser_names(options: Mapping[str, Any]) -> dict[str, str]:
    """vLLM's names for the parsers. One that a plugin brings cannot be looked up here."""
    names = {}
    if options.get("reasoning_parser") and not options.get("reasoning_parser_plugin"):
        names["reasoning_parser"] = check_parser_name("reasoning", options["reasoning_parser"])
    if options.get("tool_call_parser") and not options.get("tool_parser_plugin"):
        names["tool_call_parser"] = check_parser_name("tool-call", options["tool_call_parser"])
    return names


def _parallelism(placement: Placement) -> dict[str, Any]:
    if placement.tp_size % placement.dp_size:
        raise InvalidRequest(f"{placement.tp_size} GPUs cannot be split into {placement.dp_size} data-parallel ranks.")
    if placement.ep_size not in (1, placement.tp_size):
        raise GapError("server-argument", f"ep_size={placement.ep_size} on {placement.tp_size} GPUs (vLLM uses all)")
    options: dict[str, Any] = {
        "tensor_parallel_size": placement.tp_size // placement.dp_size,
        "data_parallel_size": placement.dp_size,
        "pipeline_parallel_size": placement.pp_size,
    }
    return options | ({"enable_expert_parallel": True} if placement.ep_size > 1 else {})


def _hosts(placement: Placement) -> dict[str, Any]:
    if placement.nnodes == 1:
        return {}
    address, _, port = (placement.dist_init_addr or "").rpartition(":")
    options = {"nnodes": placement.nnodes, "node_rank": placement.node_rank}
    return options | {
        # Upstream gives each host its own seed. SGLang takes the first host's, and vLLM's ranks would sample apart.
        "seed": zlib.crc32(f"{address}:{port}".encode()) // 2,
        "master_addr": address.strip("[]"),
        "master_port": port,
        "headless": placement.node_rank > 0 or None,
    }


def _gpu_environment(placement: Placement) -> dict[str, str]:
    """vLLM has no base GPU, so it is shown just its own. Upstream's ids count within those that are visible."""
    count = placement.tp_size * placement.pp_size // placement.nnodes
    ids = [placement.base_gpu_id + index * placement.gpu_id_step for index in range(count)]
    # On AMD, vLLM refuses to start unless both variables agree, and the first one counts.
    variables = ["HIP_VISIBLE_DEVICES"] * ("HIP_VISIBLE_DEVICES" in os.environ) + ["CUDA_VISIBLE_DEVICES"]
    visible = [each for each in os.environ.get(variables[0], "").split(",") if each]
    if visible and ids[-1] >= len(visible):
        raise InvalidRequest(f"The engine needs GPUs {ids}, but {variables[0]} shows only {len(visible)}.")
    env = dict.fromkeys(variables, ",".join(visible[each] if visible else str(each) for each in ids))
    # SGLang sets both, and upstream's trainer matches the first. The trainer's own value of the second is 1.
    env |= {"NCCL_CUMEM_ENABLE": os.environ.get("NCCL_CUMEM_ENABLE", "0"), "CUDA_DEVICE_MAX_CONNECTIONS": "8"}
    return env | ({"VLLM_BATCH_INVARIANT": "1"} if placement.enable_deterministic_inference else {})
