"""Matches paths against scopes, which are written as in .gitignore."""

import re
from collections.abc import Iterable
from functools import cache

from pathspec import GitIgnoreSpec

EVERYWHERE = ("**",)


@cache
def _spec(scope: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(scope)


@cache
def any_pattern(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the paths that any of the patterns speaks of. It is one test in place of many for all the others."""
    expressions = (pattern.regex.pattern for pattern in _spec(patterns).patterns if pattern.regex)
    return re.compile("|".join(re.sub(r"\(\?P<\w+>", "(?:", str(each)) for each in expressions) or "(?!)")


def in_scope(scope: Iterable[str], *spellings: str) -> bool:
    """Whether .gitignore patterns take in a file under one of its paths, and a `!` leaves it out under none."""
    patterns = tuple(scope)
    if patterns == EVERYWHERE:
        return True
    if not any(map(any_pattern(patterns).search, spellings)):
        return False
    verdicts = [_spec(patterns).check_file(path, separators=("/",)).include for path in dict.fromkeys(spellings)]
    return True in verdicts and False not in verdicts


def is_within(path: str, file_or_folder: str) -> bool:
    return f"{path}/".startswith(f"{file_or_folder}/")
