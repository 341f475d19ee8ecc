"""Finds the lines that start like a form, such as `version = "<version>"`.

A form is no regular expression, so that what it marks can only ever be a version or a date.
"""

import re
from functools import cache
from typing import NamedTuple

from syncbot.errors import InvalidValueError
from syncbot.text.patterns import find_all

_STAGE = r"[-._]?(?:alpha|beta|preview|pre|post|dev|rc|a|b|SNAPSHOT)(?:\.?\d+)?(?![A-Za-z])"
VALUES = {
    "<version>": rf"(?<![\d.])(?>\d+(?:\.\d+)+(?:{_STAGE}|-\d+(?![\w.]*[A-Za-z]))*)",
    "<date>": r"(?<![\d.])\d{4}-\d\d-\d\d(?!\d)",
}
SUFFIX = r"(?:[\w.+-]*\w)?"
ANY_TEXT = "..."

_PIECE = re.compile(r"""(<version>|<date>|\s*\.\.\.\s*|\s+|["'])""")


class StampValue(NamedTuple):
    mark: str
    """`<version>` or `<date>`."""
    start: int
    text: str
    suffix: str
    """What follows it without a break, as in `1.2-cuda12`. That may say more than which release it is."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class FormLine(NamedTuple):
    row: int
    """Counted from 0."""
    start: int
    values: list[StampValue]


def check_form(form: str, key: str, *, needs_words: bool) -> None:
    if "\n" in form.strip():
        raise InvalidValueError(f"`{key}` has a form of several lines", "Give a list, with a form for each line.")
    if not any(mark in form for mark in VALUES):
        raise InvalidValueError(
            f"`{form}` in `{key}` marks no value",
            "Write the start of the line with <version> or <date> for the value, as in `version <version>`.",
        )
    if ANY_TEXT in form and needs_words and not re.search(r"\w\w", re.sub("|".join(VALUES), "", form)):
        raise InvalidValueError(
            f"`{form}` in `{key}` fits any line with such a value",
            "Add the words before the value, as in `... running version <version>`.",
        )


def lines_like(form: str, text: str) -> list[FormLine]:
    marks = [piece for piece in _PIECE.split(form) if piece in VALUES]
    return [
        FormLine(
            text.count("\n", 0, match.start()),
            match.start(),
            [
                StampValue(mark, match.start(2 * place + 1), match[2 * place + 1], match[2 * place + 2])
                for place, mark in enumerate(marks)
            ],
        )
        for match in find_all(_pattern(form), text)
    ]


@cache
def _pattern(form: str) -> str:
    """Indentation, the width of a space and the sort of quote make no difference."""

    def pattern_of(piece: str) -> str:
        if piece in VALUES:
            return f"({VALUES[piece]})({SUFFIX})"
        if piece.strip() == ANY_TEXT:
            return ".*?"
        if piece.isspace():
            return r"[ \t]+"
        return "[\"']" if piece in ("'", '"') else re.escape(piece)

    return "^\ufeff?[ \\t]*" + "".join(map(pattern_of, _PIECE.split(form.strip())))
