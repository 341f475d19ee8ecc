"""The kinds of value that several ledgers hold."""

import re
from collections.abc import Iterable, Sequence

from syncbot.errors import InvalidValueError, SyncbotError
from syncbot.rules.scope import in_scope

REASON_PLACEHOLDER = "TEXT"
"""What --help and a printed command have where the reason goes."""

_AS_OF = re.compile(r"\d{4}-\d\d(-\d\d)?")
_ID = re.compile(r"[A-Za-z][\w.-]*")


def require_own_words(reason: str | None) -> str | None:
    """For a reason that a command is given. One that a ledger already has is read as it is."""
    if reason and reason.strip() == REASON_PLACEHOLDER:
        raise SyncbotError(
            f"`{REASON_PLACEHOLDER}` only stands for the reason",
            "Put your own words in its place, as in --reason 'The fork does this already.'",
        )
    return reason


def check_id(entry_id: str) -> None:
    if not _ID.fullmatch(entry_id):
        raise InvalidValueError(
            f"`{entry_id}` is no id", "Start with a letter, and use letters, digits, `.`, `_` and `-`."
        )


def check_as_of(as_of: str | None) -> None:
    if as_of is not None and not _AS_OF.fullmatch(as_of):
        raise InvalidValueError(f"`as_of: {as_of}` is no date", "Write it as 2026-09 or 2026-09-30.")


def check_patterns(patterns: Sequence[str]) -> None:
    try:
        in_scope(patterns, "")
    except ValueError as error:
        raise InvalidValueError(f"a path pattern is wrong: {error}", "Write it as in .gitignore.") from None


def names_any(patterns: Sequence[str], paths: Iterable[str]) -> bool:
    """Whether .gitignore patterns take in a file under one of its paths. Any path also names itself."""
    spellings = list(paths)
    return bool(patterns) and (any(path in patterns for path in spellings) or in_scope(patterns, *spellings))


def check_path(path: str) -> None:
    if any(part in ("", ".", "..", ".git") for part in path.split("/")) or "\0" in path:
        raise InvalidValueError(
            f"`{path}` is no path in the fork", "Write it from the top folder, without `.` and `..`."
        )


def check_variables(names: Iterable[str]) -> None:
    for name in names:
        if not (name.isidentifier() and name.isascii()):
            raise InvalidValueError(f"`{name}` is no name of a variable", "Use letters, digits and `_`.")
