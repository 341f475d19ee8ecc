"""Images, on a server that also has two API processes."""

import asyncio

import pytest
from reference import PATIENCE, until, until_generating
from rollout_runtime import Client, Engine, EngineConfig, FromCheckpoint, Router, sync_weights
from rollout_runtime.compat import requests_client
from rollout_runtime.errors import InvalidRequest
from vision import IMAGE, VisionModel, as_base64, as_url, picture

TEXT = f"is {IMAGE} darker than {IMAGE} or not"
PICTURES = [picture(0), picture(1)]
URLS = [as_url(each) for each in PICTURES]
GREEDY = {"temperature": 0, "max_tokens": 6, "ignore_eos": True}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return VisionModel(tmp_path_factory.mktemp("vision"), seed=0)


@pytest.fixture(scope="module")
def engine(model, tmp_path_factory):
    options = {"max_model_len": 4096, "kv_cache_memory_bytes": 2**28, "api_server_count": 2}
    options["limit_mm_per_prompt"] = {"image": 2, "video": 0}
    with Engine.launch(EngineConfig(str(model.folder), options, log_dir=tmp_path_factory.mktemp("logs"))) as engine:
        yield engine


@pytest.fixture(scope="module")
def router(engine):
    with Router.launch() as router:
        router.add(engine.url)
        yield router


def assert_made(model, token_ids, logprobs, pictures=PICTURES):
    expected = model.logprobs(model.token_ids(TEXT, pictures) + token_ids, pictures)
    assert token_ids
    assert logprobs == pytest.approx(expected[-len(token_ids) :], abs=1e-4)


async def test_logprobs_are_those_of_transformers_however_the_placeholders_come(router, model):
    client, repeated = Client(router.url), model.token_ids(TEXT, PICTURES)
    results = [
        await client.generate(model.processor.tokenizer.encode(TEXT), GREEDY, images=URLS),
        await client.generate(repeated, GREEDY, images=URLS),
        [each async for each in client.stream(repeated, GREEDY, images=URLS)][-1],
    ]
    for result in results:
        assert_made(model, result.token_ids, result.logprobs)
        assert result.usage.prompt_tokens == len(repeated)
    swapped = await client.generate(repeated, GREEDY, images=URLS[::-1])
    assert_made(model, swapped.token_ids, swapped.logprobs, PICTURES[::-1])
    assert swapped.logprobs != pytest.approx(results[0].logprobs, abs=1e-3)


def test_upstream_sends_text_with_images_as_paths_or_bare_base64(router, model, tmp_path):
    PICTURES[0].save(tmp_path / "first.png")
    body = {"text": TEXT, "image_data": [str(tmp_path / "first.png"), as_base64(PICTURES[1])], "return_logprob": True}
    reply = requests_client.post(f"{router.url}/generate", json=body | {"sampling_params": GREEDY}).json()
    logprobs, token_ids, _ = map(list, zip(*reply["meta_info"]["output_token_logprobs"], strict=True))
    assert_made(model, token_ids, logprobs)


async def test_a_teacher_scores_a_prompt_with_images(engine, model):
    token_ids = model.token_ids(TEXT, PICTURES)
    scores = await Client(engine.url).score(token_ids, images=URLS)
    assert scores == pytest.approx(model.logprobs(token_ids, PICTURES), abs=1e-4)


async def test_a_prompt_that_does_not_fit_its_images_is_refused(engine, model):
    client, token_ids = Client(engine.url), model.token_ids(TEXT, PICTURES)
    with pytest.raises(InvalidRequest, match="room for 2 images, but 1 were given"):
        await client.generate(token_ids, GREEDY, images=URLS[:1])
    token_ids.remove(model.model.config.image_token_id)
    with pytest.raises(InvalidRequest, match=f"{len(token_ids)} tokens here and {len(token_ids) + 1} in the engine"):
        await client.generate(token_ids, GREEDY, images=URLS)


async def test_one_abort_reaches_the_requests_of_every_api_process(engine):
    endless = {"max_tokens": 4000, "ignore_eos": True}
    client, requests = Client(engine.url, text=False), []
    for count in range(1, 13):  # one at a time, so that an idle process may take it
        requests.append(asyncio.create_task(client.generate([5, 6], endless)))
        await until(lambda count=count: engine.metrics().running >= count)
    await until_generating(engine, len(requests))
    assert engine.http.post("/abort_requests", {})["aborted"] == len(requests)
    assert {each.finish_reason for each in await asyncio.gather(*requests)} == {"abort"}


async def test_an_update_forgets_encoded_images_and_reaches_every_api_process(engine, model, tmp_path):
    client, token_ids = Client(engine.url), model.token_ids(TEXT, PICTURES)

    async def many():
        return await asyncio.gather(*(client.generate(token_ids, GREEDY, images=URLS) for _ in range(16)))

    await many()
    changed = VisionModel(tmp_path, seed=1)
    sync_weights(engine, FromCheckpoint(changed.folder), version="1", timeout=PATIENCE)
    for result in await many():
        assert_made(changed, result.token_ids, result.logprobs)
        assert result.weight_version == "1"
