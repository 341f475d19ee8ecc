"""Both sides made the same change, or one side's change holds the other's. The answer is that side, whole."""

import re
from collections.abc import Sequence

from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text.lines import Edit, edits

_MAX_LINE_PAIRS = 10_000
_LEADS_ON = re.compile(r"^(?:@|#|//|/\*|<!--|\.\. |\[.*\]$)|(?:[\\:(\[{|&]|\b(?:then|do|else))$")
"""A decorator, comment, heading or opening, which is about what comes next."""
_SETS = re.compile(r"(\s*(?:export |ENV |ARG )?[\w.-]+) ?=")


def _likeness(line: str, others: Sequence[str]) -> int:
    """The most words that a line shares with any of the others."""
    own = set(re.findall(r"\w+", line))
    return max((len(own.intersection(re.findall(r"\w+", other))) for other in others), default=0)


def _only_adds(replaced: Sequence[str], large: Sequence[str], small: Sequence[str]) -> bool:
    """Whether the further lines of the larger edit are new, not its version of a line that the other removed."""
    further = [line for line in large if line not in small]
    is_plain = len(replaced) <= len(small) and len(replaced) * len(large) <= _MAX_LINE_PAIRS
    return is_plain and all(_likeness(line, further) < _likeness(line, small) for line in replaced)


def _stands_alone(shared: Sequence[str], further: Sequence[str]) -> bool:
    """Whether the shared lines mean the same with the further ones below them."""
    last = next(line for line in reversed(shared) if line.strip())
    targets = [{match[1] for line in lines if (match := _SETS.match(line))} for lines in (shared, further)]
    return not _LEADS_ON.search(last.strip()) and targets[0].isdisjoint(targets[1])


def _holds(base: Sequence[str], large: Edit, small: Edit) -> bool:
    (start, end, new), (small_start, small_end, small_new) = large, small
    if not small_new:  # a deletion is only held by a deletion: an edit of those lines wants them kept
        return not new and start <= small_start and small_end <= end
    if large == small or (start, end) != (small_start, small_end):
        return large == small
    # Further lines above could put the shared ones into another call, section or branch.
    if new[: len(small_new)] != small_new or not re.search(r"\w", "".join(small_new)):
        return False
    return _stands_alone(small_new, new[len(small_new) :]) and _only_adds(base[start:end], new, small_new)


def resolve(site: Site) -> Answer | None:
    ours, base, theirs = site.block
    for large, small in ((theirs, ours), (ours, theirs)):
        made = edits(base, large)
        if all(any(_holds(base, edit, wanted) for edit in made) for wanted in edits(base, small)):
            return Answer(large)
    return None


RESOLVER = Resolver(
    name="same-change",
    settles="One side made the other's change too, and only added more below it.",
    resolve=resolve,
    rank=10,
)
