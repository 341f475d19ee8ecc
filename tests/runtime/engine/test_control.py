import asyncio
import dataclasses

import psutil
import pytest
from reference import ENDLESS, GREEDY, PATIENCE, until, until_generating
from rollout_runtime import Client, Engine, FromCheckpoint, sync_weights
from rollout_runtime.errors import EngineUnavailable, InvalidRequest, StartupError


@pytest.mark.newest
async def test_pause_aborts_what_runs_and_holds_what_comes(engine, client, prompt, original):
    running = asyncio.create_task(client.generate(prompt, ENDLESS))
    await until_generating(engine)
    await asyncio.to_thread(engine.pause)
    assert (await running).finish_reason == "abort"
    held = asyncio.create_task(client.generate(prompt, {"temperature": 0, "max_tokens": 1}))
    await asyncio.sleep(2)
    assert engine.is_paused() and engine.healthy() and not held.done()
    engine.resume()
    original.assert_made(await held)


async def test_pause_can_let_requests_finish(launched, prompt):
    running = asyncio.create_task(Client(launched.url).generate(prompt, ENDLESS | {"max_tokens": 30}))
    await until_generating(launched)
    await asyncio.to_thread(launched.pause, finish_running=True, timeout=PATIENCE)
    assert (await running).finish_reason == "length"
    launched.resume()


async def test_sleep_keeps_the_weights_by_default(engine, client, prompt, original):
    engine.sleep()
    assert engine.metrics().asleep and not engine.metrics().weights_discarded
    engine.wake()
    assert not engine.is_sleeping()
    original.assert_made(await client.generate(prompt, GREEDY))


async def test_an_engine_that_dropped_its_weights_wakes_only_by_a_sync(engine, client, prompt, changed, changed_folder):
    engine.sleep(new_weights_follow=True)
    with pytest.raises(InvalidRequest, match="sync_weights"):
        engine.wake()
    sync_weights(engine, FromCheckpoint(changed_folder), version="1", timeout=PATIENCE)
    assert not engine.is_sleeping()
    changed.assert_made(await client.generate(prompt, GREEDY))


async def test_a_cache_reset_waits_until_the_engine_is_free(engine, client, prompt):
    running = asyncio.create_task(client.generate(prompt, ENDLESS, request_id="busy"))
    await until_generating(engine)
    with pytest.raises(EngineUnavailable):
        await asyncio.to_thread(engine.reset_cache, timeout=1)
    reset = asyncio.create_task(asyncio.to_thread(engine.reset_cache, timeout=PATIENCE))
    await until_generating(engine)
    await client.cancel("busy")
    await asyncio.gather(running, reset)
    assert (await client.generate(prompt, {"max_tokens": 1})).usage.cached_tokens == 0


def test_shutdown_leaves_an_attached_server_running(attached):
    Engine.attach(attached.url).shutdown()
    assert attached.healthy(PATIENCE)


def test_the_engine_and_the_router_listen_on_loopback_only(launched, router):
    parents = [psutil.Process(server.process.pid) for server in (launched, router)]
    processes = [each for parent in parents for each in (parent, *parent.children(recursive=True))]
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_a_failed_start_shows_vllms_own_words(config):
    with pytest.raises(StartupError, match="unrecognized arguments: --mem-fraction-static"):
        Engine.launch(dataclasses.replace(config, options={"mem_fraction_static": 0.5}))


@pytest.mark.newest
async def test_a_pause_that_waits_also_waits_for_a_preempted_request(launched, prompt, original):
    running = asyncio.create_task(Client(launched.url).generate(prompt, ENDLESS | {"max_tokens": 40}))
    await until_generating(launched)
    pausing = asyncio.create_task(asyncio.to_thread(launched.pause, finish_running=True, timeout=PATIENCE))
    await until(launched.is_paused)
    await asyncio.to_thread(launched.http.post, "/reset_prefix_cache", reset_running_requests=True)
    await pausing
    result = await asyncio.wait_for(running, 30)
    launched.resume()
    assert len(result.token_ids) == 40
    original.assert_made(result)
