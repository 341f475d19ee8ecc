import asyncio

import pytest
from reference import GREEDY, encode, tokenizer
from rollout_runtime import Client
from rollout_runtime.errors import EngineRefused, InvalidRequest
from rollout_runtime.sampling import NATIVE, RENAMED

CHAT = "<|im_start|>user\nWhat is 2+2? Answer with one word.<|im_end|>\n<|im_start|>assistant\n"


@pytest.mark.newest
async def test_greedy_output_equals_transformers(client, prompt, original):
    result = await client.generate(prompt, GREEDY)
    original.assert_made(result)
    assert result.text == tokenizer().decode(result.token_ids)
    assert (result.finish_reason, result.weight_version) == ("length", "default")
    assert (result.usage.prompt_tokens, result.usage.completion_tokens) == (len(prompt), 8)


@pytest.mark.newest
async def test_a_stream_grows_to_the_plain_result(client, prompt):
    plain = await client.generate(prompt, GREEDY)
    *growing, last = [each async for each in client.stream(prompt, GREEDY)]
    assert growing
    assert all(each.finish_reason is None and plain.text.startswith(each.text) for each in growing)
    assert (last.token_ids, last.text, last.finish_reason) == (plain.token_ids, plain.text, "length")
    assert last.logprobs == pytest.approx(plain.logprobs, abs=1e-3)
    assert last.usage.cached_tokens >= 64
    assert last.weight_versions == ("default",)


@pytest.mark.newest
async def test_scoring_a_cached_prompt_equals_transformers(client, prompt, original):
    await client.generate(prompt, {"max_tokens": 1})
    expected = original.log_softmax(prompt)[range(len(prompt) - 1), prompt[1:]]
    assert await client.score(prompt) == pytest.approx(expected.tolist(), abs=1e-3)


@pytest.mark.newest
async def test_logprobs_are_those_of_the_distribution_that_was_sampled(client, prompt, original):
    sampling = {"temperature": 0.7, "sampling_seed": 5, "max_new_tokens": 4}
    first, again = await client.generate(prompt, sampling), await client.generate(prompt, sampling)
    rows = original.log_softmax(prompt + first.token_ids, temperature=0.7)[len(prompt) - 1 :]
    assert first.logprobs == pytest.approx(rows[range(4), first.token_ids].tolist(), abs=1e-3)
    assert again.token_ids == first.token_ids


async def test_the_stop_token_is_in_the_ids_and_in_the_text_only_on_request(launched):
    client, sampling = Client(launched.url), {"temperature": 0, "max_tokens": 60, "skip_special_tokens": False}
    trimmed = await client.generate(encode(CHAT), sampling)
    kept = await client.generate(encode(CHAT), sampling | {"no_stop_trim": True})
    assert (trimmed.finish_reason, trimmed.token_ids[-1]) == ("stop", tokenizer().eos_token_id)
    assert kept.text == trimmed.text + "<|im_end|>"


async def test_a_stop_string_cuts_the_text(launched):
    client, sampling = Client(launched.url), {"temperature": 0, "max_tokens": 20, "stop": ["6,"]}
    assert (await client.generate(encode("1, 2, 3, 4,"), sampling)).text == " 5, "
    assert (await client.generate(encode("1, 2, 3, 4,"), sampling | {"no_stop_trim": True})).text == " 5, 6,"


async def test_a_constraint_reaches_the_sampler(launched, prompt):
    result = await Client(launched.url).generate(prompt, {"regex": "[0-9]{3}", "max_tokens": 9})
    assert result.text.isdigit() and len(result.text) == 3


@pytest.mark.newest
async def test_biases_penalties_and_a_least_length_reach_the_sampler(launched, prompt, original):
    allowed, biased, stop = [*range(260, 280)], 270, 275
    sampling = GREEDY | {"allowed_token_ids": allowed, "logit_bias": {biased: 30, stop: 60}, "frequency_penalty": 2}
    result = await Client(launched.url).generate(prompt, sampling | {"stop_token_ids": [stop], "min_tokens": 3})
    assert result.token_ids == [biased] * 3 + [stop]
    sampling = GREEDY | {"allowed_token_ids": allowed, "logit_bias": {biased: 3}, "frequency_penalty": 2}
    result = await Client(launched.url).generate(prompt, sampling)
    for step, row in enumerate(original.log_softmax(prompt + result.token_ids)[len(prompt) - 1 :]):
        row[biased] += 3
        for token in result.token_ids[:step]:
            row[token] -= 2
        assert result.logprobs[step] == pytest.approx(row[allowed].log_softmax(0).max().item(), abs=1e-3)


@pytest.mark.newest
async def test_a_model_for_text_says_that_it_takes_no_images(launched, prompt):
    with pytest.raises(InvalidRequest, match="has no image token"):
        await Client(launched.url).generate(prompt, GREEDY, images=["data:image/png;base64,"])


async def test_an_empty_budget_gives_an_empty_result(client, prompt):
    result = await client.generate(prompt, {"max_new_tokens": 0})
    assert (result.token_ids, result.text, result.finish_reason) == ([], "", "length")


@pytest.mark.parametrize("bad_prompt", [[5] * 2000, [10**6]], ids=["too long", "out of vocabulary"])
async def test_a_bad_prompt_is_refused_and_the_engine_lives_on(client, bad_prompt):
    with pytest.raises(EngineRefused, match="400"):
        await client.generate(bad_prompt, GREEDY)
    assert (await client.generate([5], {"max_tokens": 1})).token_ids


async def test_generation_through_the_router_reaches_both_engines(router, launched, attached, prompt, original):
    before = [engine.metrics().generated_tokens for engine in (launched, attached)]
    for result in await asyncio.gather(*(Client(router.url).generate(prompt, GREEDY) for _ in range(2))):
        original.assert_made(result)
        assert result.weight_version == "default"
    assert [engine.metrics().generated_tokens for engine in (launched, attached)] == [each + 8 for each in before]


@pytest.mark.newest
def test_every_mapped_parameter_is_a_field_of_vllms():
    from vllm import SamplingParams

    assert NATIVE | set(RENAMED.values()) <= set(SamplingParams.__struct_fields__)
