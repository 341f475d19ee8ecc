"""Matches paths against scopes, which are written as in .gitignore."""

import re
from collections.abc import Iterable
from functools import cache

from pathspec import GitIgnoreSpec

EVERYWHERE = ("**",)

_STAR, _FIRST_FOLDERS, _FOLDERS = "[^/]*", "(?:.+/)?", "(?:/.+)?"
_PIECE = re.compile(r"\[\^/\]\*|\(\?:(?:\.\+/|/\.\+)\)\?|\[\^?\]?[^\]]*\]|\(.*|\\.|.", re.DOTALL)
"""A wildcard, a class, the groups at the end, or a character, in the expression that pathspec makes of a pattern."""


@cache
def _expressions(scope: tuple[str, ...]) -> list[tuple[re.Pattern[str], bool]]:
    """Each pattern, and whether it takes paths in."""
    patterns = GitIgnoreSpec.from_lines(scope).patterns
    return [
        (re.compile(_without_retries(str(each.regex.pattern))), bool(each.include)) for each in patterns if each.regex
    ]


def _without_retries(expression: str) -> str:
    """Each wildcard multiplies the time that a miss takes. Yet only the last of its kind ever needs a second try.

    The earliest place for the text after a wildcard leaves the most room for the rest, so the others settle on it.
    """
    runs: list[list[str]] = [[]]
    for piece in _PIECE.findall(expression):
        if piece in (_FIRST_FOLDERS, _FOLDERS):
            runs.append([])
        runs[-1].append(piece)
    texts = ["".join(_settled_stars(run)) for run in runs]
    for index in range(1, len(runs) - 1):
        folders = runs[index][0]
        lazy = folders.replace("+", "+?") + "?"
        texts[index] = f"(?>{lazy}{texts[index].removeprefix(folders)}(?=/))"
    return "".join(texts)


def _settled_stars(pieces: list[str]) -> list[str]:
    settled, star = list(pieces), None
    for index, piece in enumerate(pieces):
        if piece == _STAR and star is not None:
            settled[star] = f"(?>{_STAR}?"
            settled[index - 1] += ")"
        star = index if piece == _STAR else None if piece in ("/", "\\/") else star
    return settled


@cache
def any_pattern(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the paths that any of the patterns speaks of. It is one test in place of many for all the others."""
    expressions = (expression.pattern for expression, _ in _expressions(patterns))
    return re.compile("|".join(re.sub(r"\(\?P<\w+>", "(?:", each) for each in expressions) or "(?!)")


def in_scope(scope: Iterable[str], *spellings: str) -> bool:
    """Whether .gitignore patterns take in a file under one of its paths, and a `!` leaves it out under none."""
    patterns = tuple(scope)
    if patterns == EVERYWHERE:
        return True
    if not any(map(any_pattern(patterns).search, spellings)):
        return False
    verdicts = [_verdict(patterns, path) for path in dict.fromkeys(spellings)]
    return True in verdicts and False not in verdicts


def _verdict(scope: tuple[str, ...], path: str) -> bool | None:
    """The last pattern that names the file itself decides, or else the last that names a folder above it."""
    verdict = None
    for expression, takes_in in reversed(_expressions(scope)):
        if match := expression.search(path):
            if not any(match.groups()):
                return takes_in
            verdict = takes_in if verdict is None else verdict
    return verdict


def is_within(path: str, file_or_folder: str) -> bool:
    return f"{path}/".startswith(f"{file_or_folder}/")
