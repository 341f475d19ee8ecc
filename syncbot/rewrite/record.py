"""What a translation returns."""

from typing import Literal

import msgspec

Action = Literal["changed", "dropped", "review", "held", "kept"]
"""`held` and `kept` leave upstream's text; `held` asks for review, as `review` does of a change."""


class Firing(msgspec.Struct, frozen=True):
    """One thing that one rule did. Lines are upstream's, counted from 1."""

    rule: str
    action: Action
    line: int
    last_line: int
    before: str
    after: str
    detail: str = ""


class Translation(msgspec.Struct, frozen=True):
    """A translated file."""

    data: bytes
    firings: tuple[Firing, ...] = ()
    origins: tuple[int, ...] | None = None
    """The upstream line behind each line; None when every line kept its number."""
    notes: tuple[str, ...] = ()
    """What could not be done for the file as a whole."""
    packages: tuple[str, ...] = ()
    """The imported packages that are renamed only if they are upstream's own."""

    def upstream_line(self, line: int) -> int:
        return self.origins[min(line, len(self.origins)) - 1] if self.origins else line

    def line_of(self, upstream_line: int) -> int:
        """The translated line that came from an upstream line, or the next one if that was dropped."""
        if not self.origins:
            return upstream_line
        later = (number for number, origin in enumerate(self.origins, 1) if origin >= upstream_line)
        return next(later, len(self.origins))
