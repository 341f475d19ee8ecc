"""Lists with one item on each line, where the two sides edited different items."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from syncbot.merge.resolving.keyed import ClashError, merge_order, merge_values
from syncbot.merge.resolving.resolver import Answer
from syncbot.merge.resolving.site import Site
from syncbot.text import lines
from syncbot.text.python.tokens import tokens

KeyOf = Callable[[str], str | None]

COMMENT = r"(?:\s+#.*)?\s*"


def key_matcher(pattern: str, normalise: Callable[[str], str] = str) -> KeyOf:
    return lambda line: normalise(match[1]) if (match := re.fullmatch(pattern, line)) else None


def _items(text_lines: Sequence[str], key_of: KeyOf) -> dict[str, str]:
    items = {key: line for line in text_lines if (key := key_of(line)) is not None}
    if len(items) != len(text_lines):  # something else is among them, or a key is there twice
        raise ClashError
    return items


def _neighbours(site: Site, key_of: KeyOf) -> set[str | None]:
    """The keys of the same list on both sides of the block, past blank lines and comments."""
    sides = (reversed(lines.split(site.above)), lines.split(site.below))
    items = ((line for line in side if line.strip()[:1] not in ("", "#")) for side in sides)
    return {key for side in items for key in takewhile(bool, map(key_of, side))}


def merge_items(site: Site, key_of: KeyOf) -> Answer | None:
    try:
        ours, base, theirs = (_items(side, key_of) for side in site.block)
        order = merge_order(list(ours), list(base), list(theirs))
        merged = merge_values(ours, base, theirs)
    except ClashError:
        return None
    if len({len(line) - len(line.lstrip()) for side in site.block for line in side}) > 1:
        return None  # a nested item depends on the one above it
    if base.keys() - ours.keys() - theirs.keys() and (ours.keys() | theirs.keys()) - base.keys():
        return None  # both took an item out, and what one put in may be its new form
    if _neighbours(site, key_of) & {*ours, *base, *theirs}:
        return None  # one side moved an item, or both added it in different places
    return Answer([merged[key] for key in order if key in merged])


def opening_line(site: Site) -> str:
    """The text before the innermost Python bracket that is open at the block, up to that bracket."""
    opened: list[int] = []
    for token in tokens(site.above):
        if token.kind == "mark" and token.text in "([{":
            opened.append(token.end)
        elif token.kind == "mark" and token.text in ")]}" and opened:
            opened.pop()
    return site.above[site.above.rfind("\n", 0, opened[-1]) + 1 : opened[-1]] if opened else ""


def all_match(site: Site, key_of: KeyOf) -> bool:
    return all(key_of(line) is not None for side in site.block for line in side)
