"""Findings for a person: grouped by cause or else by check, errors first."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from syncbot.audit.parity.classes import STATUSES
from syncbot.audit.report import Report
from syncbot.formats.finding import Finding, Severity
from syncbot.text.wording import count, printable

_RANK = {severity: rank for rank, severity in enumerate(get_args(Severity))}


def sentence(finding: Finding) -> str:
    """The message, with where it comes from."""
    text = finding.message
    if finding.origin:
        text += f" (upstream {finding.origin.label}: {finding.origin.title})"
    return printable(f"{text} [inherited]" if finding.inherited else text)


def finding_lines(findings: Sequence[Finding], meanings: Mapping[str, str]) -> Iterator[str]:
    """Findings that share their cause stand under it, the largest group first. The others stand under their check."""
    sizes = Counter((each.cause, each.severity == "note") for each in findings)
    by_cause: dict[tuple[str, bool], list[Finding]] = defaultdict(list)
    by_check: dict[tuple[str, Severity], list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (_RANK[each.severity], each.check)):
        is_note = finding.severity == "note"
        if finding.cause and sizes[finding.cause, is_note] > 1:
            by_cause[finding.cause, is_note].append(finding)
        else:
            by_check[finding.check, finding.severity].append(finding)
    groups = [(f"cause {shlex.quote(cause)}", members) for (cause, _), members in by_cause.items()]
    groups.sort(key=lambda each: -len(each[1]))
    groups += [(check, members) for (check, _), members in by_check.items()]
    for name, members in sorted(groups, key=lambda each: _RANK[each[1][0].severity]):
        yield from _group_lines(name, members, meanings)


def _group_lines(name: str, members: Sequence[Finding], meanings: Mapping[str, str]) -> Iterator[str]:
    """A finding is labelled with what the heading does not say of it."""
    first = members[0]
    has_one_check = all(each.check == first.check for each in members)
    yield f"{first.severity}: {name} ({len(members)})  {meanings.get(first.check, '') * has_one_check}".rstrip()
    for finding in members:
        place = f"{finding.path}:{finding.line}" if finding.line else finding.path
        labels = {
            finding.check: not (has_one_check and finding.check in name),
            finding.severity: finding.severity != first.severity,
            "fixable": finding.replacement is not None,
        }
        marks = "".join(f" [{label}]" for label, applies in labels.items() if applies)
        yield f"  {printable(place)}: {sentence(finding)}{marks}"
    yield ""


def report_lines(report: Report, meanings: Mapping[str, str], *, notes: bool, paths: bool) -> Iterator[str]:
    for fix in report.fixes:
        yield from (*fix.diff.replace("\r", "").split("\n"), "")
    if paths:
        yield from (f"{each.status:<23}{printable(each.path)}" for each in report.paths if each.status != "identical")
        yield ""
    yield from finding_lines([each for each in report.findings if notes or each.severity != "note"], meanings)
    yield from summary_lines(report)
    yield from _next_steps(report, notes)


def summary_lines(report: Report) -> Iterator[str]:
    counts = report.counts
    scope = f" changed since {report.since[:9]}" if report.since else ""
    classes = ", ".join(f"{counts[status]} {status.replace('-', ' ')}" for status in STATUSES if counts[status])
    yield f"Paths{scope}, against upstream {report.cutoff[:9]}: {classes or 'none'}."
    severities = ", ".join(f"{counts[name]} {name}{'' if counts[name] == 1 else 's'}" for name in _RANK)
    yield f"{'New findings' if report.since else 'Findings'}: {severities}; {counts['accepted']} accepted."


def _next_steps(report: Report, notes: bool) -> Iterator[str]:
    if fixable := sum(each.replacement is not None for each in report.findings):
        yield f"  --fix repairs {fixable} of them."
    if report.counts["note"] and not notes:
        yield "  --notes lists the notes."
    if report.counts["error"] or report.counts["warning"]:
        yield "  To keep one on purpose: syncbot audit accept PATH[:LINE] --reason TEXT"
    if (total := sum(report.causes.values())) > len(report.causes):
        yield f"  The {total} errors and warnings have {count(len(report.causes), 'cause')}."
        yield "  To keep a group on purpose: syncbot audit accept --cause NAME --reason TEXT"
