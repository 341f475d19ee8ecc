"""Token-in, token-out generation against an engine or a router."""

import asyncio
import contextlib
import dataclasses
import json
import logging
import operator
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import unquote

import aiohttp

from rollout_runtime import aborts
from rollout_runtime.connections import shared_session
from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import BadReply, EngineRefused, EngineUnavailable, InvalidRequest, RolloutError
from rollout_runtime.generation import Generation, StreamInterrupted, prompt_logprobs
from rollout_runtime.http import CONTROL_TIMEOUT
from rollout_runtime.images import image_placeholder, image_urls, with_one_placeholder_each
from rollout_runtime.plugin.version_stamp import GENERATE_ROUTE, VERSION_COMMENT, VERSION_HEADER
from rollout_runtime.router import engines_behind
from rollout_runtime.sampling import asks_for_kept_tokens, vllm_sampling
from rollout_runtime.text import GrowingText, Tokenizer, load_tokenizer, output_text

logger = logging.getLogger(__name__)

T = TypeVar("T")
_RETRY_SECONDS = 0.5
_FINAL_ONLY = 2
"""vLLM's `RequestOutputKind`. By default it builds a result at every step, even for a reply that is not streamed."""


class Client:
    """Holds connections only while requests are in flight, so it needs no closing and works from any event loop.

    `retry_for` is how many seconds a plain request is sent again after its server died or failed. Text is decoded with
    `tokenizer`, by default that of the served model; `text=False` saves loading one.
    """

    def __init__(
        self,
        url: str,
        *,
        tokenizer: Tokenizer | None = None,
        text: bool = True,
        retry_for: float = 0,
        api_key: str | None = None,
    ) -> None:
        self._server = Engine(url, api_key)
        self.url = self._server.url
        self._tokenizer = tokenizer
        self._text = text
        self._retry_for = retry_for

    async def generate(
        self,
        prompt_ids: Sequence[int],
        sampling: Mapping[str, Any],
        *,
        request_id: str | None = None,
        session_id: str | None = None,
        images: Sequence[str] = (),
    ) -> Generation:
        """A router with a hashing policy sends requests with the same `session_id` to the same engine."""
        start = await self._new_generation(prompt_ids, sampling, request_id, images)
        return _as_long_as(prompt_ids, await self._run(start, session_id))

    async def resume(self, partial: Generation, *, session_id: str | None = None) -> Generation:
        """Continues an aborted or interrupted generation within what is left of its budget, and returns the whole."""
        if partial.finish_reason in ("stop", "length"):
            return partial
        if partial.token_ids and "structured_outputs" in partial.sampling:
            raise InvalidRequest("A constrained generation cannot be resumed: its grammar would restart. Send it anew.")
        if asks_for_kept_tokens(partial.sampling) and len(partial.kept_tokens) < len(partial.token_ids):
            raise InvalidRequest("A stream that broke has lost its kept tokens, so it cannot be resumed. Send it anew.")
        return await self._run(dataclasses.replace(partial, finish_reason=None, routed_experts=None), session_id)

    async def stream(
        self,
        prompt_ids: Sequence[int],
        sampling: Mapping[str, Any],
        *,
        request_id: str | None = None,
        session_id: str | None = None,
        images: Sequence[str] = (),
    ) -> AsyncGenerator[Generation, None]:
        """Yields all that has been generated so far, chunk by chunk. The last one, only, has a finish reason."""
        so_far = await self._new_generation(prompt_ids, sampling, request_id, images)
        if _budget_spent(so_far):
            yield await self._with_text(dataclasses.replace(so_far, finish_reason="length"))
            return
        body = _request_body(so_far) | {"stream": True, "stream_options": {"include_usage": True}}
        with aborts.in_flight(so_far.request_id) as flight:
            text = GrowingText(await self._loaded_tokenizer(), so_far.sampling) if self._text else None
            async with self._post(body, so_far.request_id, session_id) as response:
                chunks = self._read_stream(so_far, response)
                async for so_far in chunks:
                    flight.accepted = True
                    if so_far.finish_reason is None:
                        yield dataclasses.replace(so_far, text=text.of(so_far.token_ids)) if text else so_far
        if so_far.finish_reason is None:
            # Only a patched server says that it aborted. A pause aborts too, and may come from the trainer's process.
            if not flight.aborted and not await asyncio.to_thread(self._server.is_paused):
                raise StreamInterrupted("the engine closed it, and it was not aborted from here", so_far)
            so_far = dataclasses.replace(so_far, finish_reason="abort")
        yield await self._with_text(_as_long_as(prompt_ids, so_far.checked()))

    async def score(self, token_ids: Sequence[int], *, images: Sequence[str] = ()) -> list[float]:
        """The logprob of each token given those before it, at temperature 1. The first token has none.

        Each image needs all its placeholders here, as the model's processor gives them.
        """
        start = await self._new_generation(token_ids, {}, None, images)
        body = _request_body(start) | {"sampling_params": {"max_tokens": 1, "temperature": 0, "prompt_logprobs": 0}}
        reply, _ = await self._retrying(lambda: self._exchange(body, start.request_id, None))
        return prompt_logprobs(_token_list(token_ids), reply)

    async def cancel(self, request_id: str, timeout: float = CONTROL_TIMEOUT) -> None:
        """Aborts one request, whose caller gets its prefix. Repeats, since the abort may overtake the request."""
        deadline = Deadline(timeout)
        aborts.mark_cancelled(request_id)
        while True:
            may_overtake = aborts.may_be_on_its_way(request_id)
            await self._on_each_engine(lambda engine: engine.abort(request_id))
            if not may_overtake:
                return
            if deadline.passed:
                raise EngineUnavailable(f"Request {request_id} was still running {timeout:g} s after its abort.")
            await asyncio.sleep(0.05)

    async def abort_all(self, timeout: float = CONTROL_TIMEOUT) -> None:
        """Aborts every request of every caller, until all the engines are idle."""
        with aborts.sweeping():
            await self._on_each_engine(lambda engine: engine.abort_all(timeout))

    async def _new_generation(
        self, prompt_ids: Sequence[int], sampling: Mapping[str, Any], request_id: str | None, images: Sequence[str]
    ) -> Generation:
        tokens, urls = _token_list(prompt_ids), image_urls(images)
        if urls:
            placeholder = await asyncio.to_thread(image_placeholder, self.url, self._server.http.api_key)
            tokens = with_one_placeholder_each(tokens, len(urls), placeholder)
        return Generation(request_id or uuid.uuid4().hex, tokens, vllm_sampling(sampling), images=urls)

    async def _on_each_engine(self, action: Callable[[Engine], None]) -> None:
        api_key = self._server.http.api_key
        urls = await asyncio.to_thread(engines_behind, self.url, api_key)
        await asyncio.gather(*(asyncio.to_thread(_unless_dead, action, Engine(url, api_key)) for url in urls))

    async def _run(self, start: Generation, session_id: str | None) -> Generation:
        if _budget_spent(start):
            return await self._with_text(dataclasses.replace(start, finish_reason="length"))

        async def attempt() -> Generation:
            if flight.cancelled:
                return dataclasses.replace(start, finish_reason="abort")
            reply, version = await self._exchange(_request_body(start), start.request_id, session_id)
            result = start.extended(reply, earlier_tokens=len(start.token_ids)).checked()
            if result.finish_reason is None:
                raise BadReply(f"The reply to request {start.request_id} has no finish reason.")
            return await self._with_version(result, version)

        with aborts.in_flight(start.request_id) as flight:
            result = await self._retrying(attempt)
        return await self._with_text(result)

    async def _read_stream(self, so_far: Generation, response: aiohttp.ClientResponse) -> AsyncIterator[Generation]:
        version = None
        try:
            async for line in response.content:
                if line.startswith(VERSION_COMMENT):
                    version = line.removeprefix(VERSION_COMMENT).decode().strip()
                if not line.startswith(b"data:"):
                    continue
                data = line.removeprefix(b"data:").strip()
                if data == b"[DONE]":
                    return
                chunk = parse_reply(data)
                if "error" in chunk:
                    raise StreamInterrupted(str(chunk["error"]), so_far)
                so_far = so_far.extended(chunk)
                if not so_far.weight_versions:
                    so_far = await self._with_version(so_far, version)
                yield so_far
        except aiohttp.ClientError as error:
            logger.debug("Stream %s broke: %s", so_far.request_id, error)
        if so_far.finish_reason is None:
            raise StreamInterrupted("the connection was lost", so_far)

    async def _exchange(
        self, body: Mapping[str, Any], request_id: str, session_id: str | None
    ) -> tuple[dict[str, Any], str | None]:
        async with self._post(body, request_id, session_id) as response:
            return parse_reply(await response.read()), response.headers.get(VERSION_HEADER)

    @contextlib.asynccontextmanager
    async def _post(
        self, body: Mapping[str, Any], request_id: str, session_id: str | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        url = self.url + GENERATE_ROUTE
        # The id goes in the header, which vLLM prefers to the body's and a router would otherwise fill in.
        headers = {**self._server.http.headers, "X-Request-Id": request_id, "X-Session-Id": session_id or request_id}
        try:
            async with shared_session() as session, session.post(url, json=body, headers=headers) as response:
                if not response.ok:
                    raise EngineRefused(url, response.status, await response.text())
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise EngineUnavailable(f"No answer from {url}: {error!r}") from error

    async def _retrying(self, attempt: Callable[[], Awaitable[T]]) -> T:
        deadline = None
        while True:
            try:
                return await attempt()
            except (EngineRefused, EngineUnavailable) as error:
                deadline = deadline or Deadline(self._retry_for)
                if deadline.passed or not _may_pass(error):
                    raise
                logger.warning("Sending a request again: %s", error)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _with_version(self, generation: Generation, stamp: str | None) -> Generation:
        """A server that the runtime did not launch stamps nothing, and has to be asked."""
        version = await asyncio.to_thread(self._server.weight_version) if stamp is None else unquote(stamp)
        return dataclasses.replace(generation, weight_versions=(*generation.weight_versions, version))

    async def _with_text(self, generation: Generation) -> Generation:
        if not self._text:
            return generation
        return dataclasses.replace(generation, text=output_text(generation, await self._loaded_tokenizer()))

    async def _loaded_tokenizer(self) -> Tokenizer:
        if self._tokenizer is None:
            model = await self._retrying(lambda: asyncio.to_thread(self._server.model))
            self._tokenizer = await asyncio.to_thread(load_tokenizer, model)
        return self._tokenizer


def _as_long_as(given_ids: Sequence[int], generation: Generation) -> Generation:
    """A caller that repeated the placeholders will train on them, so the engine must have seen as many."""
    seen = generation.usage.prompt_tokens
    if generation.image_tokens and len(given_ids) not in (len(generation.prompt_ids), seen):
        raise InvalidRequest(
            f"With its images the prompt has {len(given_ids)} tokens here and {seen} in the engine. "
            "Give both processors the same settings, through the engine's mm_processor_kwargs."
        )
    return generation


def _token_list(token_ids: Sequence[int]) -> list[int]:
    try:
        tokens = [operator.index(token) for token in token_ids]
    except TypeError as error:
        raise InvalidRequest(f"A prompt is a list of token ids, not {str(token_ids)[:80]!r}. Encode it.") from error
    if not tokens:
        raise InvalidRequest("The prompt is empty. Send at least one token.")
    return tokens


def _budget_spent(generation: Generation) -> bool:
    """vLLM refuses `max_tokens=0`."""
    return generation.sampling.get("max_tokens") == len(generation.token_ids)


def _request_body(so_far: Generation) -> dict[str, Any]:
    # The token route returns no text, so the engine needs it only to find stop strings.
    detokenize = bool(so_far.sampling.get("stop"))
    sampling = {**so_far.sampling, "logprobs": 0, "detokenize": detokenize, "output_kind": _FINAL_ONLY}
    for budget in sampling.keys() & {"max_tokens", "min_tokens"}:
        if so_far.token_ids:
            sampling[budget] = max(sampling[budget] - len(so_far.token_ids), 0)
    body = {"token_ids": so_far.prompt_ids + so_far.token_ids, "sampling_params": sampling}
    return (
        body | {"content_parts": [{"type": "image_url", "url": url} for url in so_far.images]}
        if so_far.images
        else body
    )


def parse_reply(data: bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if isinstance(reply := json.loads(data), dict):
            return reply
    raise BadReply(f"The engine sent something other than a JSON object: {data[:500]!r}")


def _may_pass(error: RolloutError) -> bool:
    return not isinstance(error, EngineRefused) or error.status >= 500 or error.status == 429


def _unless_dead(action: Callable[[Engine], None], engine: Engine) -> None:
    """A router lists a dead engine for a while, and that one runs nothing."""
    try:
        action(engine)
    except EngineUnavailable:
        if engine.healthy():
            raise
        logger.warning("Skipped %s, which is down", engine.url)
