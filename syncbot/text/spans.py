"""Stretches of a text, by their offsets."""

import re
from collections.abc import Iterable

Span = tuple[int, int]


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that touch or overlap joined."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def widened(text: str, span: Span, run: str, reach: int = 100) -> Span:
    """A span with what `run` matches on each side. It must match the empty text, and is read backwards on the left."""
    pattern = re.compile(run, re.ASCII)
    left = pattern.match(text[max(0, span[0] - reach) : span[0]][::-1])
    right = pattern.match(text, span[1], span[1] + reach)
    assert left and right
    return span[0] - left.end(), right.end()
