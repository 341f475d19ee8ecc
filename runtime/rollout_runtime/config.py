"""How an engine is started: its vLLM options, command line and environment."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rollout_runtime import releases
from rollout_runtime.device import DEVICE_VARIABLE, on_cpu
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.network import LOOPBACK, is_loopback
from rollout_runtime.plugin import PATCH_VARIABLE, SIBLING_RELAY, TRANSFER_BACKEND, VERSION_STAMP

DEFAULT_OPTIONS: Mapping[str, Any] = {
    # vLLM's default ignores the temperature. plugin/cut.py says what happens to top-k and top-p.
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
RESERVED_OPTIONS = frozenset({"model", "host", "port"})
STARTUP_VARIABLE = "ROLLOUT_RUNTIME_STARTUP_SECONDS"


def _startup_seconds() -> float:
    text = os.environ.get(STARTUP_VARIABLE) or "900"
    if not text.strip().isdecimal():
        raise InvalidRequest(f"{STARTUP_VARIABLE} is {text!r}. Set it to a whole number of seconds.")
    return float(text)


@dataclass(frozen=True)
class EngineConfig:
    """`options` are those of `vllm serve`, in snake case. Without a `port`, a free one is taken."""

    model: str
    options: Mapping[str, Any] = field(default_factory=dict)
    host: str = LOOPBACK
    port: int | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    startup_timeout: float = field(default_factory=_startup_seconds)
    log_dir: Path | None = None
    echo_log: bool = False
    """Also copies the log to this process's standard error, where Ray collects it."""

    def __post_init__(self) -> None:
        if reserved := sorted(RESERVED_OPTIONS & self.options.keys()):
            raise InvalidRequest(f"The runtime sets {', '.join(reserved)} itself. Take it out of the engine's options.")

    def command(self, port: int) -> list[str]:
        for_device = _CPU_OPTIONS if on_cpu() else _GPU_OPTIONS
        options = {**DEFAULT_OPTIONS, **releases.server_options(), **for_device, **self.options}
        if on_cpu():
            options.pop("enable_sleep_mode", None)  # vLLM refuses it here, and sleeps without it: nothing is freed
        # Left unset, vLLM starts one API process for each data-parallel rank.
        api_processes = options.pop("api_server_count", None) or 1
        if not options.get("headless"):
            options |= {"host": self.host, "port": port, "api_server_count": api_processes}
        flags = [word for name, value in options.items() for word in command_line_words(name, value)]
        middleware = ["--middleware", VERSION_STAMP, *(["--middleware", SIBLING_RELAY] if api_processes > 1 else [])]
        return [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", self.model, *flags, *middleware]

    def environment(self) -> dict[str, str]:
        env = {
            "VLLM_SERVER_DEV_MODE": "1",  # mounts the routes for pause, sleep, abort and weights
            PATCH_VARIABLE: "1",
            "VLLM_ENGINE_READY_TIMEOUT_S": str(int(self.startup_timeout) + 1),  # else vLLM gives up after 600 s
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
        return {**env, **releases.server_environment(), **self.env}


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
