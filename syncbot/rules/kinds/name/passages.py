"""Finds the names that one paragraph, table, comment or message speaks of. A word swap must not make two into one."""

import re
from collections.abc import Callable, Iterator

from syncbot.rewrite.search import compiled
from syncbot.rules.kinds.name.legal import ascii_lower
from syncbot.text.language import COMMENT_LINE, Language
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span, widened

_REACH = 5000


def named_together(
    text: str, language: Language, code_map: Callable[[], CodeMap], words: re.Pattern[str]
) -> Iterator[list[Span]]:
    """For each passage, the whole names that hold one of the words, which are in lower case.

    A page's headings of one level are a passage.
    """
    passages: dict[object, list[Span]] = {}
    for match in words.finditer(ascii_lower(text)):
        start, end = widened(text, match.span(), r"(?:-?\w)*")
        if text.endswith(("/", ".", "@", "$"), 0, start) or compiled(r"/|\.\w").match(text, end):
            continue
        if (passage := _passage(text, language, code_map, start)) is not None:
            passages.setdefault(passage, []).append((start, end))
    return (spans for spans in passages.values() if len(spans) > 1)


def _passage(text: str, language: Language, code_map: Callable[[], CodeMap], position: int) -> object:
    """The same value for all places in one passage, and None in code."""
    first = max(0, position - _REACH)
    line = max(first, text.rfind("\n", first, position) + 1)
    if language == "markdown" and (heading := compiled("#+ ").match(text, line)):
        return heading[0]
    if language in ("markdown", "rst"):
        return _paragraph(text, first, position)
    token = code_map().token_at(position) if language == "python" else None
    if language == "python" and (token is None or code_map().is_code(position)):
        return None
    if token and token.kind == "string":
        return token.start, max(token.start, _paragraph(text, first, position))
    if COMMENT_LINE.match(text, line):
        while line > first and COMMENT_LINE.match(text, above := text.rfind("\n", 0, line - 1) + 1):
            line = above
        return line
    if language == "text" and not compiled(r"[^\n]{0,300}?[=;{}]").match(text, line):
        return _paragraph(text, first, position)
    return token.start if token else (line, line)


def _paragraph(text: str, first: int, position: int) -> int:
    return max(text.rfind("\n\n", first, position), text.rfind("\n\r\n", first, position))
