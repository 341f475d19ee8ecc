"""A prefill and a decode engine, with NIXL between them over loopback, driven by upstream's calls."""

import asyncio
import dataclasses
import functools
import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from models import VOCABULARY, make_model
from reference import PATIENCE, until, until_generating
from rollout_runtime import Engine, FromCheckpoint, Router, sync_weights
from rollout_runtime.compat import httpx_client, requests_client
from rollout_runtime.compat.server_settings import Placement, engine_config
from rollout_runtime.disaggregation import MADE_WITH
from rollout_runtime.disaggregation.client import PrefillDecodeClient
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.network import free_port
from transformers import AutoModelForCausalLM

LEASE_SECONDS = 12
PROMPT_TOKENS = 200
SETTINGS = {
    "max_model_len": 4096,
    "kv_cache_memory_bytes": 2**24,
    "max_num_batched_tokens": 80,  # so that chunks of a prompt end inside a block
    "kv_transfer_config": {"kv_connector_extra_config": {"kv_lease_duration": LEASE_SECONDS}},
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """With weights so large that a wrong cache shows in the logprobs."""
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("models")
    return [make_model(folder / str(seed), seed=seed, dtype=torch.float32, initializer_range=0.1) for seed in (0, 1)]


@pytest.fixture(scope="module")
def engines(folders, tmp_path_factory):
    """The prefill engine can sleep, so its cache leaves through a copy. The decode engine needs none."""
    logs = tmp_path_factory.mktemp("logs")

    def launch(mode):
        placement = Placement(model_path=str(folders[0]), port=free_port(), disaggregation_mode=mode)
        config = engine_config(placement, SETTINGS | {"enable_memory_saver": mode == "prefill"})
        return Engine.launch(dataclasses.replace(config, echo_log=False, log_dir=logs))

    with ThreadPoolExecutor() as pool:
        prefill, decode = pool.map(launch, ["prefill", "decode"])
        with prefill, decode:
            yield prefill, decode


@pytest.fixture(scope="module")
def url(engines):
    with Router.launch() as router:
        for engine, worker_type in zip(engines, ["prefill", "decode"], strict=True):
            worker = {"url": engine.url, "worker_type": worker_type, "bootstrap_port": 1}
            requests_client.post(f"{router.url}/workers", json=worker).raise_for_status()
        yield router.url


@pytest.fixture(autouse=True)
def first_weights(engines, folders):
    if any(engine.weight_version() != "0" or engine.is_paused() for engine in engines):
        sync_weights(engines, FromCheckpoint(folders[0]), version="0", timeout=PATIENCE)


@pytest.fixture
def prompt(request):
    return random.Random(request.node.name).choices(range(VOCABULARY - 1), k=PROMPT_TOKENS)


@pytest.fixture
def between_requests(monkeypatch):
    """Takes a function that gets each handoff before the decode engine does."""
    prefill = PrefillDecodeClient._prefill

    def install(action):
        async def prefill_and_act(*args):
            handoff = await prefill(*args)
            await asyncio.to_thread(action, handoff)
            return handoff

        monkeypatch.setattr(PrefillDecodeClient, "_prefill", prefill_and_act)

    return install


async def send(url, prompt, sampling=None, **fields):
    sampling = {"temperature": 0, "max_new_tokens": 6, "ignore_eos": True} | (sampling or {})
    body = {"input_ids": prompt, "sampling_params": sampling, "return_logprob": True, **fields}
    async with httpx_client.AsyncClient(timeout=PATIENCE) as client:
        return await client.post(f"{url}/generate", json=body)


async def generate(*args, **fields):
    text = (await send(*args, **fields)).raise_for_status().text
    return json.loads(re.findall(r"data: (\{.*)", text)[-1] if fields.get("stream") else text)


async def control(engine, route, **body):
    (await asyncio.to_thread(requests_client.post, f"{engine.url}/{route}", json=body)).raise_for_status()


load_model = functools.cache(AutoModelForCausalLM.from_pretrained)


def log_softmax(folder, tokens):
    with torch.no_grad():
        return load_model(folder)(torch.tensor([tokens])).logits[0, :-1].log_softmax(-1)


def is_made_by(folder, prompt, reply):
    tokens, logprobs = reply["output_ids"], [each[0] for each in reply["meta_info"]["output_token_logprobs"]]
    best = log_softmax(folder, prompt + tokens)[len(prompt) - 1 :].max(-1)
    assert tokens
    return tokens == best.indices.tolist() and logprobs == pytest.approx(best.values.tolist(), abs=1e-3)


class PromptTokens:
    """Where an engine got the prompts' cache from since this was made, by vLLM's own counters."""

    def __init__(self, engine):
        self._engine = engine
        self._before = self._read()

    def _read(self):
        page = self._engine.http.request("GET", "/metrics").text
        counts = re.findall(r'^vllm:prompt_tokens_by_source_total\{.*source="(\w+)"\} (\S+)', page, re.MULTILINE)
        return {source: float(count) for source, count in counts}

    @property
    def computed_and_received(self):
        now = self._read()
        return tuple(now[source] - self._before[source] for source in ("local_compute", "external_kv_transfer"))


def holds_no_blocks(engine):
    """Long before a lease would end."""
    engine.reset_cache(timeout=LEASE_SECONDS / 2)
    return True


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.newest
async def test_one_engine_computes_the_prompt_and_the_other_goes_on_from_it(engines, url, folders, prompt, stream):
    prefill, decode = map(PromptTokens, engines)
    reply = await generate(url, prompt, stream=stream)
    assert is_made_by(folders[0], prompt, reply)
    assert (prefill.computed_and_received, decode.computed_and_received) == ((PROMPT_TOKENS, 0), (0, PROMPT_TOKENS))
    assert (reply["meta_info"]["cached_tokens"], reply["meta_info"]["weight_version"]) == (0, "0")

    longer = prompt + reply["output_ids"] + prompt[:50]
    reply = await generate(url, longer, stream=stream)
    assert is_made_by(folders[0], longer, reply)
    assert (reply["meta_info"]["cached_tokens"], decode.computed_and_received[0]) == (192, 0)
    assert holds_no_blocks(engines[0])


async def test_many_requests_at_once(engines, url, folders, prompt):
    decode = PromptTokens(engines[1])
    prompts = [prompt[start:end] for start in (0, 0, 7) for end in (8, 39, 64, 81, 161)]
    replies = await asyncio.gather(*(generate(url, each) for each in prompts))
    assert all(is_made_by(folders[0], *pair) for pair in zip(prompts, replies, strict=True))
    assert decode.computed_and_received[0] == 1  # a prompt of one token leaves nothing to take over


async def test_the_decode_engine_samples_every_token_with_its_cut(url, prompt):
    sampling = {"temperature": 1, "top_p": 0.5, "sampling_seed": 3, "custom_params": {"return_top_p_token_ids": True}}
    reply = await generate(url, prompt, sampling)
    alone = await generate(Router(url).workers()[0], prompt, sampling)
    assert reply["output_ids"] == alone["output_ids"]
    assert reply["meta_info"]["top_p_token_ids"] == alone["meta_info"]["top_p_token_ids"]


async def test_scoring_needs_only_the_prefill_engine(engines, url, folders, prompt):
    decode = PromptTokens(engines[1])
    reply = await generate(url, prompt, {"max_new_tokens": 0}, logprob_start_len=0)
    expected = log_softmax(folders[0], prompt)[range(PROMPT_TOKENS - 1), prompt[1:]].tolist()
    assert [each[0] for each in reply["meta_info"]["input_token_logprobs"][1:]] == pytest.approx(expected, abs=1e-3)
    assert decode.computed_and_received == (0, 0)


async def test_after_an_update_the_cache_is_made_and_sent_anew(engines, url, folders, prompt):
    await generate(url, prompt)
    sync_weights(engines, FromCheckpoint(folders[1]), version="1", timeout=PATIENCE)
    decode = PromptTokens(engines[1])
    assert is_made_by(folders[1], prompt, await generate(url, prompt))
    assert decode.computed_and_received == (0, PROMPT_TOKENS)


@pytest.mark.newest
async def test_a_cache_from_other_weights_is_not_used(engines, url, folders, prompt, between_requests):
    sync_weights(engines[1], FromCheckpoint(folders[1]), version="1", timeout=PATIENCE)
    decode = PromptTokens(engines[1])
    assert is_made_by(folders[1], prompt, await generate(url, prompt))
    assert decode.computed_and_received == (PROMPT_TOKENS, 0)
    assert holds_no_blocks(engines[0])

    between_requests(lambda handoff: handoff[MADE_WITH].update(weight_version="1"))
    assert not is_made_by(folders[1], prompt[1:], await generate(url, prompt[1:])), "it would have shown"


async def test_a_request_that_waits_out_an_update_does_not_read_the_freed_blocks(engines, url, folders, prompt):
    """The version stays, so only the end of the lease tells."""
    prefill, decode = engines
    await control(decode, "pause_generation")
    prefilled = PromptTokens(prefill)
    waiting = asyncio.create_task(generate(url, prompt))
    await until(lambda: prefilled.computed_and_received[0])
    await control(prefill, "pause_generation")
    for engine in engines:
        await control(engine, "update_weights_from_disk", model_path=str(folders[1]))
        await control(engine, "continue_generation")
    reply = await waiting
    decode.publish_version("1")  # so that the next test loads the first weights again
    assert is_made_by(folders[1], prompt, reply)


@pytest.mark.newest
async def test_after_a_failed_transfer_the_decode_engine_computes_the_prompt(
    engines, url, folders, prompt, between_requests
):
    between_requests(lambda handoff: handoff.update(remote_block_ids=[[10**6] * len(handoff["remote_block_ids"][0])]))
    decode = PromptTokens(engines[1])
    assert is_made_by(folders[0], prompt, await generate(url, prompt))
    assert decode.computed_and_received == (PROMPT_TOKENS, 0)
    await asyncio.to_thread(engines[0].reset_cache)  # the lease ends


@pytest.mark.parametrize("stream", [False, True])
async def test_an_abort_between_the_two_requests_frees_the_blocks(engines, url, prompt, between_requests, stream):
    between_requests(lambda _: requests_client.post(f"{engines[0].url}/abort_request", json={"abort_all": True}))
    reply = await generate(url, prompt, stream=stream)
    assert (reply["output_ids"], reply["meta_info"]["finish_reason"]) == ([], {"type": "abort"})
    assert holds_no_blocks(engines[0])


async def test_a_request_that_the_decode_engine_refuses_frees_the_blocks(engines, url, prompt):
    assert (await send(url, prompt, {"temperature": -1})).status_code == 400
    assert holds_no_blocks(engines[0])


async def test_upstreams_abort_keeps_the_prefix_and_the_engines_can_sleep(engines, url, folders, prompt):
    running = asyncio.create_task(generate(url, prompt, {"max_new_tokens": 3800}))
    await until_generating(engines[1])
    workers = requests_client.get(f"{url}/workers").json()["workers"]
    assert {worker["url"] for worker in workers} == {engine.url for engine in engines}
    await asyncio.gather(*(control(engine, "abort_request", abort_all=True) for engine in engines))
    reply = await running
    assert reply["meta_info"]["finish_reason"] == {"type": "abort"}
    assert is_made_by(folders[0], prompt, reply)
    for engine in engines:
        engine.http.post("/sleep", level=1, timeout=LEASE_SECONDS / 2)
        engine.wake()
    decode = PromptTokens(engines[1])
    assert is_made_by(folders[0], prompt, await generate(url, prompt))
    assert decode.computed_and_received == (0, PROMPT_TOKENS)


def test_a_worker_must_have_the_type_that_it_is_added_with(engines, url):
    with pytest.raises(InvalidRequest, match="is a decode worker"):
        requests_client.post(f"{url}/workers", json={"url": engines[1].url, "worker_type": "prefill"})
