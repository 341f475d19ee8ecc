"""Explains each conflict that is left: where it is, and who is behind each side."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from syncbot.fork.merge_report import Conflict, FileResult
from syncbot.fork.repository import Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.history import Commit, read_commits
from syncbot.git.ort import BASE, Merged, Unmerged
from syncbot.git.runner import Git, TreeEntry
from syncbot.merge.sides import Sides
from syncbot.system.encoding import decode
from syncbot.system.parallel import in_threads
from syncbot.text import conflict_blocks, lines
from syncbot.text.conflict_blocks import Block
from syncbot.text.enclosing import enclosing
from syncbot.text.moves import LineIndex, distinct_lines
from syncbot.translate.mirror import Mirror

_FORK_COMMITS_READ = 300
_TWO_LETTERS = re.compile(r"\w\w")
_NAMED = 5
_LINES_OF_A_MOVE = 3


class _Change(NamedTuple):
    """The lines that one commit added to one file and removed from it."""

    commit: Commit
    added: set[str]
    removed: set[str]


def _telling(text_lines: Iterable[str]) -> set[str]:
    """The lines that say enough to be recognised elsewhere."""
    return set(filter(_TWO_LETTERS.search, map(str.strip, text_lines)))


def _history(
    git: Git, revision: str, paths: Collection[str], *, first_parent: bool, limit: int | None = None
) -> dict[str, list[_Change]]:
    """Each path's changes, newest first, from a single `git log`."""
    if not paths:
        return {}
    changes: dict[str, list[_Change]] = {path: [] for path in paths}
    commits = read_commits(git, revision, detail="lines", paths=paths, limit=limit, first_parent=first_parent)
    for commit in reversed(commits):
        for diff in commit.files:
            if diff.path in changes and not commit.is_cut_off:
                changes[diff.path].append(_Change(commit, _telling(diff.added), _telling(diff.removed)))
    return changes


def _behind(changes: list[_Change], added: set[str], removed: set[str]) -> list[Commit]:
    """The last commit to have added or removed each of the lines; failing that, the last to touch the file."""
    found = []
    for change in changes:
        if added & change.added or removed & change.removed:
            found.append(change)
            added, removed = added - change.added, removed - change.removed
    return [change.commit for change in found or changes[:1]][:_NAMED]


class Explainer:
    def __init__(
        self,
        fork: Fork,
        store: BlobStore,
        sides: Sides,
        mirrors: tuple[Mirror, Mirror],
        commits: Sequence[Commit],
        start: str,
    ) -> None:
        self._fork = fork
        self._store = store
        self._sides = sides
        self._old, self._new = mirrors
        self._labels = {commit.id: commit.label for commit in commits}
        self._start = start
        self._sources: dict[str, bytes] = {}

    def explain(self, files: list[FileResult], merged: Merged) -> None:
        if not files:
            return
        upstream, span = self._new.upstream, f"{self._old.commit}..{self._new.commit}"
        upstream_paths = [file.upstream_path for file in files if file.upstream_path]
        paths = [file.path for file in files]
        ours, theirs = in_threads(
            partial(_history, self._fork.git, self._start, paths, first_parent=False, limit=_FORK_COMMITS_READ),
            partial(_history, upstream, span, upstream_paths, first_parent=True),
        )
        mirrored = (mirror.files.get(file.path) for file in files for mirror in (self._old, self._new))
        self._sources = upstream.blobs(file.source.oid for file in mirrored if file and file.source.is_file)
        ledgers = self._fork.ledgers
        for file in files:
            fork_changes, upstream_changes = ours[file.path], theirs.get(file.upstream_path or "", [])
            file.conflicts = self._conflicts(file, merged.unmerged[file.path], fork_changes, upstream_changes)
            for conflict in file.conflicts:
                conflict.ledger = "; ".join(map(str, ledgers.concerning(file.path, file.upstream_path))) or None

    def _conflicts(
        self, file: FileResult, unmerged: Unmerged, fork_changes: list[_Change], upstream_changes: list[_Change]
    ) -> list[Conflict]:
        conflicts = [Conflict(kind=kind, message=message) for kind, message in unmerged.messages.items()]
        for conflict in conflicts:
            conflict.upstream_commits = file.upstream_commits
            conflict.fork_commits = [change.commit.one_line for change in fork_changes[:_NAMED]]
            if file.path not in self._new.files:
                conflict.moved_to = self._moved_to(_telling(self._lines(unmerged.stages.get(BASE))))
        starts = conflict_blocks.starting_lines(unmerged.segments)
        old_sources, new_sources = (self._untranslated(mirror, file.path) for mirror in (self._old, self._new))
        above: list[str] = []
        for index, block in enumerate(unmerged.segments):
            if not isinstance(block, Block):
                above += lines.split(block)
                continue
            ours, base, theirs = map(_telling, block)
            first = next((line for side in block for line in side if line.strip()), "")
            added = _telling(source for line in theirs - base for source in new_sources.get(line, ()))
            removed = _telling(source for line in base - theirs for source in old_sources.get(line, ()))
            behind = reversed(_behind(upstream_changes, added, removed))
            conflict = Conflict(kind="content", line=starts[index], where=enclosing(file.path, above, first))
            conflict.upstream_commits = [self._labels.get(commit.id, commit.one_line) for commit in behind]
            conflict.fork_commits = [commit.one_line for commit in _behind(fork_changes, ours - base, base - ours)]
            conflict.moved_to = self._moved_to(base - theirs)
            conflicts.append(conflict)
            above += block.ours
        return conflicts

    def _lines(self, entry: TreeEntry | None) -> set[str]:
        return distinct_lines(decode(self._store.read(entry))) if entry and entry.is_file else set()

    def _untranslated(self, mirror: Mirror, path: str) -> dict[str, set[str]]:
        """Upstream's own text for each line of a mirror's file."""
        source = self._sources.get(mirror.files[path].source.oid) if path in mirror.files else None
        if source is None:
            return {}
        translation, original = mirror.translation(path), decode(source).split("\n")
        found: dict[str, set[str]] = {}
        for number, line in enumerate(lines.split(decode(translation.data)), 1):
            found.setdefault(line.strip(), set()).add(original[translation.upstream_line(number) - 1])
        return found

    @cached_property
    def _arrivals(self) -> LineIndex:
        """The lines that are new to their file in this range."""
        base, theirs = self._sides.base, self._sides.theirs
        files = (path for path in reversed(self._sides.changed) if path in theirs and theirs[path].is_file)
        paths = (path for path in files if theirs[path] != base.get(path))
        return LineIndex((path, self._lines(theirs[path]) - self._lines(base.get(path))) for path in paths)

    def _moved_to(self, gone: set[str]) -> str | None:
        """The file in which at least half of some removed lines turn up."""
        if len(gone) < _LINES_OF_A_MOVE:
            return None
        return self._arrivals.moved_to(gone, fewest=max(_LINES_OF_A_MOVE, math.ceil(len(gone) / 2)))
