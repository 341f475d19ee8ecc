"""A three-way merge of lists whose items have keys."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class ClashError(Exception):
    """The two sides' edits are not independent."""


def _merge_value(ours: V, base: V, theirs: V) -> V:
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    raise ClashError


def merge_values(ours: Mapping[K, V], base: Mapping[K, V], theirs: Mapping[K, V]) -> dict[K, V]:
    merged = {key: _merge_value(ours.get(key), base.get(key), theirs.get(key)) for key in {**ours, **theirs}}
    return {key: value for key, value in merged.items() if value is not None}


def merge_order(ours: Sequence[str], base: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Every key of both sides. The fork's order stands, and upstream's other keys follow what they followed there."""
    if [key for key in theirs if key in base] != [key for key in base if key in theirs]:
        raise ClashError  # upstream reordered them, which may be the point of its change
    are_sorted = all(list(side) == sorted(side, key=str.lower) for side in (ours, theirs))
    order, position = list(ours), 0
    for key in theirs:
        if key in order:
            position = order.index(key) + 1
            continue
        while position < len(order) and order[position] not in (*base, *theirs):
            if are_sorted and order[position].lower() > key.lower():
                break
            position += 1
        order.insert(position, key)
        position += 1
    return order
