"""Logprobs under top-k and top-p: from before the cut, or after it together with the tokens that were kept."""

import asyncio
import base64
from types import SimpleNamespace

import numpy as np
import pytest
from cuts import CUTS, assert_cut
from reference import ENDLESS, until_generating
from rollout_runtime import Client
from rollout_runtime.compat import requests_client
from rollout_runtime.releases import UnfitRelease

SAMPLED = {"temperature": 0.8, "max_tokens": 5, "ignore_eos": True}


def assert_right(weights, result):
    rows = weights.log_softmax(result.prompt_ids + result.token_ids, result.sampling["temperature"] or 1)
    assert_cut(rows[len(result.prompt_ids) - 1 :], result, tolerance=1e-3)


@pytest.mark.newest
async def test_requests_with_every_kind_of_cut_share_a_batch(router, prompt, original):
    client = Client(router.url, text=False)
    samplings = [SAMPLED | cut | {"return_kept_tokens": asks} for cut in CUTS for asks in (False, True)]
    for result in await asyncio.gather(*(client.generate(prompt, each) for each in samplings)):
        assert_right(original, result)


@pytest.mark.newest
async def test_the_kept_tokens_outlast_a_stream_an_abort_and_a_resume(launched, prompt, original):
    client = Client(launched.url, text=False)
    sampling = SAMPLED | {"top_p": 0.7, "return_kept_tokens": True, "max_tokens": 40}
    async for prefix in client.stream(prompt, sampling):
        if prefix.finish_reason is None:
            await client.cancel(prefix.request_id)
    assert prefix.finish_reason == "abort"
    whole = await client.resume(prefix)
    assert len(whole.token_ids) == 40
    assert_right(original, whole)


async def test_a_request_without_a_cut_is_not_changed_by_one_beside_it(launched, prompt, original):
    client = Client(launched.url, text=False)
    beside = asyncio.create_task(client.generate(prompt, ENDLESS, request_id="beside"))
    await until_generating(launched)
    await client.generate(prompt, SAMPLED | {"top_k": 2, "return_kept_tokens": True})
    await client.cancel("beside")
    original.assert_made(await beside)


def test_upstream_gets_the_kept_tokens_as_32_bit_numbers_with_offsets(router, prompt, original):
    sampling = SAMPLED | {"top_p": 0.7, "top_k": -1, "custom_params": {"return_top_p_token_ids": True}}
    body = {"input_ids": prompt, "sampling_params": sampling, "return_logprob": True}
    reply = requests_client.post(f"{router.url}/generate", json=body).json()
    meta = reply["meta_info"]
    kept, offsets = (np.frombuffer(base64.b64decode(meta[f"top_p_token_{each}"]), "<i4") for each in ("ids", "offsets"))
    rows = original.log_softmax(prompt + reply["output_ids"], 0.8)[len(prompt) - 1 :]
    assert (offsets[0], offsets[-1], len(offsets)) == (0, len(kept), 6)
    for row, (logprob, token, _), some in zip(
        rows, meta["output_token_logprobs"], np.split(kept, offsets[1:-1]), strict=True
    ):
        assert logprob == pytest.approx((row[token] - row[some.tolist()].logsumexp(0)).item(), abs=1e-3)


@pytest.mark.newest
def test_a_sampler_that_cuts_unseen_stops_the_engine():
    from rollout_runtime.plugin import cut
    from vllm.v1.outputs import LogprobsLists

    logprobs = LogprobsLists(np.array([[5]]), np.array([[-1.0]]), np.array([1]))
    step = SimpleNamespace(req_ids=["a"], sampled_token_ids=[[5]], logprobs=logprobs)
    with pytest.raises(UnfitRelease, match="top-k and top-p"):
        cut._amend({"a": False}, {"a"}, cut.Recorder(None, wants_kept=False), step)
    assert cut._amend({"a": False}, set(), cut.Recorder(None, wants_kept=False), step).logprobs.logprobs == [[-1.0]]
