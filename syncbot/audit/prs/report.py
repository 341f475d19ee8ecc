"""The result of auditing a range of upstream commits."""

from collections import Counter
from typing import get_args

import msgspec

from syncbot.formats.finding import Finding
from syncbot.ledgers.dispositions import Decision, Disposition

DISPOSITIONS: tuple[Disposition, ...] = get_args(Disposition)
LACKING: tuple[Disposition, ...] = ("omitted", "partly-ported")


class FileEvidence(msgspec.Struct, kw_only=True, dict=True):
    """What became of one commit's change to one file."""

    path: str
    """Where the fork has the file, or should."""
    upstream_path: str
    disposition: Disposition
    detail: str
    found: int = 0
    """How many of the things that it added are in the fork."""
    removed: int = 0
    """How many of those that it removed are not."""
    missing: list[str] = []
    """The first of the lines that the fork lacks, after `+`, or still has, after `-`."""
    superseded_by: list[str] = []
    rule: str | None = None
    gap: str | None = None

    def __post_init__(self) -> None:
        self.is_first_missing_the_detail = False  # not a field, so that it stays out of the JSON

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
    """Whether a sync has passed it."""
    disposition: Disposition
    """A person's decision if there is one, else the computed one."""
    computed: Disposition
    decision: Decision | None
    summary: str
    files: list[FileEvidence]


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
        self.counts = {name: tally[name] for name in DISPOSITIONS}

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)
