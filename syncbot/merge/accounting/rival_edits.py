"""Finds a line that one side edited and the other deleted, or that each edited, so that the result has it twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache

from syncbot.merge.accounting.versions import CountedFile, Unaccounted
from syncbot.text.lines import hunks

_MOST_PAIRS_COMPARED = 20_000


class _Edits:
    """What one side did to the base. Each dict is by the landmark above the lines."""

    def __init__(self, base: CountedFile, side: CountedFile) -> None:
        self._base, self._side = base, side
        self.written: dict[str, list[str]] = defaultdict(list)
        known = set(base.places)
        for place, item in zip(side.places, side.items, strict=True):
            if place not in known and not item.is_import:
                self.written[place[0]].append(item.text)

    def edit_of(self, landmark: str, old: str) -> str | None:
        """The new line that the side made of one which is gone."""
        alike = _alike(old, tuple(self.written[landmark]))
        return next(
            (new for new in alike if self._replaces(landmark, old, new) or self._moves(landmark, old, new)), None
        )

    def _replaces(self, landmark: str, old: str, new: str) -> bool:
        """No line that stayed is between the two."""
        before, after = (each[landmark] for each in self._stretches)
        return any(
            old in before[hunk.start : hunk.end] and new in after[hunk.new_start : hunk.new_end]
            for hunk in hunks(before, after)
        )

    def _moves(self, landmark: str, old: str, new: str) -> bool:
        """Elsewhere, deep indentation must not be what makes them alike, and no other line may be a likelier origin."""
        before, after = (Counter(each[landmark]) for each in self._stretches)
        return _alike(new.strip(), tuple(line.strip() for line in before - after))[:1] == (old.strip(),)

    @cached_property
    def _stretches(self) -> tuple[dict[str, list[str]], ...]:
        """All lines of the base, and of the side."""
        found: tuple[dict[str, list[str]], ...] = defaultdict(list), defaultdict(list)
        for lines, version in zip(found, (self._base, self._side), strict=True):
            for landmark, text in version.places:
                lines[landmark].append(text)
        return found


def rival_edits(versions: list[CountedFile]) -> Iterator[Unaccounted]:
    base, ours, theirs, result = versions
    gone = Counter(base.places) - (Counter(ours.places) | Counter(theirs.places))
    if not gone:
        return
    edits = [_Edits(base, side) for side in (ours, theirs)]
    written = [each.written for each in edits]
    kept, whole = result.first_at(result.places), [set(side.texts) for side in (ours, theirs)]
    imports = {item.text for item in base.items if item.is_import}

    @cache
    def may_be_rivals(landmark: str) -> bool:
        """Finding the closest line is slow, and needless unless the result has what each side wrote there."""
        return all(
            not lines[landmark] or any((landmark, line) in kept for line in lines[landmark]) for lines in written
        )

    for landmark, text in gone:
        if not may_be_rivals(landmark):
            continue
        if text in imports or len(gone) * sum(len(each[landmark]) for each in written) > _MOST_PAIRS_COMPARED:
            continue
        mine, other = (each.edit_of(landmark, text) for each in edits)
        if mine and other and mine not in whole[1] and other not in whole[0]:
            if (landmark, mine) in kept and (landmark, other) in kept:
                yield Unaccounted("neither", "doubled", *kept[landmark, other][:2])
        elif mine and not written[1][landmark] and text not in whole[1] and (landmark, mine) in kept:
            yield Unaccounted("upstream", "restored", *kept[landmark, mine][:2], text)
        elif other and not written[0][landmark] and text not in whole[0] and (landmark, other) in kept:
            yield Unaccounted("fork", "restored", *kept[landmark, other][:2], text)


@lru_cache(maxsize=1024)
def _alike(line: str, others: tuple[str, ...]) -> tuple[str, ...]:
    """The closest comes first."""
    return tuple(get_close_matches(line, others))
