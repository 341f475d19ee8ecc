"""Connections that the requests of one event loop share, for as long as any of them is in flight."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

import aiohttp

# A generation may take hours, or wait out a pause; only connecting has a limit.
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=30)
_IDLE_SECONDS = 2
"""Less than the 5 after which vLLM closes a connection, so that no request is sent into one that is closing."""
_LONGEST_LINE = 2**27
"""The last chunk of a stream has the routed experts of every token."""


@dataclass
class _Pool:
    session: aiohttp.ClientSession
    users: int = 0


_pools: dict[asyncio.AbstractEventLoop, _Pool] = {}


@contextlib.asynccontextmanager
async def shared_session() -> AsyncIterator[aiohttp.ClientSession]:
    loop = asyncio.get_running_loop()
    if loop not in _pools:
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS)
        jar = aiohttp.DummyCookieJar()
        _pools[loop] = _Pool(
            aiohttp.ClientSession(connector=connector, timeout=_TIMEOUT, read_bufsize=_LONGEST_LINE, cookie_jar=jar)
        )
    pool = _pools[loop]
    pool.users += 1
    try:
        yield pool.session
    finally:
        pool.users -= 1
        if not pool.users:
            del _pools[loop]
            await pool.session.close()
