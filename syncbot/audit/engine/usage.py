"""Tells a name that is used from one that is only talked about."""

import re
from functools import lru_cache
from typing import Literal

from syncbot.audit.engine import denials
from syncbot.formats.finding import Severity
from syncbot.text.markdown import fences
from syncbot.text.python.messages import is_in_a_message
from syncbot.text.python.tokens import CodeMap
from syncbot.text.source import SourceFile

Usage = Literal["code", "mention", "denial"]
"""Code runs, or is meant to be copied. A denial says that the name is absent, and so is right about a missing one."""

_COMMENT = re.compile(r"(?:^|\s)#(?:\s|$|-)")
_ASSERTS_ABSENCE = re.compile(r"\bnot in\b|\bassert not\b|\bassertNotIn\b")
_ASSERTION_REACH = 80
_LONGEST_LINE = 400


def line_before(file: SourceFile, offset: int) -> str:
    """The line up to an offset. It is cut short, as a line of data can be megabytes long."""
    return file.text[max(0, offset - _LONGEST_LINE) : offset].rpartition("\n")[2]


def usage_at(file: SourceFile, start: int, end: int) -> Usage:
    """Where the text between these offsets stands."""
    before, after = line_before(file, start), file.text[end : end + _ASSERTION_REACH].partition("\n")[0]
    if not _is_prose(file, start, before):
        return "denial" if file.language == "python" and _ASSERTS_ABSENCE.search(before + after) else "code"
    around = file.text[max(0, start - denials.REACH) : start], file.text[end : end + denials.REACH]
    return "denial" if denials.denies(*around) else "mention"


def flag_usage_at(file: SourceFile, start: int, end: int) -> Usage:
    """A flag in a help text or an error's message is not passed to anything."""
    usage = usage_at(file, start, end)
    return "mention" if usage == "code" and file.language == "python" and is_in_a_message(file.text, start) else usage


def severity_at(place: Usage) -> Severity:
    return "error" if place == "code" else "warning"


def _is_prose(file: SourceFile, offset: int, before: str) -> bool:
    if file.language == "python":
        return _is_python_prose(_code_map(file), offset, before)
    if _COMMENT.search(before):
        return True
    if file.language == "markdown":
        return file.line_at(offset) not in _fenced_lines(file)
    if file.language == "rst":
        return not before.startswith(" ") or "`" in before
    return False


def _is_python_prose(code: CodeMap, offset: int, before: str) -> bool:
    """A string may hold a message that quotes a name, or a script with comments of its own."""
    token = code.token_at(offset)
    if token is None or code.is_code(offset):
        return False
    within = before[max(0, len(before) - (offset - token.start)) :]
    return "`" in within or _COMMENT.search(within) is not None or code.is_commentary(token)


@lru_cache(maxsize=1)
def _fenced_lines(file: SourceFile) -> set[int]:
    return {number for fence in fences(file.text) for number in fence.lines}


@lru_cache(maxsize=1)
def _code_map(file: SourceFile) -> CodeMap:
    return CodeMap(file.text)
