"""What the fields of several kinds of rule have in common."""

import re
from typing import Annotated

from msgspec import Meta

from syncbot.errors import InvalidValueError

NonEmptyText = Annotated[str, Meta(min_length=1)]
TextOrList = str | list[str]


def listed(value: TextOrList | None) -> list[str]:
    """A field that holds one text or a list of them, as a list."""
    return [value] if isinstance(value, str) else list(value or ())


def check_pattern(pattern: str | None, key: str) -> None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise InvalidValueError(
            f"`{key}` is not a regular expression: {error}", "Escape special characters with \\."
        ) from None
