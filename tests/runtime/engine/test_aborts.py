import asyncio

import pytest
from reference import ENDLESS, until, until_generating
from rollout_runtime import Client


async def last_of(stream):
    return [each async for each in stream][-1]


async def test_cancelling_one_request_leaves_the_other_running(engine, client, prompt):
    cancelled = asyncio.create_task(client.generate(prompt, ENDLESS, request_id="cancelled"))
    other = asyncio.create_task(client.generate(prompt, ENDLESS, request_id="other"))
    await until_generating(engine, 2)
    await client.cancel("cancelled")
    prefix = await cancelled
    await until_generating(engine)
    assert not other.done()
    await client.cancel("other")
    assert prefix.finish_reason == "abort"
    assert 0 < len(prefix.token_ids) < len((await other).token_ids)


async def test_a_cancelled_stream_resumes_within_its_budget(client, prompt, original):
    async for prefix in client.stream(prompt, ENDLESS | {"max_tokens": 40}):
        if prefix.finish_reason is None:
            await client.cancel(prefix.request_id)
    assert prefix.finish_reason == "abort"
    assert 0 < len(prefix.token_ids) < 40
    whole = await client.resume(prefix)
    assert (len(whole.token_ids), whole.finish_reason, len(whole.weight_versions)) == (40, "length", 2)
    original.assert_made(whole)


async def test_a_cancel_that_overtakes_its_request_still_aborts_it(client, prompt):
    request = asyncio.create_task(client.generate(prompt, ENDLESS, request_id="early"))
    await asyncio.sleep(0)
    await client.cancel("early")
    assert (await request).finish_reason == "abort"


async def test_a_caller_that_goes_away_frees_the_engine(engine, client, prompt):
    before = engine.metrics().generated_tokens
    request = asyncio.create_task(client.generate(prompt, ENDLESS))
    await until_generating(engine)
    request.cancel()
    await until(lambda: engine.metrics().running == 0)
    assert engine.metrics().generated_tokens - before < ENDLESS["max_tokens"]


@pytest.mark.newest
async def test_a_stream_that_another_process_aborts_ends_as_aborted(engine, client, prompt):
    stream = asyncio.create_task(last_of(client.stream(prompt, ENDLESS)))
    await until_generating(engine)
    engine.http.post("/abort_requests", {})
    last = await stream
    assert last.finish_reason == "abort"
    assert len(last.token_ids) == len(last.logprobs) > 0


@pytest.mark.newest
async def test_aborts_through_the_router_reach_every_engine(router, launched, attached, prompt):
    client = Client(router.url)
    requests = [asyncio.create_task(client.generate(prompt, ENDLESS, request_id=f"r{n}")) for n in range(2)]
    requests += [asyncio.create_task(last_of(client.stream(prompt, ENDLESS))) for _ in range(2)]
    for engine in (launched, attached):
        await until_generating(engine, 2)
    await client.cancel("r0")
    await requests[0]
    assert not any(request.done() for request in requests[1:])
    await client.abort_all()
    for result in await asyncio.gather(*requests):
        assert result.finish_reason == "abort"
        assert result.token_ids
    await until(lambda: launched.metrics().running == attached.metrics().running == 0)
