"""What the fork does on purpose: accepted divergences of whole files, and accepted findings of the audit.

Each entry holds a digest of the content on both sides, and stops counting when either changes.
"""

from collections.abc import Iterator

from syncbot.formats.documents import Record
from syncbot.formats.finding import Severity
from syncbot.ledgers.ledger import Ledger, LedgerEntry
from syncbot.system.cache import digest
from syncbot.system.encoding import with_bytes_restored

NOTHING = "none"
"""The digest of a side that has no content."""

_DIGEST_LENGTH = 12


def content_digest(content: bytes | str | None) -> str:
    """What an entry stores of one side. Line ends are ignored, so that it is the same in every checkout."""
    if content is None:
        return NOTHING
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    return digest(data.replace(b"\r\n", b"\n"))[:_DIGEST_LENGTH]


class Divergence(Record, kw_only=True):
    """A file that differs from the mirror on purpose, or is left out. Its faults are still reported."""

    path: str
    """A byte that is not UTF-8 is written as `\\udcXX`."""
    reason: str
    signed_off_by: str
    date: str | None = None
    fork: str
    """The digest of the fork's file."""
    mirror: str
    """The digest of the mirror's file."""
    same_mode: bool = False
    """Both files or neither were executable, so the entry does not cover a lost executable bit."""

    def __post_init__(self) -> None:
        self.path = with_bytes_restored(self.path)

    def changed_sides(self, fork: bytes | None, mirror: bytes | None) -> list[str]:
        """Which of `fork` and `upstream` no longer have what was accepted."""
        sides = {"fork": (self.fork, fork), "upstream": (self.mirror, mirror)}
        return [side for side, (accepted, content) in sides.items() if accepted != content_digest(content)]


class AcceptedFinding(Record, kw_only=True):
    """A finding that no longer fails the audit. Edits elsewhere in its file leave it accepted."""

    check: str
    path: str
    subject: str = ""
    reason: str
    signed_off_by: str
    date: str | None = None
    gap: str | None = None
    """It is accepted only until this gap is closed, native or deleted."""
    fork: str
    """The digest of the fork's line."""
    mirror: str
    """The digest of the mirror's text that the finding is about."""
    count: int = 1
    """How many equal findings it covers. One more is reported."""
    severity: Severity = "error"
    """A warning that was accepted comes up again as an error."""
    occurrences: str | None = None
    """A digest of each line that it covers, with the function or section around it. Without this, any place will do."""
    neighbours: str = ""
    """Digests of the lines beside those findings. They tell equal findings apart."""


class Divergences(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/divergences.yaml"
    ORDER = 40

    divergences: list[Divergence] = []
    findings: list[AcceptedFinding] = []

    def concerning(self, path: str, upstream_path: str) -> Iterator[LedgerEntry]:
        for each in self.divergences:
            if each.path == path:
                yield LedgerEntry("divergence", path, f"accepted by {each.signed_off_by}", each.reason)
