"""SGLang's `disaggregation_*` server arguments."""

import dataclasses
import re
from typing import TYPE_CHECKING

from rollout_runtime.config import EngineConfig
from rollout_runtime.disaggregation import ROLES
from rollout_runtime.disaggregation.settings import with_role
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.network import free_port

if TYPE_CHECKING:
    from rollout_runtime.compat.server_settings import Placement

_SPARE_PORTS_FROM = 10
"""Upstream keeps 30 ports from that of `dist_init_addr` on, and one more for each data-parallel rank."""


def with_mode(config: EngineConfig, placement: "Placement") -> EngineConfig:
    """The KV cache always moves by NIXL, which runs on the networks that Mooncake runs on."""
    mode, backend = placement.disaggregation_mode, placement.disaggregation_transfer_backend
    if mode in (None, "null"):
        return config
    if mode not in ROLES:
        raise InvalidRequest(f"disaggregation_mode is {mode!r}. Set it to prefill or decode.")
    if backend not in (None, "mooncake", "nixl"):
        raise GapError("disaggregation", f"The transfer back end {backend}")
    if placement.disaggregation_ib_device:
        devices = {"UCX_NET_DEVICES": _ucx_devices(placement.disaggregation_ib_device)}
        config = dataclasses.replace(config, env={**config.env, **devices})
    return with_role(config, "prefill" if mode == "prefill" else "decode", _handshake_port(placement))


def _handshake_port(placement: "Placement") -> int:
    """Upstream has one bootstrap port for a prefill engine, but in vLLM every rank of either kind listens."""
    port = placement.disaggregation_bootstrap_port
    if placement.dist_init_addr and (port is None or placement.dp_size > 1):
        return int(placement.dist_init_addr.rpartition(":")[2]) + _SPARE_PORTS_FROM
    return port or free_port()


def _ucx_devices(ib_devices: str) -> str:
    names = [name.strip() for name in ib_devices.split(",")]
    if not all(re.fullmatch(r"\w+(:\d+)?", name) for name in names):
        raise GapError("disaggregation", f"disaggregation_ib_device={ib_devices!r}, which is not a list of devices,")
    return ",".join(name if ":" in name else f"{name}:1" for name in names)
