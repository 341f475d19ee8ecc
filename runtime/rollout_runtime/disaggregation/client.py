"""Generation in two requests: a prefill engine reads the prompt, and a decode engine goes on from its KV cache."""

import asyncio
import contextlib
import dataclasses
import functools
import random
import uuid
import zlib
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from typing import Any

import aiohttp

from rollout_runtime import aborts
from rollout_runtime.client import Client, parse_reply
from rollout_runtime.deadline import Deadline
from rollout_runtime.disaggregation import MADE_WITH, Role
from rollout_runtime.disaggregation.roles import role_of
from rollout_runtime.errors import BadReply, EngineRefused, EngineUnavailable, RolloutError
from rollout_runtime.generation import Generation
from rollout_runtime.router import Router

_LIST_SECONDS = 2
"""How long the router's list of workers is taken to be current."""
_RELEASE_SECONDS = 2
_ROLE_SECONDS = 10


class _Workers:
    """A router's workers by role, and this process's requests to each."""

    def __init__(self, router_url: str, api_key: str | None) -> None:
        self._router = Router(router_url, api_key)
        self._roles: dict[str, Role | None] = {}
        self._current = Deadline(0)
        self._listings: dict[asyncio.AbstractEventLoop, asyncio.Task[None]] = {}
        self.requests: Counter[str] = Counter()

    async def with_role(self, role: Role) -> list[str]:
        if self._current.passed or role not in self._roles.values():
            loop = asyncio.get_running_loop()
            if loop not in self._listings:  # one for all the requests that come at once
                self._listings[loop] = loop.create_task(asyncio.to_thread(self._list))
                self._listings[loop].add_done_callback(lambda _: self._listings.pop(loop))
            await asyncio.shield(self._listings[loop])
        if urls := sorted(url for url, its_role in self._roles.items() if its_role == role):
            return urls
        raise EngineUnavailable(f"The router at {self._router.url} has no {role} worker that answers.")

    def leave_out(self, url: str) -> None:
        """Until it tells its role again."""
        self._roles = {other: role for other, role in self._roles.items() if other != url}

    def _list(self) -> None:
        known, roles = self._roles, {}
        for url in self._router.workers():
            with contextlib.suppress(EngineUnavailable):
                roles[url] = known[url] if url in known else role_of(url, self._router.http.api_key, _ROLE_SECONDS)
        self._roles, self._current = roles, Deadline(_LIST_SECONDS)


_workers_behind = functools.cache(_Workers)


class _AbortedBeforeDecoding(Exception):
    pass


