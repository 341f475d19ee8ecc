"""Logprobs and kept tokens under top-k and top-p, in each of vLLM's model runners, with and without drafts."""

import asyncio
import dataclasses

import pytest
import torch
from cuts import CUTS, assert_cut
from engines import PROMPT, SAMPLED, config, launched, reference
from models import make_model, make_model_with_draft
from on_release import only_pinned
from rollout_runtime import Client

DRAFTS = 2
KINDS = ["first runner", "second runner", "first runner with drafts", "second runner with drafts"]


@pytest.fixture(scope="module")
def configs(tmp_path_factory):
    peaked = make_model(tmp_path_factory.mktemp("peaked"), initializer_range=0.1)
    # Each token goes to all the experts, so that rounding cannot send it elsewhere than transformers does.
    with_draft = make_model_with_draft(tmp_path_factory.mktemp("mtp"), seed=0, num_experts_per_tok=8)
    drafts = {"num_speculative_tokens": DRAFTS, "attention_backend": config(peaked).options.get("attention_backend")}
    configs = [
        config(peaked, dtype="float32"),
        config(peaked, dtype="float32"),
        config(peaked, dtype="float32", speculative_config=drafts | {"method": "draft_model", "model": str(peaked)}),
        config(with_draft, speculative_config=drafts | {"method": "mtp"}),
    ]
    configs = [
        dataclasses.replace(each, env={**each.env, "VLLM_USE_V2_MODEL_RUNNER": str(int("second" in kind))})
        for kind, each in zip(KINDS, configs, strict=True)
    ]
    return dict(zip(KINDS, configs, strict=True))


def case(kind):
    return pytest.param(kind, id=kind.replace(" ", "_"), marks=[only_pinned] if "first" in kind else [])


@pytest.fixture(scope="module", params=[*map(case, KINDS)])
def served(request, configs):
    with launched(configs[request.param]) as (engine,):
        yield Client(engine.url), configs[request.param]


async def test_requests_with_every_kind_of_cut_share_a_batch(served):
    client, started = served

    async def streamed(sampling):
        return [each async for each in client.stream(PROMPT, sampling)][-1]

    samplings = [SAMPLED | {"temperature": 0.8, "return_kept_tokens": asks} | cut for cut in CUTS for asks in (0, 1)]
    requests = [*(client.generate(PROMPT, each) for each in samplings), *map(streamed, samplings)]
    for result in await asyncio.gather(*requests):
        tokens = torch.tensor(PROMPT + result.token_ids).cuda()
        with torch.no_grad():
            logits = reference(started.model)(tokens[None, :-1]).logits[0, len(PROMPT) - 1 :]
        rows = (logits / (result.sampling["temperature"] or 1)).log_softmax(-1).cpu()
        assert_cut(rows, result, tolerance=0.02 if "dtype" in started.options else 0.1)


async def test_accepted_drafts_are_counted(served):
    client, started = served
    greedy = SAMPLED | {"temperature": 0, "max_tokens": 1 + 5 * (DRAFTS + 1)}
    *_, streamed = [each async for each in client.stream(PROMPT, greedy)]
    for counts in (streamed.speculation, (await client.generate(PROMPT, greedy)).speculation):
        match started.options.get("speculative_config", {}).get("method"):
            case None:
                assert counts is None
            case "draft_model":  # it is the model itself, so every draft is right
                assert (counts.checks, counts.drafted, counts.accepted) == (5, 5 * DRAFTS, 5 * DRAFTS)
            case _:
                assert 1 + counts.checks + counts.accepted == greedy["max_tokens"]
