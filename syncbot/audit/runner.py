"""Runs checks, and tells the fork's own faults from those that upstream has too."""

import dataclasses
import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from pathspec import GitIgnoreSpec

from syncbot.audit.checks import Check
from syncbot.audit.context import Context
from syncbot.audit.finding import Finding
from syncbot.audit.lineage import Lineage
from syncbot.audit.source import Tree


def run(context: Context, checks: Sequence[Check]) -> list[Finding]:
    """The findings in order of path and line. One that is inherited is at most a warning."""
    with _without_cycle_collection():
        findings = _findings(context, checks)
        findings = _against_upstream(context, [check for check in checks if check.inheritable], findings)
    context.store.save()
    return in_order(findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (each.path, each.line or 0, each.check, each.message))


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Syntax trees are millions of objects without cycles; walking them again and again doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()  # These two make all objects old, so that the next collection does not start with them.
            gc.unfreeze()
            gc.enable()


def _findings(context: Context, checks: Sequence[Check]) -> list[Finding]:
    skipped_paths = GitIgnoreSpec.from_lines(context.settings.skip_paths)
    skipped_checks = set(context.settings.skip_checks)
    found = (each for check in checks if not check.reports.keys() <= skipped_checks for each in check.run(context))
    return [
        finding
        for finding in dict.fromkeys(found)
        if context.covers(finding.path)
        and finding.check not in skipped_checks
        and not skipped_paths.match_file(finding.path)
    ]


def _against_upstream(context: Context, checks: Sequence[Check], findings: list[Finding]) -> list[Finding]:
    """Audits the mirror as if it were the fork."""
    paths = frozenset(finding.path for finding in findings if finding.path in context.mirror)
    if not paths or not checks:
        return findings
    as_fork = dataclasses.replace(context, fork=context.mirror, only=paths, earlier=Tree({}), lineage=Lineage())
    upstream_faults: dict[str, list[Finding]] = {}
    for fault in _findings(as_fork, checks):
        upstream_faults.setdefault(fault.path, []).append(fault)
    result = []
    for finding in findings:
        faults = upstream_faults.get(finding.path, [])
        if any((fault.check, fault.subject) == (finding.check, finding.subject) for fault in faults):
            severity = "warning" if finding.severity == "error" else finding.severity
            result.append(msgspec.structs.replace(finding, inherited=True, severity=severity))
        elif not _is_a_repair(context, finding, faults):
            result.append(finding)
    return result


def _is_a_repair(context: Context, finding: Finding, faults: list[Finding]) -> bool:
    """What the fork lacks is just the line at which upstream is at fault."""
    faulty_lines = {context.mirror[fault.path].lines[fault.line - 1].strip() for fault in faults if fault.line}
    return finding.upstream_text is not None and set(finding.upstream_text.split("\n")) <= faulty_lines
