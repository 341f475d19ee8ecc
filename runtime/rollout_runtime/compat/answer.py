"""Answers an engine call for any of the HTTP clients."""

import asyncio
import json
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Self

from rollout_runtime.compat import routes
from rollout_runtime.compat.call import Call
from rollout_runtime.compat.generate import GenerateCall
from rollout_runtime.compat.servers import is_known, is_vllm
from rollout_runtime.errors import EngineRefused


@dataclass(frozen=True)
class Answer:
    status: int = 200
    content: bytes = b""
    events: AsyncGenerator[bytes, None] | None = None
    """A stream's remaining events; `content` is then its first."""

    @classmethod
    def of(cls, value: Any) -> Self:
        return cls(content=json.dumps(value).encode())

    @property
    def headers(self) -> dict[str, str]:
        return {"content-type": "text/event-stream" if self.events else "application/json"}

    async def read(self) -> bytes:
        return self.content + b"".join([event async for event in self.events]) if self.events else self.content


def is_engine_route(call: Call) -> bool:
    return call.route == routes.GENERATE or routes.is_control(call)


async def answer(call: Call) -> Answer | None:
    """None when the call is not an engine's and should be sent as it is. An engine's HTTP error stays one."""
    if (
        not is_engine_route(call)
        or (is_vllm(call) if is_known(call) else await asyncio.to_thread(is_vllm, call)) is False
    ):
        return None
    try:
        if routes.is_control(call):
            return Answer.of(await asyncio.to_thread(routes.control, call))
        request = await GenerateCall.prepare(call)
        if not request.streams:
            return Answer.of(await request.reply())
        events = request.events()
        return Answer(content=await anext(events), events=events)  # a refusal comes before the first event
    except EngineRefused as error:
        return Answer(error.status, error.body.encode())
