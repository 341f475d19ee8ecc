"""What a rule says that it writes. `rules check` looks each of these up in the engine's surface."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

FlagPlace = Literal["prefixed", "key", "server"]

PLACEHOLDER = re.compile(r"<([\w-]+)>")
"""In a flag's value, a part that is copied from upstream's text."""


class WrittenFlag(NamedTuple):
    name: str
    """Without the prefix of the engine's flags, or whole if it starts with `--`."""
    values: Sequence[str] | None = None
    """The values that it may get. Empty for a flag that is written alone, and None where only the name matters."""
    places: Sequence[FlagPlace] = ()
    """By default, all."""
    has_many_values: bool = False
    is_negated: bool = False
    """It is written in its `--no-` form."""


class WrittenFlagPrefix(NamedTuple):
    """What stands in place of `--` before the engine's flags."""

    prefix: str


class WrittenVariable(NamedTuple):
    """An environment variable."""

    name: str


class WrittenRoute(NamedTuple):
    route: str


class WrittenRequestKey(NamedTuple):
    """A key of a request's body; `a.b` is the key `b` inside `a`."""

    key: str


class WrittenKeyword(NamedTuple):
    """A keyword in a Python call."""

    callee: str
    name: str


class WrittenPath(NamedTuple):
    """A file or folder."""

    path: str


class WrittenText(NamedTuple):
    """A dotted Python path, or free text that may have such paths and whole flags in it."""

    text: str


Written = (
    WrittenFlag
    | WrittenFlagPrefix
    | WrittenVariable
    | WrittenRoute
    | WrittenRequestKey
    | WrittenKeyword
    | WrittenPath
    | WrittenText
)
