"""Reads the lines that one side's commits wrote into a few of its files."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache

from syncbot.git.diffs import tree_diffs
from syncbot.git.history import Commit, read_commits
from syncbot.git.runner import Git

_COMMITS_READ = 500


class PastOfFiles:
    """One side's history, up to the commit that is compared. `tip` is where it has got to since."""

    def __init__(self, git: Git, commit: str, tip: str | None = None) -> None:
        self._git, self._commit, self._tip = git, commit, tip or commit
        self.of = cache(self._read)

    def _read(self, path: str) -> list[Commit]:
        """The commits that changed a file under this name or an earlier one, oldest first, with its lines."""
        commits: list[Commit] = []
        revision = self._commit
        while len(commits) < _COMMITS_READ:
            found = read_commits(self._git, revision, detail="lines", paths=[path], limit=_COMMITS_READ)
            commits = found + commits
            if not found or not found[0].parent or any(file.old for file in found[0].files):
                break
            revision = found[0].parent
            diffs = tree_diffs(self._git, revision, found[0].id, "similar")
            # A file of one line is no rename to git if that line changes with it.
            name = posixpath.basename(path)
            earlier = [each.old_path for each in diffs if each.path == path and each.is_rename] or [
                each.path for each in diffs if each.new is None and posixpath.basename(each.path) == name
            ]
            if len(earlier) != 1:
                break
            path = earlier[0]
        return commits

    def added_lines(self, path: str) -> Iterator[tuple[Commit, str]]:
        return _added_lines(self.of(path))

    def later_lines(self, path: str) -> Iterator[tuple[Commit, str]]:
        return _added_lines(read_commits(self._git, f"{self._commit}..{self._tip}", detail="lines", paths=[path]))


def _added_lines(commits: Iterable[Commit]) -> Iterator[tuple[Commit, str]]:
    return ((commit, line) for commit in commits for file in commit.files for line in file.added)
