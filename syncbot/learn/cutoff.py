"""Finds the upstream commit that a fork has reached, from content alone: the fork need share no history with it.

Each first-parent commit of upstream gets a score: for every file that the fork has too, its lines that are in the
fork count for it and the others against it. A commit that the fork took raises the score and one that it did not
take lowers it, so the score peaks at the cutoff, even if the fork has picked a few later commits.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec

from syncbot.errors import SyncbotError
from syncbot.git.history import commit_ids, read_commit, read_commits
from syncbot.git.runner import Git, TreeEntry
from syncbot.git.upstream import Upstream
from syncbot.learn.comparison import Snapshot, TreeComparison
from syncbot.learn.names import learn_names
from syncbot.learn.upstream_work import UpstreamWork
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode
from syncbot.system.progress import step
from syncbot.text.language import is_binary
from syncbot.translate.translator import Translator

MAX_COMMITS = 5000
# A fork drops many lines of a commit that it took, but seldom has a line of one that it did not take.
_PRESENT, _ABSENT, _FILE_LACKING = 3, -1, -1
_RENAMES = 2
"""A third rename touches too few lines to move the peak."""
_LOOK_BACK = 15
_LACKING = 4
"""A commit is lacking if the fork has fewer than one of its lines for so many that it does not have."""
_FILES_A_BATCH = 50
_FILES_KEPT = 500
"""Each branch that is compared asks for the same files of the fork again."""


class Fit(msgspec.Struct):
    commit: str
    subject: str
    """Its short id, date and title."""
    later: int
    """How many first-parent commits upstream has after it."""
    ties: list[str]
    """Later commits that fit just as well. The earliest is chosen, since a cutoff that is too late loses changes."""
    score: int
    lacking: list[str] = []
    """The commits shortly before it that the fork seems not to have: it may have picked later ones by hand."""


class _Change(NamedTuple):
    """What one commit did to one path. A blob's id is empty where there is no file."""

    position: int
    old: str
    new: str


