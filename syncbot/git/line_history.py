"""Which upstream commit last added or deleted each line and file, up to the cutoff."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from syncbot.formats.finding import Origin
from syncbot.git.history import Commit, read_commits
from syncbot.git.renames import FileEvent, follow_files
from syncbot.git.upstream import Upstream
from syncbot.system.cache import Cache

COMMITS_READ = 3000
"""How far back it looks, so that a long history costs no more than this."""


class FileHistory(NamedTuple):
    """Lines without their indentation, each with the newest commit that added or deleted it."""

    added: dict[str, Origin]
    deleted: dict[str, Origin]


class LineHistory:
    """Paths and text are upstream's own. The log is read when it is first needed, and renames are followed."""

    def __init__(self, read_log: Callable[[], list[Commit]] = list) -> None:
        self._read_log = read_log
        self._files: dict[str, FileHistory] = {}

    @classmethod
    def of(cls, upstream: Upstream, commit: str) -> "LineHistory":
        git, cache = upstream.git, Cache("history")
        return cls(
            lambda: read_commits(git, commit, detail="lines", limit=COMMITS_READ, follow_renames=True, cache=cache)
        )

    def read(self) -> None:
        """Reads the log now, so that processes that are forked later share it."""
        _ = self._threads

    def lines(self, path: str) -> FileHistory:
        if path not in self._files:
            history = self._files[path] = FileHistory({}, {})
            for commit, diff in self._events(path):
                added, deleted = ({line.strip() for line in lines} for lines in (diff.added, diff.removed))
                # A line on both sides of one commit was only moved or indented.
                history.added.update(dict.fromkeys(added - deleted - history.added.keys(), commit.origin))
                history.deleted.update(dict.fromkeys(deleted - added - history.deleted.keys(), commit.origin))
        return self._files[path]

    def is_first(self, origin: Origin) -> bool:
        """Whether upstream's history starts with it, so that it is the origin of unrelated things."""
        return any(commit.id == origin.commit and commit.parent is None for commit in self._commits[:1])

    def creation(self, path: str) -> Origin | None:
        return next((commit.origin for commit, diff in self._events(path) if diff.old is None), None)

    @cached_property
    def gone(self) -> dict[str, tuple[Origin, str | None]]:
        """The paths that were deleted or renamed, the latest first, with the commit and the file's last path."""
        last_paths = {(commit.id, diff.path): path for path in self._threads for commit, diff in self._events(path)}
        gone: dict[str, tuple[Origin, str | None]] = {}
        for commit in reversed(self._commits):
            for diff in commit.files:
                if diff.is_rename or diff.new is None:
                    later = last_paths[commit.id, diff.path] if diff.is_rename else None
                    gone.setdefault(diff.old_path, (commit.origin, later))
        return gone

    def _events(self, path: str) -> Iterator[FileEvent]:
        """The file's own, newest first; then those of any file whose place it took."""
        return (event for thread in self._threads.get(path, ()) for event in reversed(thread))

    @cached_property
    def _commits(self) -> list[Commit]:
        return [commit for commit in self._read_log() if not commit.is_cut_off]

    @cached_property
    def _threads(self) -> dict[str, list[list[FileEvent]]]:
        return follow_files(self._commits)
