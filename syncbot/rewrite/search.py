"""Runs a rule's regular expression only on text that could match it.

Python scans slowly for a pattern that does not start with a literal, and most rules match in few files. So each
pattern is read for the words that a match must hold, and a plain substring test goes first.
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


_Needs = list["str | list[_Needs]"]
"""All of these: a lower-case word, or one of several branches. With none, anything may match."""


@cache
def _needs_of(pattern: str) -> _Needs:
    try:
        return _needs(import_module("re._parser").parse(pattern))
    except (ImportError, AttributeError, TypeError, ValueError):  # the parser is not public, and may change
        return []


def _needs(items: Any) -> _Needs:
    needs: _Needs = []
    run = ""
    steps: list[tuple[object, Any]] = [*items, ("END", None)]
    for operation, argument in steps:
        if str(operation) == "LITERAL" and argument < 128:
            run += chr(argument).lower()
            continue
        needs += [run] if run else []
        run = ""
        if str(operation) in ("SUBPATTERN", "ASSERT"):
            needs += _needs(argument[-1])
        elif str(operation) == "BRANCH" and all(branches := [_needs(branch) for branch in argument[1]]):
            needs.append(branches)
    return sorted(needs, key=lambda need: len(need) if isinstance(need, str) else 4, reverse=True)  # rare ones first


def _are_met(needs: _Needs, folded: str) -> bool:
    return all(
        need in folded if isinstance(need, str) else any(_are_met(branch, folded) for branch in need) for need in needs
    )


def may_match(pattern: str, draft: Draft) -> bool:
    return _are_met(_needs_of(pattern), draft.folded)


def find_pattern(pattern: str, draft: Draft) -> "Iterator[Match[str]]":
    if may_match(pattern, draft):
        yield from find_all(pattern, draft.text)


def own_matches(pattern: str, draft: Draft) -> Iterator[re.Match[str]]:
    """The same for a pattern that syncbot builds."""
    if may_match(pattern, draft):
        yield from compiled(pattern).finditer(draft.text)
