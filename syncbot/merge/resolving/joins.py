"""Puts both sides' edits into the base, where they do not overlap. Whether that is right is for the caller to show."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from syncbot.text.lines import Edit, edits, spliced

_ALIKE = 0.7


def overlap(one: Edit, other: Edit) -> bool:
    """An insertion overlaps only an edit that it lies inside."""
    return one[0] < other[1] and other[0] < one[1]


def is_tie(one: Edit, other: Edit) -> bool:
    """Whether both insert at one place, so that the base does not say which comes first."""
    return one[0] == one[1] == other[0] == other[1]


def joins(ours: Sequence[str], base: Sequence[str], theirs: Sequence[str]) -> list[list[str]]:
    """None if the edits overlap. Two if there is a tie, and the first of them has the fork's lines first."""
    mine = edits(base, ours)
    others = [edit for edit in edits(base, theirs) if edit not in mine]
    if any(overlap(one, other) for one in mine for other in others):
        return []
    has_a_tie = any(is_tie(one, other) for one in mine for other in others)
    return [spliced(base, [*mine, *others]), *([spliced(base, [*others, *mine])] if has_a_tie else [])]


def written(base: Sequence[str], side: Sequence[str]) -> list[str]:
    return [line for _, _, new in edits(base, side) for line in new]


def touched(base: Sequence[str], side: Sequence[str]) -> list[str]:
    """The lines that a side removed or wrote."""
    return [line for start, end, new in edits(base, side) for line in (*base[start:end], *new)]


def are_alike(ones: Iterable[str], others: Sequence[str]) -> bool:
    """Whether a line of each could be two wordings of one thing."""
    pairs = ((one.lower().split(), other.lower().split()) for one in ones for other in others)
    return any(one and SequenceMatcher(None, one, other).ratio() >= _ALIKE for one, other in pairs)
