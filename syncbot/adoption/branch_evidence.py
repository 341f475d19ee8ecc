"""Tells a branch that a fork came from apart from one that only resembles it, such as a copy of the fork itself."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from syncbot.git.commit_graph import CommitGraph
from syncbot.git.history import Commit, commit_ids, read_commits
from syncbot.git.runner import Git, without_credentials
from syncbot.git.upstream import Upstream, is_url
from syncbot.learn.comparison import Snapshot
from syncbot.learn.cutoff import MAX_COMMITS, CutoffSearch
from syncbot.rules.kinds.name import NameRule
from syncbot.rules.ruleset import RuleSet

_ROLE = r"(?:stable|releases?|rel|maint|maintenance|lts|support|series|legacy)"
_VERSION = r"v?\d+(?:[._-](?:\d+|x|y))*"
_LONG_LIVED = re.compile(
    rf"main|master|trunk|dev|devel|develop|development|next|{_ROLE}(?:/[^/]+)?"
    rf"|(?:(?:{_ROLE}|branch|version)[._-]?)?{_VERSION}(?:[._-](?:{_ROLE}|branch))?|\w+-\d+(?:\.\d+)*\.[xy]",
    re.IGNORECASE,
)
_NEARLY_ALL = 0.9
_COPY = "it looks like a copy of the fork's own branch"

_Line = tuple[str, str]
"""A path, and a line's text."""


def is_long_lived(branch: str) -> bool:
    """By its name. To git, a release branch with a backport is the same as a feature branch that was squashed."""
    return _LONG_LIVED.fullmatch(branch) is not None


