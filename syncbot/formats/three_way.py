"""Merges the data of YAML files three-way: mappings by key, and lists by what names each item.

None stands for an absent value. Where it is not certain which version both sides started from, there are several bases,
and a change is taken only if it is one from each of them.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
KeyPath = tuple[str, ...]

_NAMING_KEYS = ("id", "rule", "path", "test", "name", "key", "pattern", "scope", "paths")


class Disagreement(NamedTuple):
    place: KeyPath
    bases: Sequence[Any]
    ours: Any
    theirs: Any


def item_name(item: Any) -> str:
    """What tells an item of a list from the others, even when some of its values change."""
    if isinstance(item, dict):
        item = next((item[key] for key in _NAMING_KEYS if key in item), item)
        item = ", ".join(item) if isinstance(item, list) else item
    return item if isinstance(item, str) else json.dumps(item, sort_keys=True)


def by_name(items: Sequence[Any] | None) -> dict[str, Any]:
    return {item_name(item): item for item in items or ()}


def merge_data(
    bases: Sequence[Any], ours: Any, theirs: Any, settle: Callable[[Disagreement], Any], place: KeyPath = ()
) -> Any:
    """`settle` gives the value where they disagree. Of a mapping that is both removed and changed, ours counts."""
    if ours == theirs or all(base == theirs for base in bases):
        return ours
    if all(base == ours for base in bases):
        return theirs
    if isinstance(ours, dict) and isinstance(theirs, dict):
        mappings = [base if isinstance(base, dict) else {} for base in bases]
        return _merge_mappings(mappings, ours, theirs, settle, place)
    if isinstance(ours, list) or isinstance(theirs, list):
        lists = [each if isinstance(each, list) else [] if each is None else [each] for each in (*bases, ours, theirs)]
        *named_bases, mine, other = named = list(map(by_name, lists))
        if list(map(len, named)) == list(map(len, lists)) and not _replace_the_same(named_bases, mine, other):
            items = list(_merge_mappings(named_bases, mine, other, settle, place).values())
            return items or (None if ours is None else [])
    elif None in (ours, theirs) and all(isinstance(base, dict) for base in bases):
        return ours
    return settle(Disagreement(place, bases, ours, theirs))


def _replace_the_same(bases: Sequence[dict[str, Any]], ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    """Whether each side has put something of its own where an item was. Taking both would be neither's meaning."""
    own, other = ours.keys() - theirs.keys(), theirs.keys() - ours.keys()
    return any(
        base.keys() - ours.keys() - theirs.keys() and own - base.keys() and other - base.keys() for base in bases
    )


def _merge_mappings(
    bases: Sequence[dict[str, Any]],
    ours: dict[str, Any],
    theirs: dict[str, Any],
    settle: Callable[[Disagreement], Any],
    place: KeyPath,
) -> dict[str, Any]:
    keeps_the_order = [key for key in ours if key in bases[-1]] == [key for key in bases[-1] if key in ours]
    first, second = (theirs, ours) if keeps_the_order else (ours, theirs)
    values = {
        key: merge_data([base.get(key) for base in bases], ours.get(key), theirs.get(key), settle, (*place, key))
        for key in woven(first, second, second.keys() - first.keys())
    }
    return {key: value for key, value in values.items() if value is not None}


def woven(order: Iterable[T], other: Iterable[T], placed: Collection[T]) -> list[T]:
    """`order`, in which each of `placed` follows what it follows in `other`."""
    result, position = [each for each in order if each not in placed], 0
    for each in other:
        if each in placed:
            result.insert(position, each)
            position += 1
        elif each in result:
            position = result.index(each) + 1
    return result


def typed(value: Any) -> Any:
    """Data as it was read, for writing: a switch or a number needs no quotes, and reads the same without."""
    if isinstance(value, dict):
        return {key: typed(each) for key, each in value.items()}
    if isinstance(value, list):
        return [typed(each) for each in value]
    return json.loads(value) if isinstance(value, str) and re.fullmatch(r"true|false|0|[1-9][0-9]*", value) else value


def assign(content: Any, wanted: Any) -> Any:
    """Make `content` equal `wanted`, in place as far as possible, so that an edit replaces only what differs."""
    if content == wanted:
        return content
    if isinstance(content, dict) and isinstance(wanted, dict):
        for key in content.keys() - wanted.keys():
            del content[key]
        content.update({key: assign(content.get(key), value) for key, value in wanted.items()})
    elif isinstance(content, list) and isinstance(wanted, list):
        unused = by_name(content)
        content[:] = [assign(unused.pop(item_name(item), None), item) for item in wanted]
    else:
        return typed(wanted)
    return content
