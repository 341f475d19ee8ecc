"""Which upstream commit last added or deleted each line and file, up to the cutoff."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import msgspec

from syncbot.formats.finding import Origin
from syncbot.git.upstream import Upstream
from syncbot.system.cache import Cache
from syncbot.system.encoding import decode
from syncbot.text.wording import printable

COMMITS_READ = 3000
"""How far back it looks, so that a long history costs no more than this."""

_LOG = (
    *("-c", "core.quotePath=false", "log", "--first-parent", "--diff-merges=first-parent", "--root", "--patch"),
    *("--unified=0", "--find-renames", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--no-notes"),
    *("--no-show-signature", "--format=%x00%x01%H", f"--max-count={COMMITS_READ}"),
)
_RENAME = re.compile(r"\nrename from (.*)\nrename to (.*)")


class FileHistory(NamedTuple):
    """Lines without their indentation, each with the newest commit that added or deleted it."""

    added: dict[str, Origin]
    deleted: dict[str, Origin]


class _Log(msgspec.Struct):
    origins: dict[str, Origin] = {}
    patches: bytes = b""


class _Change(NamedTuple):
    origin: Origin
    diff: str


class LineHistory:
    """Paths and text are upstream's own. The log is read when it is first needed, and renames are followed."""

    def __init__(self, read_log: Callable[[], _Log] = _Log) -> None:
        self._read_log = read_log
        self._files: dict[str, FileHistory] = {}

    @classmethod
    def of(cls, upstream: Upstream, commit: str) -> "LineHistory":
        return cls(lambda: _cached_log(upstream, commit))

    @contextmanager
    def reading_ahead(self) -> Iterator[None]:
        """Lets git produce the log on another core while the caller does other work."""
        with ThreadPoolExecutor(1) as pool:
            self._read_log = pool.submit(self._read_log).result
            yield

    def lines(self, path: str) -> FileHistory:
        if path not in self._files:
            self._files[path] = _file_history(self._index[0].get(path, ()))
        return self._files[path]

    def creation(self, path: str) -> Origin | None:
        changes = self._index[0].get(path, ())
        return next((change.origin for change in changes if "\nnew file mode" in _header(change.diff)), None)

    @property
    def gone(self) -> dict[str, tuple[Origin, str | None]]:
        """The paths that were deleted or renamed, with the commit and the later path."""
        return self._index[1]

    @cached_property
    def _index(self) -> tuple[dict[str, list[_Change]], dict[str, tuple[Origin, str | None]]]:
        changes: dict[str, list[_Change]] = {}
        gone: dict[str, tuple[Origin, str | None]] = {}
        later_name: dict[str, str] = {}
        log = self._read_log()
        for record in decode(log.patches).split("\n\0\x01"):
            commit, _, patch = record.lstrip("\0\x01").partition("\n")
            if (origin := log.origins.get(commit)) is None:
                continue
            for diff in patch.split("\ndiff --git ")[1:]:
                old, new = _paths(diff)
                path = later_name.get(new, new)
                changes.setdefault(path, []).append(_Change(origin, diff))
                if old != new:
                    later_name[old] = path
                    gone.setdefault(old, (origin, path))
                elif "\ndeleted file mode" in _header(diff):
                    gone.setdefault(old, (origin, None))
        return changes, gone


def _cached_log(upstream: Upstream, commit: str) -> _Log:
    """A clone that is shallow or lacks a blob ends the log early. What was read is used, but not kept."""
    cache = Cache("history")
    if stored := cache.get([commit]):
        return msgspec.msgpack.decode(zlib.decompress(stored[commit]), type=_Log)
    result = upstream.git.attempt(*_LOG, commit, "--")
    commits = upstream.commits(None, commit, COMMITS_READ)
    log = _Log({each.id: Origin(each.id, each.pr, printable(each.title)) for each in commits}, result.output)
    if result.status == 0 and upstream.git.text("rev-parse", "--is-shallow-repository") == "false":
        cache.put({commit: zlib.compress(msgspec.msgpack.encode(log), 1)})
    return log


def _header(diff: str) -> str:
    return diff.partition("\n@@")[0]


def _paths(diff: str) -> tuple[str, str]:
    if renamed := _RENAME.search(_header(diff)):
        return renamed[1], renamed[2]
    twice = diff.partition("\n")[0]
    path = twice[: len(twice) // 2]
    return path, path


def _file_history(changes: Iterable[_Change]) -> FileHistory:
    history = FileHistory({}, {})
    for origin, diff in changes:
        lines = diff.partition("\n@@")[2].split("\n")
        added = {line[1:].strip() for line in lines if line.startswith("+")}
        deleted = {line[1:].strip() for line in lines if line.startswith("-")}
        # A line on both sides of one commit was only moved or indented.
        history.added.update(dict.fromkeys(added - deleted - history.added.keys(), origin))
        history.deleted.update(dict.fromkeys(deleted - added - history.deleted.keys(), origin))
    return history
