"""Starts the engine groups of one or more models."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator, Mapping

from rollout_runtime.device import on_cpu
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.group import EngineGroup, GroupConfig
from rollout_runtime.local_ray import ray_session
from rollout_runtime.replica import Replica
from rollout_runtime.router import Router

_HIGHEST_PORT = 65535


@contextlib.contextmanager
def start_groups(
    models: Mapping[str, GroupConfig], *, base_port: int = 25000, ray_address: str | None = None
) -> Iterator[dict[str, EngineGroup]]:
    """Runs a group for each model until the block ends: on a private Ray, or on the cluster at `ray_address`.

    Engine ids count up across the models, and an engine listens on `base_port` plus its id, at its Ray node's address.
    Each router runs beside this process, on the host of its group's `EngineConfig`.
    """
    ids = engine_ids(models)
    last_port = base_port + sum(config.engines for config in models.values()) - 1
    if base_port < 1 or last_port > _HIGHEST_PORT:
        raise InvalidRequest(f"Ports {base_port} to {last_port} are out of range. Choose another base port.")
    with ray_session(ray_address), contextlib.ExitStack() as running:
        groups = {}
        for name, config in models.items():
            replicas = [
                Replica(each, dataclasses.replace(config.engine, port=base_port + each), _gpus(config))
                for each in ids[name]
            ]
            router = Router.launch(config.engine.host, options=config.router_options, log_dir=config.engine.log_dir)
            groups[name] = EngineGroup(config, router, replicas)
            running.callback(groups[name].shutdown)
            for replica in replicas:
                replica.start()
        for group in groups.values():
            group.serve()
        yield groups


def _gpus(config: GroupConfig) -> float:
    if config.gpus_per_engine is not None:
        return config.gpus_per_engine
    sizes = (config.engine.options.get(f"{kind}_parallel_size") or 1 for kind in ("tensor", "pipeline", "data"))
    return 0 if on_cpu() else math.prod(sizes)


def engine_ids(models: Mapping[str, GroupConfig]) -> dict[str, range]:
    ids = {}
    first = 0
    for name, config in models.items():
        ids[name] = range(first, first + config.engines)
        first += config.engines
    return ids
