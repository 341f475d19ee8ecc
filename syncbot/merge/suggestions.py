"""Joins two sides' edits that do not overlap. That is too often wrong to apply, so it is only shown."""

import re
from collections.abc import Sequence
from itertools import pairwise

from syncbot.text.conflict_blocks import Block
from syncbot.text.lines import edits

_MAX_CHARACTERS = 6000
"""A larger block is not compared word by word."""


def _join(ours: Sequence[str], base: Sequence[str], theirs: Sequence[str]) -> str | None:
    changes = sorted(dict.fromkeys([*edits(base, ours), *edits(base, theirs)]), key=lambda edit: edit[:2])
    if any(second[0] < first[1] for first, second in pairwise(changes)):
        return None
    result = list(base)
    for start, end, new in reversed(changes):
        result[start:end] = new
    return "".join(result)


def _words(text_lines: Sequence[str]) -> list[str]:
    return re.findall(r"\w+|\s+|\S", "".join(text_lines))


def suggest(block: Block) -> str | None:
    """By lines if that works, or else by words."""
    by_lines = _join(*block)
    if by_lines is not None or sum(len(line) for side in block for line in side) > _MAX_CHARACTERS:
        return by_lines
    return _join(*map(_words, block))
