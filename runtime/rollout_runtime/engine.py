"""One vLLM server, launched or attached to, and everything that controls it."""

import contextlib
import time
from collections.abc import Sequence
from typing import Any, Self

from rollout_runtime import aborts, releases
from rollout_runtime.config import EngineConfig
from rollout_runtime.deadline import Deadline
from rollout_runtime.errors import BadReply, EngineUnavailable, InvalidRequest, StartupError
from rollout_runtime.http import CONTROL_TIMEOUT, Endpoint
from rollout_runtime.metrics import Metrics
from rollout_runtime.network import free_port, http_url
from rollout_runtime.process import ServerProcess, require_free_port

_RETRY_SECONDS = 0.25
_SLEEP_TIMEOUT = 600.0
# vLLM files a request under this prefix, and answers "aborted" to a bare id without aborting anything.
_REQUEST_PREFIX = "generate-tokens-"


class Engine:
    """Use `launch` or `attach`; `Engine(url)` alone checks nothing. To generate, make a `Client(engine.url)`."""

    def __init__(self, url: str, api_key: str | None = None, process: ServerProcess | None = None) -> None:
        self.http = Endpoint(url, api_key)
        self.url = self.http.url
        self.process = process

    @classmethod
    def launch(cls, config: EngineConfig) -> Self:
        """Starts a server and waits until it is healthy. It dies with this process at the latest."""
        releases.warn_if_untested()
        port = config.port or free_port(config.host)
        require_free_port(config.host, port)
        process = ServerProcess("vllm", config.command(port), config.environment(), config.log_dir)
        if config.echo_log:
            process.echo_log()
        keys = config.options.get("api_key") or [None]
        engine = cls(http_url(config.host, port), keys if isinstance(keys, str) else keys[0], process)
        if not config.options.get("headless"):
            process.wait_until(engine.healthy, config.startup_timeout)
        return engine

    @classmethod
    def attach(cls, url: str, *, api_key: str | None = None, timeout: float = CONTROL_TIMEOUT) -> Self:
        """Waits for a server that someone else runs, and that `shutdown` leaves running."""
        engine = cls(url, api_key)
        deadline = Deadline(timeout)
        while not engine.healthy():
            if deadline.passed:
                raise StartupError(f"No healthy server at {url} within {timeout:g} s. Check the address and its log.")
            time.sleep(_RETRY_SECONDS)
        if not engine.http.answers("/is_paused", max(deadline.remaining, 5)):
            raise StartupError(f"{url} lacks vLLM's control routes. Start it with VLLM_SERVER_DEV_MODE=1.")
        return engine

    def shutdown(self) -> None:
        if self.process:
            self.process.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()

    def healthy(self, timeout: float = 5) -> bool:
        """Stays true while the engine is paused or asleep."""
        return self.http.answers("/health", timeout)

    def model(self) -> str:
        """The name or path of the checkpoint that the server started from."""
        return str(self.http.get("/v1/models")["data"][0]["root"])

    def vllm_config(self) -> dict[str, Any]:
        return dict(self.http.get("/server_info", config_format="json", timeout=300)["vllm_config"])

    def world_size(self) -> int:
        return int(self.http.get("/get_world_size")["world_size"])

    def metrics(self) -> Metrics:
        return Metrics.parse(self.http.request("GET", "/metrics").text)

    def abort(self, request_id: str) -> None:
        aborts.mark_cancelled(request_id)
        self.http.post("/abort_requests", {"request_ids": [_REQUEST_PREFIX + request_id]})

    def abort_all(self, timeout: float = CONTROL_TIMEOUT) -> None:
        """Sweeps until two sweeps in a row find nothing: one misses the requests that are still on their way."""
        deadline = Deadline(timeout)
        idle_sweeps = 0
        with aborts.sweeping():
            while True:
                found = self.http.post("/abort_requests", {}, timeout=timeout)["aborted"]
                idle_sweeps = 0 if found else idle_sweeps + 1
                if idle_sweeps == 2:
                    return
                if deadline.passed:
                    raise EngineUnavailable(f"{self.url} still got requests after {timeout:g} s. Stop sending first.")
                time.sleep(_RETRY_SECONDS)

    def pause(self, *, finish_running: bool = False, timeout: float = CONTROL_TIMEOUT) -> None:
        """Aborts running requests, or lets them finish. New ones wait for `resume`."""
        if finish_running:
            self.http.post("/pause", mode="wait", clear_cache=False, timeout=timeout)
            return
        with aborts.sweeping():
            self.http.post("/pause", mode="abort", clear_cache=False, timeout=timeout)

    def resume(self, timeout: float = CONTROL_TIMEOUT) -> None:
        """An engine that lacks some of its memory stays paused, and serves again once it is awake."""
        with contextlib.suppress(BadReply):  # it has no metrics
            if self.metrics().asleep:
                return  # any call to wake it would make vLLM report it as awake
        # /resume does not look at the memory, and the first request would then kill the engine.
        self.http.post("/wake_up", tags="scheduling", timeout=timeout)

    def is_paused(self, timeout: float = CONTROL_TIMEOUT) -> bool:
        return bool(self.http.get("/is_paused", timeout=timeout)["is_paused"])

    def sleep(self, *, new_weights_follow: bool = False) -> None:
        """Frees the GPU. The weights move to host memory (level 1) or, if new ones follow, are dropped (level 2)."""
        config = self.vllm_config()
        is_on_cpu = "cpu" in config["parallel_config"]["worker_cls"].lower()  # its report leaves the device out
        if not is_on_cpu and not config["model_config"]["enable_sleep_mode"]:
            raise InvalidRequest(f"{self.url} would sleep without freeing memory. Start it with enable_sleep_mode.")
        with aborts.sweeping():
            self.http.post("/sleep", level=2 if new_weights_follow else 1, timeout=_SLEEP_TIMEOUT)

    def wake(self) -> None:
        """Takes the memory back and serves again."""
        if self.metrics().weights_discarded:
            raise InvalidRequest(f"{self.url} dropped its weights when it slept. Call sync_weights, which wakes it.")
        self.wake_parts(["weights", "kv_cache"])

    def wake_parts(self, parts: Sequence[str], timeout: float = _SLEEP_TIMEOUT) -> None:
        """Takes back the memory for `weights` or for the `kv_cache`. The engine serves again once it has both."""
        for part in parts:  # one at a time: vLLM ignores the whole call if it names a part that is awake
            if self.is_sleeping(timeout):
                self.http.post("/wake_up", tags=part, timeout=timeout)

    def is_sleeping(self, timeout: float = CONTROL_TIMEOUT) -> bool:
        """vLLM also counts a paused engine as asleep."""
        return bool(self.http.get("/is_sleeping", timeout=timeout)["is_sleeping"])

    def reset_cache(self, timeout: float = CONTROL_TIMEOUT) -> None:
        """Forgets prefixes and encoded images. While requests hold blocks vLLM answers 200 with `success: false`."""
        deadline = Deadline(timeout)
        while not self._try_reset_cache(timeout):
            if deadline.passed:
                raise EngineUnavailable(
                    f"{self.url} was too busy to reset its cache for {timeout:g} s. Pause it first."
                )
            time.sleep(_RETRY_SECONDS)
        self.http.post("/reset_encoder_cache", timeout=timeout)

    def _try_reset_cache(self, timeout: float) -> bool:
        reply = self.http.post("/reset_prefix_cache", timeout=timeout)
        if not reply or "success" not in reply:
            raise BadReply(f"{self.url} does not say whether its cache was reset. Use the pinned version of vLLM.")
        return bool(reply["success"])

    def weight_version(self) -> str:
        return str(self.http.get("/weight_info")["weight_version"])

    def publish_version(self, version: str, timeout: float = CONTROL_TIMEOUT) -> None:
        self.http.post("/update_weight_version", {"new_version": version}, timeout=timeout)
