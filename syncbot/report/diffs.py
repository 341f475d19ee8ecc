"""Lays two versions of a file side by side."""

from collections.abc import Iterator
from itertools import zip_longest

from syncbot.text import lines
from syncbot.text.source import SourceFile

Row = tuple[str, int | None, str, int | None, str]
"""`same`, `changed` or `gap`, then the number and text of the line on each side."""

_CONTEXT = 3
_MOST_ROWS = 1500
_LONGEST_LINE = 600


def side_by_side(left: SourceFile | None, right: SourceFile | None) -> list[Row]:
    """An absent file is empty. A very long comparison is cut off, and says so."""
    if any(file and file.language == "binary" for file in (left, right)):
        return [_gap("A binary file or a link.")]
    old, new = ([line.rstrip("\n") for line in lines.split(file.text)] if file else [] for file in (left, right))
    rows = list(_rows(old, new))
    if len(rows) > _MOST_ROWS:
        return [*rows[:_MOST_ROWS], _gap(f"{len(rows) - _MOST_ROWS} more rows are not shown.")]
    return rows or [_gap("Only the mode or the line ends differ.")]


def _gap(text: str) -> Row:
    return "gap", None, text, None, ""


def _rows(old: list[str], new: list[str]) -> Iterator[Row]:
    def row(kind: str, left: int | None, right: int | None) -> Row:
        return kind, *_side(old, left), *_side(new, right)

    changes = lines.hunks(old, new)
    shown = 0
    for index, hunk in enumerate(changes):
        start = max(shown, hunk.start - _CONTEXT)
        if start > shown:
            yield _gap(f"{start - shown} equal lines")
        yield from (row("same", at, at + hunk.new_start - hunk.start) for at in range(start, hunk.start))
        pairs = zip_longest(range(hunk.start, hunk.end), range(hunk.new_start, hunk.new_end))
        yield from (row("changed", left, right) for left, right in pairs)
        shown = min(hunk.end + _CONTEXT, changes[index + 1].start if index + 1 < len(changes) else len(old))
        yield from (row("same", at, at + hunk.new_end - hunk.end) for at in range(hunk.end, shown))


def _side(text: list[str], index: int | None) -> tuple[int | None, str]:
    if index is None:
        return None, ""
    return index + 1, text[index] if len(text[index]) <= _LONGEST_LINE else f"{text[index][:_LONGEST_LINE]}..."
