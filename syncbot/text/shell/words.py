"""Splits shell text into words and statements. It never fails: what it cannot make sense of is an ordinary word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from syncbot.text.spans import Span

_PLAIN = re.compile(r"""(?:[^\s;&|<>()'"`\\$]++|\\[^\r\n]|\$(?![({']))++""")
_BLANK = re.compile(r"(?:[^\S\n]++|\\\r?\n)++")
_HEREDOC = re.compile(r"""<<-?[ \t]*["'\\]?([A-Za-z_][\w-]*)["']?""")
_FLAG_LINE = re.compile(r"(?:\s|#[^\n]*\n)*+--\w")
_SINGLE = re.compile(r"'[^']*'|\$'(?:[^'\\]|\\.)*'", re.DOTALL)
_BACKTICKS = re.compile(r"(`++)(?:[^`\\]|\\.)+?\1", re.DOTALL)
_IN_DOUBLE = re.compile(r'\\.|"|\$[({]', re.DOTALL)
_IN_EXPANSION = re.compile(r"""\\.|["'(){}]""", re.DOTALL)
_SIMPLE_EXPANSION = re.compile(r"\$(?:\w+|[@*#?$!-])")
_MAX_NESTING = 20


@dataclass
class Statement:
    """A command or the items of an array. Each word is a list of its plain, quoted and expanded parts."""

    words: list[list[Span]] = field(default_factory=list)
    is_array: bool = False


class Lexer:
    """Reads `text[start:end]`. In loose text (prose, comments) a quote must close on its own line."""

    def __init__(self, text: str, start: int, end: int, is_loose: bool) -> None:
        self.text = text
        self.end = end
        self.is_loose = is_loose
        self.statements = [Statement()]
        self.comments: list[Span] = []
        self.heredocs: list[Span] = []
        self._awaited: list[str] = []
        position = start
        while position < end:
            position = self._step(position)

    def _step(self, position: int) -> int:
        text, current = self.text, self.statements[-1]
        if blank := _BLANK.match(text, position, self.end):
            return blank.end()
        character = text[position]
        if character == "\n":
            return self._newline(position + 1)
        if character == "#":
            self.comments.append((position, self._line_end(position)))
            return self._line_end(position)
        if character in ";&|<>()":
            heredoc = _HEREDOC.match(text, position, self.end)
            if heredoc and not self.is_loose and text[position - 1 : position] != "<":
                self._awaited.append(heredoc[1])
            self.statements.append(Statement(is_array=character == "(" and text[position - 1 : position] == "="))
            return position + 1
        parts = list(self._parts(position))
        current.words.append(parts)
        return parts[-1][1]

    def _line_end(self, position: int) -> int:
        found = self.text.find("\n", position, self.end)
        return self.end if found < 0 else found

    def _newline(self, position: int) -> int:
        for delimiter in self._awaited:
            closing = re.compile(rf"(?m)^\t*{re.escape(delimiter)}\r?$").search(self.text, position, self.end)
            if closing:
                self.heredocs.append((position, closing.start()))
                position = closing.end()
        self._awaited.clear()
        current = self.statements[-1]
        # Documents list flags one to a line, with no backslash between them.
        is_listing = bool(current.words) and self.text.startswith("--", current.words[0][0][0])
        if not current.is_array and not (self.is_loose and is_listing and _FLAG_LINE.match(self.text, position)):
            self.statements.append(Statement())
        return position

    def _parts(self, position: int) -> Iterator[Span]:
        while position < self.end:
            if plain := _PLAIN.match(self.text, position, self.end):
                end = plain.end()
            elif self.text[position] in "'\"`$":
                limit = self._line_end(position) if self.is_loose else self.end
                end = closing_of(self.text, position, limit) or position + 1
            elif self.text[position] == "\\" and not _BLANK.match(self.text, position, self.end):
                end = position + 1
            else:
                return
            yield position, end
            position = end


def closing_of(text: str, start: int, limit: int, depth: int = 0) -> int | None:
    """The end of the quoted string or expansion that opens at `start`, or None if it does not close."""
    if depth > _MAX_NESTING:
        return None
    if text[start] == '"':
        position: int | None = start + 1
        while position is not None and (mark := _IN_DOUBLE.search(text, position, limit)):
            if mark[0] == '"':
                return mark.end()
            position = mark.end() if mark[0][0] == "\\" else closing_of(text, mark.start(), limit, depth + 1)
        return None
    if text.startswith(("$(", "${"), start):
        return _closing_bracket(text, start + 1, limit, depth)
    match = (_BACKTICKS if text[start] == "`" else _SINGLE).match(text, start, limit)
    return match.end() if match else None


def _closing_bracket(text: str, start: int, limit: int, depth: int) -> int | None:
    opener, closer = ("(", ")") if text[start] == "(" else ("{", "}")
    position, level = start, 0
    while mark := _IN_EXPANSION.search(text, position, limit):
        position = mark.end()
        if mark[0] in "\"'":
            closing = closing_of(text, mark.start(), limit, depth + 1)
            if closing is None and mark[0] == '"':  # reading on would double the work at each level
                return None
            position = closing or position
        level += (mark[0] == opener) - (mark[0] == closer)
        if level == 0:
            return position
    return None


def quoted_characters(text: str, start: int, end: int, quote: str) -> Iterator[tuple[str | None, int, int]]:
    """The characters that the shell reads from the inside of a quote, each with its span; None for an expansion."""
    position = start
    while position < end:
        character, following = text[position], text[position + 1 : min(position + 2, end)]
        stop = position + 1
        if quote == '"' and character == "\\" and following and following in '"\\$`':
            stop += 1
            yield following, position, stop
        elif quote == '"' and character == "$" and (expansion_end := _expansion_end(text, position, end)):
            stop = expansion_end
            yield None, position, stop
        else:
            yield character, position, stop
        position = stop


def _expansion_end(text: str, start: int, limit: int) -> int | None:
    if text.startswith(("$(", "${"), start, limit):
        return closing_of(text, start, limit)
    simple = _SIMPLE_EXPANSION.match(text, start, limit)
    return simple.end() if simple else None
