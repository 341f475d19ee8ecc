"""The findings of the audit, the ledgers and the patches, each with the line that shows it or the reason for none."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, get_args

import msgspec

from syncbot.audit.checks import ACCEPTANCE_FINDINGS, AUDIT_FINDINGS
from syncbot.audit.checks.conflicts import must_be_resolved
from syncbot.audit.patches.audit import PATCH_FINDINGS
from syncbot.audit.report import Report
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding, Severity
from syncbot.ledgers.divergences import Divergences
from syncbot.ledgers.history import Sync
from syncbot.report.new_errors import brought_by
from syncbot.report.page.files import PageFile
from syncbot.report.page.texts import TextStore, lines_of
from syncbot.review.checks import LEDGER_FINDINGS
from syncbot.text.wording import printable

MEANINGS = {**PATCH_FINDINGS, **LEDGER_FINDINGS, **AUDIT_FINDINGS}


class AcceptedBy(msgspec.Struct):
    who: str
    reason: str
    gap: str | None = None


class PageFinding(msgspec.Struct):
    finding: Finding
    can_be_accepted: bool = False
    accepted: AcceptedBy | None = None
    is_new: bool = False
    """The merge in progress, or a sync that the page covers, brought it."""
    side: Literal["fork", "mirror", "upstream"] | None = None
    line: int | None = None
    why_no_line: str | None = None


def page_findings(
    state: ForkState, tree: Report, others: Iterable[Finding], finished: Iterable[Sync]
) -> list[PageFinding]:
    """Errors first. `others` are those that `audit accept` does not take."""
    is_brought = brought_by(state, finished, with_the_merge=True)
    found = [PageFinding(it, _is_acceptable(it), is_new=is_brought(it)) for it in tree.findings]
    found += map(PageFinding, others)
    found.sort(key=lambda each: get_args(Severity).index(each.finding.severity))
    return [*found, *_accepted(state, tree.accepted)]


def place_findings(findings: Iterable[PageFinding], files: Mapping[str, PageFile], store: TextStore) -> None:
    """A finding that has upstream's name for its file, as one about upstream's patches does, gets the fork's."""
    by_upstream_path = {file.upstream_path: file for file in files.values()}
    for each in findings:
        file, line = files.get(each.finding.path) or by_upstream_path.get(each.finding.path), each.finding.line
        if file is None:
            each.why_no_line = "Neither the fork nor the mirror has a file at this path."
            continue
        each.finding = msgspec.structs.replace(each.finding, path=file.path)
        each.side = "fork" if file.fork is not None else "mirror" if file.mirror is not None else "upstream"
        version = getattr(file, each.side)
        length = 0 if version is None else len(lines_of(store.shelf(file.path).versions[version]))
        if line is None:
            is_absent = file.status in ("missing", "excluded")
            each.why_no_line = "The fork does not have this file." if is_absent else "It is about the whole file."
        elif not length:
            each.why_no_line = file.remark or "The file is empty."
        else:
            each.line = min(max(line, 1), length)  # what the fork lacks may belong after its last line


def _is_acceptable(finding: Finding) -> bool:
    return finding.severity != "note" and finding.check not in ACCEPTANCE_FINDINGS and not must_be_resolved(finding)


def _accepted(state: ForkState, findings: Iterable[Finding]) -> Iterator[PageFinding]:
    ledger = state.ledgers.read(Divergences)
    singly = {
        (it.check, it.path, it.subject): AcceptedBy(it.signed_off_by, it.reason, it.gap) for it in ledger.findings
    }
    with_file = {it.path: AcceptedBy(it.signed_off_by, it.reason) for it in ledger.divergences}
    for each in findings:
        entry = singly.get((each.check, printable(each.path), printable(each.subject))) or with_file[each.path]
        yield PageFinding(each, accepted=entry)
