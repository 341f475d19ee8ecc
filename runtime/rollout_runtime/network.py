"""Addresses and ports."""

import ipaddress
import socket
import threading
from collections import deque

LOOPBACK = "127.0.0.1"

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
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def free_port(host: str = LOOPBACK) -> int:
    """Not one that this process got lately: its server may still be starting, and the system would offer it again."""
    with _choosing:
        while True:
            with listen(host) as probe:
                port = int(probe.getsockname()[1])
            if port not in _handed_out:
                _handed_out.append(port)
                return port
