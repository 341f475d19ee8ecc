"""What a ledger's entries claim, as plain values that one check judges for every ledger."""

from typing import Literal, NamedTuple

from syncbot.fork.ledgers import LedgerSpot

Referable = Literal["gap", "patch", "rule", "upstream commit", "pull request"]


class EntryKey(NamedTuple):
    """No other entry has this name in this group. Ledgers may share a group."""

    group: str
    name: str
    spot: LedgerSpot


class EntryReference(NamedTuple):
    """What is named exists; if not, that is an error."""

    to: Referable
    name: str | None
    spot: LedgerSpot


class Mention(NamedTuple):
    """The fork or upstream has the flag, or a path that fits the .gitignore pattern; if not, that is a warning."""

    of: Literal["path", "flag"]
    name: str
    spot: LedgerSpot
    as_of: str | None = None
    """It is not checked until the cutoff is later than this."""


Claim = EntryKey | EntryReference | Mention
