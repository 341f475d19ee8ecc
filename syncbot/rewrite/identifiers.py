"""Where a name starts in any text, and whether it is free."""

import re
from collections import Counter
from collections.abc import Mapping


def follows_a_name(text: str, position: int) -> bool:
    """The letter of an escape such as `\\n` is no name."""
    previous = text[position - 1 : position]
    return previous.isascii() and (previous.isalnum() or previous == "_") and text[position - 2 : position - 1] != "\\"


def onto_taken_names(renamed: Mapping[str, str], text: str) -> set[str]:
    """The old names whose new one is in the text already, or is the new name of another too."""
    counts = Counter(renamed.values())
    return {
        old
        for old, new in renamed.items()
        if old != new and (counts[new] > 1 or (new in text and re.search(rf"\b{re.escape(new)}\b", text)))
    }
