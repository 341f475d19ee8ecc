"""Finds the upstream commit that a fork has reached, from content alone: the fork need share no history with it.

Each first-parent commit of upstream gets a score: for every file that the fork has too, its lines that are in the
fork count for it and the others against it. A commit that the fork took raises the score and one that it did not
take lowers it, so the score peaks at the cutoff, even if the fork has picked a few later commits.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec

from syncbot.errors import SyncbotError
from syncbot.git.history import read_commit, read_commits
from syncbot.git.runner import Git, TreeEntry
from syncbot.git.upstream import Upstream
from syncbot.learn.comparison import Snapshot, TreeComparison
from syncbot.learn.names import learn_names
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
    """Fits commits of a fork to the last `limit` commits up to `tip`. A file is scored once for each content."""

    def __init__(self, upstream: Git, tip: str, translator: Translator, limit: int = MAX_COMMITS) -> None:
        self._upstream = upstream
        self._names = Names(translator.rules.of(NameRule))
        self.commits: list[str] = []
        """Oldest first."""
        self._changes: dict[str, list[_Change]] = defaultdict(list)
        """By the path in the fork."""
        self._steps: dict[tuple[str, TreeEntry | None], list[int]] = {}
        self._read_history(tip, translator, limit)

    def _read_history(self, tip: str, translator: Translator, limit: int) -> None:
        for position, commit in enumerate(read_commits(self._upstream, tip, limit=limit)):
            self.commits.append(commit.id)
            for diff in commit.files:
                path, treatment, _ = translator.paths.place(diff.path)
                if treatment in ("carried", "theirs"):
                    old, new = (entry.oid if entry else "" for entry in (diff.old, diff.new))
                    self._changes[path].append(_Change(position, old, new))

    def fit(self, fork: Git, revision: str, latest: str | None = None) -> Fit:
        """The best of the commits, or of those up to `latest`."""
        tree = fork.tree(revision)
        unscored = [path for path in self._changes if (path, tree.get(path)) not in self._steps]
        for start in range(0, len(unscored), _FILES_A_BATCH):
            self._score_files(fork, {path: tree.get(path) for path in unscored[start : start + _FILES_A_BATCH]})
        steps = [0] * len(self.commits)
        for path, changes in self._changes.items():
            for change, gain in zip(changes, self._steps[path, tree.get(path)], strict=True):
                steps[change.position] += gain
        scores = list(itertools.accumulate(steps[: self.commits.index(latest) + 1] if latest else steps))
        top = max(scores)
        best, *ties = (position for position, score in enumerate(scores) if score == top)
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


def _plain_lines(data: bytes) -> set[str]:
    return {_plain(line) for line in decode(data).split("\n")}


def _plain(line: str) -> str:
    """Case is ignored, since a name's case depends on what is around it."""
    return line.strip().lower()


def best_cutoff(fork: Git, upstream: Upstream, rules: RuleSet) -> Fit:
    """The cutoff of the fork's HEAD. Renames that `rules` lack are learned for this, and then forgotten."""
    head, tip = fork.resolve("HEAD"), upstream.tip()
    if head is None:
        raise SyncbotError(
            "the fork has no commit, so no cutoff can fit it", "Commit its files first, or give --at REV."
        )
    with step("Finding the cutoff"):
        comparison = TreeComparison(Snapshot(upstream.git, tip), Snapshot(fork, head), rules)
        list(itertools.islice(learn_names(comparison), _RENAMES))
        fitter = Fitter(upstream.git, tip, comparison.translator)
        fit = fitter.fit(fork, head)
    if fit.score <= 0:
        raise SyncbotError(
            f"none of the last {len(fitter.commits)} commits of {upstream.source} resembles the fork",
            "Check that this is the fork's upstream. Name its renames with --rename, or its cutoff with --at REV.",
        )
    fit.lacking = fitter.lacking(fork, head, fit.commit)
    return fit
