"""Syntax colours for each line of a text, from Pygments."""

import posixpath
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String

from syncbot.text.language import Language

_LEXERS: dict[Language, str] = {
    "python": "python",
    "shell": "bash",
    "docker": "docker",
    "markdown": "markdown",
    "rst": "rst",
    "yaml": "yaml",
    "toml": "toml",
    "json": "json",
    "patch": "diff",
}
_LETTERS = (
    ("c", (Comment,)),
    ("s", (String,)),
    ("k", (Keyword, Operator.Word)),
    ("n", (Number, Name.Builtin, Name.Constant, Name.Variable, Name.Attribute)),
    ("f", (Name.Function, Name.Class, Name.Decorator, Name.Exception)),
    ("t", (Name.Tag, Generic.Inserted)),
    ("d", (Generic.Deleted,)),
    ("h", (Generic.Heading, Generic.Subheading)),
)
"""`style/comparison.css` has a colour for each."""
_PLAIN = "p"
_PIECES = {"python": (("def ", "async def ", "class "), '"""'), "markdown": (("## ", "### "), "```")}
"""What starts a piece that can be read alone, unless it stands between two of these marks."""
_PIECES_KEPT = 20_000
_LONGEST_TEXT = 500_000
_LONGEST_LINE = 5_000
"""Generated files are longer, and some lexers take quadratic time on them."""


def lexer_name(path: str, language: Language) -> str | None:
    name = posixpath.basename(path)
    return _LEXERS.get(language) or _lexer_for_file(f"a{suffix}" if (suffix := posixpath.splitext(name)[1]) else name)


def line_colours(lexer: str | None, lines: list[str]) -> list[str]:
    """For each line its runs, as a length and a letter: `3k1p4f` for `def main`. A plain end is left off."""
    if lexer is None or sum(map(len, lines)) > _LONGEST_TEXT or max(map(len, lines), default=0) > _LONGEST_LINE:
        return [""] * len(lines)
    return [runs for piece in _pieces(lexer, lines) for runs in _piece_colours(lexer, piece)]


def _pieces(lexer: str, lines: list[str]) -> Iterator[tuple[str, ...]]:
    """Versions of a file share most of their functions and sections, so each of those is coloured only once."""
    start, is_quoted = 0, False
    if lexer in _PIECES:
        opening, quote = _PIECES[lexer]
        for at, line in enumerate(lines):
            if not is_quoted and line.lstrip().startswith(opening):
                yield tuple(lines[start:at])
                start = at
            is_quoted ^= line.count(quote) % 2 == 1
    yield tuple(lines[start:])


@lru_cache(maxsize=_PIECES_KEPT)
def _piece_colours(lexer: str, lines: tuple[str, ...]) -> list[str]:
    text = "\n".join(lines).replace("\r", " ").replace("\ufeff", " ") + "\n"  # Pygments would drop or move these
    letters = "".join(_letter(kind) * len(value) for kind, value in _lexer(lexer).get_tokens(text))
    found, start = [], 0
    for line in lines:
        runs = groupby(letters[start : start + len(line)].rstrip(_PLAIN))
        found.append("".join(f"{len(list(run))}{letter}" for letter, run in runs))
        start += len(line) + 1
    return found


@cache
def _lexer_for_file(name: str) -> str | None:
    found = find_lexer_class_for_filename(name)
    return found.aliases[0] if found and found.aliases else None


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name, stripnl=False)


@cache
def _letter(kind: Any) -> str:
    return next((letter for letter, kinds in _LETTERS if any(kind in each for each in kinds)), _PLAIN)
