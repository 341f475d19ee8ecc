"""A vLLM platform plugin that runs the official (CUDA) wheel on a CPU, for tests and development.

Only the wheel's few C++ kernels are replaced. The server, scheduler, prefix cache, model runner and weight loader are
vLLM's own. It serves Llama-type models on one worker.
"""

import os

from rollout_runtime.device import DEVICE_VARIABLE


def register() -> str | None:
    """vLLM's entry point. It answers only when asked to, so installing the runtime changes no other server."""
    return "rollout_runtime.cpu.platform.TorchCpuPlatform" if os.environ.get(DEVICE_VARIABLE) == "cpu" else None
