"""Reads the conflicts that are left from the work tree, each under an id that no edit changes.

An id names a conflict of the merge's record. The blocks that are still in a file are matched to those that the merge
wrote, so it does not matter which of them were settled since, or how.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import Conflict, FileResult
from syncbot.fork.pending_merge import PENDING, MergeRecords, PendingMerge
from syncbot.fork.repository import Fork
from syncbot.git.ort import BASE, THEIRS
from syncbot.git.runner import TreeEntry
from syncbot.merge.blockers import blocked, work_tree_text
from syncbot.system.cache import digest
from syncbot.system.encoding import decode
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Block, Segment
from syncbot.text.language import is_binary

UNFINISHED = "unfinished"
"""The kind of a file that was edited, and that `--continue` would still refuse."""

_CONTEXT_LINES = 5


class Unanswered(NamedTuple):
    id: str
    reported: Conflict
    numbers: tuple[int, ...]
    """Which of the file's conflicts in the record it is."""
    segment: int | None = None
    """The index of its block; absent for a conflict over the whole file."""
    is_as_written: bool = True


@dataclass
class OpenFile:
    result: FileResult
    stages: dict[int, TreeEntry]
    sides: dict[int, bytes]
    """The content of those stages that are files, as far as this clone has them."""
    written: list[Segment]
    """As the merge left it. Empty if that had no blocks, or is not known."""
    segments: list[Segment]
    """As it is now. Empty if it has no blocks."""
    conflicts: list[Unanswered]

    @property
    def path(self) -> str:
        return self.result.path

    def side_text(self, stage: int) -> str | None:
        data = self.sides.get(stage)
        return None if data is None or is_binary(data) else decode(data)

    def block(self, conflict: Unanswered) -> Block | None:
        segment = None if conflict.segment is None else self.segments[conflict.segment]
        return segment if isinstance(segment, Block) else None


