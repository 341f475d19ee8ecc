"""Findings for a person: grouped by check, errors first."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import get_args

from syncbot.audit.parity.classes import STATUSES
from syncbot.audit.report import Report
from syncbot.formats.finding import Finding, Severity
from syncbot.text.wording import printable

_RANK = {severity: rank for rank, severity in enumerate(get_args(Severity))}


def sentence(finding: Finding) -> str:
    """The message, with where it comes from."""
    text = finding.message
    if finding.origin:
        text += f" (upstream {finding.origin.label}: {finding.origin.title})"
    return printable(f"{text} [inherited]" if finding.inherited else text)


def finding_lines(findings: Sequence[Finding], meanings: Mapping[str, str]) -> Iterator[str]:
    ordered = sorted(findings, key=lambda each: (_RANK[each.severity], each.check))
    for (severity, check), group in groupby(ordered, key=lambda each: (each.severity, each.check)):
        members = list(group)
        yield f"{severity}: {check} ({len(members)})  {meanings.get(check, '')}".rstrip()
        for finding in members:
            place = f"{finding.path}:{finding.line}" if finding.line else finding.path
            yield f"  {printable(place)}: {sentence(finding)}{' [fixable]' if finding.replacement is not None else ''}"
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
