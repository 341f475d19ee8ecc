"""Finds the shell text of a file, and hides what is quoted in it, so that plain patterns can read the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.text.markdown import fences
from syncbot.text.source import SourceFile

_SHELL_FENCES = ("bash", "sh", "shell", "console", "zsh")
_INERT = re.compile(
    r"""\\[^\n \t]
      | (?<![^\s;(])(?P<comment>\#[^\n]*)
      | '[^']*'
      | "(?:[^"\\$]|\\.|\$\((?:[^()]|\([^()]*\))*\)|\$)*+"
      | (?<!<)<<-?[ ]*['"]?(?P<end>[A-Za-z_]\w*)['"]?.*?\n[ \t]*(?P=end)\b
    """,
    re.VERBOSE | re.DOTALL,
)


class Line(NamedTuple):
    number: int
    text: str
    code: str
    """The text with comments blanked, and quoted parts and here-documents filled with `_`; columns are kept."""


def scripts(file: SourceFile) -> Iterator[list[Line]]:
    """The whole of a script or Dockerfile, or each shell block of a page."""
    if file.language != "markdown":
        yield _lines(file.text, 1)
        return
    for fence in fences(file.text):
        if fence.language in _SHELL_FENCES:
            yield _lines(fence.code, fence.lines.start)


def _lines(text: str, first: int) -> list[Line]:
    pairs = zip(text.split("\n"), _INERT.sub(_hide, text).split("\n"), strict=True)
    return [Line(number, line, code) for number, (line, code) in enumerate(pairs, first)]


def _hide(match: re.Match[str]) -> str:
    filler = " " if match["comment"] else "_"
    return "\n".join(filler * len(line) for line in match[0].split("\n"))
