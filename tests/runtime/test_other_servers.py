"""Upstream sends more than engine calls through the clients that are swapped."""

import pytest
from rollout_runtime.compat import aiohttp_client, httpx_client, requests_client


@pytest.mark.parametrize("route", ["/generate", "/update_weights_from_disk", "/reward"])
async def test_a_call_to_a_server_that_is_no_engine_goes_through_untouched(scripted, route):
    scripted.on(route, {"score": 1})
    url, body = scripted.url + route, {"input_ids": [1], "anything": True}
    assert requests_client.post(url, json=body).json() == {"score": 1}
    async with httpx_client.AsyncClient(trust_env=False) as client:
        assert (await client.post(url, json=body)).json() == {"score": 1}
    async with aiohttp_client.ClientSession() as session, session.post(url, json=body) as response:
        assert await response.json(content_type=None) == {"score": 1}
    assert scripted.received[route] == [body] * 3


def test_its_404_stays_a_404(scripted):
    assert requests_client.get(f"{scripted.url}/nothing").status_code == 404
