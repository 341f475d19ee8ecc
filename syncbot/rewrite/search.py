"""Runs a rule's regular expression only on text that could match it.

Python scans slowly for a pattern that does not start with a literal, and most rules match in few files. So each
pattern is read for words of which every match must hold one, and a plain substring test goes first.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from syncbot.rewrite.draft import Draft
from syncbot.text.patterns import find_all

if TYPE_CHECKING:
    from regex import Match


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """For a pattern that syncbot builds. One that a person wrote goes through `text.patterns`."""
    return re.compile(pattern, re.MULTILINE)


@cache
def required_words(pattern: str) -> list[list[str]]:
    """Groups of lower-case words. A match holds a word of every group; with no group, anything may match."""
    try:
        return _groups(import_module("re._parser").parse(pattern))
    except (ImportError, AttributeError, TypeError, ValueError):  # the parser is not public, and may change
        return []


def _groups(items: Any) -> list[list[str]]:
    groups, run = [], ""
    steps: list[tuple[object, Any]] = [*items, ("END", None)]
    for operation, argument in steps:
        if str(operation) == "LITERAL" and argument < 128:
            run += chr(argument).lower()
            continue
        groups += [[run]] if run else []
        run = ""
        if str(operation) == "SUBPATTERN":
            groups += _groups(argument[-1])
        elif str(operation) == "BRANCH" and all(branches := [_groups(branch) for branch in argument[1]]):
            groups.append([word for branch in branches for word in max(branch, key=_rarity)])
    return sorted(groups, key=_rarity, reverse=True)


def _rarity(group: list[str]) -> int:
    return min(map(len, group))


def find_pattern(pattern: str, draft: Draft) -> "Iterator[Match[str]]":
    if all(any(word in draft.folded for word in group) for group in required_words(pattern)):
        yield from find_all(pattern, draft.text)
