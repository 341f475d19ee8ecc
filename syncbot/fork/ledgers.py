"""All of a fork's ledgers, each read once and only when it is used."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from syncbot.fork.repository import Fork
from syncbot.formats import documents
from syncbot.formats.documents import Document, Location
from syncbot.formats.finding import Finding, Severity
from syncbot.ledgers.approvals import APPROVALS, Approvals
from syncbot.ledgers.dispositions import DISPOSITIONS, Dispositions
from syncbot.ledgers.divergences import DIVERGENCES, Divergences
from syncbot.ledgers.gaps import GAPS, Gap, Gaps
from syncbot.ledgers.history import HISTORY, History
from syncbot.ledgers.patches import PATCHES, Patches
from syncbot.ledgers.runs import RUNS, Runs
from syncbot.ledgers.sign_offs import SIGN_OFFS, SignOffs
from syncbot.ledgers.suites import SUITES, Suites

SHAPES: dict[str, type] = {
    HISTORY: History,
    GAPS: Gaps,
    PATCHES: Patches,
    DIVERGENCES: Divergences,
    SIGN_OFFS: SignOffs,
    DISPOSITIONS: Dispositions,
    APPROVALS: Approvals,
    SUITES: Suites,
    RUNS: Runs,
}

T = TypeVar("T")


class LedgerSpot(NamedTuple):
    """Where a value stands in a ledger."""

    document: Document
    location: Location

    def at(self, *steps: str | int) -> "LedgerSpot":
        return LedgerSpot(self.document, (*self.location, *steps))

    def each(self, entries: Iterable[T]) -> Iterator[tuple[T, "LedgerSpot"]]:
        """The entries of the list that stands here, each with its place."""
        return ((entry, self.at(index)) for index, entry in enumerate(entries))

    def finding(self, check: str, *, severity: Severity, message: str, subject: str) -> Finding:
        return Finding(
            check=check,
            severity=severity,
            path=self.document.name,
            line=self.document.line(*self.location),
            message=message,
            subject=subject,
        )


class Ledgers:
    """A ledger that does not exist is empty."""

    def __init__(self, fork: Fork) -> None:
        self._root = fork.root
        self._documents: dict[str, Document] = {}

    def _document(self, name: str) -> Document:
        if name not in self._documents:
            path = self._root / name
            self._documents[name] = documents.read(path, name) if path.exists() else documents.parse(b"", name)
        return self._documents[name]

    def read(self, name: str, shape: type[T]) -> T:
        return self._document(name).convert(shape)

    def place(self, name: str, *location: str | int) -> LedgerSpot:
        return LedgerSpot(self._document(name), location)

    def placed_gaps(self) -> Iterator[tuple[Gap, LedgerSpot]]:
        """Every gap and sub-item, with where it is written."""

        def walk(gaps: list[Gap], holder: LedgerSpot) -> Iterator[tuple[Gap, LedgerSpot]]:
            for gap, place in holder.each(gaps):
                yield gap, place
                yield from walk(gap.items, place.at("items"))

        return walk(self.gaps.gaps, self.place(GAPS, "gaps"))

    @cached_property
    def gaps(self) -> Gaps:
        return self.read(GAPS, Gaps)

    @cached_property
    def patches(self) -> Patches:
        return self.read(PATCHES, Patches)

    @cached_property
    def divergences(self) -> Divergences:
        return self.read(DIVERGENCES, Divergences)

    @cached_property
    def sign_offs(self) -> SignOffs:
        return self.read(SIGN_OFFS, SignOffs)

    @cached_property
    def dispositions(self) -> Dispositions:
        return self.read(DISPOSITIONS, Dispositions)

    @cached_property
    def approvals(self) -> Approvals:
        return self.read(APPROVALS, Approvals)

    @cached_property
    def suites(self) -> Suites:
        return self.read(SUITES, Suites)

    @cached_property
    def runs(self) -> Runs:
        return self.read(RUNS, Runs)
