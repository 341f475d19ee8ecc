"""The CPU worker, with the experts' matrix products in PyTorch. Placing and loading the experts is vLLM's own."""

import re

import torch
from rollout_runtime.cpu.worker import TorchCpuWorker
from vllm.model_executor.layers.fused_moe.experts import cpu_moe

_SHARED = re.compile(r"embed_tokens|shared_head\.head|lm_head")


def apply(self, output, hidden_states, w1, w2, topk_weights, topk_ids, expert_map, **_):
    output.zero_()
    places = topk_ids if expert_map is None else expert_map[topk_ids]
    for place in range(len(w1)):
        gate, up = (hidden_states @ w1[place].T).chunk(2, -1)
        share = (topk_weights * (places == place)).sum(-1, keepdim=True)
        output += share * (torch.nn.functional.silu(gate) * up @ w2[place].T)


cpu_moe.cpu_prepack_moe_weight = lambda weight, _: weight
cpu_moe.CPUUnquantizedExperts.apply = apply


class CpuWorker(TorchCpuWorker):
    def sum_draft_layer(self):
        """Without the embedding and the head, which it shares with the model."""
        own = (each for name, each in self.get_draft_model().named_parameters() if not _SHARED.search(name))
        return sum(each.double().sum().item() for each in own)
