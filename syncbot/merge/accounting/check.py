"""The one check that a merged file has every change of both sides, whoever merged it.

It counts, and trusts no diff. An item must be in the result as often as the two sides' changes add up to: in the
whole file, and at each place. A place is named by the landmark above it, a line that all four versions have exactly
once. Last, what a side added must still stand under the same function, key or heading.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal, NamedTuple

import msgspec

from syncbot.merge.accounting.items import CountedItem, holders, is_telling, line_items, purpose, with_imported_names
from syncbot.text.language import Language, language_of
from syncbot.text.wording import excerpt

ChangedBy = Literal["fork", "upstream", "neither"]
Fate = Literal["missing", "misplaced", "restored", "invented", "doubled"]
"""`restored` is a line that a side removed and the result has, and `invented` one that neither side has there.
`doubled` is a setting or statement that both sides added, each in its own place, so that the result has it twice.
"""

_VERSION_OF = {"neither": 0, "fork": 1, "upstream": 2}


class MergeVersions(NamedTuple):
    base: str
    ours: str
    theirs: str
    result: str


class Unaccounted(msgspec.Struct, frozen=True, array_like=True):
    side: ChangedBy
    fate: Fate
    text: str
    line: int
    """In the side's own version if the result lacks it (for `neither`, the base), and else in the result."""

    @property
    def is_lacking(self) -> bool:
        return self.fate in ("missing", "misplaced")

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same in another version of the file."""
        return self.side, self.fate, self.text

    def written(self, versions: MergeVersions) -> str:
        """Its whole line. For an imported name, that differs from `text`."""
        return _lines(versions[_VERSION_OF[self.side]] if self.is_lacking else versions.result)[self.line - 1].rstrip()

    def __str__(self) -> str:
        owner = {"fork": "the fork's", "upstream": "upstream's", "neither": "the unchanged"}[self.side]
        text = f"`{excerpt(self.text)}`"
        return {
            "missing": f"{owner} {text} is missing",
            "misplaced": f"{owner} {text} is not at its place",
            "restored": f"{text} is there despite {owner} removal of it",
            "doubled": f"both sides added {text} or its like, so it is there twice",
            "invented": f"neither side has {text} there",
        }[self.fate]


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def unaccounted(path: str, versions: MergeVersions) -> list[Unaccounted]:
    """What the result gets wrong, if it is meant to have every change of both sides and nothing else."""
    language = language_of(path, versions.ours)
    found = _compare(path, language, versions, [line_items(text) for text in versions])
    if language == "python" and found and any("import " in text for text in versions):
        return _compare(path, language, versions, [with_imported_names(text) for text in versions])
    return found


class _Version:
    def __init__(self, language: Language, text: str, items: list[CountedItem], landmarks: set[str]) -> None:
        self._language = language
        self._text = text
        self.items = items
        self.texts = [item.text for item in items]
        self.places: list[tuple[str, str]] = []
        landmark = ""
        for item in items:
            self.places.append((landmark, item.text))
            landmark = item.text if item.text in landmarks else landmark

    @cached_property
    def holders(self) -> list[str]:
        return holders(self.items, self._language, self._text)

    def first_at(self, keys: Sequence[Hashable]) -> dict[Hashable, CountedItem]:
        return dict(zip(reversed(keys), reversed(self.items), strict=True))


def _compare(path: str, language: Language, texts: MergeVersions, items: list[list[CountedItem]]) -> list[Unaccounted]:
    counts = [Counter(item.text for item in each if not item.is_import) for each in items]
    landmarks = set.intersection(*({text for text, count in each.items() if count == 1} for each in counts))
    versions = [_Version(language, text, each, landmarks) for text, each in zip(texts, items, strict=True)]
    in_file = {each.text: each for each in _miscounted(versions, [version.texts for version in versions])}
    found: list[Unaccounted] = []
    for each in _miscounted(versions, [version.places for version in versions]):
        if each.text in in_file:
            found += [each] if each.is_lacking == in_file[each.text].is_lacking else []
        elif each.is_lacking:
            found.append(msgspec.structs.replace(each, fate="misplaced"))
        else:
            found.append(each)
    named = {each.text for each in found}
    if moved := [each for text, each in in_file.items() if text not in named and is_telling(text)]:
        # A line that is written in many places was only moved if it stayed under the same function or key.
        under = [list(zip(version.holders, version.texts, strict=True)) for version in versions]
        confirmed = {each.text for each in _miscounted(versions, under)}
        found += (each for each in moved if counts[0][each.text] <= 1 or each.text in confirmed)
    base, ours, theirs, result = versions
    found += (Unaccounted("fork", "misplaced", *item[:2]) for item in _strayed(base, ours, result))
    found += (Unaccounted("upstream", "misplaced", *item[:2]) for item in _strayed(base, theirs, result))
    found += _contradictions(path, language, versions)
    return list({(each.side, each.text): each for each in reversed(found)}.values())[::-1]


def _miscounted(versions: list[_Version], keys: Sequence[Sequence[Hashable]]) -> Iterator[Unaccounted]:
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
            side: ChangedBy = "upstream" if by_them > 0 else "fork" if by_us > 0 else "neither"
            yield Unaccounted(side, "missing", *firsts[_VERSION_OF[side]][key][:2])
        elif by_them < 0 or by_us < 0:
            yield Unaccounted("upstream" if by_them < 0 else "fork", "restored", *firsts[3][key][:2])
        else:
            yield Unaccounted("neither", "invented", *firsts[3][key][:2])


def _strayed(base: _Version, side: _Version, result: _Version) -> Iterator[CountedItem]:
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


def _contradictions(path: str, language: Language, versions: list[_Version]) -> Iterator[Unaccounted]:
    """Changes to one setting that are too far apart for git to see a conflict."""
    base, ours, theirs, result = versions

    def purposes(one: _Version, other: _Version) -> set[str | None]:
        return {purpose(path, language, text) for _, text in set(one.places) - set(other.places)}

    by_us, by_them = purposes(ours, base), purposes(theirs, base)
    if not (names := (by_us & (by_them | purposes(base, theirs)) | by_them & purposes(base, ours)) - {None}):
        return

    def by_purpose(version: _Version) -> dict[tuple[str, str], list[CountedItem]]:
        found: dict[tuple[str, str], list[CountedItem]] = defaultdict(list)
        for item, holder in zip(version.items, version.holders, strict=True):
            if (name := purpose(path, language, item.text)) and name in names:
                found[holder, name].append(item)
        return found

    old, mine, others, repeated = by_purpose(base), by_purpose(ours), by_purpose(theirs), Counter(result.texts)
    for key, items in by_purpose(result).items():
        counts = len(old[key]), len(mine[key]), len(others[key]), len(items)
        if repeated[key[0]] > 1:
            continue  # there is no telling which of the lines with that text it stands under
        if counts[1:] == (1, 1, 2):
            yield Unaccounted("neither", "doubled", *items[-1][:2])
        elif counts in ((1, 0, 1, 1), (1, 1, 0, 1)):
            yield Unaccounted("upstream" if mine[key] else "fork", "restored", *items[0][:2])
