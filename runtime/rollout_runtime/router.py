"""vllm-router in front of a model's engines."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from rollout_runtime.config import command_line_words
from rollout_runtime.errors import EngineRefused
from rollout_runtime.http import Endpoint
from rollout_runtime.network import LOOPBACK, free_port, http_url
from rollout_runtime.process import ServerProcess, require_free_port

_DEFAULT_OPTIONS: Mapping[str, Any] = {
    "policy": "round_robin",
    "log_level": "warning",
    "prometheus_host": LOOPBACK,
    "request_timeout_secs": 4 * 3600,
    "worker_startup_check_interval": 1,
}


class Router:
    """Only generation goes through the router. Control calls go to each engine, as the router would pick just one."""

    def __init__(self, url: str, api_key: str | None = None, process: ServerProcess | None = None) -> None:
        self.http = Endpoint(url, api_key)
        self.url = self.http.url
        self.process = process

    @classmethod
    def launch(
        cls,
        host: str = LOOPBACK,
        port: int | None = None,
        options: Mapping[str, Any] | None = None,
        *,
        startup_timeout: float = 120,
        log_dir: Path | None = None,
    ) -> Self:
        """`options` are those of `vllm-router`, in snake case."""
        port = port or free_port(host)
        require_free_port(host, port)
        settings = {**_DEFAULT_OPTIONS, "prometheus_port": free_port(), **(options or {}), "host": host, "port": port}
        flags = [word for name, value in settings.items() for word in command_line_words(name, value)]
        process = ServerProcess("router", [sys.executable, "-m", "vllm_router.launch_router", *flags], {}, log_dir)
        router = cls(http_url(host, port), process=process)
        process.wait_until(lambda: router.http.answers("/workers"), startup_timeout)
        return router

    def workers(self) -> list[str]:
        return [worker["url"] for worker in self.http.get("/workers")["workers"]]

    def add(self, engine_url: str) -> None:
        """Replaces an entry with that URL, which would otherwise keep the failures of the engine before it."""
        self.remove(engine_url)
        self.http.request("POST", "/workers", {"url": engine_url})

    def remove(self, engine_url: str) -> None:
        if engine_url in self.workers():
            self.http.request("DELETE", f"/workers/{quote(engine_url, safe='')}")

    def shutdown(self) -> None:
        if self.process:
            self.process.stop(grace=2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()


def engines_behind(url: str, api_key: str | None = None) -> list[str]:
    """A router's workers, or the URL itself when it is an engine's."""
    try:
        return Router(url, api_key).workers()
    except EngineRefused as error:
        if error.status != 404:
            raise
        return [url]