class Fitter:
    """Fits commits of a fork to the last `limit` commits up to `tip`, which may also be a range.

    A file is scored once for each content.
    """

    def __init__(self, upstream: Git, tip: str, translator: Translator, limit: int = MAX_COMMITS) -> None:
        self._upstream = upstream
        self._translator = translator
        self._names = Names(translator.rules.of(NameRule))
        self.commits: list[str] = []
        """Oldest first."""
        self._changes: dict[str, list[_Change]] = defaultdict(list)
        """By the path in the fork."""
        self._steps: dict[tuple[str, TreeEntry | None], list[int]] = {}
        self._read_history(tip, limit)

    def _read_history(self, tip: str, limit: int) -> None:
        for position, commit in enumerate(read_commits(self._upstream, tip, limit=limit)):
            self.commits.append(commit.id)
            for diff in commit.files:
                if path := self._path_in_fork(diff.path):
                    old, new = (entry.oid if entry else "" for entry in (diff.old, diff.new))
                    self._changes[path].append(_Change(position, old, new))

    def _path_in_fork(self, upstream_path: str) -> str | None:
        path, treatment, _ = self._translator.paths.place(upstream_path)
        return path if treatment in ("carried", "theirs") else None

    def fit(self, fork: Git, revision: str, latest: str | None = None, earliest: str | None = None) -> Fit:
        """The best of the commits, or of those from `earliest` up to `latest`."""
        tree = fork.tree(revision)
        unscored = [path for path in self._changes if (path, tree.get(path)) not in self._steps]
        for start in range(0, len(unscored), _FILES_A_BATCH):
            self._score_files(fork, {path: tree.get(path) for path in unscored[start : start + _FILES_A_BATCH]})
        steps = [0] * len(self.commits)
        for path, changes in self._changes.items():
            for change, gain in zip(changes, self._steps[path, tree.get(path)], strict=True):
                steps[change.position] += gain
        scores = list(itertools.accumulate(steps[: self.commits.index(latest) + 1] if latest else steps))
        first = self.commits.index(earliest) if earliest else 0
        top = max(scores[first:])
        best, *ties = (position for position in range(first, len(scores)) if scores[position] == top)
        commit = self.commits[best]
        return Fit(commit, self._subject(commit), len(scores) - 1 - best, [self.commits[tie] for tie in ties], top)

    def _subject(self, revision: str) -> str:
        commit = read_commit(self._upstream, revision)
        return f"{commit.short_id} {commit.date} {commit.subject}"

    def lacking(self, fork: Git, revision: str, cutoff: str) -> list[str]:
        """The last commits up to the cutoff whose added lines, where they lasted until then, are not in the fork."""
        last = self.commits.index(cutoff)
        window = range(max(1, last - _LOOK_BACK), last + 1)
        recent = {path: [c for c in changes if c.position in window] for path, changes in self._changes.items()}
        recent = {path: changes for path, changes in recent.items() if changes}
        tree = fork.tree(revision)
        fork_blobs = fork.blobs(tree[path].oid for path in recent if path in tree)
        oids = (oid for changes in recent.values() for change in changes for oid in (change.old, change.new))
        blobs = self._upstream.blobs(filter(None, oids))
        added: dict[int, Counter[int]] = defaultdict(Counter)
        for path, changes in recent.items():
            fork_lines = _plain_lines(fork_blobs.get(tree[path].oid, b"") if path in tree else b"")
            final = _lines(blobs.get(changes[-1].new))
            for change in changes:
                lasting = final & (_lines(blobs.get(change.new)) - _lines(blobs.get(change.old)))
                added[change.position].update(weight for _, weight in self._weights(lasting, fork_lines))
        missed = [position for position in window if added[position][_ABSENT] > _LACKING * added[position][_PRESENT]]
        return [self._subject(self.commits[position]) for position in missed]

    def weigh(self, fork: Git, revision: str, commit: str, beyond: Sequence[str]) -> Counter[int]:
        """Counts, by their weights, the lines and files that any commit of upstream has and none of `beyond` has."""
        tree, theirs, *others = fork.tree(revision), *map(self._upstream.tree, (commit, *beyond))
        paths = {
            path: placed
            for path, entry in theirs.items()
            if all(other.get(path) != entry for other in others) and (placed := self._path_in_fork(path))
        }
        present = {path: tree[placed] for path, placed in paths.items() if placed in tree}
        fork_blobs = fork.blobs(entry.oid for entry in present.values() if entry.is_file)
        blobs = self._upstream.blobs(each[path].oid for path in present for each in (theirs, *others) if path in each)
        found = Counter(
            {_FILE_LACKING: sum(all(path not in each for each in others) for path in paths.keys() - present)}
        )
        for path, entry in present.items():
            data = fork_blobs.get(entry.oid)
            if data is None or is_binary(data):
                found[_PRESENT] += entry.oid == theirs[path].oid
                continue
            known = (_lines(blobs.get(other[path].oid)) for other in others if path in other)
            lines = _lines(blobs.get(theirs[path].oid)).difference(*known)
            found.update(weight for _, weight in self._weights(lines, _plain_lines(data)))
        return found

    def _score_files(self, fork: Git, entries: Mapping[str, TreeEntry | None]) -> None:
        present = {path: entry for path, entry in entries.items() if entry}
        fork_blobs = fork.blobs(entry.oid for entry in present.values() if entry.is_file)
        blobs = self._upstream.blobs(oid for path in present for oid in self._versions(path))
        for path, entry in entries.items():
            if entry is None:
                scores = dict.fromkeys(self._versions(path), _FILE_LACKING)
            else:
                scores = dict(self._scores(path, entry, fork_blobs.get(entry.oid), blobs))
            changes = self._changes[path]
            self._steps[path, entry] = [scores.get(change.new, 0) - scores.get(change.old, 0) for change in changes]

    def _versions(self, path: str) -> set[str]:
        return {oid for change in self._changes[path] for oid in (change.old, change.new) if oid}

    def _scores(
        self, path: str, entry: TreeEntry, data: bytes | None, blobs: Mapping[str, bytes]
    ) -> Iterator[tuple[str, int]]:
        """The score of each version that upstream has had of one of the fork's files."""
        versions = self._versions(path)
        if data is None or is_binary(data):
            yield from ((oid, _PRESENT if oid == entry.oid else 0) for oid in versions)
            return
        fork_lines = _plain_lines(data)
        weights: dict[bytes, int] = {}
        for oid in versions & blobs.keys():
            lines = _lines(blobs[oid])
            weights.update(self._weights(lines - weights.keys(), fork_lines))
            yield oid, sum(map(weights.__getitem__, lines))

    def _weights(self, lines: Iterable[bytes], fork_lines: set[str]) -> Iterator[tuple[bytes, int]]:
        for line in lines:
            text = decode(line)
            is_present = _plain(text) in fork_lines or (
                self._names.pattern.search(text) and _plain(self._names.in_identifier(text)) in fork_lines
            )
            yield line, 0 if not text.strip() else _PRESENT if is_present else _ABSENT


