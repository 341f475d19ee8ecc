"""The `when` of a case or an adjustment: a pattern for each of some values."""

import re
from collections.abc import Mapping

from syncbot.text.patterns import matches_whole

_SAME_AS = re.compile(r"<([\w-]+)>")
_NAMED_PART = re.compile(r"\(\?P<(\w+)>")


def names_tested(when: Mapping[str, str]) -> list[str]:
    return [*when, *(same[1] for pattern in when.values() if (same := _SAME_AS.fullmatch(pattern)))]


def names_of_parts(when: Mapping[str, str]) -> list[str]:
    return _NAMED_PART.findall(" ".join(when.values()))


def matched_parts(when: Mapping[str, str], values: Mapping[str, str]) -> dict[str, tuple[str, str]] | None:
    """None if a value does not fit. Otherwise each named group, with the name of its value and its text."""
    parts: dict[str, tuple[str, str]] = {}
    for name, pattern in when.items():
        text, same = values.get(name, ""), _SAME_AS.fullmatch(pattern)
        if text != values.get(same[1], "") if same else not matches_whole(pattern, text):
            return None
        if _NAMED_PART.search(pattern) and (match := re.fullmatch(pattern, text)):
            parts |= {group: (name, part) for group, part in match.groupdict("").items()}
    return parts
