"""The releases of vLLM that the runtime is tested on, and everything in which they differ.

Each difference is decided by what the installed vLLM has, not by its number, so a release between the two has a chance.
Importing this module does not import vLLM.
"""

import contextlib
import functools
import importlib
import importlib.metadata
import importlib.util
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rollout_runtime.errors import RolloutError

logger = logging.getLogger(__name__)

PINNED = "0.28.0"
NEWEST = "0.36.0"


class UnfitRelease(RolloutError):
    """The installed vLLM lacks something that the runtime builds on."""

    def __init__(self, missing: str) -> None:
        super().__init__(missing)
        self.missing = missing

    def __str__(self) -> str:
        return (
            f"vLLM {installed()} has no {self.missing}, which the runtime builds on. Install vLLM {PINNED} or {NEWEST}."
        )


def installed() -> str | None:
    """Without the name of the build, such as `+cu130`."""
    try:
        return importlib.metadata.version("vllm").partition("+")[0]
    except importlib.metadata.PackageNotFoundError:
        return None


def warn_if_untested() -> None:
    if (release := installed()) not in (None, PINNED, NEWEST):
        logger.warning(
            "The runtime was never tested on vLLM %s, only on %s and %s. Install one of those before you train.",
            *(release, PINNED, NEWEST),
        )


def require(holder: object, *names: str) -> None:
    """Setting an attribute that vLLM no longer reads would succeed, and do nothing."""
    for name in names:
        if not hasattr(holder, name):
            raise UnfitRelease(f"{getattr(holder, '__name__', type(holder).__name__)}.{name}")


@functools.cache
def _file(module: str) -> Path | None:
    """Importing any part of vLLM takes seconds."""
    spec = importlib.util.find_spec("vllm")
    folders = (spec and spec.submodule_search_locations) or ()
    files = (Path(folder, *module.split(".")[1:]).with_suffix(".py") for folder in folders)
    return next(filter(Path.exists, files), None)


def _has(module: str) -> bool:
    return _file(module) is not None


def _first(*modules: str) -> Any:
    for module in filter(_has, modules):
        return importlib.import_module(module)
    raise UnfitRelease(f"module {' or '.join(modules)}")


def _mentions(function: Callable[..., Any], name: str) -> bool:
    return name in function.__code__.co_names


# Starting


def make_server_parser(parser: Any) -> Any:
    homes = (f"vllm.entrypoints.{package}.cli_args" for package in ("openai", "launchers", "common"))
    return _first(*homes).make_arg_parser(parser)


def server_options() -> dict[str, Any]:
    """A newer vLLM grows its KV cache into all free memory, where an update needs room for a bucket and a layer."""
    return {"enable_extensible_kv_cache": False} if _has("vllm.v1.worker.extensible_kv_cache") else {}


def server_environment() -> dict[str, str]:
    """Turns off what a newer vLLM would choose by itself."""
    env = {}
    if _has("vllm.entrypoints.launchers.frontend_selection"):
        env["VLLM_USE_RUST_FRONTEND"] = "0"  # that one has neither the runtime's middleware nor its patches
    if _has("vllm.model_executor.model_loader.reload.direct"):
        env["VLLM_RELOAD_MODE"] = "layerwise"  # the direct one refuses an update that leaves out a frozen layer
    return env


def keeps_routed_experts_by_prefix() -> bool:
    """They then need the prefix cache. The pinned vLLM keeps them by the slots of the KV cache."""
    return _has("vllm.config.aux_output")


# The CPU plugin


def has_standalone_cpu_runner() -> bool:
    """The first model runner is gone. The second needs Triton, but for a copy that calls C++ kernels instead."""
    return _has("vllm.v1.worker.cpu.standalone_model_runner")


def cpu_operators() -> Any:
    return _first("vllm._cpu_ops", "vllm._custom_ops")


# Patches


def refuses_requests_while_paused(engine_core: type) -> bool:
    return _mentions(engine_core.resume_scheduler, "reject_new_requests")  # type: ignore[attr-defined]


def numbers_calls_to_workers(collective_rpc: Callable[..., Any]) -> bool:
    return _mentions(collective_rpc, "_next_rpc_id")


def streams_kept_tokens(stream_generator: Callable[..., Any]) -> bool:
    return _mentions(stream_generator, "sampling_mask")


def merges_last_fields(add: Callable[..., Any]) -> bool:
    """Whether two outputs that wait for a slow reader keep the later one's routed experts and kept tokens."""
    return _mentions(add, "routed_experts") and _mentions(add, "sampling_mask")


def renders_replies_itself(serving: type) -> bool:
    """A plain reply with logprobs is then already JSON when it is returned."""
    return hasattr(serving, "_build_response_fields")


def reports_failed_transfers(connector_worker: type) -> bool:
    """The model runner then no longer calls `get_finished`."""
    return hasattr(connector_worker, "get_transfer_results")


def queues_held_by_a_pause(scheduler: Any) -> list[Any]:
    """A newer vLLM has a third, `kv_holding_waiting`, which it drains by itself."""
    require(scheduler, "waiting")
    others = [getattr(scheduler, name) for name in ("skipped_waiting", "async_kv_waiting") if hasattr(scheduler, name)]
    return [scheduler.waiting, *others]


# Weights


def reload_steps() -> tuple[Callable[[Any], None], Callable[[Any, Any, Any], None]]:
    """What starts an update of a model, and what finishes it, given the model, its config and the device."""
    reload: Any = importlib.import_module("vllm.model_executor.model_loader.reload")
    if hasattr(reload, "start_reload"):
        return reload.start_reload, reload.finish_reload
    return reload.initialize_layerwise_reload, lambda model, config, _: reload.finalize_layerwise_reload(model, config)


def loading_in_parts() -> contextlib.AbstractContextManager[None]:
    """A draft model refuses a bucket that has only some of its layers. A newer vLLM knows so from `start_reload`."""
    module = "vllm.model_executor.model_loader.mtp_validation"
    return _first(module).disable_mtp_completeness_check() if _has(module) else contextlib.nullcontext()


def has_weight_checker() -> bool:
    return _has("vllm.model_executor.model_loader.weight_checksum")


def takes_updates_for_each_worker() -> bool:
    """`/update_weights` then also takes a list, with one message for each worker."""
    source = _file("vllm.distributed.weight_transfer.base")
    return source is not None and b"WeightTransferUpdatePayload" in source.read_bytes()


# Replies. These go by the reply, since a client may talk to a server of another release.


def logprob_token(entry: Mapping[str, Any]) -> str | None:
    return f"token_id:{entry['token_id']}" if "token_id" in entry else entry.get("token")


def was_not_a_number(entry: Mapping[str, Any]) -> bool:
    """A newer vLLM sends NaN as the lowest logprob that it has, and without a rank."""
    return "token_id" in entry and entry.get("rank") is None


def returns_routed_experts(vllm_config: Mapping[str, Any]) -> bool:
    return bool((vllm_config.get("aux_output_config") or vllm_config["model_config"])["enable_return_routed_experts"])
