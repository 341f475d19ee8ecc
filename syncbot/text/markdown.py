"""Reads Markdown."""

import re
from collections.abc import Iterator


def headings(text: str) -> Iterator[tuple[int, int, str]]:
    """The offset, level and title of each Markdown heading outside code fences."""
    in_fence = False
    for match in re.finditer(r"(?m)^(?:[ \t]*(?:```|~~~).*|(#{1,6})[ \t]+(.*))", text):
        if not match[1]:
            in_fence = not in_fence
        elif not in_fence:
            yield match.start(), len(match[1]), match[2].strip(" \t\r#")
