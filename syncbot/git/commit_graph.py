"""The parents of every commit of some branches, read once, so that a thousand branches cost one call to git."""

from collections.abc import Container, Iterable

from syncbot.git.runner import Git


class CommitGraph:
    """`trunk` is the first-parent line of the default branch, newest first. It is empty if there is no such branch."""

    def __init__(self, git: Git, tips: Iterable[str], default: str | None = None) -> None:
        wanted = "".join(f"{tip}\n" for tip in (*tips, default) if tip).encode()
        rows = (line.split() for line in git.text("rev-list", "--parents", "--stdin", stdin=wanted).splitlines())
        self._parents = {commit: parents for commit, *parents in rows}
        self._age: dict[str, int] = {}
        self.trunk = self.line(default)
        self._age = {commit: age for age, commit in enumerate(self.trunk)}
        self.merged = self.ancestors(default)
        """All that the default branch has."""

    def line(self, commit: str | None) -> list[str]:
        """A commit and its first parents, newest first, until they reach the trunk."""
        found = []
        while commit and commit not in self._age:
            found.append(commit)
            commit = self.first_parent(commit)
        return found

    def first_parent(self, commit: str) -> str | None:
        return next(iter(self._parents[commit]), None)

    def ancestors(self, commit: str | None, stop: Container[str] = ()) -> set[str]:
        """A commit and all before it, without those in `stop` and what only they lead to."""
        found: set[str] = set()
        waiting = [commit] if commit else []
        while waiting:
            if (each := waiting.pop()) not in found and each not in stop:
                found.add(each)
                waiting += self._parents[each]
        return found

    def last_of_trunk(self, commit: str) -> str | None:
        """The newest commit of the trunk that a commit has: where its branch left, or last merged from it."""
        reached = (parent for each in self.ancestors(commit, self._age) for parent in self._parents[each])
        return min(filter(self._age.__contains__, (commit, *reached)), key=self.age, default=None)

    def age(self, commit: str | None) -> int:
        """How many commits the trunk has after one of its own. Any other counts as older than them all."""
        return self._age.get(commit or "", len(self.trunk))
