"""Reads and edits a fork's ledgers."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from syncbot.formats import documents, editing
from syncbot.formats.documents import Document, Location
from syncbot.formats.finding import Finding, Severity
from syncbot.ledgers import ledger_formats
from syncbot.ledgers.ledger import Ledger, LedgerEntry

T = TypeVar("T")
L = TypeVar("L", bound=Ledger)


class LedgerSpot(NamedTuple):
    """Where a value stands in a ledger."""

    document: Document
    location: Location = ()

    def at(self, *steps: str | int) -> "LedgerSpot":
        return LedgerSpot(self.document, (*self.location, *steps))

    def each(self, key: str, entries: Iterable[T]) -> Iterator[tuple[T, "LedgerSpot"]]:
        """The entries of the list under a key, each with its spot."""
        return ((entry, self.at(key, index)) for index, entry in enumerate(entries))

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
    """Each ledger is read when it is first used, and again only after `edit`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._loaded: dict[type[Ledger], tuple[Any, Document]] = {}

    def _load(self, shape: type[L]) -> tuple[L, Document]:
        if shape not in self._loaded:
            path = self._root / shape.FILE
            is_read = shape.REQUIRED or path.exists()
            document = documents.read(path, shape.FILE) if is_read else documents.parse(b"", shape.FILE)
            self._loaded[shape] = document.convert(shape), document
        return self._loaded[shape]

    def read(self, shape: type[L]) -> L:
        return self._load(shape)[0]

    def top(self, shape: type[Ledger]) -> LedgerSpot:
        """The spot of a whole ledger, from which those of its entries are reached."""
        return LedgerSpot(self._load(shape)[1])

    def edit(self, shape: type[Ledger], change: Callable[[Any], object]) -> None:
        """`change` alters the file's lists and mappings in place, so that comments and order stay."""
        editing.edit(self._root / shape.FILE, shape, change, shape.FILE)
        self._loaded.pop(shape, None)

    def concerning(self, path: str, upstream_path: str | None = None) -> list[LedgerEntry]:
        """What the ledgers say about a file of the fork."""
        # The others are not read, so that a fault in one of them does not stop a merge.
        shapes = (shape for shape in ledger_formats() if shape.concerning is not Ledger.concerning)
        return [entry for shape in shapes for entry in self.read(shape).concerning(path, upstream_path or path)]
