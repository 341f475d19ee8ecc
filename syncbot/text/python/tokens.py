"""Finds Python's strings, comments and brackets without parsing, so that it works on broken files too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

_QUOTED = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
    r'|"(?:[^"\\\n]++|\\\r\n|\\.)*+"'
    r"|'(?:[^'\\\n]++|\\\r\n|\\.)*+'"
)
_STRING = rf"(?:[rRbBuUfF]{{1,2}})?(?:{_QUOTED})"
_PROSE = re.compile(rf"#[^\n]*|{_QUOTED}", re.DOTALL)
_F_PREFIX = re.compile(r"(?i)\b(f|fr|rf)\Z")
_TOKEN = re.compile(
    rf"(?P<comment>#[^\r\n]*)|(?P<string>{_STRING})|(?P<mark>[][(){{}},:])|(?P<other>\w+|[^\s\\])", re.DOTALL
)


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
    def body(self) -> tuple[int, int]:
        """Where a string's content lies."""
        return self.start + len(self.prefix) + len(self.quote), self.end - len(self.quote)


def tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        yield Token(match.lastgroup or "other", *match.span(), match[0])


class CodeMap:
    """Tells code from strings and comments."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._prose = list(_PROSE.finditer(text))
        self._starts = [match.start() for match in self._prose]

    def _around(self, position: int) -> re.Match[str] | None:
        index = bisect_right(self._starts, position) - 1
        return self._prose[index] if index >= 0 and position < self._prose[index].end() else None

    def is_in_f_string(self, position: int) -> bool:
        literal = self._around(position)
        if literal is None or literal[0][0] == "#":
            return False
        return _F_PREFIX.search(self._text, max(0, literal.start() - 3), literal.start()) is not None

    def is_in_short_string(self, position: int) -> bool:
        """In a string that is no docstring or other triple-quoted text."""
        literal = self._around(position)
        return literal is not None and literal[0][0] != "#" and not literal[0].endswith(('"""', "'''"))

    def is_code(self, position: int) -> bool:
        literal = self._around(position)
        if literal is None or not self.is_in_f_string(position):
            return literal is None
        before = self._text[literal.start() : position].replace("{{", "").replace("}}", "")
        return before.count("{") > before.count("}")
