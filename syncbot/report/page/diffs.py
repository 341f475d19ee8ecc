"""What differs between two texts: the lines, and in lines that are alike, the words."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from syncbot.text.lines import hunks

_TOKEN = re.compile(r"[A-Za-z0-9]+|\s+|.")
_LEAST_LIKENESS = 0.4
_REACH = 40
"""How far from its own place in a change a line's partner is looked for."""
_MOST_TOKENS = 1000


class EditedLine(NamedTuple):
    """An old line and the new one that it became. Each list has the start and end of every changed part, in turn."""

    old: int
    new: int
    old_parts: list[int]
    new_parts: list[int]


class LineChange(NamedTuple):
    """A `Hunk`, with those of its lines that have a partner."""

    start: int
    end: int
    new_start: int
    new_end: int
    edited: list[EditedLine]


def line_changes(old: Sequence[str], new: Sequence[str]) -> list[LineChange]:
    found = []
    for hunk in hunks(old, new):
        partners = _partners(old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end])
        places = ((hunk.start + left, hunk.new_start + right) for left, right in partners)
        found.append(LineChange(*hunk, [EditedLine(a, b, *_changed_parts(old[a], new[b])) for a, b in places]))
    return found


def _partners(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The most alike are paired first, and no two pairs cross."""
    if not old or not new:
        return []
    old_tokens, new_tokens = ([set(_TOKEN.findall(line.strip())) - {" "} for line in side] for side in (old, new))
    candidates = []
    for left, ours in enumerate(old_tokens):
        middle = left * len(new) // len(old)
        for right in range(max(0, middle - _REACH), min(len(new), middle + _REACH)):
            theirs = new_tokens[right]
            likeness = 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
            if likeness >= _LEAST_LIKENESS or len(old) == len(new) == 1:
                candidates.append((-likeness, abs(right - middle), left, right))
    pairs = [(-1, -1), (len(old), len(new))]
    for *_, left, right in sorted(candidates):
        at = bisect_left(pairs, (left, -1))
        if left < pairs[at][0] and pairs[at - 1][1] < right < pairs[at][1]:
            pairs.insert(at, (left, right))
    return pairs[1:-1]


def _changed_parts(old: str, new: str) -> tuple[list[int], list[int]]:
    sides = [_TOKEN.findall(line) for line in (old, new)]
    if max(map(len, sides)) > _MOST_TOKENS:
        return [], []
    old_at, new_at = ([0, *accumulate(map(len, tokens))] for tokens in sides)
    changes = hunks(*sides)
    return (
        [old_at[index] for each in changes if each.start < each.end for index in (each.start, each.end)],
        [new_at[index] for it in changes if it.new_start < it.new_end for index in (it.new_start, it.new_end)],
    )
