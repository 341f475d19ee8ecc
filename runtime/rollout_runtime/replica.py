"""One place in an engine group: a Ray actor that runs an engine on a fixed port."""

import contextlib
import dataclasses
import threading
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from rollout_runtime.config import EngineConfig
from rollout_runtime.engine import Engine
from rollout_runtime.errors import StartupError

_CALL_TIMEOUT = 60.0
_SEEDS_PER_START = 2**16


class EngineActor:
    """Runs in Ray's worker. The engine's process is tethered to it, so the engine dies with the actor."""

    def launch(self, config: EngineConfig) -> tuple[str, str | None]:
        self._engine = Engine.launch(dataclasses.replace(config, host=ray.util.get_node_ip_address()))
        return self._engine.url, self._engine.http.api_key

    def pid(self) -> int | None:
        process = self._engine.process
        return process.pid if process and process.running else None

    def shutdown(self) -> None:
        self._engine.shutdown()


class Replica:
    def __init__(self, engine_id: int, config: EngineConfig, gpus: float) -> None:
        self.id = engine_id
        self.config = config
        self._gpus = gpus
        self._actor: Any = None
        self._launch: Any = None
        self._starts = 0
        self._ready = False
        self._retired = False
        self._lock = threading.RLock()

    def start(self) -> None:
        with self._lock:
            if self._retired:
                raise StartupError(f"Engine {self.id} was shut down.")
            actor_class: Any = ray.remote(EngineActor)
            self._actor = actor_class.options(num_cpus=0, num_gpus=self._gpus).remote()
            self._launch = self._actor.launch.remote(self._seeded())
            self._starts += 1

    def _seeded(self) -> EngineConfig:
        """Engines that share a seed give identical samples, and so would a replacement and the engine before it."""
        seed = (self.config.options.get("seed") or 0) + self.id + self._starts * _SEEDS_PER_START
        return dataclasses.replace(self.config, options={**self.config.options, "seed": seed})

    def wait_until_ready(self) -> Engine:
        try:
            url, api_key = ray.get(self._launch, timeout=self.config.startup_timeout + _CALL_TIMEOUT)
        except GetTimeoutError as error:
            raise StartupError(f"Ray found no place for engine {self.id}. Free {self._gpus:g} GPUs for it.") from error
        except RayError as error:
            cause = error.cause if isinstance(error, RayTaskError) else error
            raise StartupError(f"Engine {self.id} did not start: {cause}") from error
        self._ready = True
        return Engine(url, api_key)

    def pid(self) -> int | None:
        """That of the engine's server on its host, or None when it or its actor is gone."""
        if (actor := self._actor) is None or not self._ready:
            return None
        try:
            pid: int | None = ray.get(actor.pid.remote(), timeout=_CALL_TIMEOUT)
        except RayError:
            return None
        return pid

    def is_running(self) -> bool:
        return self.pid() is not None

    def stop(self) -> None:
        with self._lock:
            if self._actor is None:
                return
            if self._ready:
                with contextlib.suppress(RayError):
                    ray.get(self._actor.shutdown.remote(), timeout=_CALL_TIMEOUT)
            ray.kill(self._actor)
            self._actor, self._ready = None, False

    def retire(self) -> None:
        """Stops for good, even if a replacement is about to start."""
        with self._lock:
            self._retired = True
            self.stop()
