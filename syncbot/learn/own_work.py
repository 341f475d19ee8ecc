"""Tells a rename from the fork's own work: a call to something else, another value, a newer version.

A renamed thing changes its name where it is defined, or in all the words and sentences that hold the name.
"""

import builtins
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from syncbot.learn.comparison import TreeComparison
from syncbot.learn.kept_uses import is_prose_line
from syncbot.learn.proposal import RuleEvidence
from syncbot.learn.substitutions import Swap

ANOTHER_VERSION = "only a number differs, as in a newer version"

_DECLARED = re.compile(
    r"\b(?:def|class|func|function|fn|struct|enum|interface|trait|type|namespace|module|package) +"
    r"(?:\([^()]*\)\s*)?(\w+)"
)
_ASSIGNED = re.compile(
    r"(?:(?:export|const|let|var|static|final|pub|#define)\s+)*(?:self\.|this\.)?(\w+)\s*(?::|=(?!=))"
)
_IMPORTED = re.compile(r"(?:import|from|use|using|#include)\b|.*\brequire\(")
_RIGHTS = r"copyright\W+(?:c\W+)?(?:\d{4}|(?-i:(?=[A-Z][a-z])))|©|\(c\) \d{4}|licensed to"
_HEADER_LENGTH = 2000
_PYTHONS_OWN = frozenset({*sys.stdlib_module_names, *dir(builtins)})


class SwapPlace(NamedTuple):
    path: str
    old_line: str
    """Or the path again, where the swap is in that."""
    new_line: str
    swap: Swap

    def renames(self, definition: re.Pattern[str]) -> bool:
        find = definition.match if definition is _ASSIGNED else definition.search
        old, new = find(self.old_line), find(self.new_line)
        return bool(old and new and self.swap.old in old[1] and self.swap.new in new[1] and old[1] != new[1])


def is_another_version(old: str, new: str) -> bool:
    return len({re.sub(r"\d+(?:[._]\d+)*", "0", name) for name in (old, new)}) == 1


def why_no_rename(
    comparison: TreeComparison, places: Sequence[SwapPlace], evidence: RuleEvidence, *, is_in_headers: bool
) -> str | None:
    """`places` has the swaps of one name for another, and `evidence` what the rule for them would do."""
    old, new = places[0].swap.old, places[0].swap.new
    if is_another_version(old, new):
        return ANOTHER_VERSION
    if any(place.line is None for place in evidence.agreeing) or any(place.renames(_DECLARED) for place in places):
        return None
    words = {word for place in places for word in re.findall(rf"\w*{re.escape(place.swap.old)}\w*", place.old_line)}
    if defined := _definition_in_fork(comparison, words):
        return f"the fork still defines {defined}, so {new} is something else"
    if any(place.renames(_ASSIGNED) for place in places):
        return None
    if 2 * sum(map(_is_pythons_own, places)) > len(places):
        return f"{places[0].swap.chunk} belongs to Python, so the fork uses something else and has renamed nothing"
    if any(_IMPORTED.match(place.old_line) for place in places) and not evidence.kept and "." not in old:
        return None  # the fork has replaced a whole dependency
    if len(words) > 1 or 2 * sum(map(_is_told, places)) >= len(places):
        return None
    if is_in_headers or _names_the_project(comparison, old):
        return None
    return f"only uses of {old} changed, and not its definition: the fork seems to use something else"


def _is_told(place: SwapPlace) -> bool:
    """Whether the name is in an address, a page, a comment or the middle of a sentence."""
    chunk = re.escape(place.swap.chunk)
    sentence = rf"\b[a-zA-Z]+ (?:[a-z]+ {chunk}|{chunk} [a-z])|{chunk} [a-z]+ [a-z]"
    return (
        "/" in place.swap.chunk
        or is_prose_line(place.path, place.old_line)
        or bool(re.search(sentence, place.old_line))
    )


def _names_the_project(comparison: TreeComparison, name: str) -> bool:
    """Whether it is in the name of who holds the rights."""
    holder = re.compile(rf"(?i)(?:{_RIGHTS})[^\n]{{0,60}}?(?<![a-z]){re.escape(name)}(?![a-z])")
    return any(holder.search(text, 0, _HEADER_LENGTH) for text in comparison.upstream.texts.values())


def _definition_in_fork(comparison: TreeComparison, names: set[str]) -> str | None:
    for path, text in comparison.fork.texts.items():
        for found in _DECLARED.finditer(text) if any(name in text for name in names) else ():
            start = text.rfind("\n", 0, found.start()) + 1
            if found[1] in names and not is_prose_line(path, f"{text[start : found.start()]}x"):
                return f"{found[1]} in {path}"
    return None


def _is_pythons_own(place: SwapPlace) -> bool:
    is_attribute = f".{place.swap.chunk}" in place.old_line
    return place.path.endswith(".py") and not is_attribute and place.swap.chunk.partition(".")[0] in _PYTHONS_OWN
