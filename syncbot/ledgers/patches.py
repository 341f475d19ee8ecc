"""The patches that the fork applies to its engine, and what it decided about upstream's."""

import posixpath
from typing import Literal

from syncbot.formats.documents import Record
from syncbot.ledgers.fields import check_as_of, check_path
from syncbot.ledgers.ledger import Ledger
from syncbot.rules.fields import NonEmptyText

Standing = Literal["unknown", "not-submitted", "submitted", "merged", "declined", "local"]


class Patch(Record, kw_only=True):
    path: NonEmptyText
    reason: NonEmptyText
    order: int | None = None
    """Its place in the series. Without it, the Dockerfile's order counts."""
    pin: str | None = None
    """The release of the engine that it was written for."""
    owner: str | None = None
    gaps: list[str] = []
    standing: Standing = "unknown"
    """Where it stands with the engine's maintainers. `local`: it is not meant for them."""
    engine_prs: list[str] = []
    as_of: str | None = None
    """When this was true. Until the cutoff is later, the file need not exist."""

    def __post_init__(self) -> None:
        check_path(self.path)
        check_as_of(self.as_of)

    def is_named(self, name: str) -> bool:
        return name in (self.path, posixpath.basename(self.path))


class JudgedPatch(Record, kw_only=True):
    """One of upstream's engine patches that needs no gap."""

    path: NonEmptyText
    """Upstream's own path."""
    up_to: NonEmptyText
    """The upstream commit up to which it was read. A later change comes up again."""
    reason: NonEmptyText
    decided_by: NonEmptyText
    date: str | None = None


class Patches(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/patches.yaml"
    ORDER = 30

    dockerfile: str | None = None
    """The file that must copy and apply each patch; by default the one that pins the engine, or `Dockerfile`."""
    patches: list[Patch] = []
    judged: list[JudgedPatch] = []

    def __post_init__(self) -> None:
        if self.dockerfile:
            check_path(self.dockerfile)
