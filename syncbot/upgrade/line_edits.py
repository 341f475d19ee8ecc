"""An edit within one line, which holds for the file as git stores it and as it is checked out."""

from collections.abc import Iterable
from typing import NamedTuple

from syncbot.errors import SyncbotError
from syncbot.system.encoding import decode, encode


class LineEdit(NamedTuple):
    path: str
    line: int
    old: str
    occurrence: int
    """How many times the line has that text before the place."""
    new: str

    @classmethod
    def at(cls, path: str, number: int, line: str, span: tuple[int, int], new: str) -> "LineEdit":
        old = line[slice(*span)]
        return cls(path, number, old, line.count(old, 0, span[0]), new)


def with_edits(data: bytes, edits: Iterable[LineEdit]) -> bytes:
    lines = decode(data).split("\n")
    for edit in sorted(set(edits), key=lambda each: -each.occurrence):
        parts = lines[edit.line - 1].split(edit.old) if edit.line <= len(lines) else []
        if len(parts) < edit.occurrence + 2:
            raise SyncbotError(
                f"git stores this file without the `{edit.old}` that the checkout has",
                "Change the line by hand, and commit that.",
                file=edit.path,
                line=edit.line,
            )
        split = edit.occurrence + 1
        lines[edit.line - 1] = edit.old.join(parts[:split]) + edit.new + edit.old.join(parts[split:])
    return encode("\n".join(lines))
