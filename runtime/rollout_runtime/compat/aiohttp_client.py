"""`aiohttp.ClientSession`, with engine calls answered by the runtime. aiohttp allows no subclass, so it is wrapped."""

import asyncio
import json
from collections.abc import Awaitable, Generator
from typing import Any, Self

import aiohttp
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from rollout_runtime.compat import routes
from rollout_runtime.compat.answer import answer
from rollout_runtime.compat.call import Call
from rollout_runtime.errors import EngineUnavailable
from rollout_runtime.gaps import GapError


class ClientSession:
    def __init__(self, **options: Any) -> None:
        self._session = aiohttp.ClientSession(**options)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    def request(self, method: str, url: str | URL, **options: Any) -> "_Pending":
        return _Pending(self._send(method, str(url), options))

    def get(self, url: str | URL, **options: Any) -> "_Pending":
        return self.request("GET", url, **options)

    def post(self, url: str | URL, **options: Any) -> "_Pending":
        return self.request("POST", url, **options)

    def delete(self, url: str | URL, **options: Any) -> "_Pending":
        return self.request("DELETE", url, **options)

    async def _send(self, method: str, url: str, options: dict[str, Any]) -> "Response":
        call = Call.of(method, url, options.get("json"), {**self._session.headers, **(options.get("headers") or {})})
        limit = options.get("timeout") or self._session.timeout
        try:
            async with asyncio.timeout(limit.total or limit.sock_read):
                answered = await answer(call)
        except EngineUnavailable as error:
            raise aiohttp.ClientConnectionError(str(error)) from error
        if answered is None:
            response = await self._session.request(method, url, **options)
            if response.status == 404:
                await asyncio.to_thread(routes.explain_not_found, call)
            return response
        if answered.events:
            await answered.events.aclose()
            raise GapError("request-field", "A stream through aiohttp")
        return _Answered(method, URL(url), answered.status, answered.content)


class _Answered:
    """As much of a `ClientResponse` as reading a whole reply takes."""

    def __init__(self, method: str, url: URL, status: int, content: bytes) -> None:
        self.request_info = aiohttp.RequestInfo(url, method, CIMultiDictProxy(CIMultiDict()), url)
        self.status = status
        self.ok = status < 400
        self._content = content

    async def read(self) -> bytes:
        return self._content

    async def text(self) -> str:
        return self._content.decode()

    async def json(self, **_: object) -> Any:
        return json.loads(self._content)

    def raise_for_status(self) -> None:
        if not self.ok:
            raise aiohttp.ClientResponseError(self.request_info, (), status=self.status, message=self._content.decode())

    def release(self) -> None:
        """There is no connection to give back."""


Response = aiohttp.ClientResponse | _Answered


class _Pending:
    """Like aiohttp's own, it can be awaited or entered."""

    def __init__(self, response: Awaitable[Response]) -> None:
        self._awaitable = response

    def __await__(self) -> Generator[Any, None, Response]:
        return self._awaitable.__await__()

    async def __aenter__(self) -> Response:
        self._response = await self._awaitable
        return self._response

    async def __aexit__(self, *_: object) -> None:
        self._response.release()
