"""Upstream's router launch, on vllm-router."""

import dataclasses

from vllm_router import launch_router as vllm_launcher
from vllm_router import router_args as vllm_arguments

from rollout_runtime.gaps import GapError
from rollout_runtime.network import LOOPBACK

# Upstream picks its routes by the router's version. From this one on it uses those that the runtime answers.
__version__ = "0.3.0"

_NEVER_SECONDS = 2**31 - 1


@dataclasses.dataclass
class RouterArgs(vllm_arguments.RouterArgs):
    """vllm-router's arguments, and the two that upstream sets and it lacks."""

    pd_disaggregation: bool = False
    disable_health_check: bool = False


def launch_router(args: RouterArgs) -> None:
    """Runs the router in this process until it is ended."""
    vllm_launcher.launch_router(vllm_router_args(args))  # type: ignore[arg-type]  # it takes both


def vllm_router_args(args: RouterArgs) -> vllm_arguments.RouterArgs:
    settings = dict(vars(args))
    del settings["pd_disaggregation"]  # the router only lists such workers, and /generate goes to them directly
    if settings.pop("disable_health_check"):
        settings["health_check_interval_secs"] = _NEVER_SECONDS
    if unknown := settings.keys() - {field.name for field in dataclasses.fields(args)}:
        raise GapError("server-argument", f"The router's {', '.join(sorted(unknown))}")
    settings["host"] = args.host.strip("[]")
    settings["prometheus_host"] = args.prometheus_host or LOOPBACK
    return vllm_arguments.RouterArgs(**settings)
