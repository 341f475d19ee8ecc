"""Pieces of messages that many modules share."""

import difflib
import re
from collections.abc import Iterable
from unicodedata import category

_LONGEST_EXCERPT = 100


def is_about_engines(text: str) -> bool:
    """For syncbot's own words. A fork that has no engine is not shown these."""
    return re.search(r"(?i)\b(?:engine|runtime|gpu)s?\b", text) is not None


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """`; did you mean ...?` when one of the known names is close, else nothing."""
    close = difflib.get_close_matches(wrong, sorted(known), n=1, cutoff=0.8)
    return f"; did you mean `{close[0]}`?" if close else ""


def excerpt(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= _LONGEST_EXCERPT else f"{flat[:_LONGEST_EXCERPT]}..."


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def first_few(items: Iterable[str], most: int) -> str:
    """`a, b and 3 more`."""
    listed = list(items)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def listing(names: Iterable[str], most: int = 16) -> str:
    """The first few of the distinct names, each in backticks."""
    return first_few((f"`{name}`" for name in dict.fromkeys(names)), most)


def printable(text: str, *, keep_layout: bool = False) -> str:
    """Text from a repository, made safe to show: control characters, invisible ones and stray bytes are spelt out.

    With `keep_layout`, newlines, tabs and all kinds of space stay.
    """
    if text.isprintable():
        return text

    def stays(character: str) -> bool:
        return character.isprintable() or (keep_layout and (character in "\n\t" or category(character) == "Zs"))

    return "".join(each if stays(each) else each.encode("unicode_escape").decode() for each in text)
