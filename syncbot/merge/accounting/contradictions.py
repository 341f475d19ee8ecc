"""Finds changes of the two sides that are each in the result, and cannot both be meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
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
            yield Unaccounted("upstream" if mine[key] else "fork", "restored", *items[0][:2], old[key][0].text)
