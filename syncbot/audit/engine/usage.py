"""Tells a name that is used from one that is only talked about."""

import re
from functools import lru_cache
from typing import Literal

from syncbot.formats.finding import Severity
from syncbot.text.markdown import fences
from syncbot.text.source import SourceFile

Usage = Literal["code", "mention", "denial"]
"""Code runs, or is meant to be copied. A denial says that the name is absent, and so is right about a missing one."""

_TRIPLE_QUOTED = re.compile(r"""("{3}|'{3}).*?\1""", re.DOTALL)
_COMMENT = re.compile(r"(?:^|\s)#(?:\s|$|-)")
_ASSERTS_ABSENCE = re.compile(r"\bnot in\b|\bassert not\b|\bassertNotIn\b")
_DENIAL = re.compile(
    r"(?<!-)\b(?:no|not|never|nor|without|lacks?|drop(?:ped|s)?|removed|unsupported|invalid|instead of"
    r"|replaces?|formerly)\b(?!-)|n't\b|->|→|没有|不支持|不再|移除",
    re.IGNORECASE,
)
_END_OF_SENTENCE = re.compile(r"[.;!?]\s|。|\n(?![ \t#]*[\w(`])|\n(?=[ \t#]*--)")
_DENIAL_REACH = 80
_LONGEST_LINE = 400


def line_before(file: SourceFile, offset: int) -> str:
    """The line up to an offset. It is cut short, as a line of data can be megabytes long."""
    return file.text[max(0, offset - _LONGEST_LINE) : offset].rpartition("\n")[2]


def usage_at(file: SourceFile, start: int, end: int) -> Usage:
    """Where the text between these offsets stands."""
    before, after = line_before(file, start), file.text[end : end + _DENIAL_REACH].partition("\n")[0]
    if not _is_prose(file, start, before):
        return "denial" if file.language == "python" and _ASSERTS_ABSENCE.search(before + after) else "code"
    lead = file.text[max(0, start - _DENIAL_REACH) : start]
    sentence = f"{_END_OF_SENTENCE.split(lead)[-1]} {_END_OF_SENTENCE.split(after)[0]}"
    return "denial" if _DENIAL.search(sentence) else "mention"


def severity_at(place: Usage) -> Severity:
    return "error" if place == "code" else "warning"


def _is_prose(file: SourceFile, offset: int, before: str) -> bool:
    if _COMMENT.search(before):
        return True
    if file.language == "markdown":
        return file.line_at(offset) not in _fenced_lines(file)
    if file.language == "rst":
        return not before.startswith(" ") or "`" in before
    if file.language == "python":
        return "`" in before or any(offset in span for span in _docstrings(file))
    return False


@lru_cache(maxsize=1)
def _fenced_lines(file: SourceFile) -> set[int]:
    return {number for fence in fences(file.text) for number in fence.lines}


@lru_cache(maxsize=1)
def _docstrings(file: SourceFile) -> list[range]:
    """Triple-quoted strings that open the file or a block."""
    spans = []
    for match in _TRIPLE_QUOTED.finditer(file.text):
        previous = file.text[: match.start()].removesuffix("r").rstrip().rpartition("\n")[2]
        if not previous or previous.endswith(":") or previous.startswith("#"):
            spans.append(range(*match.span()))
    return spans
