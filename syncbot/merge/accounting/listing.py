"""Writes the entry that lists what a result is without, for one side of one file."""

from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix
from typing import Literal

from syncbot.ledgers.history import DroppedChanges
from syncbot.text.lines import hunks
from syncbot.text.wording import excerpt, printable

_LINES_KEPT = 40
_LEAD = 40


def dropped_entry(
    path: str, side: Literal["upstream", "fork"], changes: Sequence[tuple[str, str]], *, by: str, reason: str
) -> Iterator[DroppedChanges]:
    """Each change is a sign and a line. Without any there is no entry."""
    if changes:
        kept = [f"{sign} {printable(excerpt(line))}" for sign, line in changes[:_LINES_KEPT]]
        yield DroppedChanges(path=printable(path), side=side, by=by, reason=reason, count=len(changes), lines=kept)


def dropped_edits(path: str, edits: Iterable[tuple[str, str]], *, by: str, reason: str) -> Iterator[DroppedChanges]:
    """Each edit is some text before and after upstream changed it."""
    changes = []
    for before, after in edits:
        old, new = before.split("\n"), after.split("\n")
        for start, end, new_start, new_end in hunks(old, new):
            hunk = [*(("-", line) for line in old[start:end]), *(("+", line) for line in new[new_start:new_end])]
            # A long line is cut when it is listed, and what differs must still show.
            cut = len(commonprefix([line for _, line in hunk])) - _LEAD if len(hunk) > 1 else 0  # noqa: RUF071
            changes += [(sign, f"...{line[cut:]}" if cut > 0 else line) for sign, line in hunk if line.strip()]
    return dropped_entry(path, "upstream", changes, by=by, reason=reason)
