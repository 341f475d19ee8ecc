"""Finds every edit of the fork, says what kind it is, and ranks them by what they cost."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import msgspec

from syncbot.divergence.behind_rules import BehindTheRules
from syncbot.divergence.costs import PlacedEdit, WaitingConflicts, charge_past
from syncbot.divergence.differences import Differences, DivergingFile
from syncbot.divergence.edit import ForkEdit, Judgement
from syncbot.divergence.proofs.prover import Prover
from syncbot.divergence.proofs.readers import TextReaders
from syncbot.divergence.protection import Protection
from syncbot.divergence.same_code import HunkGroup, same_code_groups
from syncbot.divergence.stale import StaleCopies
from syncbot.divergence.upstream_past import UpstreamPast
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.fork.state import ForkState
from syncbot.git.runner import Git
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History
from syncbot.merge.session import require_previewable
from syncbot.rules.scope import is_within
from syncbot.system.cache import digest
from syncbot.text.lines import Hunk
from syncbot.text.wording import count

_ID_LENGTH = 8


def is_id(text: str) -> bool:
    return re.fullmatch(rf"[0-9a-f]{{{_ID_LENGTH}}}", text) is not None


class Ranking(msgspec.Struct, kw_only=True):
    fork_commit: str
    cutoff: str
    until: str
    """The end of the commits that wait."""
    waiting_conflicts: int | None
    """Absent if no merge waits, or if it cannot be made."""
    edits: list[ForkEdit]
    """The costliest first."""
    notes: list[str]


class Survey:
    """It is of the fork's HEAD, under the rules in the work tree. `until` is where the waiting commits end."""

    def __init__(self, fork: Fork, until: str | None = None) -> None:
        require_previewable(fork)
        self.state = state = ForkState(fork)
        self.notes: list[str] = []
        self.waiting = Range(state.cutoff, self._end(until))
        self.differences = Differences(state)
        self.readers = TextReaders(self.differences.context.fork)
        self.protection = Protection(state, self.differences.context.lineage)
        self.past = UpstreamPast(state, self.differences.files, self.waiting.new)
        self._stale = StaleCopies(state, self.differences, self.past)
        self._edits: dict[str, list[PlacedEdit]] = {}

    def _end(self, until: str | None) -> str:
        if until:
            upstream = self.state.fork.upstream
            return upstream.range(upstream.resolve(until), self.state.cutoff).new
        try:
            return self.state.tip
        except SyncbotError as error:
            self.notes.append(f"Upstream's tip cannot be read, so the cutoff stands in for it: {error.message}")
            return self.state.cutoff

    @cached_property
    def _behind_the_rules(self) -> BehindTheRules:
        return BehindTheRules(self.state, self.differences.files)

    def prover(self, file: DivergingFile) -> Prover:
        assert file.fork
        return Prover(file, file.fork, self.readers)

    def edits(self, file: DivergingFile) -> list[PlacedEdit]:
        if file.path not in self._edits:
            found: list[tuple[HunkGroup, Judgement]] = [((), judgement) for judgement in file.whole_file_edits()]
            found += sorted(self._judged(file).items()) if file.hunks else ()
            self._edits[file.path] = [PlacedEdit(self._edit(file, *each), file, each[0]) for each in found]
        return self._edits[file.path]

    def _judged(self, file: DivergingFile) -> dict[HunkGroup, Judgement]:
        """What the fork seems to have written may be only old, so a comment of its own is asked about again."""
        groups = same_code_groups(file, self.prover(file))
        grouped = {hunk for group in groups for hunk in group}
        groups |= {(hunk,): Judgement("own") for hunk in file.hunks if hunk not in grouped}
        own = [group[0] for group, each in groups.items() if len(group) == 1 and each.kind in ("own", "own-comment")]
        outdated = self._behind_the_rules.find(file, own)
        own = [hunk for hunk in own if hunk not in outdated]
        outdated |= self._stale.find(file, own)
        return groups | {(hunk,): each._replace(proof=groups[hunk,].proof) for hunk, each in outdated.items()}

    def _edit(self, file: DivergingFile, hunks: HunkGroup, judgement: Judgement) -> ForkEdit:
        protected = self.protection.of(file, hunks)
        parts = [part for hunk in hunks for part in _identity(file, hunk)] or [judgement.kind]
        return ForkEdit(
            id=digest(file.path, *parts)[:_ID_LENGTH],
            path=file.path,
            line=max(1, min(hunks[0].new_start + 1, len(file.ours.lines))) if hunks else None,
            place=file.place(hunks[0]) if hunks else None,
            kind=judgement.kind,
            proof=judgement.proof,
            remark=judgement.remark,
            protected=protected,
            needs=None if protected else judgement.consents,
            fork="".join(file.fork_lines(hunks)),
            mirror="".join(file.mirror_lines(hunks)),
        )

    def select(self, targets: Sequence[str]) -> tuple[list[PlacedEdit], set[str]]:
        """The edits that ids, paths, folders or `PATH:LINE` name, by default all; and the ids of those named singly."""
        found: dict[str, PlacedEdit] = {}
        named: set[str] = set()
        for target in targets or ["."]:
            edits, is_single = self._named_by(target)
            found |= {each.edit.id: each for each in edits}
            named.update(each.edit.id for each in edits if is_single)
        return list(found.values()), named

    def _named_by(self, target: str) -> tuple[list[PlacedEdit], bool]:
        context = self.differences.context
        if target == "." or any(is_within(path, target) for path in (*context.fork, *context.mirror)):
            if target in context.mirror and (reason := context.lineage.reason(target)):
                self.notes.append(f"{target} is kept out of the merge, so it has no edits: {reason}")
            return list(self._within(target)), False
        path, _, number = target.rpartition(":")
        if path in context.fork and number.isdecimal():
            if edits := [each for each in self._within(path) if _has_line(each, int(number))]:
                return edits, True
            raise SyncbotError(f"{target} is no edit of the fork", f"Run `syncbot divergence list {path}`.")
        if edits := [each for each in self._within(".") if each.edit.id == target] if is_id(target) else []:
            return edits, True
        raise SyncbotError(
            f"{target} is neither a committed path nor the id of an edit",
            "Take one from `syncbot divergence list`. An id changes when the lines of its edit do.",
        )

    def _within(self, folder: str) -> Iterator[PlacedEdit]:
        for file in self.differences.files:
            if folder == "." or is_within(file.path, folder):
                yield from self.edits(file)

    def conflicts(self, git: Git, commit: str) -> WaitingConflicts | None:
        """Those of a merge into a commit of the fork. None if nothing waits, or if that merge would be refused."""
        try:
            return WaitingConflicts(self.state.fork, git, self.waiting, commit) if len({*self.waiting}) > 1 else None
        except SyncbotError as error:
            self.notes.append(f"The conflicts that wait are not counted: {error.message}")
            return None

    def ranking(self, targets: Sequence[str] = ()) -> Ranking:
        chosen, _ = self.select(targets)
        fork, files = self.state.fork, {each.file.path: each.file for each in chosen}
        with fork.git.scratch() as git:
            waiting = self.conflicts(git, self.differences.head)
        settled = [each for sync in self.state.ledgers.read(History).syncs for each in sync.settled]
        for file in files.values():
            edits, names, past = self.edits(file), self.past.names(file), self.past.of(file)
            charge_past(edits, names, settled)
            if waiting:
                waiting.charge(edits, names)
            for edit, _, hunks in edits:
                edit.touches = past.touches([file.upstream_span(hunk) for hunk in hunks] or None)
                edit.cost = round(edit.cost, 2)
        _count_repeats([each.edit for each in chosen])
        if dirty := files.keys() & self.protection.uncommitted:
            self.notes.append(f"This is of the last commit. Changes in {count(len(dirty), 'file')} are not committed.")
        return Ranking(
            fork_commit=self.differences.head,
            cutoff=self.waiting.old,
            until=self.waiting.new,
            waiting_conflicts=waiting.count if waiting else None,
            edits=sorted((each.edit for each in chosen), key=lambda e: (-e.cost, -e.touches, e.path, e.line or 0)),
            notes=self.notes,
        )


def _identity(file: DivergingFile, hunk: Hunk) -> tuple[str, str, str]:
    """Equal edits are told apart by their place in the mirror, which taking another edit back does not change."""
    start = hunk.start if hunk.start < hunk.end else max(hunk.start - 1, 0)
    anchor, theirs = file.theirs.lines[start : hunk.end], file.theirs.lines
    earlier = sum(theirs[index : index + len(anchor)] == anchor for index in range(start))
    return "".join(file.mirror_lines([hunk])), "".join(file.fork_lines([hunk])), f"{earlier} {anchor}"


def _has_line(placed: PlacedEdit, number: int) -> bool:
    return placed.edit.line == number or any(hunk.new_start < number <= hunk.new_end for hunk in placed.hunks)


def _count_repeats(edits: Collection[ForkEdit]) -> None:
    def key(edit: ForkEdit) -> tuple[str, str]:
        return " ".join(edit.mirror.split()), " ".join(edit.fork.split())

    counts = Counter(map(key, edits))
    for edit in edits:
        edit.repeats = counts[key(edit)] if any(key(edit)) else 1
