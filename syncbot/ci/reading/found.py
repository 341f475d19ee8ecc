"""What the readers of pipelines find."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import msgspec

from syncbot.fork.ci_config import CiConfig
from syncbot.ledgers.suites import Machine
from syncbot.text.source import SourceTree

HOLE = "${{"
"""Starts a value that is known only when the pipeline runs. GitHub's own expressions look like this."""
UNREAD_COMMAND = "it names {}, but not so that its command can be read"


class FoundRun(msgspec.Struct, kw_only=True):
    """One run of one test."""

    test: str | None
    """None for a command that chooses its tests when it runs. That still tells of the machine."""
    unknown: str | None = None
    """For such a command, why its tests are not known."""
    folder: str | None = None
    """The folder that the command names, if the test is one of those in it."""
    arguments: str = ""
    gpus: int | None = None
    """None if the pipeline gives no count."""
    environment: dict[str, str] = {}
    machine: Machine | None = None
    """None if the pipeline only lists the test."""
    pipeline: str = ""
    line: int = 1
    suite: str = ""
    manual: bool = False
    is_conditional: bool = False
    """It runs only for some changes, by a condition that cannot be carried over."""
    label: str | None = None
    may_fail: bool = False
    is_read: bool = True
    """False if nothing is known but that the pipeline names the test."""


class Unread(msgspec.Struct, frozen=True):
    """A part of a pipeline that is not carried over."""

    pipeline: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.pipeline}:{self.line}: {self.message}"


@dataclass
class PipelineReading:
    """The files that are being read, and all that was found in them so far."""

    files: SourceTree
    config: CiConfig
    runs: list[FoundRun] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    visited: set[str] = field(default_factory=set)
    only_called: set[str] = field(default_factory=set)
    """The workflows that run only when another calls them."""
    ignored: set[str] = field(default_factory=set)
    """The tests that a command names in order not to run them."""
    has_pipelines: bool = False
    """Whether there are any that syncbot did not generate."""

    def is_named_as_test(self, path: str) -> bool:
        return any(fnmatchcase(posixpath.basename(path), pattern) for pattern in self.config.test_names)

    def skip(self, pipeline: str, line: int, message: str) -> None:
        """Each thing is said once for a file, however many jobs share it."""
        if not any((each.pipeline, each.message) == (pipeline, message) for each in self.unread):
            self.unread.append(Unread(pipeline, line, message))

    def skip_tests(self, pipeline: str, line: int, message: str) -> None:
        """For a part that may run tests, of which none is known."""
        self.skip(pipeline, line, message)
        self.runs.append(FoundRun(test=None, unknown=message, pipeline=pipeline, line=line))

    def skip_whole(self, pipeline: str, line: int, message: str) -> None:
        """For a step or a job, each of which is named, even if another has the same name."""
        if (unread := Unread(pipeline, line, message)) not in self.unread:
            self.unread.append(unread)

    def account_for(self, pipeline: str, line: int, what: str, entries: Sequence[Sequence[FoundRun]]) -> None:
        """Names a step or a job unless it becomes jobs of the matrix. `entries` has the runs for its own matrix."""
        kept = [any(run.is_read and run.test and run.test in self.files for run in runs) for runs in entries]
        if not any(kept):
            are_gone = any(run.is_read and run.test for runs in entries for run in runs)
            why = "the fork has none of its tests" if are_gone else "no test was read in it"
            self.skip_whole(pipeline, line, f"{what} is not kept, since {why}")
        elif not all(kept):
            self.skip_whole(pipeline, line, f"{what} is kept only for the entries of its matrix that run a test")

    def line_of(self, pipeline: str, test: str | None, start: int) -> int:
        """The first line from `start` on that names the test."""
        lines = enumerate(self.files[pipeline].lines[start - 1 :], start)
        name = posixpath.basename((test or "").rstrip("/"))
        return next((number for number, line in lines if name in line and not line.lstrip().startswith("#")), start)


def as_mapping(value: object) -> dict[str, object]:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def as_list(value: object) -> list[object]:
    """Both services take one value in place of a list."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def as_text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def as_count(value: object) -> int | None:
    text = as_text(value)
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 9 else None
