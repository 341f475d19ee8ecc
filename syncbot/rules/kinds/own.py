"""Finds the sections of a file that the fork owns."""

import re

from syncbot.rules.model import Section
from syncbot.text.markdown import headings
from syncbot.text.spans import Span


def find_section(text: str, section: Section) -> Span | None:
    """Where a section lies, or None if the text does not have both of its ends."""
    if section.heading:
        found = headings(text)
        for index, heading in enumerate(found):
            if heading.title == section.heading.strip("# "):
                ends = (each.offset for each in found[index + 1 :] if each.level <= heading.level)
                return heading.offset, next(ends, len(text))
        return None
    start = _line_matching(text, section.start, 0) if section.start else 0
    if start is None or not section.end:
        return None if start is None else (start, len(text))
    after_first = (text.find("\n", start) + 1 or len(text)) if section.start else 0
    end = _line_matching(text, section.end, after_first)
    return None if end is None else (start, end)


def count_sections(text: str, section: Section) -> int:
    """How many places fit a section's description. Only the first of them is the section."""
    if section.heading:
        return sum(heading.title == section.heading.strip("# ") for heading in headings(text))
    count = 0
    while text and (span := find_section(text, section)):
        count, text = count + 1, text[span[1] :] if section.start else ""
    return count


def _line_matching(text: str, pattern: str, position: int) -> int | None:
    match = re.compile(pattern, re.MULTILINE).search(text, position)
    return text.rfind("\n", 0, match.start()) + 1 if match else None
