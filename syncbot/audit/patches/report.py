"""The result of auditing the engine patches."""

from typing import Literal

import msgspec

from syncbot.audit.patches.applying import HunkResult
from syncbot.audit.patches.uncovered import Uncovered
from syncbot.formats.finding import Finding

Verdict = Literal["applies", "already-upstream", "partly-upstream", "conflicts", "unreadable"]


class PatchState(msgspec.Struct, kw_only=True):
    """A patch of the fork, of its ledger, or of both."""

    path: str
    present: bool
    in_ledger: bool
    reason: str | None = None
    owner: str | None = None
    pin: str | None = None
    standing: str = "unknown"
    engine_prs: list[str] = []
    gaps: list[str] = []
    as_of: str | None = None
    applied: bool | None = None
    """Whether the Dockerfile copies and applies it; None if there is no Dockerfile or no such patch."""


class PatchResult(msgspec.Struct, kw_only=True):
    path: str
    status: Verdict
    hunks: list[HunkResult]


class SeriesTrial(msgspec.Struct, kw_only=True):
    """The series, applied to one source of the engine."""

    source: str
    release: str | None
    patches: list[PatchResult]


class PatchReport(msgspec.Struct, kw_only=True):
    version: int = 1
    pin: str | None
    dockerfile: str | None
    patches: list[PatchState]
    """In the order of the series."""
    trials: list[SeriesTrial]
    uncovered: list[Uncovered]
    findings: list[Finding]

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)
