"""Runs a rule's regular expression only on text that could match it.

Python scans slowly for a pattern that does not start with a literal, and most rules match in few files. So each
pattern is read for the words that a match must hold, and a plain substring test goes first.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import repeat
from typing import TYPE_CHECKING, Any

from syncbot.rewrite.draft import Draft
from syncbot.text.patterns import find_all

if TYPE_CHECKING:
    from regex import Match


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """For a pattern that syncbot builds. One that a person wrote goes through `text.patterns`."""
    return re.compile(pattern, re.MULTILINE)


_Needs = list["str | list[_Needs]"]
"""All of these: a lower-case word, or one of several branches. With none, anything may match."""
_TAKES_NO_ROOM = ("AT", "ASSERT", "ASSERT_NOT")
_MOST_BRANCHES = 12
"""With more after a literal, the pattern itself is the quicker test."""


@cache
def _needs_of(pattern: str) -> _Needs:
    try:
        return _needs(import_module("re._parser").parse(pattern))
    except (ImportError, AttributeError, TypeError, ValueError):  # the parser is not public, and may change
        return []


def _needs(items: Any, run: str = "") -> _Needs:
    """`run` is the literal text that stands just before these items."""
    needs: _Needs = []
    for operation, argument in ((str(operation), argument) for operation, argument in items):
        if operation == "LITERAL" and argument < 128:
            run += chr(argument).lower()
            continue
        if operation == "SUBPATTERN":
            needs += _needs(argument[-1], run)
        elif operation == "ASSERT":
            needs += _needs(argument[1], run if argument[0] > 0 else "")
        elif operation == "BRANCH" and not (run and len(argument[1]) > _MOST_BRANCHES):
            branches = [_needs(branch, run) for branch in argument[1]]
            needs += [branches] if all(branches) else []
        if operation not in _TAKES_NO_ROOM:
            needs += [run] if run else []
            run = ""
    needs += [run] if run else []
    # A long word is rare, and is one test.
    return sorted(needs, key=lambda need: len(need) if isinstance(need, str) else 4, reverse=True)


def _are_met(needs: _Needs, folded: str) -> bool:
    for need in needs:
        is_met = need in folded if isinstance(need, str) else any(map(_are_met, need, repeat(folded)))
        if not is_met:
            return False
    return True


def may_match(pattern: str, draft: Draft) -> bool:
    return _are_met(_needs_of(pattern), draft.folded)


def find_pattern(pattern: str, draft: Draft) -> "Iterator[Match[str]]":
    if may_match(pattern, draft):
        yield from find_all(pattern, draft.text)


def own_matches(pattern: str, draft: Draft) -> Iterator[re.Match[str]]:
    """The same for a pattern that syncbot builds."""
    if may_match(pattern, draft):
        yield from compiled(pattern).finditer(draft.text)
