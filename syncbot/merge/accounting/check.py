"""The one check that a merged file has every change of both sides, whoever merged it.

It counts, and trusts no diff. An item must be in the result as often as the two sides' changes add up to: in the
whole file, and at each place. A place is named by the landmark above it, a line that all four versions have exactly
once. Last, what a side added must still stand under the same function, key or heading.
"""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from msgspec.structs import astuple, replace

from syncbot.merge.accounting.contradictions import contradictions
from syncbot.merge.accounting.items import CountedItem, is_telling, line_items, with_imported_names
from syncbot.merge.accounting.landmarks import landmarks_of
from syncbot.merge.accounting.rival_edits import rival_edits
from syncbot.merge.accounting.versions import (
    VERSION_OF,
    ChangedBy,
    CountedFile,
    CountedText,
    MergeVersions,
    Unaccounted,
    counted_text,
)
from syncbot.system.cache import Cache, digest
from syncbot.text.language import Language, language_of


def unaccounted(path: str, versions: MergeVersions) -> list[Unaccounted]:
    """What the result gets wrong, if it is meant to have every change of both sides and nothing else."""
    known = Cache("accounting").text_of(
        digest(path, *versions), lambda: json.dumps([astuple(each) for each in _unaccounted(path, versions)])
    )
    return [Unaccounted(*each) for each in json.loads(known)]


def _unaccounted(path: str, versions: MergeVersions) -> list[Unaccounted]:
    language = language_of(path, versions.ours)
    found = _compare(path, language, [counted_text(language, text, line_items) for text in versions])
    if language == "python" and any("import " in text for text in versions) and next(found, None):
        found = _compare(path, language, [counted_text(language, text, with_imported_names) for text in versions])
    return list({(each.side, each.text): each for each in reversed(list(found))}.values())[::-1]


def _compare(path: str, language: Language, texts: list[CountedText]) -> Iterator[Unaccounted]:
    landmarks = landmarks_of(texts)
    versions = [CountedFile(each, landmarks) for each in texts]
    in_file = {each.text: each for each in _miscounted(versions, [version.texts for version in versions])}
    named = set()
    for each in _miscounted(versions, [version.places for version in versions]):
        if each.text not in in_file or each.is_lacking == in_file[each.text].is_lacking:
            named.add(each.text)
            yield replace(each, fate="misplaced") if each.is_lacking and each.text not in in_file else each
    if moved := [each for text, each in in_file.items() if text not in named and is_telling(text)]:
        # A line that is written in many places was only moved if it stayed under the same function or key.
        confirmed = {each.text for each in _miscounted(versions, _under_holders(versions))}
        yield from (each for each in moved if texts[0].counts[each.text] <= 1 or each.text in confirmed)
    base, ours, theirs, result = versions
    yield from (Unaccounted("fork", "misplaced", *item[:2]) for item in _strayed(base, ours, result))
    yield from (Unaccounted("upstream", "misplaced", *item[:2]) for item in _strayed(base, theirs, result))
    yield from contradictions(path, language, versions)
    yield from rival_edits(versions)


def _under_holders(versions: list[CountedFile]) -> list[list[Hashable]]:
    """What both sides added at one place is counted apart, or it would cancel a removal of its like elsewhere."""
    base, ours, theirs, _ = (Counter(version.places) for version in versions)
    added_alike = {place for place, count in ours.items() if count == theirs[place] > base[place]}
    return [
        [
            (place,) if place in added_alike else (holder, text)
            for place, holder, text in zip(version.places, version.holders, version.texts, strict=True)
        ]
        for version in versions
    ]


def _miscounted(versions: list[CountedFile], keys: Sequence[Sequence[Hashable]]) -> Iterator[Unaccounted]:
    """Where both sides went the same way, they may have made one change or two."""
    base, ours, theirs, result = map(Counter, keys)
    firsts: list[dict[Hashable, CountedItem]] = []
    differing = {key for other in (ours, theirs, result) for key, _ in base.items() ^ other.items()}
    for key in (key for key in {**theirs, **ours, **base, **result} if key in differing):
        by_us, by_them = ours[key] - base[key], theirs[key] - base[key]
        both = max(base[key] + by_us + by_them, 0)
        shared = base[key] + max(by_us, by_them, key=abs) if by_us * by_them > 0 else both
        if min(both, shared) <= result[key] <= max(both, shared):
            continue
        firsts = firsts or [version.first_at(each) for version, each in zip(versions, keys, strict=True)]
        if result[key] < both:
            lacks_theirs = by_them > 0 and (by_us <= 0 or result[key] < theirs[key])
            side: ChangedBy = "upstream" if lacks_theirs else "fork" if by_us > 0 else "neither"
            yield Unaccounted(side, "missing", *firsts[VERSION_OF[side]][key][:2])
        elif by_them < 0 or by_us < 0:
            yield Unaccounted("upstream" if by_them < 0 else "fork", "restored", *firsts[3][key][:2])
        else:
            yield Unaccounted("neither", "invented", *firsts[3][key][:2])


def _strayed(base: CountedFile, side: CountedFile, result: CountedFile) -> Iterator[CountedItem]:
    """What a side added that is now under something else, or in another order. It may follow its neighbour there."""
    added = Counter(side.places) - Counter(base.places)
    positions: dict[tuple[str, str], list[int]] = {}
    for at, place in enumerate(result.places if added else ()):
        positions.setdefault(place, []).append(at)
    surviving, last = set(result.texts), dict[str, int]()

    def fits(index: int, at: int) -> bool:
        holder = side.holders[index]
        follows_its_sibling = index > 0 and at > 0 and side.texts[index - 1] == result.texts[at - 1]
        follows_its_sibling = follows_its_sibling and side.holders[index - 1] == holder
        return result.holders[at] == holder or bool(holder and holder not in surviving) or follows_its_sibling

    for index, (item, place) in enumerate(zip(side.items, side.places, strict=True)):
        candidates = positions.get(place, ())
        if place not in added or item.is_import or not candidates:
            continue
        later = islice(candidates, bisect_right(candidates, last.get(place[0], -1)), None)
        if (fitting := next((at for at in later if fits(index, at)), None)) is None:
            yield item
        else:
            last[place[0]] = fitting
