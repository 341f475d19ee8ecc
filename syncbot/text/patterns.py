"""Runs the regular expressions that people write in rules and in the config, so that none can hang a run.

The `regex` package does the matching. It is as fast as `re`, and its time limit holds in any thread, where a signal
reaches only the main one.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from syncbot.errors import SyncbotError

if TYPE_CHECKING:
    from regex import Match, Pattern

LIMIT_SECONDS = 2.0
"""The processor time that one pattern may take on one text."""

_ESCAPE_OR_PLAIN_BRACE = re.compile(r"\\N\{[^}]*\}|\\.|\{(?!\d*,?\d*\})", re.DOTALL)


class PatternSource(NamedTuple):
    """Where a pattern is written."""

    label: str
    file: str | None = None
    line: int | None = None


sources: dict[str, PatternSource] = {}
"""Filled as files are read. The code that runs a pattern has only its text."""


def find_all(pattern: str, text: str) -> "list[Match[str]]":
    with _naming(pattern):
        return list(_compiled(pattern).finditer(text, timeout=LIMIT_SECONDS))


def find_first(pattern: str, text: str, position: int = 0) -> "Match[str] | None":
    with _naming(pattern):
        return _compiled(pattern).search(text, position, timeout=LIMIT_SECONDS)


def matches_whole(pattern: str, text: str) -> bool:
    with _naming(pattern):
        return _compiled(pattern).fullmatch(text, timeout=LIMIT_SECONDS) is not None


def replace_all(pattern: str, replacement: str, text: str) -> str:
    with _naming(pattern):
        return _compiled(pattern).sub(replacement, text, timeout=LIMIT_SECONDS)


@cache
def _compiled(pattern: str) -> "Pattern[str]":
    import regex

    # `re` reads `{i}` as text, and `regex` as leave to match inexactly.
    exact = _ESCAPE_OR_PLAIN_BRACE.sub(lambda match: r"\{" if match[0] == "{" else match[0], pattern)
    return regex.compile(exact, regex.MULTILINE | regex.VERSION0)


@contextmanager
def _naming(pattern: str) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, MemoryError):
        label, file, line = sources.get(pattern, PatternSource("a pattern"))
        raise SyncbotError(
            f"{label} took more than {LIMIT_SECONDS:g} seconds on one text: {pattern}",
            "Write it so that a text can match in only one way: start it with fixed text, and do not put a repeat or "
            "overlapping choices inside a repeat, as in `(a+)+` or `(a|aa)+`.",
            file=file,
            line=line,
        ) from None
