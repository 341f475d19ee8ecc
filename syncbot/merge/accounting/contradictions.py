"""Finds changes of the two sides that are each in the result, and cannot both be meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import takewhile

from syncbot.merge.accounting.items import CountedItem, is_telling
from syncbot.merge.accounting.versions import CountedFile, Unaccounted
from syncbot.text.language import Language
from syncbot.text.requirements import is_requirements_file, required_package

_FLAG = re.compile(r"""\s*(?:f?["'])?--(?:no[-_])?(\w[\w-]*)(?:[ =]["']?(\w+)=)?""")
_REPEATABLE = frozenset({"deselect", "exclude", "header", "ignore", "include", "mount", "publish", "volume"})
_PIN = re.compile(r"""\s*["']([\w.-]+(?:\[[\w,-]+\])? ?[<>=!~]=? ?\d[^"';]*)["'],?\s*$""")
_SETTINGS: dict[Language, re.Pattern[str]] = {
    "python": re.compile(r"(\w+)(?::[^=]+)? = "),
    "shell": re.compile(r"(?:export )?(\w+)="),
    "docker": re.compile(r"(?:ARG|ENV) (\w+)"),
    "yaml": re.compile(r"\s*([\w.-]+):(?:\s|$)"),
    "toml": re.compile(r"([\w.-]+) *="),
    "json": re.compile(r'\s*("[^"]+") *:'),
}
_LONGEST_STATEMENT = 200
_MOST_PAIRS_COMPARED = 20_000


def _setting(path: str, language: Language, line: str, holder: str) -> str | None:
    """The flag, key, variable or package that a line sets, if a second line for it would be a mistake."""
    if is_requirements_file(path) and ";" not in line:  # with a marker, one package may have several lines
        return required_package(line)
    if language in ("python", "toml") and (pin := _PIN.match(line)):
        return required_package(pin[1])
    if language in ("python", "shell") and (flag := _FLAG.match(line)):
        return None if flag[1] in _REPEATABLE else f"--{flag[1].replace('_', '-')} {flag[2] or ''}"
    line = line.lstrip() if holder.lstrip().startswith("class ") else line
    if language not in _SETTINGS or not (match := _SETTINGS[language].match(line)):
        return None
    is_extended = re.search(rf"\$\{{?{re.escape(match[1])}\b", line)  # as PATH is
    return None if is_extended else match[1]


def _statement(version: CountedFile, index: int) -> str | None:
    """A line with all that is indented below it."""
    first = version.texts[index]
    if first.lstrip()[0] in "@#":
        return None
    depth, below = len(first) - len(first.lstrip()) + 1, version.texts[index + 1 : index + _LONGEST_STATEMENT]
    lines = [first, *takewhile(lambda line: line[:depth].isspace(), below)]
    return "\n".join(lines) if any(is_telling(line) and not line.endswith(":") for line in lines) else None


def contradictions(path: str, language: Language, versions: list[CountedFile]) -> Iterator[Unaccounted]:
    """Changes to one setting, or one new statement, that are too far apart for git to see a conflict."""
    base, ours, theirs, result = versions

    def purpose(version: CountedFile, index: int) -> tuple[str, str | None]:
        holder = version.holders[index]
        return holder, _setting(path, language, version.texts[index], holder) or _statement(version, index)

    def purposes(one: CountedFile, other: CountedFile) -> set[tuple[str, str | None]]:
        known = set(other.places)
        return {purpose(one, index) for index, place in enumerate(one.places) if place not in known}

    by_us, by_them = purposes(ours, base), purposes(theirs, base)
    shared = by_us & (by_them | purposes(base, theirs)) | by_them & purposes(base, ours)
    if not (keys := {key for key in shared if key[1]}):
        return
    wanted = {holder for holder, _ in keys}

    def by_purpose(version: CountedFile) -> dict[tuple[str, str | None], list[CountedItem]]:
        found = defaultdict(list)
        for index, item in enumerate(version.items):
            if version.holders[index] in wanted and (key := purpose(version, index)) in keys:
                found[key].append(item)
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


def rival_edits(versions: list[CountedFile]) -> Iterator[Unaccounted]:
    """A line that one side edited and the other deleted, or that each edited, so that the result has it twice."""
    base, ours, theirs, result = versions
    gone = Counter(base.places) - (Counter(ours.places) | Counter(theirs.places))
    if not gone:
        return
    written = [_new_lines(base, side) for side in (ours, theirs)]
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
        mine, other = (_closest(text, tuple(each[landmark])) for each in written)
        if mine and other and mine not in whole[1] and other not in whole[0]:
            if (landmark, mine) in kept and (landmark, other) in kept:
                yield Unaccounted("neither", "doubled", *kept[landmark, other][:2])
        elif mine and not written[1][landmark] and text not in whole[1] and (landmark, mine) in kept:
            yield Unaccounted("upstream", "restored", *kept[landmark, mine][:2])
        elif other and not written[0][landmark] and text not in whole[0] and (landmark, other) in kept:
            yield Unaccounted("fork", "restored", *kept[landmark, other][:2])


@lru_cache(maxsize=1024)
def _closest(line: str, others: tuple[str, ...]) -> str | None:
    return next(iter(get_close_matches(line, others, n=1)), None)


def _new_lines(base: CountedFile, side: CountedFile) -> dict[str, list[str]]:
    """By the landmark above them."""
    found, known = defaultdict(list), set(base.places)
    for place, item in zip(side.places, side.items, strict=True):
        if place not in known and not item.is_import:
            found[place[0]].append(item.text)
    return found
