"""Small models with random weights and a tokenizer of their own, so that the check downloads nothing."""

import itertools
import json
import string
from pathlib import Path

import torch
from rollout_runtime import Broadcast, FromCheckpoint, FromTensors
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

VOCABULARY = 768
END = "<|end|>"
_COMMON = {
    "vocab_size": VOCABULARY,
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 64,
    "max_position_embeddings": 4096,
    "tie_word_embeddings": False,
    "bos_token_id": None,
    "eos_token_id": VOCABULARY - 1,
}
SHAPES = {
    "qwen3": _COMMON,
    "qwen3_moe": _COMMON
    | {"num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 128, "norm_topk_prob": True},
    "glm4_moe": _COMMON | {"n_routed_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 128},
}


def make_tokenizer():
    """Every byte, then pairs of letters, and last the token that ends a text."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pairs = [*itertools.product(string.ascii_lowercase, repeat=2)][: VOCABULARY - len(letters) - 1]
    words = [*letters, *map("".join, pairs), END]
    tokenizer = Tokenizer(BPE({word: number for number, word in enumerate(words)}, pairs))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END, pad_token=END)


def make_model(folder, kind="qwen3", seed=0, dtype=torch.bfloat16, **shape):
    """Saves a checkpoint. Another seed gives other weights for the same model."""
    torch.manual_seed(seed)
    config = AutoConfig.for_model(kind, **SHAPES[kind] | shape)
    AutoModelForCausalLM.from_config(config, dtype=dtype).save_pretrained(folder)
    make_tokenizer().save_pretrained(folder)
    return Path(folder)


def checkpoint_tensors(folder, device):
    return {name: tensor for file in folder.glob("*.safetensors") for name, tensor in load_file(file, device).items()}


def make_model_with_draft(folder, seed, **shape):
    """A model whose checkpoint has one more layer, which predicts the token after the next."""
    last, hidden = _COMMON["num_hidden_layers"], _COMMON["hidden_size"]
    tensors = checkpoint_tensors(make_model(folder, "glm4_moe", seed, num_hidden_layers=last + 1, **shape), "cpu")
    more = {
        "eh_proj": 0.02 * torch.randn(hidden, 2 * hidden),
        "embed_tokens": tensors["model.embed_tokens.weight"],
        "shared_head.head": tensors["lm_head.weight"],
        **{name: torch.ones(hidden) for name in ("enorm", "hnorm", "shared_head.norm")},
    }
    tensors |= {f"model.layers.{last}.{name}.weight": tensor.bfloat16() for name, tensor in more.items()}
    save_file({name: tensor.clone() for name, tensor in tensors.items()}, folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": last, "num_nextn_predict_layers": 1}))
    return folder


def method_for(name, folder, bucket_bytes=2**18):
    """By default the buckets are so small that they cut through layers."""
    if name == "checkpoint":
        return FromCheckpoint(folder)
    kind = {"tensors": FromTensors, "broadcast": Broadcast}[name]
    return kind(checkpoint_tensors(folder, "cuda"), bucket_bytes=bucket_bytes)


class Gathered(dict):
    """Hands out each tensor in the same buffer, as a trainer that gathers its shards may."""

    def items(self):
        largest = max(self.values(), key=torch.numel)
        buffer = torch.empty_like(largest).view(-1)
        for name, tensor in super().items():
            yield name, buffer[: tensor.numel()].view(tensor.shape).copy_(tensor)
