"""The approval queue: proposed changes to the fork's own code. Listing one does not approve it."""

import re
from collections.abc import Iterator
from typing import Literal

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.fields import check_id
from syncbot.ledgers.ledger import Ledger, LedgerEntry
from syncbot.rules.fields import NonEmptyText

ApprovalStatus = Literal["proposed", "approved", "rejected", "deferred", "done"]


class Approval(Record, kw_only=True):
    id: NonEmptyText
    place: NonEmptyText
    """A file or folder of the fork, or `FILE:LINE`."""
    proposal: NonEmptyText
    status: ApprovalStatus = "proposed"
    gap: str | None = None
    reason: str | None = None
    """Why it was decided so."""
    decided_by: str | None = None
    date: str | None = None

    def __post_init__(self) -> None:
        check_id(self.id)
        if self.status != "proposed" and not self.decided_by:
            raise InvalidValueError(f"{self.id} is {self.status}, but nobody decided that", "Add `decided_by: NAME`.")

    @property
    def path(self) -> str:
        return re.sub(r":\d+(-\d+)?$", "", self.place).strip("/")

    @property
    def is_settled(self) -> bool:
        return self.status in ("rejected", "done")

    def concerns(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.path}/")


class Approvals(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/approvals.yaml"
    ORDER = 70

    approvals: list[Approval] = []

    def concerning(self, path: str, upstream_path: str) -> Iterator[LedgerEntry]:
        for each in self.approvals:
            if each.concerns(path) and not each.is_settled:
                yield LedgerEntry("approval", each.id, each.status, each.proposal)
