"""ASGI middleware that makes a server's API processes act as one.

They share a port, so a call reaches just one of them. But each knows only its own requests, and stamps its own copy of
the weight version. So each also listens on a socket of its own, where the others repeat those calls.
"""

import asyncio
import json
import os
import socket
from collections.abc import Awaitable, Callable
from typing import Any

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse

from rollout_runtime.plugin.version_stamp import PUBLISHING_ROUTES, VERSION_ROUTE, Message, Receive, Send

_ABORT_ROUTE = "/abort_requests"
_REPEATED = "x-repeated"


class SiblingRelay:
    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]]) -> None:
        self._app = app
        self._addresses: list[str] = []

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "lifespan":
            await self._listen(scope["app"])
        elif scope["path"] == _ABORT_ROUTE and _REPEATED not in (request := Request(scope, receive)).headers:
            app = await self._abort_in_each(await request.json())
        elif scope["path"] in PUBLISHING_ROUTES:
            send = self._telling_each(send)
        await app(scope, receive, send)

    async def _abort_in_each(self, body: Any) -> JSONResponse:
        replies = await self._in_each("POST", _ABORT_ROUTE, body)
        if failed := [reply for reply in replies if "aborted" not in reply]:
            return JSONResponse(failed[0], 500)
        return JSONResponse({"status": "aborted", "aborted": sum(reply["aborted"] for reply in replies)})

    async def _listen(self, app: Any) -> None:
        async def repeat(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            method, route, body = json.loads(await reader.read())
            transport = httpx.ASGITransport(app)
            async with httpx.AsyncClient(transport=transport, base_url="http://sibling") as client:
                writer.write((await client.request(method, route, json=body, headers={_REPEATED: "1"})).content)
            writer.close()

        # An abstract socket has no file to clean up. Host and port are unique where it can be seen.
        server = f"\0rollout-runtime-{app.state.args.host}-{app.state.args.port}-{os.getppid()}"
        core = app.state.engine_client.engine_core
        self._addresses = [f"{server}-{index}" for index in range(core.client_count)]
        own = socket.socket(socket.AF_UNIX)  # uvloop takes no abstract address
        own.bind(self._addresses[core.client_index])
        self._listener = await asyncio.start_unix_server(repeat, sock=own)

    def _telling_each(self, send: Send) -> Send:
        async def tell_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                await self._in_each("GET", VERSION_ROUTE, None)
            await send(message)

        return tell_and_send

    async def _in_each(self, *call: Any) -> list[Any]:
        replies = await asyncio.gather(*(_ask(address, json.dumps(call).encode()) for address in self._addresses))
        return [json.loads(reply) for reply in replies if reply is not None]


async def _ask(address: str, call: bytes) -> bytes | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        await asyncio.to_thread(connection.connect, address)
    except ConnectionRefusedError:
        connection.close()
        return None  # still starting, so it has neither requests nor a version
    reader, writer = await asyncio.open_unix_connection(sock=connection)
    writer.write(call)
    writer.write_eof()
    reply = await reader.read()
    writer.close()
    return reply
