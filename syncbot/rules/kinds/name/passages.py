"""Finds the names that one paragraph, table, comment or message speaks of. A word swap must not make two into one."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from syncbot.rewrite.search import compiled
from syncbot.rules.kinds.name.legal import ascii_lower
from syncbot.text.language import COMMENT_LINE, Language
from syncbot.text.markdown import fences
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span, widened


def named_together(
    text: str, language: Language, code_map: Callable[[], CodeMap], words: re.Pattern[str]
) -> Iterator[list[Span]]:
    """For each passage, the whole names that hold one of the words, which are in lower case.

    A page's headings of one level are a passage.
    """
    passages: dict[object, list[Span]] = {}
    layout = _Layout(text, language, code_map)
    for match in words.finditer(ascii_lower(text)):
        start, end = widened(text, match.span(), r"(?:-?\w)*")
        if text.endswith(("/", ".", "@", "$"), 0, start) or compiled(r"/|\.\w").match(text, end):
            continue
        if (passage := layout.passage(start)) is not None:
            passages.setdefault(passage, []).append((start, end))
    return (spans for spans in passages.values() if len(spans) > 1)


class _Layout:
    def __init__(self, text: str, language: Language, code_map: Callable[[], CodeMap]) -> None:
        self._text, self._language, self._code_map = text, language, code_map
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self._paragraphs = [match.end() for match in re.finditer(r"\n[ \t\r]*+(?=\n)", text)]

    @cached_property
    def _comment_ends(self) -> list[int]:
        return [line for line in self._lines if not COMMENT_LINE.match(self._text, line)]

    @cached_property
    def _fence_edges(self) -> list[int]:
        return [edge for fence in fences(self._text) for edge in fence.whole] if self._language == "markdown" else []

    def passage(self, position: int) -> object:
        """The same value for all places in one passage, and None in Python code."""
        text, language = self._text, self._language
        line = self._lines[bisect_right(self._lines, position) - 1]
        paragraph = bisect_right(self._paragraphs, position)
        if language in ("markdown", "rst"):
            if (edges := bisect_right(self._fence_edges, position)) % 2:
                return "fence", edges
            heading = compiled("#+ ").match(text, line)
            return heading[0] if heading else paragraph
        token = self._code_map().token_at(position) if language == "python" else None
        if language == "python" and (token is None or self._code_map().is_code(position)):
            return None
        if token and token.kind == "string":
            return token.start, paragraph
        if COMMENT_LINE.match(text, line):
            return "comment", bisect_right(self._comment_ends, position)
        is_sentence = language == "text" and not compiled(r"[^\n]{0,300}?[=;{}]").match(text, line)
        return paragraph if is_sentence else ("line", line)
