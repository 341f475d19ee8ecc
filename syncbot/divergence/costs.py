"""Puts conflicts down to the edits that are in them: those of past syncs, and those that wait."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syncbot.divergence.differences import DivergingFile
from syncbot.divergence.edit import ForkEdit
from syncbot.divergence.file_lines import FileLines
from syncbot.divergence.same_code import HunkGroup
from syncbot.fork.repository import Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import BASE, THEIRS
from syncbot.git.runner import Git
from syncbot.git.upstream import Range
from syncbot.ledgers.history import Settlement
from syncbot.merge.plan import plan_merge
from syncbot.system.encoding import decode, encode
from syncbot.text import conflict_blocks, lines
from syncbot.text.conflict_blocks import Block, Segment
from syncbot.text.spans import Span

_TOOK_A_DECISION = ("person", "program", "remembered")


class PlacedEdit(NamedTuple):
    edit: ForkEdit
    file: DivergingFile
    hunks: HunkGroup
    """None for a difference of the whole file."""


class WaitingConflicts:
    """What is left for a person when a range is merged into a commit of the fork. New objects go to `git`."""

    def __init__(self, fork: Fork, git: Git, span: Range, revision: str) -> None:
        plan, store = plan_merge(fork, git, span, revision=revision), BlobStore(git)
        self.count = 0
        self._files: dict[str, tuple[int, list[Segment]]] = {}
        for file in plan.report.having("conflict"):
            self.count += len(file.answerable)
            blocks = sum(conflict.line is not None for conflict in file.conflicts)
            segments: list[Segment] = []
            if blocks:
                entries = (plan.after[file.path], *map(plan.stages[file.path].get, (BASE, THEIRS)))
                merged, base, theirs = (decode(store.read(entry)) if entry else "" for entry in entries)
                segments = conflict_blocks.parse(merged, plan.labels, base, theirs)
            self._files[file.renamed_from or file.path] = len(file.answerable) - blocks, segments

    def charge(self, edits: Sequence[PlacedEdit], names: set[str]) -> None:
        """`edits` are all those of one file, which goes by these names."""
        whole = [each for each in edits if each.edit.kind in ("added", "missing", "binary", "moved")] or edits
        for without_markers, segments in (self._files[name] for name in sorted(names & self._files.keys())):
            for _ in range(without_markers):
                _share(whole, is_past=False)
            for start, end in _blocks_in_the_fork(segments, edits[0].file):
                inside = [each for each in edits if any(h.new_start <= end and start <= h.new_end for h in each.hunks)]
                _share(inside or [each for each in edits if not each.hunks], is_past=False)


def _blocks_in_the_fork(segments: Sequence[Segment], file: DivergingFile) -> Iterator[Span]:
    """A block lies between two lines that no side changed, so the fork's file has both."""
    merged: list[str] = []
    blocks = []
    for segment in segments:
        own = FileLines(encode("".join(segment.ours) if isinstance(segment, Block) else segment)).lines
        blocks += [(len(merged), len(merged) + len(own))] if isinstance(segment, Block) else []
        merged += own
    kept = lines.matches(merged, file.ours.lines)
    for start, end in blocks:
        above = next((kept[index] + 1 for index in reversed(range(start)) if index in kept), 0)
        yield above, next((kept[index] for index in range(end, len(merged)) if index in kept), len(file.ours.lines))


def charge_past(edits: Sequence[PlacedEdit], names: set[str], settled: Sequence[Settlement]) -> None:
    """The history knows a conflict only by its function or section. One that a resolver settled cost nothing."""
    for settlement in (each for each in settled if each.path in names and each.by in _TOOK_A_DECISION):
        places = settlement.places
        for place in places:
            _share([each for each in edits if each.edit.place == place], is_past=True)
        outside = [each for each in edits if each.edit.place is None]
        for _ in range(settlement.blocks - len(places)):
            _share([each for each in edits if each.edit.place in places] or outside or ([] if places else edits), True)


def _share(edits: Sequence[PlacedEdit], is_past: bool) -> None:
    for edit, _, _ in edits:
        edit.past_conflicts += is_past
        edit.waiting_conflicts += not is_past
        edit.cost += 1 / len(edits)
