"""Splits texts into lines, and compares them line by line."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import AnyStr, NamedTuple

Edit = tuple[int, int, tuple[str, ...]]
"""The old items from the first index up to the second, and what takes their place."""

LineSplice = tuple[int, int, Sequence[str]]
"""The same, with any sequence of new items."""

_SHORT = 100


class Hunk(NamedTuple):
    """The old items from `start` up to `end` became the new ones from `new_start` up to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def split(text: AnyStr) -> list[AnyStr]:
    """Lines with their endings. Only a newline ends a line, as in git."""
    if isinstance(text, bytes) and b"\r" not in text:
        return text.splitlines(keepends=True)  # the same, and several times faster
    return re.findall(r"[^\n]*\n|[^\n]+" if isinstance(text, str) else rb"[^\n]*\n|[^\n]+", text)


def spans_with(needle: str, text: str) -> Iterator[tuple[int, int]]:
    """Where each line that has `needle` starts and ends. Matching a pattern in those alone is much faster."""
    position = text.find(needle)
    while position >= 0:
        end = text.find("\n", position) % (len(text) + 1)
        yield text.rfind("\n", 0, position) + 1, end
        position = text.find(needle, end + 1)


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    """What differs. difflib is quadratic, so long texts are first cut at the lines that each has exactly once."""
    found: list[Hunk] = []
    at, new_at = 0, 0
    for end, new_end in [*(_anchors(old, new) if len(old) > _SHORT else ()), (len(old), len(new))]:
        if (at, new_at) != (end, new_end):
            found += _between(old[at:end], new[new_at:new_end], at, new_at)
        at, new_at = end + 1, new_end + 1
    return found


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest chain of unique items that keeps its order, as in patience diff."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if new_counts[item] == 1 == old_counts[item]}
    ends: list[int] = []
    piles: list[list[tuple[int, int]]] = []
    for index, new_index in ((index, places[item]) for index, item in enumerate(old) if item in places):
        pile = bisect_left(ends, new_index)
        ends[pile : pile + 1] = [new_index]
        piles += [[]] if pile == len(piles) else []
        piles[pile].append((index, new_index))
    chain = [(len(old), len(new))]
    for candidates in reversed(piles):
        chain.append(next(pair for pair in reversed(candidates) if pair[0] < chain[-1][0]))
    return chain[:0:-1]


def _between(old: Sequence[Hashable], new: Sequence[Hashable], at: int, new_at: int) -> list[Hunk]:
    limit = min(len(old), len(new))
    head = next((index for index in range(limit) if old[index] != new[index]), limit)
    tail = next((index for index in range(limit - head) if old[-1 - index] != new[-1 - index]), limit - head)
    old, new, at, new_at = old[head : len(old) - tail], new[head : len(new) - tail], at + head, new_at + head
    if set(old).isdisjoint(new):  # most often one line for another, which needs no matcher
        return [Hunk(at, at + len(old), new_at, new_at + len(new))] if old or new else []
    opcodes = SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes()
    return [Hunk(at + a, at + b, new_at + c, new_at + d) for tag, a, b, c, d in opcodes if tag != "equal"]


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """For each old item that stayed, its new index."""
    found: dict[int, int] = {}
    at, new_at = 0, 0
    for hunk in [*hunks(old, new), Hunk(len(old), len(old), len(new), len(new))]:
        found.update(zip(range(at, hunk.start), range(new_at, hunk.new_start), strict=True))
        at, new_at = hunk.end, hunk.new_end
    return found


def edits(base: Sequence[str], side: Sequence[str]) -> list[Edit]:
    return [(hunk.start, hunk.end, tuple(side[hunk.new_start : hunk.new_end])) for hunk in hunks(base, side)]


def spliced(old: Sequence[str], splices: Iterable[LineSplice]) -> list[str]:
    """The inverse of `edits`. Insertions at one place keep the order in which they are given."""
    result: list[str] = []
    position = 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        result += (*old[position:start], *new)
        position = max(position, end)
    return [*result, *old[position:]]
