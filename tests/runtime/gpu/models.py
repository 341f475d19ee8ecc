"""Small models with random weights and a tokenizer of their own, so that the check downloads nothing."""

import itertools
import string
from pathlib import Path

import torch
from safetensors.torch import load_file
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
