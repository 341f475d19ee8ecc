"""Compares texts line by line."""

import re
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import AnyStr, NamedTuple


class Hunk(NamedTuple):
    """The old items from `start` up to `end` became the new ones from `new_start` up to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def split(text: AnyStr) -> list[AnyStr]:
    """Lines with their endings. Only a newline ends a line, as in git."""
    return re.findall(r"[^\n]*\n|[^\n]+" if isinstance(text, str) else rb"[^\n]*\n|[^\n]+", text)


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    """What differs. The common start and end are cut off first, which makes most comparisons trivial."""
    limit = min(len(old), len(new))
    head = next((index for index in range(limit) if old[index] != new[index]), limit)
    tail = next((index for index in range(limit - head) if old[-1 - index] != new[-1 - index]), limit - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    opcodes = SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes()
    return [Hunk(head + a, head + b, head + c, head + d) for tag, a, b, c, d in opcodes if tag != "equal"]


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """For each old item that stayed, its new index."""
    found: dict[int, int] = {}
    at, new_at = 0, 0
    for hunk in [*hunks(old, new), Hunk(len(old), len(old), len(new), len(new))]:
        found.update(zip(range(at, hunk.start), range(new_at, hunk.new_start), strict=True))
        at, new_at = hunk.end, hunk.new_end
    return found
