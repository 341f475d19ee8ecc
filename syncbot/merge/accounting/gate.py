"""Decides by the accounting check which answers stand: a resolver's, a remembered one, a merge driver's, git's own."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from syncbot.merge.accounting.check import unaccounted
from syncbot.merge.accounting.versions import MergeVersions, Unaccounted
from syncbot.merge.resolving.resolver import Answer
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Block, Segment


class Sources(NamedTuple):
    """The three versions that a file was merged from."""

    base: str
    ours: str
    theirs: str


class GateVerdict(NamedTuple):
    """Each dict is by the index of a block among the file's segments."""

    refused: dict[int, Unaccounted]
    """The answers that do not stand, each with a change that it loses."""
    overruled: dict[int, list[Unaccounted]]
    """What the other answers drop, and say that they do."""
    elsewhere: list[Unaccounted]
    """What git lost outside every block."""


def faults_of(path: str, sources: Sources, result: str) -> list[Unaccounted]:
    return unaccounted(path, MergeVersions(*sources, result))


def with_answers(segments: list[Segment], answers: Mapping[int, Answer]) -> list[Segment]:
    """The segments, as text and blocks in turn, with the answered blocks joined to the text around them."""
    joined: list[Segment] = []
    pieces: list[str] = []
    for index, segment in enumerate(segments):
        if isinstance(segment, Block) and index not in answers:
            joined += ("".join(pieces), segment)
            pieces = []
        else:
            pieces += answers[index].lines if index in answers else [str(segment)]
    return [*joined, "".join(pieces)]


def judge_answers(path: str, sources: Sources, segments: list[Segment], answers: Mapping[int, Answer]) -> GateVerdict:
    """A change that is lacking only with one side of the blocks that are left is in a conflict, so it passes."""
    left = with_answers(segments, answers)
    versions = MergeVersions(*sources, conflict_blocks.taking(left, "ours"))
    faults = unaccounted(path, versions)
    if faults and len(left) > 1:
        also = {each.identity for each in faults_of(path, sources, conflict_blocks.taking(left, "theirs"))}
        faults = [each for each in faults if each.identity in also]
    blocks_with: dict[str, list[int]] = {}
    for index, segment in enumerate(segments if faults else ()):
        if isinstance(segment, Block):
            for line in _texts([*segment, answers[index].lines if index in answers else ()]):
                blocks_with.setdefault(line, []).append(index)
    verdict = GateVerdict({}, {}, [])
    for fault in faults:
        near = blocks_with.get(fault.written(versions)) or blocks_with.get(fault.text, [])
        answered = [index for index in near if index in answers]
        if excuse := next((index for index in answered if answers[index].overrules == fault.side), None):
            verdict.overruled.setdefault(excuse, []).append(fault)
        elif answered:
            verdict.refused.update((index, fault) for index in answered if index not in verdict.refused)
        elif not near:
            verdict.elsewhere.append(fault)
    return verdict


def unseen_change(
    path: str, now: MergeVersions, then: MergeVersions, segments: list[Segment], *, is_upstream_the_same: bool
) -> Unaccounted | None:
    """A change that a remembered answer loses, unless the person saw it in a conflict and chose so.

    With `is_upstream_the_same`, only the rules have changed upstream's text since.
    """
    chosen = Counter(each.identity for each in unaccounted(path, then))
    in_conflict = _texts(side for segment in segments if isinstance(segment, Block) for side in segment)
    for fault in unaccounted(path, now):
        was_seen = chosen[fault.identity] or (is_upstream_the_same and fault.side != "fork")
        if not was_seen or (fault.side != "neither" and in_conflict.isdisjoint((fault.written(now), fault.text))):
            return fault
    return None


def _texts(groups: Iterable[Iterable[str]]) -> set[str]:
    return {line.rstrip() for group in groups for line in group}
