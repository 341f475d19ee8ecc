"""A server process: its log, its start-up deadline and the end of its process tree."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil

from rollout_runtime.deadline import Deadline
from rollout_runtime.errors import StartupError
from rollout_runtime.network import listen

logger = logging.getLogger(__name__)

_TETHER = Path(__file__).with_name("tether.py")
_LOG_TAIL_BYTES = 12_000
_POLL_SECONDS = 0.1


class ServerProcess:
    """Runs a command in a session of its own, so that its whole tree, and nothing else, can be signalled."""

    def __init__(self, name: str, command: Sequence[str], env: Mapping[str, str], log_dir: Path | None = None) -> None:
        self.name = name
        if log_dir:
            log_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(prefix=f"{name}-", suffix=".log", dir=log_dir, delete=False) as log:
            self.log_path = Path(log.name)
            self._child = subprocess.Popen(
                [sys.executable, "-I", "-S", str(_TETHER), *command],
                env={**os.environ, **env},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self.pid = self._child.pid
        logger.info("Started %s as process %d; its log is %s", name, self.pid, self.log_path)

    @property
    def running(self) -> bool:
        """Leaves a dead child unreaped, so that its id cannot pass to a stranger before `stop` signals the group."""
        if self._child.returncode is not None:
            return False
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None

    def log_tail(self) -> str:
        with self.log_path.open("rb") as log:
            log.seek(max(self.log_path.stat().st_size - _LOG_TAIL_BYTES, 0))
            return log.read().decode(errors="replace")

    def echo_log(self) -> None:
        """Copies the log to standard error as it grows, until the server is stopped."""

        def copy() -> None:
            with self.log_path.open(errors="replace") as log:
                while True:
                    is_over = self._child.returncode is not None
                    print(log.read(), end="", file=sys.stderr, flush=True)
                    if is_over:
                        return
                    time.sleep(_POLL_SECONDS)

        threading.Thread(target=copy, daemon=True).start()

    def wait_until(self, ready: Callable[[], bool], timeout: float) -> None:
        """Returns once `ready()`. On any other outcome, an interrupt included, the process tree is ended."""
        deadline = Deadline(timeout)
        try:
            while not ready():
                if not self.running:
                    raise self._startup_error("exited while starting")
                if deadline.passed:
                    raise self._startup_error(f"was not ready within {timeout:g} s")
                time.sleep(_POLL_SECONDS)
        except BaseException:
            self.stop(grace=0)
            raise

    def stop(self, grace: float = 15) -> None:
        """Asks the server to exit, then kills what is left of its tree. Safe to call twice."""
        if self._child.returncode is not None:
            return
        tree = _descendants(self.pid)
        os.kill(self.pid, signal.SIGTERM)
        deadline = Deadline(grace)
        while self.running and not deadline.passed:
            time.sleep(_POLL_SECONDS)
        os.killpg(self.pid, signal.SIGKILL)
        _kill(tree)
        self._child.communicate()

    def _startup_error(self, what: str) -> StartupError:
        return StartupError(f"{self.name} {what}. The end of its log, {self.log_path}:\n{self.log_tail()}")


def require_free_port(host: str, port: int) -> None:
    """Otherwise the health check would pass on whichever server holds the port."""
    try:
        listen(host, port).close()
    except OSError as error:
        raise StartupError(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another address.") from error


def kill_process_tree(pid: int) -> None:
    """Kills a process and its descendants, and waits until they have let go of their ports and memory."""
    with contextlib.suppress(psutil.NoSuchProcess):
        _kill([psutil.Process(pid), *_descendants(pid)])


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def _kill(processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    deadline = Deadline(30)
    while any(map(_is_alive, processes)) and not deadline.passed:
        time.sleep(_POLL_SECONDS)


def _is_alive(process: psutil.Process) -> bool:
    """A zombie counts as dead, once its last thread is gone: reaping it is its parent's business."""
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False
