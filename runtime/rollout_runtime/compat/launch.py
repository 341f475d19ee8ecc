"""Upstream's `launch_server`: the body of the process that it starts for each engine."""

import logging
import multiprocessing
import time
from typing import Protocol

from rollout_runtime.config import EngineConfig
from rollout_runtime.engine import Engine
from rollout_runtime.errors import EngineUnavailable


class _Arguments(Protocol):
    def engine_config(self) -> EngineConfig: ...


def launch_server(server_args: _Arguments) -> None:
    """Runs vLLM until it exits or the process that asked for it does. No request passes through this process."""
    logging.basicConfig(level=logging.INFO)
    parent = multiprocessing.parent_process()
    with Engine.launch(server_args.engine_config()) as engine:
        while engine.process and (parent is None or parent.is_alive()):
            if not engine.process.running:
                raise EngineUnavailable(f"vLLM exited. The end of its log:\n{engine.process.log_tail()}")
            time.sleep(0.5)
