"""Tells by their names that two settings are the ends of one range, which two sides' edits could turn upside down."""

import re
from collections.abc import Iterable

_LOWER = frozenset({"min", "minimum", "low", "lo", "lower", "start", "begin", "first", "from"})
_UPPER = frozenset({"max", "maximum", "high", "hi", "upper", "end", "stop", "last", "to"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def bound_one_range(names: Iterable[str], others: Iterable[str]) -> bool:
    """As `min_size` and `MAX_SIZE` do."""
    first, second = ([[word.lower() for word in _WORD.findall(name)] for name in some] for some in (names, others))
    return any(_ranges(one, _LOWER) & _ranges(other, _UPPER) for one, other in ((first, second), (second, first)))


def _ranges(names: list[list[str]], end: frozenset[str]) -> set[tuple[str, ...]]:
    return {tuple(word for word in words if word not in end) for words in names if not end.isdisjoint(words)}
