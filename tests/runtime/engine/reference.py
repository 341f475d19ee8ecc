"""The test model, and what transformers makes of it."""

import asyncio
import functools
import time
from pathlib import Path

import pytest
import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = {"max_model_len": 1024, "kv_cache_memory_bytes": 2**29}
PATIENCE = 600
GREEDY = {"temperature": 0, "max_tokens": 8}
ENDLESS = {"temperature": 0, "max_tokens": 900, "ignore_eos": True}
# More than two cache blocks long, so that a second request finds it cached.
STORY = (
    "The lighthouse keeper climbed the stairs every evening, trimmed the wick, polished the great lens and wrote "
    "down the weather in a ledger that nobody ever read. One night in November a storm rose from the west, and "
    "through the rain he saw a small boat drifting toward the rocks with no light and no sail. He took his coat and"
)


@functools.cache
def model_folder():
    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))


@functools.cache
def tokenizer():
    return AutoTokenizer.from_pretrained(model_folder())


def encode(text):
    return tokenizer().encode(text, add_special_tokens=False)


@functools.cache
def _model():
    torch.set_num_threads(1)
    return AutoModelForCausalLM.from_pretrained(model_folder(), dtype=torch.float32)


class Weights:
    """The published weights or, with a seed, a copy with noise in every tensor."""

    def __init__(self, seed=None):
        self.tensors = load_file(model_folder() / "model.safetensors")
        if seed is not None:
            noise = torch.Generator().manual_seed(seed)
            for name, tensor in self.tensors.items():
                self.tensors[name] = (tensor * (1 + 0.2 * torch.randn(tensor.shape, generator=noise))).to(tensor.dtype)

    def save(self, folder):
        folder.mkdir(exist_ok=True)
        save_file(self.tensors, folder / "model.safetensors")
        return folder

    def log_softmax(self, token_ids, temperature=1.0):
        """Row i is the distribution of token i + 1."""
        _model().load_state_dict(self.tensors, strict=False)
        with torch.no_grad():
            return (_model()(torch.tensor([token_ids])).logits[0, :-1] / temperature).log_softmax(-1)

    def assert_greedy(self, prompt_ids, token_ids, logprobs):
        """Each token is transformers' first choice after those before it, with the same logprob."""
        assert token_ids
        best = self.log_softmax(prompt_ids + token_ids)[len(prompt_ids) - 1 :].max(-1)
        assert token_ids == best.indices.tolist()
        assert logprobs == pytest.approx(best.values.tolist(), abs=1e-3)

    def assert_made(self, generation):
        self.assert_greedy(generation.prompt_ids, generation.token_ids, generation.logprobs)


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not await asyncio.to_thread(condition):
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.05)


async def until_generating(engine, requests=1):
    """Until that many requests run, and each has had time for some tokens."""
    await until(lambda: engine.metrics().running >= requests)
    target = engine.metrics().generated_tokens + 3 * requests
    await until(lambda: engine.metrics().generated_tokens >= target)
