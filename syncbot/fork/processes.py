"""Runs one of the fork's commands under a time limit, and leaves none of its processes behind."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from syncbot.git.runner import LOCATING_VARIABLES

_GRACE_SECONDS = 5
_POLL_SECONDS = 0.1
# The commands run code that came from upstream.
_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "SYNCBOT_TOKEN")


class Streams(NamedTuple):
    """Files for the standard input and output of a command that answers a request."""

    input: Path
    output: Path
    most_bytes: int

    def is_overrun(self, log: Path) -> bool:
        return self.output.stat().st_size + log.stat().st_size > self.most_bytes


def run_script(script: str, folder: Path, log: Path, seconds: int, streams: Streams | None = None) -> int | None:
    """The exit status, or None if it ran out of time or room. Without `streams`, all output goes to `log`."""
    environment = {name: value for name, value in os.environ.items() if name not in (*_TOKENS, *LOCATING_VARIABLES)}
    with log.open("wb") as errors, ExitStack() as files, _unwinding_on_signals():
        child = subprocess.Popen(
            ["bash", "-eo", "pipefail", "-c", "--", script],
            cwd=folder,
            env=environment,
            stdin=files.enter_context(streams.input.open("rb")) if streams else subprocess.DEVNULL,
            stdout=files.enter_context(streams.output.open("wb")) if streams else errors,
            stderr=errors,
            start_new_session=True,  # Its process group then holds what it starts, and nothing else.
        )
        try:
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline and not (streams and streams.is_overrun(log)):
                with suppress(subprocess.TimeoutExpired):
                    return child.wait(_POLL_SECONDS)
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
