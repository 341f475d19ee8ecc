"""ASGI middleware that says which weights made a generation, since vLLM's reply does not.

Asking afterwards costs a round trip, may reach another engine behind a router, and can race with an update.
"""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any
from urllib.parse import quote

GENERATE_ROUTE = "/inference/v1/generate"
VERSION_HEADER = "x-weight-version"
VERSION_COMMENT = b": weight-version "
VERSION_ROUTE = "/weight_info"
PUBLISHING_ROUTES = ("/update_weight_version", "/finish_weight_update")

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class VersionStamp:
    """A plain reply gets a header. A stream sends its headers before it runs, so it gets SSE comments."""

    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]]) -> None:
        self._app = app
        self._version: str | None = None

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope.get("path") == GENERATE_ROUTE:
            if self._version is None:
                await self._refresh(scope)
            send = self._stamping(send)
        elif scope.get("path") in (VERSION_ROUTE, *PUBLISHING_ROUTES):
            send = self._refreshing(scope, send)
        await self._app(scope, receive, send)

    async def _refresh(self, scope: Message) -> None:
        self._version = quote(await scope["app"].state.engine_client.get_weight_version())

    def _refreshing(self, scope: Message, send: Send) -> Send:
        """Refreshes before the publisher hears back, and so before it resumes the engine."""

        async def refresh_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                await self._refresh(scope)
            await send(message)

        return refresh_and_send

    def _stamping(self, send: Send) -> Send:
        announced = None

        async def stamp_and_send(message: Message) -> None:
            nonlocal announced
            version = str(self._version).encode()
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (VERSION_HEADER.encode(), version)]
            elif version != announced and message.get("body", b"").startswith(b"data:"):
                message["body"] = VERSION_COMMENT + version + b"\n\n" + message["body"]
                announced = version
            await send(message)

        return stamp_and_send