def _lines(data: bytes | None) -> set[bytes]:
    return set() if data is None or is_binary(data) else set(data.split(b"\n"))


@lru_cache(maxsize=_FILES_KEPT)
def _plain_lines(data: bytes) -> set[str]:
    return {_plain(line) for line in decode(data).split("\n")}


def _plain(line: str) -> str:
    """Case is ignored, since a name's case depends on what is around it."""
    return line.strip().lower()


class CutoffSearch:
    """Fits the fork's HEAD to the branch that ends at `tip`, and measures other commits against that fit."""

    def __init__(self, fork: Git, upstream: Upstream, rules: RuleSet, tip: str) -> None:
        head = fork.resolve("HEAD")
        if head is None:
            raise SyncbotError(
                "the fork has no commit, so no cutoff can fit it", "Commit its files first, or give --at REV."
            )
        self._fork, self._head, self._upstream, self._given, self._tip = fork, head, upstream, rules, tip

    @cached_property
    def _translator(self) -> Translator:
        with step("Finding the fork's renames"):
            sides = Snapshot(self._upstream.git, self._tip), Snapshot(self._fork, self._head)
            comparison = TreeComparison(*sides, self._given)
            proposals = learn_names(comparison, UpstreamWork(comparison, self._tip))
            list(itertools.islice((each for each in proposals if each.rule.kind in ("name", "text")), _RENAMES))
        return comparison.translator

    @property
    def rules(self) -> RuleSet:
        """With the main renames that the given rules lack. They are learned for the search, and then forgotten."""
        return self._translator.rules

    @cached_property
    def _fitter(self) -> Fitter:
        return Fitter(self._upstream.git, self._tip, self._translator)

    @cached_property
    def _last_shared(self) -> str | None:
        """What is in the fork's own history has been taken in, whatever the fork has made of it since."""
        history = set(commit_ids(self._fork, self._head, first_parent=False))
        return next((commit for commit in reversed(self._fitter.commits) if commit in history), None)

    @cached_property
    def fit(self) -> Fit:
        fitter = self._fitter
        with step("Finding the cutoff"):
            return fitter.fit(self._fork, self._head, earliest=self._last_shared)

    def proposal(self) -> Fit:
        """The fit, if it is good enough for a cutoff."""
        if self.fit.score <= 0 and self._last_shared is None:
            raise SyncbotError(
                f"none of the last {len(self._fitter.commits)} commits of {self._upstream.source} resembles the fork",
                "Check that this is the fork's upstream. Name its renames with --rename, or its cutoff with --at REV.",
            )
        return msgspec.structs.replace(self.fit, lacking=self._fitter.lacking(self._fork, self._head, self.fit.commit))

    def best_of(self, base: str | None, tip: str) -> str:
        """The commit that fits best on another branch, of those after `base`."""
        fitter = Fitter(self._upstream.git, f"{base}..{tip}" if base else tip, self._translator)
        return fitter.fit(self._fork, self._head).commit

    def lead(self, commit: str) -> int:
        """By how much a commit's score is above that of the fit."""
        gained, lost = self._weigh(commit, [self.fit.commit]), self._weigh(self.fit.commit, [commit])
        return sum(weight * (gained[weight] - lost[weight]) for weight in {*gained, *lost})

    def has_most_of(self, commit: str, beyond: Sequence[str | None]) -> bool:
        """Whether the fork has at least half of the lines that a commit has and those others lack."""
        found = self._weigh(commit, [other for other in beyond if other])
        return found[_PRESENT] >= max(1, found[_ABSENT])

    def _weigh(self, commit: str, beyond: Sequence[str]) -> Counter[int]:
        return self._fitter.weigh(self._fork, self._head, commit, beyond)
