"""Addresses and ports."""

import ipaddress
import socket
import threading
from collections import deque

LOOPBACK = "127.0.0.1"

_MOST_RESERVED = 128
_reserved: deque[socket.socket] = deque()
_handed_out: deque[int] = deque(maxlen=1000)
_choosing = threading.Lock()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def http_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(host: str, port: int = 0) -> socket.socket:
    """A socket that listens on that address alone. Port 0 takes any free one."""
    return socket.create_server((host, port), family=_family(host))


def free_port(host: str = LOOPBACK) -> int:
    """A port that stays free for a server that takes minutes to start.

    A socket stays bound to it, so the system gives it to no other process or connection. That socket does not listen,
    so a server that asks for the port with SO_REUSEADDR gets it, as vLLM, the router, ZeroMQ and torch do.
    """
    with _choosing:
        while True:
            holder = socket.socket(_family(host))
            _reserved.append(holder)
            if len(_reserved) > _MOST_RESERVED:
                _reserved.popleft().close()
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind((host, 0))
            port = int(holder.getsockname()[1])
            if port not in _handed_out:
                _handed_out.append(port)
                return port


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET
