"""Finds Python's strings, comments and brackets without parsing, so that it works on broken files too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from syncbot.text.spans import Span

_COMMENT = r"#[^\r\n]*"
_SHORT = r""""(?:[^"\\\r\n]++|\\\r\n|\\.)*+"|'(?:[^'\\\r\n]++|\\\r\n|\\.)*+'"""
_IN_A_FIELD = rf"(?<!:)(?:{_SHORT})"  # a quote after the colon is the fill of a format
_FIELD = rf"""\{{(?:[^{{}}"'\r\n]++|{_IN_A_FIELD}|\{{[^{{}}\r\n]*+\}})*+\}}"""
# Each is a triple-quoted string, or an f-string, whose fields may hold its own quote since Python 3.12.
_QUOTED = (
    "|".join(
        rf"{q}{q}{q}(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*+{q}{q}{q}"
        rf"|{q}(?:(?<=[fF].)|(?<=[fF][rR].))(?:[^{q}\\{{\r\n]++|\{{\{{|{_FIELD}|\\(?:\r\n|[^{{])?)*+{q}"
        for q in "\"'"
    )
    + f"|{_SHORT}"
)
_PROSE = re.compile(f"{_COMMENT}|{_QUOTED}", re.DOTALL)
_PREFIX = re.compile(r"\b[rRbBuUfF]{1,2}\Z")
_TOKEN = re.compile(
    rf"(?P<comment>{_COMMENT})|(?P<string>[rRbBuUfF]{{0,2}}(?:{_QUOTED}))|(?P<mark>[][(){{}},:])|(?P<other>\w+|[^\s\\])",
    re.DOTALL,
)
_STRUCTURE = re.compile(rf"{_COMMENT}|{_QUOTED}|\\\r\n|\\.|\(|\[|\{{|\)|\]|\}}|\r\n|\r|\n", re.DOTALL)
_FIELD_START = re.compile(r"\{\{?")
_FIELD_PART = re.compile(rf"[{{}}]|{_IN_A_FIELD}")
_GOES_ON = re.compile(r"[ \t]*+[][(){},:.=%+]")

DEFINITION = re.compile(r"[ \t\f]*(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)")


class Token(NamedTuple):
    kind: str
    """`comment`, `string`, `mark` (a bracket, comma or colon) or `other`."""
    start: int
    end: int
    text: str

    @property
    def prefix(self) -> str:
        """A string's prefix, in lower case."""
        return self.text[: len(self.text) - len(self.text.lstrip("rRbBuUfF"))].lower()

    @property
    def quote(self) -> str:
        opening = self.text[len(self.prefix) :]
        return opening[:3] if opening[:3] in ('"""', "'''") and len(opening) >= 6 else opening[0]

    @property
    def body(self) -> Span:
        """Where a string's content lies."""
        return self.start + len(self.prefix) + len(self.quote), self.end - len(self.quote)

    def fields(self) -> Iterator[Span]:
        """Where the fields of an f-string lie, with their braces."""
        position, end = (offset - self.start for offset in self.body)
        while "f" in self.prefix and (brace := _FIELD_START.search(self.text, position, end)):
            position = brace.end() if brace[0] == "{{" else _field_end(self.text, brace.start(), end)
            if brace[0] == "{":
                yield self.start + brace.start(), self.start + position


def _field_end(text: str, start: int, limit: int) -> int:
    depth = 0
    for part in _FIELD_PART.finditer(text, start, limit):
        depth += (part[0] == "{") - (part[0] == "}")
        if depth == 0:
            return part.end()
    return limit


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start):
        yield Token(match.lastgroup or "other", *match.span(), match[0])


def arguments_after(text: str, bracket: int) -> Iterator[Token]:
    """The code directly inside the bracket that opens at an offset, without what deeper brackets hold."""
    depth = 0
    for token in tokens(text, bracket):
        if token.kind == "mark" and token.text not in ",:":
            depth += 1 if token.text in "([{" else -1
            if depth == 0:
                return
        elif depth == 1 and token.kind != "comment":
            yield token


def logical_lines(text: str) -> Iterator[Span]:
    """Each line, joined with those that continue it. A definition ends any bracket that a broken file left open."""
    start = depth = 0
    for match in _STRUCTURE.finditer(text):
        mark = match[0][0]
        if mark in "([{":
            depth += 1
        elif mark in ")]}":
            depth = max(depth - 1, 0)
        elif mark in "\r\n" and (depth == 0 or DEFINITION.match(text, match.end())):
            yield start, match.start()
            start, depth = match.end(), 0
    yield start, len(text)


class CodeMap:
    """Tells code from strings and comments."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._prose = list(_PROSE.finditer(text))
        self._starts = [match.start() for match in self._prose]

    def token_at(self, position: int) -> Token | None:
        """The string or comment that holds an offset. A string's prefix counts as code."""
        index = bisect_right(self._starts, position) - 1
        return self._token(self._prose[index]) if index >= 0 and position < self._prose[index].end() else None

    def _token(self, match: re.Match[str]) -> Token:
        start, end = match.span()
        if self._text[start] == "#":
            return Token("comment", start, end, match[0])
        if prefix := _PREFIX.search(self._text, max(0, start - 3), start):
            start = prefix.start()
        return Token("string", start, end, self._text[start:end])

    def is_in_f_string(self, position: int) -> bool:
        token = self.token_at(position)
        return token is not None and "f" in token.prefix

    def is_in_short_string(self, position: int) -> bool:
        """In a string that is not triple-quoted."""
        token = self.token_at(position)
        return token is not None and token.kind == "string" and len(token.quote) == 1

    def is_code(self, position: int) -> bool:
        """Outside strings and comments, or in a field of an f-string."""
        token = self.token_at(position)
        return token is None or any(start < position < end for start, end in token.fields())

    def commentary(self) -> Iterator[Token]:
        """The comments and docstrings."""
        return filter(self.is_commentary, map(self._token, self._prose))

    def is_commentary(self, token: Token) -> bool:
        """Any string that is a statement of its own counts as a docstring, as the one below a constant does."""
        if token.kind == "comment":
            return True
        if _GOES_ON.match(self._text, token.end):  # most strings, and it spares finding the logical lines
            return False
        index = bisect_right(self._logical_lines, (token.start, len(self._text))) - 1
        return all(
            each.kind == "comment" or (each.kind == "string" and each.prefix in ("", "r", "u"))
            for each in tokens(self._text[slice(*self._logical_lines[index])])
        )

    @cached_property
    def _logical_lines(self) -> list[Span]:
        return list(logical_lines(self._text))
