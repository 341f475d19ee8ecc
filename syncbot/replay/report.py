"""What a replay found. This is the JSON that `rules replay` prints."""

from typing import Literal

import msgspec

from syncbot.replay.past import Source

ReplayOutcome = Literal["exact", "differs", "conflict"]


class LostLine(msgspec.Struct, frozen=True):
    """A line that one side brought and the maintainers kept, and that the merged file holds nowhere."""

    line: int
    """In the maintainers' file."""
    text: str
    side: Literal["fork", "upstream"]


class FileScore(msgspec.Struct, kw_only=True):
    path: str
    status: ReplayOutcome
    is_identical: bool = False
    """Exact to the byte, and not only up to layout."""
    conflicts: int = 0
    lost: list[LostLine] = []
    is_unparsable: bool = False
    resolvers: list[str] = []
    held: str | None = None
    diff: str | None = None
    """From the merged file to the maintainers', where it was asked for."""


class Miss(msgspec.Struct, frozen=True):
    """A place where the maintainers did not do as a rule does."""

    path: str
    text: str


class RuleScore(msgspec.Struct):
    """A rule, over the lines that upstream added in the sync; or over the files, for one that settles files whole."""

    rule: str
    agreed: int = 0
    missed: list[Miss] = []


class Totals(msgspec.Struct, kw_only=True):
    files: int
    exact: int
    differs: int
    conflict: int
    """Files with a conflict."""
    blocks: int
    lost: int
    unparsable: int


class Replay(msgspec.Struct, kw_only=True):
    old: str
    new: str
    before: str
    after: str
    source: Source
    """Where the sync's four commits came from."""
    totals: Totals
    files: list[FileScore]
    rules: list[RuleScore]

    @property
    def is_harmful(self) -> bool:
        """Conflicts and differences come before a person's eyes; a lost line or a broken file need not."""
        return bool(self.totals.lost or self.totals.unparsable)