class OpenMerge:
    """Everything is read once, so make a new one after each answer."""

    def __init__(self, fork: Fork) -> None:
        records = MergeRecords(fork)
        pending = records.pending()
        if pending is None:
            raise SyncbotError("no merge is in progress", "Start one with `syncbot merge`.")
        if records.journal():
            raise SyncbotError(
                f"the {pending.subject} was interrupted", f"Run `syncbot {pending.command} --continue`, or `--abort`."
            )
        self.fork: Fork = fork
        self.pending: PendingMerge = pending
        self.blocked: dict[str, str] = dict(blocked(fork, pending, records.was_staged_here(pending), ()))
        if PENDING in self.blocked:
            raise SyncbotError(self.blocked[PENDING], "Then run this again.")

    @cached_property
    def files(self) -> list[OpenFile]:
        pending = self.pending
        results = [file for file in pending.report.having("conflict") if file.path in self.blocked]
        oids = [entry.oid for file in results for entry in pending.stages.get(file.path, {}).values() if entry.is_file]
        blobs = self.fork.git.blobs([*oids, *filter(None, (pending.written.get(file.path) for file in results))])
        return [self._open_file(file, blobs) for file in results]

    def recorded_ids(self) -> dict[str, str]:
        """The path for the id of each conflict that the merge had, settled or not."""
        files = self.pending.report.having("conflict")
        return {self._id(file.path, number): file.path for file in files for number in file.answerable}

    def _id(self, path: str, key: object) -> str:
        """Another merge, or the next step of a series, does not know it."""
        report, stages = self.pending.report, sorted(self.pending.stages.get(path, {}).items())
        return f"c{digest(report.old, report.new, ascii((path, stages, key)))[:7]}"

    def _open_file(self, result: FileResult, blobs: dict[str, bytes]) -> OpenFile:
        path = result.path
        stages = self.pending.stages.get(path, {})
        sides = {stage: blobs[entry.oid] for stage, entry in stages.items() if entry.oid in blobs}
        written = decode(blobs.get(self.pending.written.get(path) or "", b""))
        file = OpenFile(result, stages, sides, [], [], [])
        file.written, file.segments = (self._parse(file, text) for text in (written, work_tree_text(self.fork, path)))
        numbers = result.answerable
        first = result.conflicts[numbers[0]]
        if file.segments:
            file.conflicts = self._blocks(file, numbers)
        elif first.line is None:
            file.conflicts = [Unanswered(self._id(path, numbers[0]), first, tuple(numbers))]
        else:
            reported = Conflict(kind=UNFINISHED, message=self.blocked[path], upstream_commits=result.upstream_commits)
            file.conflicts = [Unanswered(self._id(path, UNFINISHED), reported, tuple(numbers))]
        return file

    def _parse(self, file: OpenFile, text: str | None) -> list[Segment]:
        """Nothing if there is no block, or if one of them has lost a marker."""
        labels = self.pending.labels
        segments = conflict_blocks.parse(text or "", labels, file.side_text(BASE) or "", file.side_text(THEIRS) or "")
        is_damaged = any(labels.first_marker(conflict_blocks.taking(segments, side)) for side in Block._fields)
        return [] if is_damaged or len(segments) == 1 else segments

    def _blocks(self, file: OpenFile, numbers: list[int]) -> list[Unanswered]:
        answered = {number for each in self.pending.answers if each.path == file.path for number in each.numbers}
        indexes = range(1, len(file.segments), 2)
        if len(file.written) // 2 == len(numbers):
            done = {2 * position + 1 for position, number in enumerate(numbers) if number in answered}
            matches = _matches(file.written, file.segments, done)
            found = {index: numbers[old // 2] for index, old in matches.items()}
            edited = {
                index for index, old in matches.items() if _texts(file.written[old]) != _texts(file.segments[index])
            }
        else:  # a record that does not say what the merge wrote
            left = [number for number in numbers if number not in answered]
            found, edited = dict(zip(indexes, left, strict=True)) if len(left) == len(indexes) else {}, set()
        conflicts, seen = [], list[Segment]()
        for index in indexes:
            if (number := found.get(index)) is None:
                block = file.segments[index]
                name = self._id(file.path, (block, seen.count(block)))
                conflicts.append(Unanswered(name, Conflict(kind="content"), (), index, is_as_written=False))
                seen.append(block)
            else:
                name, reported = self._id(file.path, number), file.result.conflicts[number]
                conflicts.append(Unanswered(name, reported, (number,), index, index not in edited))
        return conflicts


def _texts(segment: Segment) -> list[list[str]]:
    """Without line ends, which git may have changed in the work tree."""
    return [[line.rstrip("\r\n") for line in side] for side in segment] if isinstance(segment, Block) else []


def _surroundings(segments: list[Segment], index: int) -> set[tuple[int, str]]:
    above, below = (str(segments[index + step]).splitlines() for step in (-1, 1))
    return {
        *enumerate(below[:_CONTEXT_LINES], 1),
        *zip(range(-1, -_CONTEXT_LINES - 1, -1), reversed(above), strict=False),
    }


def _matches(written: list[Segment], now: list[Segment], answered: set[int]) -> dict[int, int]:
    """For each block that is left, the one that it was: the pairs in order that are most alike.

    Equal blocks are told apart by which of them has no answer yet, and then by the lines around them.
    """
    old, new = (
        [(index, _texts(segments[index]), _surroundings(segments, index)) for index in range(1, len(segments), 2)]
        for segments in (written, now)
    )
    best: list[tuple[int, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(old) + 1)
    for index, sides, around in new:
        row = [best[0]]
        for position, (old_index, old_sides, old_around) in enumerate(old):
            equal = sum(side == other for side, other in zip(sides, old_sides, strict=True))
            score = 100 * equal + 20 * (old_index not in answered) + len(around & old_around) + 1
            paired = (best[position][0] + score, (*best[position][1], (index, old_index)))
            row.append(max(row[-1], best[position + 1], paired, key=lambda each: each[0]))
        best = row
    return dict(best[-1][1])
