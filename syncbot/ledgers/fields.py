"""The kinds of value that several ledgers hold."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from syncbot.errors import SyncbotError
from syncbot.rules.ruleset import in_scope

_AS_OF = re.compile(r"\d{4}-\d\d(-\d\d)?")
_ID = re.compile(r"[A-Za-z][\w.-]*")


@contextmanager
def from_the_command_line() -> Iterator[None]:
    """A struct's own checks raise `ValueError("cause; fix")`. This reports that for values that were typed."""
    try:
        yield
    except ValueError as error:
        cause, _, fix = str(error).rpartition("; ")
        raise SyncbotError(cause or fix, f"{fix[0].upper()}{fix[1:]}." if cause else "Correct the value.") from None


def check_id(entry_id: str) -> None:
    if not _ID.fullmatch(entry_id):
        raise ValueError(f"`{entry_id}` is no id; start with a letter, and use letters, digits, `.`, `_` and `-`")


def check_as_of(as_of: str | None) -> None:
    if as_of is not None and not _AS_OF.fullmatch(as_of):
        raise ValueError(f"`as_of: {as_of}` is no date; write it as 2026-09 or 2026-09-30")


def check_patterns(patterns: Sequence[str]) -> None:
    try:
        in_scope(patterns, "")
    except ValueError as error:
        raise ValueError(f"a path pattern is wrong: {error}; write it as in .gitignore") from None


def names_any(patterns: Sequence[str], paths: Iterable[str]) -> bool:
    """Whether .gitignore patterns take in a file under one of its paths. Any path also names itself."""
    spellings = list(paths)
    return bool(patterns) and (any(path in patterns for path in spellings) or in_scope(patterns, *spellings))


def check_path(path: str) -> None:
    if any(part in ("", ".", "..", ".git") for part in path.split("/")) or "\0" in path:
        raise ValueError(f"`{path}` is no path in the fork; write it from the top folder, without `.` and `..`")


def check_variables(names: Iterable[str]) -> None:
    for name in names:
        if not (name.isidentifier() and name.isascii()):
            raise ValueError(f"`{name}` is no name of a variable; use letters, digits and `_`")
