"""Tells from upstream's history whether a difference is only a commit that the fork skipped, or picked early.

Such a difference looks just like a rename, a move or a file left out, and a rule for it would undo upstream's work.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from syncbot.git.diffs import FileDiff, tree_diffs
from syncbot.git.history import Commit, read_commits
from syncbot.learn.comparison import TreeComparison
from syncbot.learn.pairing import telling
from syncbot.learn.proposal import Occurrence
from syncbot.learn.substitutions import squashed
from syncbot.rules.kinds.name import NameRule, spellings
from syncbot.system.encoding import decode
from syncbot.text.moves import distinct_lines

_MAX_COMMITS = 20_000
_MAX_VERSIONS = 150
"""How many changes of one file are read on each side of the cutoff."""
_SAMPLE = 12
_FILES_OF_A_COMMIT = 30
_EXPLAINED = 1 / 3
"""Not half, since a fork goes on with the earlier name in what it ports later."""


class FileRevision(NamedTuple):
    commit: Commit
    diff: FileDiff


class UpstreamWork:
    """The commits up to the one that `comparison` has of upstream, and those from there to `tip`."""

    def __init__(self, comparison: TreeComparison, tip: str) -> None:
        self._comparison = comparison
        self._git = comparison.upstream.git
        self._tip = tip
        self._renames: dict[str, dict[str, FileDiff]] = {}

    @cached_property
    def _before(self) -> dict[str, list[FileRevision]]:
        return _by_path(read_commits(self._git, self._comparison.upstream.commit, limit=_MAX_COMMITS))

    @cached_property
    def _after(self) -> dict[str, list[FileRevision]]:
        return _by_path(read_commits(self._git, f"{self._comparison.upstream.commit}..{self._tip}"))

    def earlier(self, path: str) -> Iterator[FileRevision]:
        """The changes of a file, newest first, back through its renames to the one that created it."""
        changes = self._before.get(path, [])[::-1]
        while changes:
            commit, diff = changes.pop(0)
            if diff.old is None and (renamed := self._renames_in(commit).get(diff.path)):
                diff, older = renamed, self._before[renamed.old_path]
                changes = older[: [change.commit.id for change in older].index(commit.id)][::-1]
            yield FileRevision(commit, diff)
            if diff.old is None:
                return

    def _renames_in(self, commit: Commit) -> dict[str, FileDiff]:
        if commit.id not in self._renames:
            deletes = any(diff.new is None for diff in commit.files)
            diffs = tree_diffs(self._git, commit.parent, commit.id, "similar") if commit.parent and deletes else []
            self._renames[commit.id] = {diff.path: diff for diff in diffs if diff.is_rename}
        return self._renames[commit.id]

    def texts(self, changes: Sequence[FileRevision]) -> list[tuple[str, str]]:
        """A file before and after each change. It is empty where there is none, or the clone lacks it."""
        oids = [[entry.oid if entry else "" for entry in (diff.old, diff.new)] for _, diff in changes]
        blobs = self._git.blobs(oid for pair in oids for oid in pair if oid)
        texts = defaultdict(str, {oid: decode(data) for oid, data in blobs.items()})
        return [(texts[old], texts[new]) for old, new in oids]

    def swap(self, old: str, new: str, places: Sequence[Occurrence]) -> str | None:
        """Why it is upstream's own doing, if so, that the fork has `new` in these places where upstream has `old`."""
        weights = Counter(place.path for place in places)
        moved = {place.path: place.fork for place in places if place.line is None and place.fork}
        sample = weights.most_common(_SAMPLE)
        found: Counter[str] = Counter()
        total = unread = sum(weight for _, weight in sample)
        for path, weight in sample:
            unread -= weight
            if why := (path in moved and self.move(path, moved[path])) or self._swap_in(path, old, new):
                found[why] += weight
            if found.total() >= _EXPLAINED * total:
                return found.most_common(1)[0][0]
            if found.total() + unread < _EXPLAINED * total:
                break
        return None

    def _swap_in(self, path: str, old: str, new: str) -> str | None:
        """The lines need not be the fork's, which may have changed since: one name must go where the other comes."""
        was, now = self._plain(old), self._plain(new)
        if was == now:
            return None
        names = re.compile("|".join(map(re.escape, sorted((was, now), key=len, reverse=True))))
        before = list(islice(self.earlier(path), _MAX_VERSIONS))
        changes = [*before, *self._after.get(path, [])[:_MAX_VERSIONS]]
        texts = self.texts(changes)
        plain = {text: self._plain(text) for text in set().union(*texts)}
        counts = {text: Counter(names.findall(plain[text])) for text in plain}
        for index, ((commit, _), (first, second)) in enumerate(zip(changes, texts, strict=True)):
            going, coming = (now, was) if index < len(before) else (was, now)
            if counts[second][coming] <= counts[first][coming] or not counts[first][going]:
                continue
            if counts[second][going] < counts[first][going] or coming in _swapped_in_lines(
                plain[first], plain[second], names
            ):
                if index < len(before):
                    return f"upstream wrote {old} for {new} in {cited(commit)}, which the fork has not ported"
                return f"upstream does the same in {cited(commit)}, after the cutoff"
        return None

    def _plain(self, text: str) -> str:
        """In the fork's names, and with no difference between the spellings of a name."""
        text = text.lower().replace("-", "").replace("_", "")
        rules = self._comparison.translator.rules.of(NameRule)
        for old, new in {squashed(old): squashed(new) for r in rules for old, new in spellings(r).items()}.items():
            text = text.replace(new, old).replace(old, new) if old in new else text.replace(old, new)
        return text

    def move(self, path: str, fork_path: str) -> str | None:
        """Why it is upstream's own doing, if so, that the fork has one of its files at another path."""
        for commit, diff in self.earlier(path):
            if diff.is_rename and self._comparison.placed(diff.old_path) == fork_path:
                return f"upstream moved {diff.old_path} in {cited(commit)}, which the fork has not ported"
        for commit, diff in self._after.get(path, []):
            added = (each.path for each in commit.files if diff.new is None and each.old is None)
            if fork_path in map(self._comparison.placed, added):
                return f"upstream does the same in {cited(commit)}, after the cutoff"
        return None

    def removal(self, word: str, places: Sequence[Occurrence]) -> str | None:
        """Why it is upstream's own doing, if so, that the fork lacks a word in most of these files."""
        paths = list(dict.fromkeys(place.path for place in places))[:_SAMPLE]
        reasons = [why for path in paths if (why := self._removal_in(path, word))]
        return reasons[0] if len(reasons) >= max(1, _EXPLAINED * len(paths)) else None

    def _removal_in(self, path: str, word: str) -> str | None:
        before = list(islice(self.earlier(path), _MAX_VERSIONS))
        for (commit, diff), (old, _) in zip(before, self.texts(before), strict=True):
            if word not in old:
                if diff.old and self.is_skipped(commit, besides=word):
                    return f"upstream added it in {cited(commit)}, which the fork has not ported"
                break
        after = self._after.get(path, [])[:_MAX_VERSIONS]
        for (commit, _), (_, new) in zip(after, self.texts(after), strict=True):
            if new and word not in new:
                return f"upstream does the same in {cited(commit)}, after the cutoff"
        return None

    def is_skipped(self, commit: Commit, besides: str | None = None) -> bool:
        """Whether nothing shows that the fork took a commit: it lacks most of the added lines that upstream still has.

        The lines with `besides` do not count, nor do the files that the fork lacks.
        """
        if commit.parent is None:
            return False
        diffs = [diff for diff in commit.files if diff.path in self._comparison.twins][:_FILES_OF_A_COMMIT]
        present = self.present([FileRevision(commit, diff) for diff in diffs], besides)
        return present[True] <= present[False]

    def present(self, changes: Sequence[FileRevision], besides: str | None = None) -> Counter[bool]:
        """Of the lines that these changes added and upstream still has, how many the fork has and lacks."""
        found: Counter[bool] = Counter()
        for (_, diff), (old, new) in zip(changes, self.texts(changes), strict=True):
            if twin := self._comparison.twins.get(diff.path):
                added = telling(distinct_lines(new) - distinct_lines(old))
                lasting = (index for index, line in enumerate(twin.upstream) if line in added)
                found.update(twin.is_explained(i) for i in lasting if not (besides and besides in twin.upstream[i]))
        return found


def cited(commit: Commit) -> str:
    return f'{commit.id[:9]} "{commit.subject}"'


def _swapped_in_lines(first: str, second: str, names: re.Pattern[str]) -> set[str]:
    """The names that took the other's place on a line which is otherwise the same, if only in some of its copies."""
    old, new = (Counter(map(str.strip, filter(names.search, text.split("\n")))) for text in (first, second))
    gone = {names.sub("\0", line): names.findall(line) for line in old - new}
    pairs = (zip(gone.get(names.sub("\0", line), ()), names.findall(line), strict=False) for line in new - old)
    return {now for line in pairs for was, now in line if was != now}


def _by_path(commits: Sequence[Commit]) -> dict[str, list[FileRevision]]:
    """Oldest first."""
    changes: dict[str, list[FileRevision]] = defaultdict(list)
    for commit in commits:
        for diff in commit.files:
            changes[diff.path].append(FileRevision(commit, diff))
    return dict(changes)
