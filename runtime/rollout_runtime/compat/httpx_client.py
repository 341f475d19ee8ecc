"""`httpx.AsyncClient`, with engine calls answered by the runtime."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import httpx

from rollout_runtime.compat import routes
from rollout_runtime.compat.answer import Answer, answer
from rollout_runtime.compat.call import Call, json_body
from rollout_runtime.errors import EngineUnavailable


class AsyncClient(httpx.AsyncClient):
    async def send(self, request: httpx.Request, *, stream: bool = False, **options: Any) -> httpx.Response:
        body = json_body(request.content) if isinstance(request.stream, httpx.ByteStream) else None
        call = Call.of(request.method, str(request.url), body, request.headers)
        try:
            async with asyncio.timeout(request.extensions.get("timeout", {}).get("read")):
                answered = await answer(call)
        except EngineUnavailable as error:
            raise httpx.ConnectError(str(error), request=request) from error
        except TimeoutError as error:
            raise httpx.ReadTimeout(f"No answer from {request.url} in time", request=request) from error
        if answered is None:
            response = await super().send(request, stream=stream, **options)
            if response.status_code == 404:
                await asyncio.to_thread(routes.explain_not_found, call)
            return response
        response = httpx.Response(answered.status, headers=answered.headers, stream=_Body(answered), request=request)
        if not stream:
            await response.aread()
        return response


class _Body(httpx.AsyncByteStream):
    def __init__(self, answered: Answer) -> None:
        self._answer = answered

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._answer.content
        if self._answer.events:
            async for event in self._answer.events:
                yield event

    async def aclose(self) -> None:
        """Closes the connection to the engine, which then drops the request."""
        if self._answer.events:
            await self._answer.events.aclose()