class BranchEvidence:
    def __init__(self, fork: Git, upstream: Upstream, graph: CommitGraph, rules: RuleSet) -> None:
        self._fork, self._upstream, self._graph, self._rules = fork, upstream, graph, rules

    @cached_property
    def fork_commits(self) -> set[str]:
        return set(commit_ids(self._fork, "HEAD", first_parent=False)) if self._fork.resolve("HEAD") else set()

    @cached_property
    def _remotes(self) -> list[str]:
        """The fork's remotes that are upstream."""
        own = _place(self._upstream.source if is_url(self._upstream.source) else str(self._upstream.git.directory))
        urls = {name: self._fork.text("remote", "get-url", "--", name) for name in self._fork.text("remote").split()}
        return [name for name, url in urls.items() if _place(url, self._fork.directory) == own]

    @cached_property
    def checked_out(self) -> set[str]:
        """The branches of upstream that a branch of the fork tracks."""
        form = "--format=%(upstream:remotename) %(upstream:remoteref)"
        rows = (line.partition(" ") for line in self._fork.text("for-each-ref", form, "refs/heads").splitlines())
        return {ref.removeprefix("refs/heads/") for remote, _, ref in rows if remote in self._remotes}

    def has_the_work_of(self, name: str, commit: str, search: CutoffSearch) -> bool:
        """A branch can fit better just by deleting what the fork lacks, or because the fork picked it early."""
        base = self._graph.last_of_trunk(commit)
        if not search.has_most_of(commit, beyond=[base]):
            return False
        is_further_on = self._graph.age(search.fit.commit) < self._graph.age(base)
        return is_long_lived(name) or not (is_further_on and search.has_most_of(search.fit.commit, [base, commit]))

    def objection(self, name: str, tip: str, cutoff: str | None, search: CutoffSearch | None) -> str | None:
        """Why a branch that resembles the fork is not one to follow. `search` is that of the default branch."""
        base = self._graph.last_of_trunk(tip)
        if self._has_only_the_forks_authors(tip, base):
            return _COPY
        if is_long_lived(name):
            return _COPY if self._brings_a_name_of(self._rules, tip, base) else None
        if self._was_pushed(name):
            return _COPY
        if tip in self.fork_commits and tip != cutoff and name not in self.checked_out:
            return "it has no commit that the fork lacks, so it may be a copy of the fork's own branch"
        if self._was_squashed(tip, base):
            return "the default branch has taken in its changes"
        return _COPY if self._brings_a_name_of(search.rules if search else self._rules, tip, base) else None

    def _was_pushed(self, name: str) -> bool:
        refs = (f"refs/remotes/{remote}/{name}" for remote in self._remotes)
        logs = (self._fork.attempt("reflog", "show", "--format=%gs", ref, "--").output for ref in refs)
        return any(b"update by push" in log.splitlines() for log in logs)

    def _has_only_the_forks_authors(self, tip: str, base: str | None) -> bool:
        """Whether those who wrote the fork's part of the branch went on with the fork, and are unknown upstream."""
        if base is None or not self.fork_commits:
            return False
        on_branch = read_commits(self._upstream.git, f"{base}..{tip}", detail="messages")
        authors = {commit.author for commit in on_branch if commit.id in self.fork_commits}
        if not authors or authors & self._upstream_authors:
            return False
        ids = {commit.id for commit in on_branch}
        in_fork = read_commits(self._fork, "HEAD", detail="messages", limit=MAX_COMMITS)
        return authors <= {commit.author for commit in in_fork if commit.id not in ids}

    @cached_property
    def _upstream_authors(self) -> set[str]:
        commits = read_commits(self._upstream.git, "HEAD", detail="messages", limit=MAX_COMMITS, first_parent=False)
        return {commit.author for commit in commits}

    def _was_squashed(self, tip: str, base: str | None) -> bool:
        """Whether the default branch has since got commits that add this branch's lines, and hardly any others."""
        if base is None:
            return False
        git = self._upstream.git
        ever: set[_Line] = set()
        lasting: set[_Line] = set()
        for commit in read_commits(git, f"{base}..{tip}", detail="lines", first_parent=False):
            ever |= _added(commit)
            lasting -= {(file.path, line) for file in commit.files for line in file.removed}
            lasting |= _added(commit)
        if not lasting:
            return False
        taken: set[_Line] = set()
        paths = sorted({path for path, _ in lasting})
        for commit in read_commits(git, f"{base}..{self._graph.trunk[0]}", detail="lines", paths=paths):
            if _is_nearly_all_in(_added(commit), ever):
                whole = read_commits(git, commit.id, detail="lines", limit=1)
                taken.update(*(lines for lines in map(_added, whole) if _is_nearly_all_in(lines, ever)))
        return _is_nearly_all_in(lasting, taken)

    def _brings_a_name_of(self, rules: RuleSet, tip: str, base: str | None) -> bool:
        """Whether the branch itself made one of the fork's renames."""
        renames = [(rule.source.lower(), rule.to.lower()) for rule in rules.of(NameRule)]
        before = base or next(iter(self._graph.trunk), None)
        if not renames or before is None:
            return False
        return bool(self._renames_made(tip, renames) - self._renames_made(before, renames))

    def _renames_made(self, commit: str, renames: list[tuple[str, str]]) -> set[tuple[str, str]]:
        files = Snapshot(self._upstream.git, commit)
        text = "\n".join([*files.entries, *files.texts.values()]).lower()
        names = sorted({name for rename in renames for name in rename}, key=len, reverse=True)
        uses = Counter(re.findall("|".join(map(re.escape, names)), text))
        return {(old, new) for old, new in renames if uses[new] > uses[old]}


def _added(commit: Commit) -> set[_Line]:
    return {(file.path, line) for file in commit.files for line in file.added if line.strip()}


def _is_nearly_all_in(lines: set[_Line], others: set[_Line]) -> bool:
    return bool(lines) and len(lines & others) >= _NEARLY_ALL * len(lines)


def _place(source: str, folder: Path = Path()) -> str:
    """One spelling for the URLs or paths of one repository."""
    source = without_credentials(source).removeprefix("file://")
    place = source if is_url(source) else str((folder / source).resolve())
    return place.rstrip("/").removesuffix(".git").rstrip("/")
