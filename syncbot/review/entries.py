"""Numbers and updates the entries of a ledger that is being edited."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import msgspec

from syncbot.formats import editing
from syncbot.formats.documents import Location

T = TypeVar("T")


def next_id(letter: str, taken: Iterable[str], width: int = 1) -> str:
    """The id after the highest that is in use, such as A03. Ids are never reused, so holes stay."""
    numbers = [int(match[1]) for each in taken if (match := re.fullmatch(rf"{re.escape(letter)}(\d+)", each))]
    return f"{letter}{max(numbers, default=0) + 1:0{width}}"


def value_at(content: Any, location: Location) -> Any:
    for step in location:
        content = content[step]
    return content


def put(content: Any, key: str, entries: Sequence[T], is_it: Callable[[T], bool], values: object) -> Any:
    """Updates the last entry that fits, or else adds one, and returns its mapping.

    `entries` are the structs of the list under `key`, in its order.
    """
    for index in reversed(range(len(entries))):
        if is_it(entries[index]):
            update(content[key][index], values)
            return content[key][index]
    editing.append(content, key, values)
    return content[key][-1]


def update(entry: Any, values: object) -> None:
    """Sets the keys of a struct or a mapping. The entry keeps its comments and its other keys."""
    entry.update(msgspec.to_builtins(values))
