"""A prefill and a decode engine on the one GPU, with NIXL between them."""

import asyncio
import random

import pytest
from engines import PATIENCE, SAMPLED, assert_made_by, config, launched
from models import VOCABULARY, make_model, method_for
from prometheus_client.parser import text_string_to_metric_families
from rollout_runtime import Router, sync_weights
from rollout_runtime.disaggregation import ROLES
from rollout_runtime.disaggregation.client import PrefillDecodeClient
from rollout_runtime.disaggregation.settings import with_role
from rollout_runtime.network import free_port

LENGTHS = [9, 64, 81, 200]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """With weights so large that a wrong cache shows in the logprobs."""
    return [make_model(tmp_path_factory.mktemp("peaked"), seed=seed, initializer_range=0.1) for seed in range(2)]


@pytest.mark.parametrize("can_sleep", [False, True], ids=["from_the_gpu", "through_host_memory"])
async def test_the_decode_engine_goes_on_from_the_cache_before_and_after_an_update(folders, can_sleep):
    options = {"dtype": "float32", "enable_sleep_mode": can_sleep, "max_num_batched_tokens": 88}
    options["kv_cache_memory_bytes"] = 2**31 if can_sleep else 2**28
    configs = [with_role(config(folders[0], **options), role, free_port()) for role in ROLES]
    with launched(*configs) as engines, Router.launch() as router:
        for engine in engines:
            router.add(engine.url)
        await assert_handed_over(router, engines[1], folders[0])
        for engine in engines if can_sleep else ():
            engine.sleep()
        sync_weights(engines, method_for("tensors", folders[1]), version="1", timeout=PATIENCE)
        await assert_handed_over(router, engines[1], folders[1])


async def assert_handed_over(router, decode, folder):
    client, before = PrefillDecodeClient(router.url), received_tokens(decode)
    prompts = [random.Random(length).choices(range(VOCABULARY - 1), k=length) for length in LENGTHS]
    generations = await asyncio.gather(*(client.generate(prompt, SAMPLED) for prompt in prompts[:-1]))
    generations.append([each async for each in client.stream(prompts[-1], SAMPLED)][-1])
    for generation in generations:
        assert_made_by(folder, generation)
    assert received_tokens(decode) - before == sum(LENGTHS)


def received_tokens(engine):
    """Those of prompts whose cache came from another engine, by vLLM's own counter."""
    families = text_string_to_metric_families(engine.http.request("GET", "/metrics").text)
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == "vllm:prompt_tokens_by_source_total" and sample.labels["source"] == "external_kv_transfer"
    )
