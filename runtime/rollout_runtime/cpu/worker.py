"""vLLM's CPU worker. Importing it, as only the worker's process does, puts the PyTorch kernels in place."""

import torch
from vllm import _custom_ops
from vllm.v1.worker.cpu_worker import CPUWorker

from rollout_runtime.cpu import kernels


def _nothing(*_args: object, **_kwargs: object) -> None:
    """Stands in for tuning steps, and for a kernel that is looked up but never called."""


vars(torch.ops._C).update(
    init_cpu_memory_env=_nothing,
    silu_and_mul=_nothing,
    compute_slot_mapping_kernel_impl=kernels.map_slots,
)
vars(_custom_ops).update(
    cpu_attn_get_scheduler_metadata=_nothing,
    cpu_attn_reshape_and_cache=kernels.write_cache,
    cpu_attention_with_kv_cache=kernels.paged_attention,
)


class TorchCpuWorker(CPUWorker):
    """Exists so that vLLM imports this module."""
