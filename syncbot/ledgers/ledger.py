"""What every ledger is: one YAML file, read as one struct."""

from collections.abc import Iterable
from typing import ClassVar

import msgspec

from syncbot.formats.documents import Record


class LedgerEntry(msgspec.Struct, frozen=True):
    """What a ledger says about a file."""

    kind: str
    id: str
    """For a divergence, its path."""
    status: str
    text: str

    def __str__(self) -> str:
        name = self.kind if self.kind == "divergence" else f"{self.kind} {self.id}"
        return f"{name} ({self.status}): {self.text}"


class Ledger(Record, kw_only=True):
    FILE: ClassVar[str]
    """Its path from the fork's top folder."""
    ORDER: ClassVar[int] = 100
    """Where it comes when ledgers are listed, lowest first."""
    REQUIRED: ClassVar[bool] = False
    """Otherwise a missing file is an empty ledger."""

    version: int

    def concerning(self, path: str, upstream_path: str) -> Iterable[LedgerEntry]:
        """The entries that `explain` and a conflict show for a file. Only the ledgers in this package are asked."""
        return ()
