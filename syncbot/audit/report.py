"""The result of auditing the whole tree."""

from collections import Counter
from typing import get_args

import msgspec

from syncbot.audit.fixes import Fix
from syncbot.audit.parity.classes import STATUSES, PathClass
from syncbot.formats.finding import Finding, Severity


class Report(msgspec.Struct, kw_only=True):
    version: int = 1
    cutoff: str
    since: str | None = None
    """With it, `findings` and `paths` hold only what is new or changed after that commit of the fork."""
    counts: dict[str, int] = {}
    """Of open findings by severity, of accepted ones, and of paths by class."""
    findings: list[Finding]
    accepted: list[Finding]
    paths: list[PathClass]
    fixes: list[Fix] = []
    causes: dict[str, int] = {}
    """How many open errors and warnings have each cause, the most first."""

    def __post_init__(self) -> None:
        causes = Counter(each.cause for each in self.findings if each.cause and each.severity != "note")
        self.causes = dict(causes.most_common())
        tally = Counter([*(each.severity for each in self.findings), *(each.status for each in self.paths)])
        self.counts = {name: tally[name] for name in get_args(Severity)} | {"accepted": len(self.accepted)}
        self.counts |= {status: tally[status] for status in STATUSES}
