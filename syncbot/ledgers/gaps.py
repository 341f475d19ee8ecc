"""Feature gaps: what upstream can do through its engine, and the fork cannot through its own."""

from collections.abc import Iterator
from typing import Literal

from syncbot.formats.documents import Record
from syncbot.ledgers.fields import check_as_of, check_id, check_patterns, names_any
from syncbot.ledgers.ledger import Ledger, LedgerEntry
from syncbot.rules.fields import NonEmptyText

GapStatus = Literal["open", "partial", "carried", "native", "closed"]


class GapReview(Record, kw_only=True):
    """What a person last checked a gap against."""

    upstream: str
    """The newest upstream commit that they saw."""
    engine: str | None = None
    """The newest release of the engine that had a snapshot."""
    by: str | None = None
    date: str | None = None
    reason: str | None = None


class Gap(Record, kw_only=True):
    """A gap, or a sub-item of one."""

    id: NonEmptyText
    capability: NonEmptyText
    status: GapStatus = "open"
    """`carried`: a patch provides it; `partial`: only in part; `native`: the engine turned out to do it."""
    reason: str | None = None
    """Why the fork lacks it."""
    evidence: list[str] = []
    engine_prs: list[str] = []
    """The engine's pull requests that would close it."""
    patches: list[str] = []
    """The fork's engine patches that provide it, by file name or path."""
    flags: list[str] = []
    """The flags that it blocks."""
    tests: list[str] = []
    """The tests that it keeps out of CI, as in .gitignore."""
    paths: list[str] = []
    """The other files that wait on it, upstream's engine patches among them, as in .gitignore."""
    look_for: list[str] = []
    """Globs for flags, fields, values, variables, routes or modules that may close it when the engine gains them."""
    as_of: str | None = None
    """When this was true. Until the cutoff is later, files that it names need not exist."""
    reviewed: GapReview | None = None
    items: list["Gap"] = []

    def __post_init__(self) -> None:
        check_id(self.id)
        check_as_of(self.as_of)
        check_patterns([*self.tests, *self.paths])

    @property
    def is_active(self) -> bool:
        """A gap that a patch fills still counts, since the patch must be maintained."""
        return self.status not in ("native", "closed")

    @property
    def is_blocking(self) -> bool:
        """Whether the fork lacks the capability today."""
        return self.status in ("open", "partial")

    def concerns(self, *spellings: str) -> bool:
        """Whether it names a file, under the fork's path or upstream's."""
        return names_any(self.paths, spellings) or names_any(self.tests, spellings)

    def walk(self) -> Iterator["Gap"]:
        """The gap and its sub-items, at any depth."""
        yield self
        for item in self.items:
            yield from item.walk()


class Gaps(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/gaps.yaml"
    ORDER = 20

    gaps: list[Gap] = []

    def walk(self) -> Iterator[Gap]:
        for gap in self.gaps:
            yield from gap.walk()

    def get(self, gap_id: str) -> Gap | None:
        return next((gap for gap in self.walk() if gap.id == gap_id), None)

    def blocking(self, *spellings: str) -> Gap | None:
        """The open gap that a file waits on."""
        return next((gap for gap in self.walk() if gap.is_blocking and gap.concerns(*spellings)), None)

    def ending(self, gap_id: str) -> str | None:
        """What became of a gap that counts no longer, to follow its id in a sentence. None while it is active."""
        gap = self.get(gap_id)
        return "is not in the ledger of gaps" if gap is None else None if gap.is_active else f"is now {gap.status}"

    def closed_ids(self) -> set[str]:
        return {gap.id for gap in self.walk() if not gap.is_active}

    def concerning(self, path: str, upstream_path: str) -> Iterator[LedgerEntry]:
        for gap in self.walk():
            if gap.is_active and gap.concerns(path, upstream_path):
                yield LedgerEntry("gap", gap.id, gap.status, gap.capability)
