"""Tells a rename from the fork's own work: a call to something else, another value, a newer version.

A renamed thing changes its name where it is defined, or in all the words and sentences that hold the name.
"""

import builtins
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from syncbot.learn.comparison import TreeComparison
from syncbot.learn.kept_uses import is_sentence
from syncbot.learn.proposal import RuleEvidence
from syncbot.learn.substitutions import Swap

_DECLARED = re.compile(
    r"\b(?:def|class|func|function|fn|struct|enum|interface|trait|type|namespace|module|package) +"
    r"(?:\([^()]*\)\s*)?(\w+)"
)
_ASSIGNED = re.compile(
    r"(?:(?:export|const|let|var|static|final|pub|#define)\s+)*(?:self\.|this\.)?(\w+)\s*(?::|=(?!=))"
)
_IMPORTED = re.compile(r"(?:import|from|use|using|#include)\b|.*\brequire\(")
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


def why_no_rename(comparison: TreeComparison, places: Sequence[SwapPlace], evidence: RuleEvidence) -> str | None:
    """`places` has the swaps of one name for another, and `evidence` what the rule for them would do."""
    old, new = places[0].swap.old, places[0].swap.new
    if re.sub(r"\d+(?:[._]\d+)*", "0", old) == re.sub(r"\d+(?:[._]\d+)*", "0", new):
        return "only a number differs, as in a newer version"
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
    told = sum("/" in place.swap.chunk or is_sentence(place.path, place.old_line) for place in places)
    if len(words) < 2 and 2 * told < len(places):
        return f"only uses of {old} changed, and not its definition: the fork seems to use something else"
    return None


def _definition_in_fork(comparison: TreeComparison, names: set[str]) -> str | None:
    for path, text in comparison.fork.texts.items():
        for found in _DECLARED.finditer(text) if any(name in text for name in names) else ():
            start = text.rfind("\n", 0, found.start()) + 1
            if found[1] in names and not is_sentence(path, f"{text[start : found.start()]}x"):
                return f"{found[1]} in {path}"
    return None


def _is_pythons_own(place: SwapPlace) -> bool:
    is_attribute = f".{place.swap.chunk}" in place.old_line
    return place.path.endswith(".py") and not is_attribute and place.swap.chunk.partition(".")[0] in _PYTHONS_OWN
