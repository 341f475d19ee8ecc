"""Both sides made the same change, or one side's change holds the other's. The answer is that side, whole."""

import re
from collections.abc import Sequence

from syncbot import lines
from syncbot.merge.resolvers.site import Site

Edit = tuple[int, int, tuple[str, ...]]


def edits(base: Sequence[str], side: Sequence[str]) -> list[Edit]:
    return [(hunk.start, hunk.end, tuple(side[hunk.new_start : hunk.new_end])) for hunk in lines.hunks(base, side)]


def words(text_lines: Sequence[str]) -> list[str]:
    return re.findall(r"\w+|\s+|\S", "".join(text_lines))


def _holds(large: Edit, small: Edit) -> bool:
    (start, end, new), (small_start, small_end, small_new) = large, small
    if not small_new:  # a deletion is only held by a deletion: an edit of those lines wants them kept
        return not new and start <= small_start and small_end <= end
    is_within = any(new[at : at + len(small_new)] == small_new for at in range(len(new)))
    says_something = large == small or re.search(r"\w", "".join(small_new)) is not None
    return (start, end) == (small_start, small_end) and is_within and says_something


def holds_by_words(base: Sequence[str], large: Sequence[str], small: Sequence[str]) -> bool:
    """Whether one side made each of the other's edits to the letter, and further ones that are not next to them."""
    if sum(map(len, (*base, *large, *small))) > 6000:
        return False
    old = words(base)
    wanted = edits(old, words(small))
    return bool(wanted) and set(wanted) <= set(edits(old, words(large)))


def resolve(site: Site) -> Sequence[str] | None:
    ours, base, theirs = site.block
    for large, small in ((theirs, ours), (ours, theirs)):
        made = edits(base, large)
        if all(any(_holds(edit, wanted) for edit in made) for wanted in edits(base, small)):
            return large
    return theirs if holds_by_words(base, theirs, ours) else None
