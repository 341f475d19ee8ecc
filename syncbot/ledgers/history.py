"""The sync history. Its last entry holds the cutoff: the upstream commit that the fork has taken in."""

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.ledger import Ledger


class Sync(Record, kw_only=True):
    """A finished sync, or the adoption that `init` recorded."""

    cutoff: str
    """The upstream commit that the fork had reached afterwards."""
    previous: str | None = None
    """The upstream commit that the sync started from; absent for the adoption."""
    picked: str | None = None
    """For a merge of commits that did not follow on from the cutoff, where they ended. The cutoff stayed."""
    date: str | None = None
    fork: str | None = None
    """The fork's commit before the sync."""
    rules: str | None = None
    """The git tree id of the rules that it used; absent for the adoption."""


class History(Ledger, kw_only=True):
    """Every sync, oldest first."""

    FILE = ".syncbot/ledgers/history.yaml"
    ORDER = 10
    REQUIRED = True

    syncs: list[Sync]

    def __post_init__(self) -> None:
        if not self.syncs:
            raise InvalidValueError("the history records no cutoff", "Add `- cutoff: COMMIT` under `syncs`.")
