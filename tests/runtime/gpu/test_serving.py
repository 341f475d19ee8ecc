"""Generation, sleep and wake on one engine."""

import asyncio

import pytest
from engines import PATIENCE, PROMPT, SAMPLED, assert_made_by, config, gpu_mib, launched, processes_of
from models import checkpoint_tensors
from rollout_runtime import Client, FromTensors, sync_weights
from rollout_runtime.errors import InvalidRequest

CACHE_MIB = 2048


@pytest.fixture(scope="module")
def engines(dense):
    sleepless = config(dense[0], enable_sleep_mode=False)
    with launched(config(dense[0], kv_cache_memory_bytes=CACHE_MIB * 2**20), sleepless) as both:
        yield both


@pytest.fixture
def engine(engines):
    return engines[0]


@pytest.mark.parametrize("temperature", [1, 0.7])
async def test_logprobs_are_those_of_transformers(engine, dense, temperature):
    client, sampling = Client(engine.url), SAMPLED | {"temperature": temperature}
    *_, streamed = [each async for each in client.stream(PROMPT, sampling)]
    for generation in (streamed, await client.generate(PROMPT, sampling)):
        assert_made_by(dense[0], generation, temperature)


async def test_sleep_frees_the_memory_and_wake_restores_the_weights(engine, dense, record_property):
    ids = [each.pid for each in processes_of(engine)]
    awake = gpu_mib(ids)
    engine.sleep()
    asleep = gpu_mib(ids)
    engine.wake()
    record_property("MiB awake, asleep", (awake, asleep))
    assert awake - asleep >= CACHE_MIB
    assert_made_by(dense[0], await Client(engine.url).generate(PROMPT, SAMPLED))


def test_an_engine_that_could_free_nothing_refuses_to_sleep(engines):
    with pytest.raises(InvalidRequest, match="enable_sleep_mode"):
        engines[1].sleep()
    assert not engines[1].is_sleeping()


async def test_a_request_waits_for_the_cache_although_the_engine_was_resumed(engine, dense):
    engine.sleep()
    engine.wake_parts(["weights"])
    engine.resume()
    waiting = asyncio.create_task(Client(engine.url).generate(PROMPT, SAMPLED))
    await asyncio.sleep(2)
    assert not waiting.done()
    engine.wake_parts(["kv_cache"])
    assert_made_by(dense[0], await waiting)


async def test_dropped_weights_are_replaced_by_an_update(engine, dense):
    engine.sleep(new_weights_follow=True)
    sync_weights(engine, FromTensors(checkpoint_tensors(dense[1], "cuda")), version="1", timeout=PATIENCE)
    assert_made_by(dense[1], await Client(engine.url).generate(PROMPT, SAMPLED))