class PrefillDecodeClient(Client):
    """Takes the URL of a router, and asks it only for its workers. The decode engine samples every token."""

    @functools.cached_property
    def _workers(self) -> _Workers:
        return _workers_behind(self.url, self._server.http.api_key)

    @functools.cached_property
    def _cached_tokens(self) -> dict[str, int]:
        """The prefill engine's count, by request. The decode engine counts all that it was sent as cached."""
        return {}

    async def stream(
        self, prompt_ids: Sequence[int], sampling: Mapping[str, Any], *, request_id: str | None = None, **options: Any
    ) -> AsyncGenerator[Generation, None]:
        request_id = request_id or uuid.uuid4().hex
        stream = super().stream(prompt_ids, sampling, request_id=request_id, **options)
        try:
            async with contextlib.aclosing(stream):
                async for so_far in stream:
                    yield self._with_cached_tokens(so_far)
        except _AbortedBeforeDecoding:
            start = await self._new_generation(prompt_ids, sampling, request_id, options.get("images", ()))
            yield await self._aborted(start)
        finally:
            self._cached_tokens.pop(request_id, None)

    async def _run(self, start: Generation, session_id: str | None) -> Generation:
        try:
            return self._with_cached_tokens(await super()._run(start, session_id))
        except _AbortedBeforeDecoding:
            return await self._aborted(start)
        finally:
            self._cached_tokens.pop(start.request_id, None)

    @contextlib.asynccontextmanager
    async def _post(
        self, body: Mapping[str, Any], request_id: str, session_id: str | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        if "prompt_logprobs" in body["sampling_params"]:  # scoring, which needs no decode engine
            async with self._send(await self._prefill_worker(body, session_id), body, request_id) as response:
                yield response
            return
        await self._workers.with_role("decode")  # without one, the prefill engine would hold blocks in vain
        with aborts.in_flight(request_id) as flight:
            handoff = await self._prefill(body, request_id, session_id)
            decoders = await self._workers.with_role("decode")
        decoder = min(random.sample(decoders, len(decoders)), key=self._workers.requests.__getitem__)
        if flight.aborted:
            await self._release(decoder, handoff)
            raise _AbortedBeforeDecoding
        # A handoff serves once, since reading it frees its blocks. So a retry starts with the prefill.
        try:
            async with self._send(decoder, _with_handoff(body, handoff), request_id) as response:
                yield response
        except EngineRefused:
            await self._release(decoder, handoff)
            raise

    async def _prefill(self, body: Mapping[str, Any], request_id: str, session_id: str | None) -> dict[str, Any]:
        prompt = {name: value for name, value in body.items() if name not in ("stream", "stream_options")}
        worker = await self._prefill_worker(body, session_id)
        async with self._send(worker, _one_token(prompt, {"do_remote_decode": True}), request_id) as response:
            reply = parse_reply(await response.read())
        if any(choice.get("finish_reason") == "abort" for choice in reply.get("choices") or []):
            raise _AbortedBeforeDecoding
        handoff: dict[str, Any] = reply.get("kv_transfer_params") or {}
        if MADE_WITH not in handoff:
            raise BadReply(f"{worker} did not hand its KV cache over with the runtime's connector: {str(reply)[:500]}")
        self._cached_tokens[request_id] = (reply["usage"].get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return handoff

    async def _prefill_worker(self, body: Mapping[str, Any], session_id: str | None) -> str:
        """The turns of a session, or the samples for one prompt, go where their prefix is cached."""
        workers = await self._workers.with_role("prefill")
        return workers[zlib.crc32(str(session_id or body["token_ids"]).encode()) % len(workers)]

    async def _release(self, decoder: str, handoff: Mapping[str, Any]) -> None:
        """Only a decode engine can free a prefill engine's blocks before their lease ends."""
        unusable = {name: value for name, value in handoff.items() if name != MADE_WITH}
        with contextlib.suppress(RolloutError, TimeoutError):
            async with asyncio.timeout(_RELEASE_SECONDS):
                async with self._send(decoder, _one_token({"token_ids": [0]}, unusable), uuid.uuid4().hex):
                    pass

    @contextlib.asynccontextmanager
    async def _send(self, url: str, body: Mapping[str, Any], request_id: str) -> AsyncIterator[aiohttp.ClientResponse]:
        self._workers.requests[url] += 1
        try:
            async with Client(url, api_key=self._server.http.api_key)._post(body, request_id, None) as response:
                yield response
        except EngineUnavailable:
            self._workers.leave_out(url)
            raise
        finally:
            self._workers.requests[url] -= 1

    async def _aborted(self, start: Generation) -> Generation:
        return await self._with_text(dataclasses.replace(start, finish_reason="abort"))

    def _with_cached_tokens(self, generation: Generation) -> Generation:
        return dataclasses.replace(generation, cached_tokens=self._cached_tokens.get(generation.request_id, 0))


def _one_token(prompt: Mapping[str, Any], handoff: Mapping[str, Any]) -> dict[str, Any]:
    sampling = {"max_tokens": 1, "temperature": 0, "detokenize": False}
    return _with_handoff({**prompt, "sampling_params": sampling}, handoff)


def _with_handoff(body: Mapping[str, Any], handoff: Mapping[str, Any]) -> dict[str, Any]:
    """The token route has a field `kv_transfer_params` too, but never reads it."""
    sampling = body["sampling_params"]
    extra = {**sampling.get("extra_args", {}), "kv_transfer_params": handoff}
    return {**body, "sampling_params": {**sampling, "extra_args": extra}}
