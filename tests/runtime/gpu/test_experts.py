"""Models with experts: the routes that tokens took, updates under either set of names, and draft layers."""

import asyncio
import base64
import contextlib

import numpy as np
import pytest
import torch
from engines import PATIENCE, PROBED, PROMPT, SAMPLED, ask_workers, config, differences, launched, reference
from models import make_model, make_model_with_draft, method_for
from rollout_runtime import Client, FromCheckpoint, FromTensors, sync_weights
from rollout_runtime.compat import requests_client


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """With weights large enough that it matters which expert a token goes to."""
    return [make_model(tmp_path_factory.mktemp("moe"), "qwen3_moe", seed, initializer_range=0.06) for seed in range(2)]


@pytest.fixture(scope="module")
def with_draft(tmp_path_factory):
    return [make_model_with_draft(tmp_path_factory.mktemp("mtp"), seed) for seed in range(2)]


@pytest.fixture(scope="module")
def engines(folders, with_draft):
    routed = {"enable_return_routed_experts": True}
    drafting = {"speculative_config": {"method": "mtp", "num_speculative_tokens": 1}}
    drafting["speculative_config"]["attention_backend"] = config(folders[0]).options.get("attention_backend")
    configs = {
        "bfloat16": config(folders[0], **PROBED, **routed),
        "float32": config(folders[0], dtype="float32", **routed),
        "first draft": config(with_draft[0], **PROBED, **drafting),
        "second draft": config(with_draft[1], **PROBED, **drafting),
    }
    with launched(*configs.values()) as started:
        yield dict(zip(configs, started, strict=True))


@contextlib.contextmanager
def routes_of(model, forced=None):
    """Yields the experts that transformers would choose, by layer. With `forced`, it uses those instead."""
    chosen = []

    def route(router, inputs, output):
        logits, _, own = output
        chosen.append(own.cpu().numpy())
        if forced is None:
            return output
        experts = torch.from_numpy(forced[:, len(chosen) - 1].astype("int64")).cuda()
        scores = (inputs[0].view(len(experts), -1) @ router.weight.T).gather(1, experts).softmax(-1)
        return logits, scores, experts

    with contextlib.ExitStack() as hooks:
        for layer in model.model.layers:
            hooks.enter_context(layer.mlp.gate.register_forward_hook(route))
        yield chosen


@pytest.mark.parametrize(("dtype", "tolerance"), [("bfloat16", 0.08), ("float32", 0.01)])
async def test_logprobs_agree_once_the_routes_are_replayed(engines, folders, dtype, tolerance, record_property):
    """Rounding decides between two experts that nearly tie, and the token's logprob then differs by far more."""
    client, model = Client(engines[dtype].url), reference(folders[0])
    free, replayed, other_route = [], [], []
    for generation in await asyncio.gather(*(client.generate(PROMPT, SAMPLED | {"max_tokens": 64}) for _ in range(16))):
        with routes_of(model) as chosen:
            free.append(differences(folders[0], generation))
        with routes_of(model, generation.routed_experts):
            replayed.append(differences(folders[0], generation))
        other_route.append((np.sort(np.stack(chosen, 1)) != np.sort(generation.routed_experts)).any((1, 2)))
    share, most, most_replayed = np.concatenate(other_route).mean(), torch.cat(free).max(), torch.cat(replayed).max()
    record_property(
        "tokens on another route, largest difference, and with replay", f"{share:.1%}, {most:.3f}, {most_replayed:.3f}"
    )
    assert share < 0.1
    assert most_replayed < tolerance


async def test_upstream_gets_the_routes_as_32_bit_numbers(engines):
    engine = engines["bfloat16"]
    body = {
        "input_ids": PROMPT,
        "sampling_params": {"temperature": 0, "max_new_tokens": 4},
        "return_routed_experts": True,
    }
    expected = (await Client(engine.url).generate(PROMPT, {"temperature": 0, "max_tokens": 4})).routed_experts
    reply = await asyncio.to_thread(requests_client.post, f"{engine.url}/generate", json=body)
    got = np.frombuffer(base64.b64decode(reply.json()["meta_info"]["routed_experts"]), np.int32)
    assert expected.shape == (len(PROMPT) + 3, 2, 2)
    assert (got.reshape(expected.shape) == expected).mean() > 0.97  # the second time, the prompt is cached


@pytest.mark.parametrize("method", ["fused", "tensors", "broadcast"])
def test_experts_are_updated_one_by_one_or_fused(engines, folders, method):
    engine, fused = (
        engines["bfloat16"],
        {name: each.bfloat16() for name, each in reference(folders[1]).state_dict().items()},
    )
    assert "model.layers.0.mlp.experts.gate_up_proj" in fused
    sync_weights(engine, FromCheckpoint(folders[1]), version="1", timeout=PATIENCE)
    expected = ask_workers(engine, "digests")
    sync_weights(engine, FromCheckpoint(folders[0]), version="0", timeout=PATIENCE)
    sync_weights(
        engine,
        FromTensors(fused) if method == "fused" else method_for(method, folders[1]),
        version="1",
        timeout=PATIENCE,
    )
    assert ask_workers(engine, "digests") == expected


@pytest.mark.parametrize("method", ["checkpoint", "tensors", "broadcast"])
async def test_an_update_reaches_the_draft_layers(engines, with_draft, method):
    engine, expected = engines["first draft"], ask_workers(engines["second draft"], "digests")
    sync_weights(engine, method_for(method, with_draft[0]), version="0", timeout=PATIENCE)
    assert set(map(str, ask_workers(engine, "digests"))).isdisjoint(map(str, expected))
    sync_weights(engine, method_for(method, with_draft[1]), version="1", timeout=PATIENCE)
    assert ask_workers(engine, "digests") == expected
    assert len((await Client(engine.url).generate(PROMPT, SAMPLED)).token_ids) == SAMPLED["max_tokens"]
