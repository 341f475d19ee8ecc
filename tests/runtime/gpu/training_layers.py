"""Megatron layers in plain PyTorch for one rank, given to slime as `--spec training_layers block_spec`.

Megatron's own layers without Transformer Engine do not serve: their attention refuses the packed sequences that slime
trains on, and slime converts weights only under the names that Transformer Engine gives them.
"""

import torch
from megatron.core.fusions.fused_bias_dropout import get_bias_dropout_add
from megatron.core.models.gpt import gpt_model
from megatron.core.tensor_parallel import ColumnParallelLinear, RowParallelLinear
from megatron.core.transformer.attention import SelfAttention, SelfAttentionSubmodules
from megatron.core.transformer.enums import AttnMaskType
from megatron.core.transformer.mlp import MLP, MLPSubmodules
from megatron.core.transformer.moe import moe_utils
from megatron.core.transformer.moe.moe_layer import MoELayer, MoESubmodules
from megatron.core.transformer.spec_utils import ModuleSpec
from megatron.core.transformer.torch_norm import WrappedTorchNorm
from megatron.core.transformer.transformer_block import TransformerBlockSubmodules
from megatron.core.transformer.transformer_layer import TransformerLayer, TransformerLayerSubmodules
from torch import nn
from torch.nn import functional


class NormedLinear(ColumnParallelLinear):
    """A linear layer that holds the weight of the norm before it."""

    def __init__(self, input_size, output_size, **options):
        super().__init__(input_size, output_size, **options)
        self.layer_norm_weight = nn.Parameter(self.weight.new_ones(input_size))

    def forward(self, hidden):
        weight = self.layer_norm_weight
        return super().forward(functional.rms_norm(hidden, weight.shape, weight, self.config.layernorm_epsilon))


class PackedAttention(nn.Module):
    """Causal attention within each of the sequences that lie end to end in tensors of [tokens, heads, width]."""

    def __init__(self, **_):
        super().__init__()

    def forward(self, query, key, value, _mask, *, packed_seq_params, **_):
        position = torch.arange(len(query), device=query.device)
        sequence = torch.bucketize(position, packed_seq_params.cu_seqlens_q.long(), right=True)
        sees = (sequence[:, None] == sequence) & (position[:, None] >= position)
        by_head = [each.transpose(0, 1).float() for each in (query, key, value)]
        mixed = functional.scaled_dot_product_attention(*by_head, attn_mask=sees, enable_gqa=True)
        return mixed.transpose(0, 1).flatten(1).to(query.dtype)


class Experts(nn.Module):
    """Takes the tokens sorted by expert. The weights are named `linear_fc1.weight0` and so on."""

    def __init__(self, count, config, **_):
        super().__init__()
        hidden, inner = config.hidden_size, config.moe_ffn_hidden_size
        self.linear_fc1, self.linear_fc2 = nn.Module(), nn.Module()
        for layer, shape in ((self.linear_fc1, (2 * inner, hidden)), (self.linear_fc2, (hidden, inner))):
            for expert in range(count):
                layer.register_parameter(f"weight{expert}", nn.Parameter(torch.zeros(shape, dtype=config.params_dtype)))

    def forward(self, hidden, tokens_per_expert, router_weights):
        outputs = []
        for expert, tokens in enumerate(hidden.split(tokens_per_expert.tolist())):
            gate, up = functional.linear(tokens, self.linear_fc1.get_parameter(f"weight{expert}")).chunk(2, dim=-1)
            down = self.linear_fc2.get_parameter(f"weight{expert}")
            outputs.append(functional.linear(functional.silu(gate) * up, down))
        return (torch.cat(outputs) * router_weights[:, None]).to(hidden.dtype), None


class Float32Head(gpt_model.LinearCrossEntropyModule):
    def forward(self, hidden, **_):
        return functional.linear(hidden.float(), self.weight.float()), None


def block_spec_with_float32_logits(*arguments):
    gpt_model.LinearCrossEntropyModule = Float32Head  # no spec covers the output layer
    return block_spec(*arguments)


def block_spec(_args, config, _pipeline_stage):
    attention = SelfAttentionSubmodules(
        linear_qkv=NormedLinear,
        core_attention=PackedAttention,
        linear_proj=RowParallelLinear,
        q_layernorm=WrappedTorchNorm,
        k_layernorm=WrappedTorchNorm,
    )
    parts = TransformerLayerSubmodules(
        self_attention=ModuleSpec(SelfAttention, params={"attn_mask_type": AttnMaskType.causal}, submodules=attention),
        self_attn_bda=get_bias_dropout_add,
        mlp_bda=get_bias_dropout_add,
    )
    if config.num_moe_experts:
        # Without Transformer Engine, the router tests a name that its module never defines.
        vars(moe_utils).setdefault("te_general_gemm", None)
        parts.pre_mlp_layernorm = WrappedTorchNorm
        parts.mlp = ModuleSpec(MoELayer, submodules=MoESubmodules(experts=Experts))
    else:
        parts.mlp = ModuleSpec(MLP, submodules=MLPSubmodules(linear_fc1=NormedLinear, linear_fc2=RowParallelLinear))
    layers = [ModuleSpec(TransformerLayer, submodules=parts)] * config.num_layers
    return TransformerBlockSubmodules(layer_specs=layers, layer_norm=WrappedTorchNorm)
