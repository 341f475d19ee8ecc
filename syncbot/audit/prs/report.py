"""The result of auditing a range of upstream commits."""

from collections import Counter
from typing import Literal, get_args

import msgspec

from syncbot.formats.finding import Finding
from syncbot.ledgers.dispositions import Decision, Disposition

PrDisposition = Literal[Disposition, "waiting"]
"""That a pull request waits for a sync is computed, and no decision."""

DISPOSITIONS: tuple[Disposition, ...] = get_args(Disposition)
LACKING: tuple[Disposition, ...] = ("omitted", "partly-ported")


class FileEvidence(msgspec.Struct, kw_only=True, dict=True):
    """What became of one commit's change to one file."""

    path: str
    """Where the fork has the file, or should."""
    upstream_path: str
    disposition: PrDisposition
    detail: str
    found: int = 0
    """How many of the things that it added or moved are in the fork."""
    removed: int = 0
    """How many of those that it removed are not."""
    missing: list[str] = []
    """The first of the lines that the fork lacks, after `+`, still has, after `-`, or has not moved, after `~`."""
    superseded_by: list[str] = []
    rule: str | None = None
    gap: str | None = None
    kept_out_by: str | None = None
    """The `own` or excluding rule that holds back something which is still to be ported."""
    in_conflict: bool = False
    """The fork lacks the change while a conflict in this file is open."""

    def __post_init__(self) -> None:
        self.is_first_missing_the_detail = False  # not fields, so that they stay out of the JSON
        self.is_moot = False  # a rule holds the file back, but the change leaves nothing to port

    @property
    def is_owned_and_lacking(self) -> bool:
        return self.disposition == "held" and self.kept_out_by is not None

    @property
    def missing_besides_detail(self) -> list[str]:
        """What to list below `detail`."""
        return self.missing[1:] if self.is_first_missing_the_detail else self.missing


class PullRequest(msgspec.Struct, kw_only=True):
    """A squashed or merged pull request, or a direct commit."""

    commit: str
    pr: int | None
    label: str
    title: str
    author: str
    date: str
    merged: bool
    """Whether a sync or a pick has taken it."""
    disposition: PrDisposition
    """A person's decision if there is one, else the computed one."""
    computed: PrDisposition
    decision: Decision | None
    summary: str
    files: list[FileEvidence]

    @property
    def is_unsettled(self) -> bool:
        """What becomes of it depends on a conflict that is open, so a decision would come too early."""
        return self.decision is None and any(file.in_conflict for file in self.files)


class PrReport(msgspec.Struct, kw_only=True):
    version: int = 1
    old: str
    new: str
    judged_at: str
    """The upstream commit at which a change had to survive."""
    counts: dict[str, int] = {}
    prs: list[PullRequest]
    findings: list[Finding]

    def __post_init__(self) -> None:
        tally = Counter(pr.disposition for pr in self.prs)
        self.counts = {name: tally[name] for name in get_args(PrDisposition)}

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)
