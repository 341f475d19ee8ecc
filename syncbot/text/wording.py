"""Pieces of messages that several checks share."""

import difflib
from collections.abc import Iterable

_LONGEST_EXCERPT = 100


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """`; did you mean ...?` when one of the known names is close, else nothing."""
    close = difflib.get_close_matches(wrong, sorted(known), n=1, cutoff=0.8)
    return f"; did you mean `{close[0]}`?" if close else ""


def excerpt(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= _LONGEST_EXCERPT else f"{flat[:_LONGEST_EXCERPT]}..."


def listing(names: Iterable[str], most: int = 16) -> str:
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(f"`{name}`" for name in distinct[:most])
    return shown if len(distinct) <= most else f"{shown} and {len(distinct) - most} more"


def printable(text: str) -> str:
    """Text from a repository with its control characters and stray bytes spelt out, so that it is safe to show."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
