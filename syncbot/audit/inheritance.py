"""Tells the fork's own faults from those that upstream has too, by auditing upstream itself."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence

import msgspec

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.lineage import Lineage
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceTree


def mark_inherited(
    context: Context,
    checks: Sequence[Check],
    findings: Sequence[Finding],
    run: Callable[[Context, Sequence[Check]], list[Finding]],
) -> Iterator[Finding]:
    """An inherited fault is at most a warning. An omission of the very line that is at fault upstream is dropped."""
    lineage = context.lineage
    checks = [check for check in checks if check.inheritable]
    inheritable = {name for check in checks for name in check.reports}
    paths = {
        lineage.upstream_path(each.path)
        for each in findings
        if each.check in inheritable or (each.upstream_text and not _is_python(context, each.path))
    }
    faults: dict[str, list[Finding]] = {}
    if paths and (only := frozenset(paths & lineage.published.keys())):
        tree = lineage.published
        upstream = dataclasses.replace(
            context,
            fork=tree,
            mirror=tree,
            only=only,
            earlier=SourceTree({}),
            read_past=list,
            lacking=[],
            unread=frozenset(),
            lineage=Lineage(),
        )
        for fault in run(upstream, checks):
            faults.setdefault(lineage.fork_path(fault.path), []).append(fault)
    for finding in findings:
        theirs = faults.get(finding.path, [])
        if any(_is_the_same(lineage, finding, fault) for fault in theirs):
            severity = "warning" if finding.severity == "error" else finding.severity
            yield msgspec.structs.replace(finding, inherited=True, severity=severity)
        elif not _is_a_repair(context, finding, theirs):
            yield finding


def _is_python(context: Context, path: str) -> bool:
    return path in context.mirror and context.mirror[path].language == "python"


def _is_the_same(lineage: Lineage, ours: Finding, theirs: Finding) -> bool:
    return ours.check == theirs.check and ours.subject in (theirs.subject, lineage.names.in_identifier(theirs.subject))


def _is_a_repair(context: Context, finding: Finding, faults: list[Finding]) -> bool:
    translation = context.lineage.translations.get(finding.path)
    if finding.upstream_text is None or translation is None:
        return False
    original = context.lineage.upstream_path(finding.path)
    if faults and context.lineage.published[original].digest != context.lineage.originals[original].digest:
        return False  # the lines of the faults are not this file's
    lines = context.mirror[finding.path].lines
    faulty = {lines[translation.line_of(fault.line) - 1].strip() for fault in faults if fault.line}
    return set(finding.upstream_text.split("\n")) <= faulty
