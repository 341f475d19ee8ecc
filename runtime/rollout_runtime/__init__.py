"""Rollout engines on vLLM. Each name is imported on first use, so a client pays for neither torch nor Ray."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rollout_runtime.arguments import parse_engine_arguments as parse_engine_arguments
    from rollout_runtime.client import Client as Client
    from rollout_runtime.cluster import start_groups as start_groups
    from rollout_runtime.config import EngineConfig as EngineConfig
    from rollout_runtime.engine import Engine as Engine
    from rollout_runtime.errors import RolloutError as RolloutError
    from rollout_runtime.gaps import GapError as GapError
    from rollout_runtime.generation import Generation as Generation
    from rollout_runtime.group import EngineGroup as EngineGroup
    from rollout_runtime.group import GroupConfig as GroupConfig
    from rollout_runtime.router import Router as Router
    from rollout_runtime.weights.sync import FromCheckpoint as FromCheckpoint
    from rollout_runtime.weights.sync import sync_weights as sync_weights
    from rollout_runtime.weights.sync import weight_checksums as weight_checksums
    from rollout_runtime.weights.tensors import Broadcast as Broadcast
    from rollout_runtime.weights.tensors import FromTensors as FromTensors

_MODULES = {
    "Broadcast": "weights.tensors",
    "Client": "client",
    "Engine": "engine",
    "EngineConfig": "config",
    "EngineGroup": "group",
    "FromCheckpoint": "weights.sync",
    "FromTensors": "weights.tensors",
    "GapError": "gaps",
    "Generation": "generation",
    "GroupConfig": "group",
    "RolloutError": "errors",
    "Router": "router",
    "parse_engine_arguments": "arguments",
    "start_groups": "cluster",
    "sync_weights": "weights.sync",
    "weight_checksums": "weights.sync",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
