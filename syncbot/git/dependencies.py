"""Finds the earlier commits that a commit builds on: those whose lines it edits or adjoins, or whose names it uses."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from syncbot.git.diffs import FileDiff
from syncbot.git.history import Commit
from syncbot.git.runner import Git
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import decode
from syncbot.text.language import language_of

_DEFINITION = re.compile(
    r"(?m)^[ \t]*(?:(?:export|default|async|pub) )*(?:def|class|function|func|fn|struct|interface|enum|trait) (\w{4,})"
    r"|^([A-Z][A-Z\d_]{3,})(?::[^=\n]+)? ?=[^=]"
)
_WORD = re.compile(r"\w{4,}")


class NeededName(NamedTuple):
    name: str
    path: str
    """Where it is used."""
    source: Commit
    """The commit that brought it."""


class Dependencies:
    """`commits` is a first-parent line, read with its lines. Only those that are `lacking` can be needed.

    A set of commits is an integer here, with a bit for each, so that a file which they all edit costs little.
    """

    def __init__(self, git: Git, commits: Sequence[Commit], lacking: Collection[str]) -> None:
        self._commits = commits
        self._bits = {commit.id: 1 << index for index, commit in enumerate(commits) if commit.id in lacking}
        self._by_path: dict[str, dict[str, int]] = {}
        self._names = _used_names(git, commits, lacking)
        files: dict[str, _FileOwners] = defaultdict(_FileOwners)
        self._all: dict[str, int] = {}
        for commit in commits:
            own = self._bits.get(commit.id, 0)
            moved = {diff.path: files.pop(diff.old_path, _FileOwners()) for diff in commit.files if diff.is_rename}
            files |= moved
            self._by_path[commit.id] = {diff.path: files[diff.path].change(diff, own) & ~own for diff in commit.files}
            self._all[commit.id] = self._with_theirs(self._mask(commit.id))

    def names(self, commit: str) -> list[NeededName]:
        """The names that a commit uses, and that only a lacking commit has."""
        return self._names.get(commit, [])

    def at(self, commit: str, path: str) -> list[Commit]:
        """The lacking commits that wrote what a commit changes in one file."""
        return list(self._members(self._by_path.get(commit, {}).get(path, 0)))

    def builds_on_any(self, commit: str, path: str) -> bool:
        return bool(self._by_path.get(commit, {}).get(path))

    def nearest(self, commit: str, paths: Collection[str]) -> list[Commit]:
        """What it needs for its names and in these files, without those that another of them needs in turn."""
        mask = self._mask(commit, paths)
        return list(self._latest(mask))[::-1]

    def every(self, commit: str) -> list[Commit]:
        """All that it needs, be it through others, oldest first."""
        return list(self._members(self._all.get(commit, 0)))

    def _mask(self, commit: str, paths: Collection[str] | None = None) -> int:
        lines = (mask for path, mask in self._by_path.get(commit, {}).items() if paths is None or path in paths)
        return reduce(or_, (*lines, *(self._bits[each.source.id] for each in self.names(commit))), 0)

    def _with_theirs(self, mask: int) -> int:
        return reduce(or_, (self._all[each.id] for each in self._latest(mask)), mask)

    def _latest(self, mask: int) -> Iterator[Commit]:
        """Newest first, those that no later one of them needs."""
        while mask:
            commit = self._commits[mask.bit_length() - 1]
            yield commit
            mask &= ~(self._all[commit.id] | self._bits[commit.id])

    def _members(self, mask: int) -> Iterator[Commit]:
        while mask:
            yield self._commits[(mask & -mask).bit_length() - 1]
            mask &= mask - 1


class _FileOwners:
    """Who wrote a file. The cells stand in turn for the gap before a line and for the line.

    Git cannot merge two changes that touch the same gap. New lines also belong to the owners of those they replace.
    """

    def __init__(self) -> None:
        self._cells: list[int] = []
        self._whole = 0

    def change(self, diff: FileDiff, owner: int) -> int:
        """Makes a change, and returns the owners of what it touched."""
        touched, cells, hunks = self._whole, self._cells, diff.ranges
        for hunk in reversed(hunks):
            start, end, added = 2 * hunk.start, 2 * hunk.end + 1, hunk.new_end - hunk.new_start
            cells += [0] * (end - len(cells))
            touched = reduce(or_, cells[start:end], touched)
            inner = reduce(or_, cells[start + 1 : end - 1], owner)
            before, after = cells[start] | inner, cells[end - 1] | inner
            cells[start:end] = [before, *[inner] * (2 * added - 1), after] if added else [before | after]
        is_binary = not hunks and diff.old and diff.new and diff.old.oid != diff.new.oid
        if diff.old is None or diff.new is None or diff.is_rename or is_binary:
            self._whole |= owner
        return touched


def _suffix(diff: FileDiff) -> str:
    return posixpath.splitext(diff.path)[1]


def _defined(lines: list[str]) -> set[str]:
    return {match[1] or match[2] for match in _DEFINITION.finditer("\n".join(lines))}


def _used_names(git: Git, commits: Sequence[Commit], lacking: Collection[str]) -> dict[str, list[NeededName]]:
    """A name counts if the first file of its kind to have it is one in which a lacking commit defines it."""
    first: dict[str, dict[str, Commit | None]] = defaultdict(dict)
    used: dict[str, list[NeededName]] = defaultdict(list)
    for commit in commits:
        code = [diff for diff in commit.files if _suffix(diff) and language_of(diff.path, "") != "markdown"]
        added = [(diff, diff.added) for diff in code]
        for diff, lines in added:
            sources = first[_suffix(diff)]
            for name in _defined(lines):
                if commit.id not in lacking or name not in sources:
                    sources[name] = commit if commit.id in lacking else None
        for diff, lines in added:
            sources = first[_suffix(diff)]
            for name in sorted(set(_WORD.findall("\n".join(lines))) - _defined(lines)):
                source = sources.setdefault(name, None)
                if source and source is not commit:
                    used[commit.id].append(NeededName(name, diff.path, source))
    if not used or commits[0].parent is None:
        return used
    older = _words_in(git, commits[0].parent, [each for names in used.values() for each in names])
    return {commit: [each for each in names if each.name not in older] for commit, names in used.items()}


def _words_in(git: Git, commit: str, used: list[NeededName]) -> set[str]:
    """Those of the names that a commit has in any file of their kinds."""
    names, suffixes = {each.name for each in used}, tuple(sorted({posixpath.splitext(each.path)[1] for each in used}))

    def search() -> str:
        oids = (entry.oid for path, entry in git.tree(commit).items() if entry.is_file and path.endswith(suffixes))
        return " ".join(
            {word for data in git.blobs(oids).values() for word in names & set(_WORD.findall(decode(data)))}
        )

    return set(Cache("dependencies").text_of(digest(commit, *suffixes, *sorted(names)), search).split())
