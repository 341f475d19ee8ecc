"""How an engine is started: its vLLM options, command line and environment."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rollout_runtime.device import DEVICE_VARIABLE, on_cpu
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.network import LOOPBACK, is_loopback
from rollout_runtime.plugin import TRANSFER_BACKEND, VERSION_STAMP

DEFAULT_OPTIONS: Mapping[str, Any] = {
    # A trainer needs the logprobs of the distribution that was sampled; vLLM's default ignores the temperature.
    "logprobs_mode": "processed_logprobs",
    "enable_prompt_tokens_details": True,
    "weight_transfer_config": {"backend": TRANSFER_BACKEND},
}
_GPU_OPTIONS: Mapping[str, Any] = {"enable_sleep_mode": True}
_CPU_OPTIONS: Mapping[str, Any] = {
    "dtype": "float32",
    "enforce_eager": True,
    "block_size": 32,
    "kv_cache_memory_bytes": 2**30,
    "max_num_batched_tokens": 256,
    "max_num_seqs": 16,
}
# Aborts and the version stamp live in the API process, so there must be just one.
RESERVED_OPTIONS = frozenset({"model", "host", "port", "api_server_count"})


@dataclass(frozen=True)
class EngineConfig:
    """`options` are those of `vllm serve`, in snake case. Without a `port`, a free one is taken."""

    model: str
    options: Mapping[str, Any] = field(default_factory=dict)
    host: str = LOOPBACK
    port: int | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    startup_timeout: float = 900
    log_dir: Path | None = None

    def __post_init__(self) -> None:
        if reserved := sorted(RESERVED_OPTIONS & self.options.keys()):
            raise InvalidRequest(f"The runtime sets {', '.join(reserved)} itself. Take it out of the engine's options.")

    def command(self, port: int) -> list[str]:
        options = {**DEFAULT_OPTIONS, **(_CPU_OPTIONS if on_cpu() else _GPU_OPTIONS), **self.options}
        if on_cpu():
            options.pop("enable_sleep_mode", None)  # vLLM refuses it here, and sleeps without it: nothing is freed
        if not options.get("headless"):
            options |= {"host": self.host, "port": port, "api_server_count": 1}
        flags = [word for name, value in options.items() for word in command_line_words(name, value)]
        stamp = ["--middleware", VERSION_STAMP]
        return [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", self.model, *flags, *stamp]

    def environment(self) -> dict[str, str]:
        env = {
            "VLLM_SERVER_DEV_MODE": "1",  # mounts the routes for pause, sleep, abort and weights
            "VLLM_NO_USAGE_STATS": "1",
            "VLLM_HTTP_TIMEOUT_KEEP_ALIVE": "600",  # so that it is the client that closes an idle connection
            "DO_NOT_TRACK": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            # Left unset, vLLM finds its address by opening a socket towards a public one.
            "VLLM_HOST_IP": LOOPBACK if self.host in ("0.0.0.0", "::") else self.host,
        }
        if is_loopback(self.host):
            env |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
        if on_cpu():
            env |= {DEVICE_VARIABLE: "cpu", "VLLM_CPU_OMP_THREADS_BIND": "nobind", "OMP_NUM_THREADS": "1"}
            env["VLLM_ENABLE_V1_MULTIPROCESSING"] = "0"  # keeps the only worker inside the engine's core process
        return {**env, **self.env}


def command_line_words(name: str, value: Any) -> list[str]:
    """One option as vLLM's parser reads it."""
    flag = name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    if isinstance(value, Mapping):
        return [f"--{flag}", json.dumps(value)]
    if isinstance(value, list | tuple):
        return [f"--{flag}", *map(str, value)]
    return [f"--{flag}", str(value)]
