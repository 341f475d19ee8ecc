"""Finds the shell text of a file, and hides what is quoted in it, so that plain patterns can read the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.text.markdown import fences
from syncbot.text.shell.words import comment_spans, script_lexers
from syncbot.text.source import SourceFile
from syncbot.text.spans import Span, merged

SHELL_FENCES = ("bash", "sh", "shell", "console", "zsh")
_DOCKER_COMMENT = re.compile(r"(?m)^[ \t]*#.*")
_ESCAPE = re.compile(r"\\\S")


class Line(NamedTuple):
    number: int
    text: str
    code: str
    """The text with comments blanked, and quoted parts and here-documents filled with `_`; columns are kept."""
    is_in_array: bool
    """It is one of the lines of an array that has several."""


def scripts(file: SourceFile) -> Iterator[list[Line]]:
    """The whole of a script or Dockerfile, or each shell block of a page."""
    if file.language == "markdown":
        blocks = (fence for fence in fences(file.text) if fence.language in SHELL_FENCES)
        yield from (_lines(fence.code, fence.code, fence.lines.start) for fence in blocks)
    elif file.language == "docker":  # Docker takes its comments out before the shell sees a line
        yield _lines(file.text, _DOCKER_COMMENT.sub(lambda comment: " " * len(comment[0]), file.text), 1)
    else:
        yield _lines(file.text, file.text, 1)


def without_comments(text: str) -> str:
    """A script with its comments blanked. Lines and columns are kept."""
    return _filled(text, comment_spans(text), " ")


def _lines(written: str, text: str, first: int) -> list[Line]:
    hidden: list[Span] = []
    comments: list[Span] = []
    in_arrays: set[int] = set()
    for lexer in script_lexers(text):
        comments += lexer.comments
        hidden += lexer.heredocs
        for statement in lexer.statements:
            hidden += [part for word in statement.words for part in word if _is_inert(text, *part)]
            if statement.is_array and (breaks := text.count("\n", statement.start, statement.end)):
                opening = first + text.count("\n", 0, statement.start)
                in_arrays.update(range(opening, opening + breaks + 1))
    code = _filled(_ESCAPE.sub("__", _filled(text, comments, " ")), hidden, "_")
    pairs = zip(written.split("\n"), code.split("\n"), strict=True)
    return [Line(number, *pair, number in in_arrays) for number, pair in enumerate(pairs, first)]


def _is_inert(text: str, start: int, end: int) -> bool:
    return end - start > 1 and text.startswith(("'", '"', "$'", "${", "$((", "(("), start)


def _filled(text: str, spans: list[Span], filler: str) -> str:
    pieces, position = [], 0
    for start, end in merged(spans):
        pieces += [text[position:start], re.sub(".", filler, text[start:end])]
        position = end
    return "".join(pieces) + text[position:]
