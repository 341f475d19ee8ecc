"""Finds what the ledgers say about a file."""

from typing import Literal

import msgspec

from syncbot.fork.repository import Fork
from syncbot.ledgers.approvals import APPROVALS, Approvals
from syncbot.ledgers.divergences import DIVERGENCES, Divergences
from syncbot.ledgers.gaps import GAPS, Gaps


class LedgerEntry(msgspec.Struct, frozen=True):
    kind: Literal["gap", "divergence", "approval"]
    id: str
    """For a divergence, its path."""
    status: str
    text: str

    def __str__(self) -> str:
        name = self.kind if self.kind == "divergence" else f"{self.kind} {self.id}"
        return f"{name} ({self.status}): {self.text}"


class Lookup:
    """Reads the ledgers once, for any number of files."""

    def __init__(self, fork: Fork) -> None:
        self._gaps = fork.ledger(GAPS, Gaps)
        self._divergences = fork.ledger(DIVERGENCES, Divergences).divergences
        self._approvals = fork.ledger(APPROVALS, Approvals).approvals

    def concerning(self, path: str, upstream_path: str | None = None) -> list[LedgerEntry]:
        """The active gaps, the divergence and the unsettled approvals that name a file of the fork."""
        gaps = (gap for gap in self._gaps.walk() if gap.is_active and gap.concerns(path, upstream_path or path))
        divergences = (each for each in self._divergences if each.path == path)
        approvals = (each for each in self._approvals if each.concerns(path) and not each.is_settled)
        return [
            *(LedgerEntry("gap", gap.id, gap.status, gap.capability) for gap in gaps),
            *(
                LedgerEntry("divergence", path, f"accepted by {each.signed_off_by}", each.reason)
                for each in divergences
            ),
            *(LedgerEntry("approval", each.id, each.status, each.proposal) for each in approvals),
        ]
