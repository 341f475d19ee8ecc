"""Finds the entries of a changelog, and its head: the entries above the first that both sides share."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from syncbot.rules.kinds.release.forms import lines_like
from syncbot.text.language import language_of
from syncbot.text.markdown import headings
from syncbot.text.spans import Span

_UNRELEASED = re.compile(r"(?im)^(?:#+ +)?[\[(]?unreleased\b[^\w\n]*(?:changes|\S+\))?[ \t\r]*$")


class Entry(NamedTuple):
    release: str
    start: int
    text: str


class Changelog:
    """`forms` describe the headings. A section of unreleased changes above them counts with the entries."""

    def __init__(self, path: str, text: str, forms: Sequence[str]) -> None:
        self.text = text
        releases = {line.start: line.values[0] for form in forms for line in lines_like(form, text)}
        starts = sorted(releases)
        self.span: Span | None = None
        """Where all the entries lie."""
        self.entries: list[Entry] = []
        if not starts:
            return
        unreleased = _UNRELEASED.search(text, 0, starts[0])
        first = unreleased.start() if unreleased else starts[0]
        end = _end_of_page_part(text, starts) if language_of(path, text) == "markdown" else len(text)
        starts = [start for start in starts if start < end]
        self.span = first, end
        self.entries = [
            Entry(releases[start].text + releases[start].suffix, start, text[start:stop])
            for start, stop in zip(starts, [*starts[1:], end], strict=True)
        ]

    def head(self, shared: str | None) -> Span | None:
        """The entries above the release `shared`; without one, all of them. None unless it is there just once."""
        if self.span is None or shared is None:
            return self.span
        starts = [entry.start for entry in self.entries if entry.release == shared]
        return (self.span[0], starts[0]) if len(starts) == 1 else None

    def first_shared_with(self, other: "Changelog") -> str | None:
        """The newest release whose entry reads the same in both. Two projects may use one number for two releases."""
        others = {entry.text.strip() for entry in other.entries}
        return next((entry.release for entry in self.entries if entry.text.strip() in others), None)


def _end_of_page_part(text: str, starts: list[int]) -> int:
    """On a page, the entries end at the next heading of their rank that is not one of them."""
    found = headings(text)
    level = min((heading.level for heading in found if heading.offset in starts), default=6)
    others = (each.offset for each in found if each.level <= level and each.offset not in starts)
    return next((offset for offset in others if offset > starts[0]), len(text))
