"""Runs the fork's own checks, and keeps what they print."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from syncbot.fork.processes import run_script
from syncbot.fork.repository import Fork
from syncbot.fork.run_coverage import edited
from syncbot.fork.verify_config import ForkCommand
from syncbot.git.runner import Git
from syncbot.system.cache import digest
from syncbot.system.progress import step
from syncbot.text.wording import count, first_few

_BYTES_SHOWN = 4000


class CommandResult(msgspec.Struct, kw_only=True):
    name: str
    run: str
    result: Literal["passed", "failed", "not run"]
    why: str = ""
    """What made it fail."""
    exit_status: int | None = None
    seconds: float = 0
    log: str | None = None
    """The file with all that it printed."""
    output: str = ""
    """The end of that."""


def run_commands(fork: Fork) -> Iterator[CommandResult]:
    """Each runs even if an earlier one failed, so that one run shows all that is wrong."""
    folder = fork.git.private_path("syncbot/verify")
    shutil.rmtree(folder, ignore_errors=True)
    for command in fork.config.verify.commands:
        folder.mkdir(parents=True, exist_ok=True)
        with step(f"Running {command.name}"):
            result = _run(fork, command, folder / f"{command.name}.log")
        yield result


def _run(fork: Fork, command: ForkCommand, log: Path) -> CommandResult:
    before, started = checkout_state(fork.git), time.monotonic()
    status = run_script(command.run, fork.root, log, command.timeout_seconds)
    seconds = round(time.monotonic() - started, 1)
    faults = []
    if status is None:
        faults.append(f"it was stopped at its limit of {count(command.timeout_seconds, 'second')}")
    elif status:
        faults.append(f"it exited with {status}" if status > 0 else f"signal {-status} ended it")
    if changed := {name for name, _ in before ^ checkout_state(fork.git)}:
        faults.append(f"{first_few(sorted(changed), 3)} changed while it ran")
    return CommandResult(
        name=command.name,
        run=command.run,
        result="failed" if faults else "passed",
        why=", and ".join(faults),
        exit_status=status,
        seconds=seconds,
        log=str(log),
        output=_end_of(log),
    )


def checkout_state(git: Git) -> set[tuple[str, str | None]]:
    """HEAD and each edited file, with what identifies its content."""
    files = ((path, git.directory / path) for path in edited(git))
    contents = ((path, digest(file.read_bytes()) if file.is_file() else None) for path, file in files)
    return {("HEAD", git.resolve("HEAD")), *contents}


def _end_of(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - _BYTES_SHOWN, 0))
        return stream.read(_BYTES_SHOWN).decode(errors="replace")
