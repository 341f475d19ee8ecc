"""vLLM's CPU worker. Importing it, as only the worker's process does, puts the PyTorch kernels in place."""

import importlib
from typing import Any

import torch
from vllm.distributed.nixl_utils import is_nixl_available
from vllm.v1.worker.cpu_worker import CPUWorker

from rollout_runtime import releases
from rollout_runtime.cpu import batch_kernels, kernels
from rollout_runtime.plugin import patch


def _nothing(*_args: object, **_kwargs: object) -> None:
    """Stands in for tuning steps, and for a kernel that is looked up but never called."""


vars(torch.ops._C).update(
    init_cpu_memory_env=_nothing,
    silu_and_mul=_nothing,
    compute_slot_mapping_kernel_impl=kernels.map_slots,
)
patch(
    releases.cpu_operators(),
    cpu_attn_get_scheduler_metadata=_nothing,
    cpu_attn_reshape_and_cache=kernels.write_cache,
    cpu_attention_with_kv_cache=kernels.paged_attention,
)
if releases.has_standalone_cpu_runner():
    patch(
        releases.cpu_operators(),
        apply_logit_bias_cpu=batch_kernels.bias_logits,
        combine_sampled_and_draft_tokens_cpu=batch_kernels.copy_last_tokens,
        compute_slot_mapping_cpu=batch_kernels.map_slots,
        gather_block_table_cpu=batch_kernels.gather_blocks,
        get_prompt_logprobs_token_ids_cpu=batch_kernels.next_prompt_tokens,
        gumbel_sample_cpu=batch_kernels.sample,
        post_update_cpu=batch_kernels.record_step,
        prepare_mrope_positions_cpu=batch_kernels.count_image_positions,
        prepare_pos_seq_lens_cpu=batch_kernels.count_positions,
        prepare_prefill_inputs_cpu=batch_kernels.copy_prompts,
    )


def _let_nixl_idle() -> None:
    """Its thread polls without a pause, which takes a whole core, and its Python API has no setting for that."""
    bindings = importlib.import_module("nixl._api").nixlBind
    make_agent = bindings.nixlAgent

    def make_patient_agent(name: str, config: Any) -> Any:
        config.pthrDelay = 20_000  # microseconds; a message wakes it sooner
        return make_agent(name, config)

    vars(bindings)["nixlAgent"] = make_patient_agent


class TorchCpuWorker(CPUWorker):
    """vLLM imports this module for it."""

    def init_device(self) -> None:
        super().init_device()  # type: ignore[no-untyped-call]
        if self.vllm_config.kv_transfer_config and is_nixl_available():
            _let_nixl_idle()
