"""How upstream starts an engine: in a process of its own that runs `launch_server`, or by `launch_server_process`."""

import dataclasses
import logging
import math
import multiprocessing
import secrets
import time
from typing import Protocol

from rollout_runtime.config import EngineConfig
from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import EngineUnavailable
from rollout_runtime.process import ServerProcess


class _Arguments(Protocol):
    def engine_config(self) -> EngineConfig: ...


def launch_server(server_args: _Arguments) -> None:
    """Runs vLLM until it exits or the process that asked for it does. No request passes through this process."""
    logging.basicConfig(level=logging.INFO)
    parent = multiprocessing.parent_process()
    with _launch(server_args) as engine:
        while engine.process and (parent is None or parent.is_alive()):
            if not engine.process.running:
                raise EngineUnavailable(f"vLLM exited. The end of its log:\n{engine.process.log_tail()}")
            time.sleep(0.5)


class LaunchedServer:
    """As much of a `multiprocessing.Process` as ending a server takes."""

    def __init__(self, process: ServerProcess) -> None:
        self._process = process
        self.pid = process.pid

    def is_alive(self) -> bool:
        return self._process.running

    def terminate(self) -> None:
        self._process.stop()

    def kill(self) -> None:
        self._process.stop(grace=0)

    def join(self, timeout: float | None = None) -> None:
        deadline = Deadline(math.inf if timeout is None else timeout)
        while self.is_alive() and not deadline.passed:
            time.sleep(0.1)


def launch_server_process(server_args: _Arguments) -> LaunchedServer:
    """Returns once the server is healthy. It dies with this process at the latest."""
    process = _launch(server_args).process
    assert process
    return LaunchedServer(process)


def _launch(server_args: _Arguments) -> Engine:
    """SGLang draws a seed when it is given none. vLLM takes 0, so all engines would give the same samples."""
    config = server_args.engine_config()
    return Engine.launch(dataclasses.replace(config, options={"seed": secrets.randbits(30), **config.options}))
