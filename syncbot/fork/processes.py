"""Runs one of the fork's commands under a time limit, and leaves none of its processes behind."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from syncbot.git.runner import LOCATING_VARIABLES

_GRACE_SECONDS = 5
# The commands run code that came from upstream.
_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "SYNCBOT_TOKEN")


def run_script(script: str, folder: Path, log: Path, seconds: int) -> int | None:
    """The exit status, or None if the time ran out. Both output streams go to `log`."""
    environment = {name: value for name, value in os.environ.items() if name not in (*_TOKENS, *LOCATING_VARIABLES)}
    with log.open("wb") as output, _unwinding_on_signals():
        child = subprocess.Popen(
            ["bash", "-eo", "pipefail", "-c", "--", script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Its process group then holds what it starts, and nothing else.
        )
        try:
            return child.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            _end_group(child)


def _end_group(child: "subprocess.Popen[bytes]") -> None:
    try:
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(child.pid, signal.SIGTERM)
            child.wait(_GRACE_SECONDS)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """A cancelled job or a closed terminal would end syncbot at once, and the command would run on."""
    fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)
