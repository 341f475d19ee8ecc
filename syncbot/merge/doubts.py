"""What a merge asked a person to look at, as the history keeps it for the report and the review page."""

import posixpath
from collections.abc import Iterable, Sequence

from syncbot.fork.merge_report import Notice
from syncbot.fork.pending_merge import PendingMerge
from syncbot.formats.finding import Finding
from syncbot.ledgers.history import BroughtFinding, Doubt, History
from syncbot.rules.scope import is_within
from syncbot.text.wording import printable


def lasting_doubts(pending: PendingMerge, later: Sequence[Notice]) -> list[Doubt]:
    """`later` are those about how the conflicts were settled."""
    by_new_rules = {file.path for file in pending.report.files if "rules" in file.causes}

    def is_kept(notice: Notice) -> bool:
        if notice.rule and notice.text:  # what a rule did to upstream's new lines can be found again
            return notice.path in by_new_rules
        says_what_to_do_next = notice.path in pending.stages or is_within(notice.path, posixpath.dirname(History.FILE))
        return notice.action != "note" or not says_what_to_do_next

    return list(dict.fromkeys(map(as_doubt, filter(is_kept, (*pending.report.notices, *later)))))


def as_doubt(notice: Notice) -> Doubt:
    """Its line is left out, since that moves."""
    return Doubt(
        action=notice.action,
        path=printable(notice.path),
        rule=notice.rule,
        text=printable(notice.text, keep_layout=True),
        reason=printable(notice.reason, keep_layout=True),
        detail=printable(notice.detail, keep_layout=True),
        gap=notice.gap,
    )


def as_brought(finding: Finding) -> BroughtFinding:
    return BroughtFinding(check=finding.check, path=printable(finding.path), subject=printable(finding.subject))


def brought_findings(findings: Iterable[Finding]) -> list[BroughtFinding]:
    return list(dict.fromkeys(map(as_brought, findings)))
