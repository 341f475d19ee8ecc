"""The engines of one model: Ray actors behind a router, watched, and replaced when they die."""

import contextlib
import logging
import shutil
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rollout_runtime.client import Client
from rollout_runtime.config import EngineConfig
from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import EngineUnavailable, InvalidRequest, RolloutError, WeightSyncError
from rollout_runtime.metrics import Metrics, Throughput
from rollout_runtime.replica import Replica
from rollout_runtime.router import Router
from rollout_runtime.weights.sync import FromCheckpoint, SyncMethod, sync_weights
from rollout_runtime.weights.together import on_each, within

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class GroupConfig:
    engine: EngineConfig
    engines: int = 1
    gpus_per_engine: float | None = None
    """What Ray reserves. By default, one GPU for each of the engine's workers, and none on a host without GPUs."""
    router_options: Mapping[str, Any] = field(default_factory=dict)
    health_interval: float = 5
    health_failures: int = 3
    """How many checks in a row a running engine must fail to count as dead. One that exited is dead at once."""
    max_restarts: int = 3
    """For each engine. With 0, no copy of the current weights is kept."""
    snapshot_dir: Path | None = None
    """Where the copy of the current weights lies. On a cluster, every host must be able to read it."""

    def __post_init__(self) -> None:
        if self.engines < 1:
            raise InvalidRequest(f"A group needs at least one engine, not {self.engines}.")
        if self.engine.port is not None:
            raise InvalidRequest("In a group, ports come from the base port. Take `port` out of the engine's config.")


@dataclass(frozen=True)
class _Snapshot:
    folder: Path
    version: str


class EngineGroup:
    """Made by `start_groups`."""

    def __init__(self, config: GroupConfig, router: Router, replicas: Sequence[Replica]) -> None:
        self.config = config
        self.router = router
        self.replicas = list(replicas)
        self._serving: dict[Replica, Engine] = {}
        self._readings: dict[Engine, Metrics] = {}
        self._snapshot: _Snapshot | None = None
        self._update_failed = False
        # Held while weights change and while an engine joins, so that none joins with weights that are out of date.
        self._weights_lock = threading.Lock()
        self._closing = threading.Event()
        self._watchers = [threading.Thread(target=self._watch, args=(each,), daemon=True) for each in self.replicas]

    @property
    def engines(self) -> list[Engine]:
        """Those that serve now, in the order of their ids."""
        serving = dict(self._serving)
        return [serving[replica] for replica in self.replicas if replica in serving]

    def client(self, **options: Any) -> Client:
        """A client for the router. It keeps sending a failed request for as long as a new engine may take to start."""
        return Client(self.router.url, **{"retry_for": self.config.engine.startup_timeout, **options})

    def sync_weights(self, method: SyncMethod, *, version: str, timeout: float) -> None:
        """As `sync_weights`, for every live engine. One that joins later gets these weights first."""
        if timeout <= 0:
            raise InvalidRequest("A weight sync needs a positive timeout.")
        deadline = Deadline(timeout)
        with self._weights_lock:
            engines = self._live_engines(min(timeout / 2, 60))
            for engine in engines:
                method.check(within(deadline, engine))
            snapshot = self._take_snapshot(method, version)
            try:
                sync_weights(engines, method, version=version, timeout=deadline.remaining)
            except BaseException as error:
                self._update_failed |= isinstance(error, WeightSyncError)
                _discard(snapshot)
                raise
            _discard(self._snapshot)
            self._snapshot, self._update_failed = snapshot, False

    def throughput(self) -> Throughput:
        """Tokens a second over all live engines, since the last call or since each one joined."""
        earlier, later = self._readings, {}
        for engine in self.engines:
            with contextlib.suppress(EngineUnavailable):
                later[engine] = engine.metrics()
        self._readings = later
        return Throughput.between((earlier[engine], later[engine]) for engine in later if engine in earlier)

    def serve(self) -> None:
        """Waits for the engines, which are already starting, and begins to watch them."""
        for replica in self.replicas:
            self._admit(replica, replica.wait_until_ready())
        for watcher in self._watchers:
            watcher.start()

    def shutdown(self) -> None:
        self._closing.set()
        for replica in self.replicas:
            replica.retire()
        for watcher in filter(threading.Thread.is_alive, self._watchers):
            watcher.join()
        self.router.shutdown()
        _discard(self._snapshot)

    def _live_engines(self, timeout: float) -> list[Engine]:
        """Takes a dead engine out of service now, should its watcher not have noticed yet."""
        replicas = {engine: replica for replica, engine in dict(self._serving).items()}

        def withdraw_if_dead(engine: Engine) -> None:
            if not engine.healthy(max(timeout, 5)):
                self._withdraw(replicas[engine])

        if replicas:
            on_each([*replicas], withdraw_if_dead)
        if not self.engines:
            raise EngineUnavailable("No engine of the group is alive. Wait for a replacement; the log says why.")
        return self.engines

    def _take_snapshot(self, method: SyncMethod, version: str) -> _Snapshot | None:
        """A copy, because the trainer goes on changing its tensors and deletes old checkpoints."""
        if not self.config.max_restarts:
            return None
        snapshot = _Snapshot(Path(tempfile.mkdtemp(prefix="rollout-snapshot-", dir=self.config.snapshot_dir)), version)
        try:
            method.save(snapshot.folder)
        except BaseException:
            _discard(snapshot)
            raise
        return snapshot

    def _admit(self, replica: Replica, engine: Engine) -> None:
        with self._weights_lock:
            if self._snapshot:
                method = FromCheckpoint(self._snapshot.folder)
                timeout = self.config.engine.startup_timeout
                sync_weights(engine, method, version=self._snapshot.version, timeout=timeout)
            if self._update_failed:
                engine.pause()  # like the others, until an update succeeds
            self._readings[engine] = engine.metrics()
            self.router.add(engine.url)
            self._serving[replica] = engine

    def _withdraw(self, replica: Replica) -> None:
        if engine := self._serving.pop(replica, None):
            self.router.remove(engine.url)

    def _watch(self, replica: Replica) -> None:
        restarts = 0
        while self._wait_for_death(replica):
            try:
                self._withdraw(replica)
                replica.stop()
                if restarts == self.config.max_restarts:
                    logger.error("Engine %d is dead, and has used up its %d restarts", replica.id, restarts)
                    return
                restarts += 1
                logger.warning("Engine %d is dead; starting another", replica.id)
                replica.start()
                self._admit(replica, replica.wait_until_ready())
            except RolloutError:
                if not self._closing.is_set():
                    logger.exception("Could not replace engine %d", replica.id)

    def _responds(self, engine: Engine) -> bool:
        """/health passes while the scheduler hangs. During an update, though, the scheduler answers nobody."""
        return engine.healthy(timeout=30) and (self._weights_lock.locked() or engine.http.answers("/is_paused", 30))

    def _wait_for_death(self, replica: Replica) -> bool:
        """False when the group shuts down first."""
        failures = 0
        while not self._closing.wait(self.config.health_interval):
            engine = self._serving.get(replica)
            failures = 0 if engine and self._responds(engine) else failures + 1
            if failures and (not engine or not replica.is_running() or failures >= self.config.health_failures):
                return not self._closing.is_set()
        return False


def _discard(snapshot: _Snapshot | None) -> None:
    if snapshot:
        shutil.rmtree(snapshot.folder, ignore_errors=True)
