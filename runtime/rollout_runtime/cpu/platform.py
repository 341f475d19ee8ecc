"""vLLM's CPU platform, without the kernels that only a CPU build of vLLM has."""

from typing import TYPE_CHECKING

from vllm.platforms.cpu import CpuPlatform
from vllm.platforms.interface import CpuArchEnum

from rollout_runtime import releases

if TYPE_CHECKING:  # vLLM loads this module before its own config can be imported
    from vllm.config import VllmConfig


class TorchCpuPlatform(CpuPlatform):
    if releases.has_standalone_cpu_runner():
        simple_compile_backend = "eager"  # its sampler would compile C++ on first use

        @classmethod
        def get_cpu_architecture(cls) -> CpuArchEnum:
            """On x86 vLLM demands triton-cpu, which is not on PyPI. On an unknown CPU it does the most in PyTorch."""
            return CpuArchEnum.OTHER

    @classmethod
    def import_kernels(cls) -> None:
        """The wheel's kernels are all for CUDA."""

    @classmethod
    def check_and_update_config(cls, vllm_config: "VllmConfig") -> None:
        if vllm_config.model_config and not vllm_config.model_config.architectures:
            return  # the text part of a vision model, on which vLLM's check fails; the whole was checked
        if vllm_config.parallel_config.worker_cls == "auto":
            vllm_config.parallel_config.worker_cls = "rollout_runtime.cpu.worker.TorchCpuWorker"
        super().check_and_update_config(vllm_config)
        vllm_config.compilation_config.custom_ops = ["none"]  # each layer runs its plain PyTorch form
