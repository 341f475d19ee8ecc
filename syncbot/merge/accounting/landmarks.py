"""Chooses the lines by which places are named."""

from collections.abc import Sequence

from syncbot.merge.accounting.versions import CountedText
from syncbot.text.lines import matches


def landmarks_of(texts: Sequence[CountedText]) -> set[str]:
    """The lines that the base, both sides and the result each have exactly once, and that mark one place in all."""
    unique = set.intersection(*(each.unique for each in texts))
    base, ours, theirs, _ = texts
    return unique - _moved_alone(unique, base, ours, theirs) - _moved_alone(unique, base, theirs, ours)


def _moved_alone(unique: set[str], base: CountedText, side: CountedText, other: CountedText) -> set[str]:
    """The lines that a side took out of one block and wrote into another, as may happen to a `pass` by chance.

    What stands below such a line has nothing to do with it, unless that went along or the other side wrote it.
    """
    before, after = ([text for text in each.texts if text in unique] for each in (base, side))
    if before == after:
        return set()
    stayed, holding = matches(before, after), {*base.holders, *side.holders}
    old, new, kept = ({text: index for index, text in enumerate(each.texts)} for each in (base, side, other))
    found: set[str] = set()
    for text in reversed([text for number, text in enumerate(before) if number not in stayed]):
        if text in holding or base.holders[old[text]] == side.holders[new[text]]:
            continue
        below = _below(base, old[text])
        if below == _below(other, kept[text]) and (below in found or below != _below(side, new[text])):
            found.add(text)
    return found


def _below(version: CountedText, index: int) -> str:
    return "".join(version.texts[index + 1 : index + 2])
