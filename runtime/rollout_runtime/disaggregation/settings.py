"""What an engine needs to be started with, to prefill or to decode."""

import dataclasses
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rollout_runtime.config import EngineConfig
from rollout_runtime.device import on_cpu
from rollout_runtime.disaggregation import HYBRID_SLEEPER, STAGE_ON_HOST, Role
from rollout_runtime.disaggregation.roles import model_alias
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.network import is_loopback

_HOST_VARIABLE = "VLLM_NIXL_SIDE_CHANNEL_HOST"


def with_role(config: EngineConfig, role: Role, handshake_port: int) -> EngineConfig:
    """Each data-parallel rank listens on `handshake_port` plus its number."""
    if config.options.get("enable_return_routed_experts"):
        raise GapError("disaggregation", "Routing replay with prefill and decode workers, which vLLM refuses,")
    if config.options.get("enable_sleep_mode") and _mixes_kinds_of_attention(config.model):
        raise GapError("disaggregation", HYBRID_SLEEPER)
    names = config.options.get("served_model_name") or [config.model]
    options = {
        "served_model_name": [*([names] if isinstance(names, str) else names), model_alias(role)],
        "kv_transfer_config": _transfer_config(config.options, role),
    }
    env = {
        _HOST_VARIABLE: _reachable_host(config),
        "VLLM_NIXL_SIDE_CHANNEL_PORT": str(handshake_port),
        "VLLM_SSM_CONV_STATE_LAYOUT": "DS",  # the only one in which NIXL moves the state of linear attention
    }
    if is_loopback(config.host):
        env["UCX_NET_DEVICES"] = os.environ.get("UCX_NET_DEVICES", "lo")
    return dataclasses.replace(config, options={**config.options, **options}, env={**env, **config.env})


def _transfer_config(options: Mapping[str, Any], role: Role) -> dict[str, Any]:
    given = dict(options.get("kv_transfer_config") or {})
    extra = dict(given.get("kv_connector_extra_config") or {})
    if given.get("kv_connector") not in (None, "NixlConnector", "NixlPullConnector"):
        raise GapError("disaggregation", f"The KV connector {given['kv_connector']}")
    if extra.get("bidirectional_kv_xfer"):
        raise GapError("disaggregation", "Sending the KV cache back to a prefill worker")
    # NIXL registers the cache's pages once. Sleep gives them back, and the cache wakes on other ones.
    if options.get("enable_sleep_mode", not on_cpu()) or given.get("kv_buffer_device") == "cpu":
        given["kv_buffer_device"], extra[STAGE_ON_HOST] = "cpu", True
    return given | {
        "kv_connector": "CheckedConnector",
        "kv_connector_module_path": "rollout_runtime.disaggregation.connector",
        "kv_role": "kv_producer" if role == "prefill" else "kv_consumer",
        "kv_load_failure_policy": "recompute",
        "kv_connector_extra_config": extra,
    }


def _mixes_kinds_of_attention(model: str) -> bool:
    """As far as the checkpoint tells before the engine starts. The connector refuses the others."""
    try:
        config = json.loads(Path(model, "config.json").read_bytes())
    except (OSError, ValueError):
        return False
    return len(set(config.get("text_config", config).get("layer_types") or ())) > 1


def _reachable_host(config: EngineConfig) -> str:
    host = config.env.get(_HOST_VARIABLE) or os.environ.get(_HOST_VARIABLE) or config.host
    if host in ("0.0.0.0", "::"):
        raise InvalidRequest(f"Other engines cannot reach this one at {host}. Set {_HOST_VARIABLE} to its address.")
    return host
