import pytest
from rollout_runtime import Client, Engine
from rollout_runtime.errors import BadReply, EngineRefused, EngineUnavailable, InvalidRequest, StartupError
from rollout_runtime.generation import StreamInterrupted
from rollout_runtime.network import free_port
from scripted import GENERATE, events, logprob, reply

BAD_REPLIES = {
    "no logprobs": ({"choices": [{"token_ids": [5], "finish_reason": "stop", "logprobs": None}]}, "0 logprobs for 1"),
    "too few": (reply([5, 6], logprobs=[logprob(5)]), "1 logprobs for 2"),
    "swapped": (reply([5, 6], logprobs=[logprob(6), logprob(5)]), "misaligned"),
    "placeholder": (reply([5], logprobs=[{"token": "token_id:5", "logprob": -9999.0}]), "no logprob for token 5"),
    "null": (reply([5], logprobs=[logprob(5, None)]), "no logprob for token 5"),
    "nan": (reply([5], logprobs=[logprob(5, float("nan"))]), "no logprob for token 5"),
    "swapped, by number": (reply([5], logprobs=[{"token_id": 6, "logprob": -1.0, "rank": 1}]), "misaligned"),
    "nan, as the lowest logprob": (
        reply([5], logprobs=[{"token_id": 5, "logprob": -9999.0, "rank": None, "top_logprobs": [{"token_id": 5}]}]),
        "no logprob for token 5",
    ),
    "failed": (reply([5], "error"), "finished with 'error'"),
    "two choices": ({"choices": reply([5])["choices"] * 2}, "one choice"),
}


async def drain(stream):
    return [each async for each in stream]


@pytest.fixture
def client(scripted):
    return Client(scripted.url, text=False)


@pytest.mark.parametrize("body, message", BAD_REPLIES.values(), ids=BAD_REPLIES)
async def test_a_bad_reply_is_an_error_plain_or_streamed(scripted, client, body, message):
    scripted.on(GENERATE, body, events(body))
    with pytest.raises(BadReply, match=message):
        await client.generate([1], {})
    with pytest.raises(BadReply, match=message):
        await drain(client.stream([1], {}))


@pytest.mark.parametrize("body", [reply([5], None), {"choices": []}, b"<html>"])
async def test_a_plain_reply_must_be_finished_json(scripted, client, body):
    scripted.on(GENERATE, body)
    with pytest.raises(BadReply):
        await client.generate([1], {})


@pytest.mark.parametrize("positions", [None, [None], [None, {"9": {"logprob": -1.0}}], [None, None]])
async def test_missing_prompt_logprobs_are_an_error(scripted, client, positions):
    scripted.on(GENERATE, reply([5]) | {"prompt_logprobs": positions})
    with pytest.raises(BadReply, match="logprob"):
        await client.score([1, 2])


@pytest.mark.parametrize(
    "body, cause",
    [
        (events(reply([5], None), done=False), "connection was lost"),
        (events(reply([5], None), {"error": {"message": "engine died"}}), "engine died"),
    ],
)
async def test_a_broken_stream_is_an_error_that_keeps_its_prefix(scripted, client, body, cause):
    scripted.on(GENERATE, body)
    with pytest.raises(StreamInterrupted, match=cause) as raised:
        await drain(client.stream([1], {}))
    assert raised.value.partial.token_ids == [5]


async def test_resume_sends_the_prefix_and_what_is_left_of_both_budgets(scripted, client):
    scripted.on(GENERATE, reply([5, 6, 7], "abort"), reply([8, 9]))
    await client.resume(await client.generate([1], {"max_tokens": 5, "min_tokens": 2}))
    sampling = {"max_tokens": 2, "min_tokens": 0, "logprobs": 0, "detokenize": False, "output_kind": 2}
    assert scripted.received[GENERATE][1] == {"token_ids": [1, 5, 6, 7], "sampling_params": sampling}


async def test_a_constrained_generation_is_not_resumed(scripted, client):
    scripted.on(GENERATE, reply([5], "abort"))
    with pytest.raises(InvalidRequest, match="grammar"):
        await client.resume(await client.generate([1], {"regex": "a+"}))


async def test_server_errors_are_retried_and_bad_requests_are_not(scripted):
    client = Client(scripted.url, text=False, retry_for=60)
    scripted.on(GENERATE, (503, {}), reply([5]), (400, {"error": "too long"}))
    assert (await client.generate([1], {})).token_ids == [5]
    with pytest.raises(EngineRefused, match="too long"):
        await client.generate([1], {})
    assert len(scripted.received[GENERATE]) == 3


@pytest.mark.parametrize("prompt", ["Hello", [], [[1, 2]]])
async def test_a_prompt_must_be_token_ids(scripted, client, prompt):
    with pytest.raises(InvalidRequest, match="prompt"):
        await client.generate(prompt, {})
    assert not scripted.order


async def test_no_server_is_an_error_that_names_the_address():
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(EngineUnavailable, match=url):
        await Client(url).generate([1], {})
    with pytest.raises(StartupError, match=url):
        Engine.attach(url, timeout=0.1)


def test_attaching_needs_the_control_routes(scripted):
    scripted.replies = {"/health": [b""]}
    with pytest.raises(StartupError, match="VLLM_SERVER_DEV_MODE"):
        Engine.attach(scripted.url)


def test_a_cache_reset_that_says_nothing_is_not_trusted(scripted):
    scripted.on("/reset_prefix_cache", b"")
    with pytest.raises(BadReply, match="whether its cache was reset"):
        Engine(scripted.url).reset_cache()


def test_abort_all_sweeps_again_for_a_late_request(scripted):
    scripted.on("/abort_requests", *({"aborted": count} for count in (3, 0, 1, 0, 0)))
    Engine(scripted.url).abort_all()
    assert len(scripted.received["/abort_requests"]) == 5


def test_abort_all_gives_up_on_an_engine_that_never_idles(scripted):
    scripted.on("/abort_requests", {"aborted": 1})
    with pytest.raises(EngineUnavailable, match="still got requests"):
        Engine(scripted.url).abort_all(timeout=1)
