"""Runs checks, and tells the fork's own faults from those that upstream has too."""

import dataclasses
import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from pathspec import GitIgnoreSpec

from syncbot.audit.checks import Check
from syncbot.audit.checks.syntax_errors import faults
from syncbot.audit.context import Context
from syncbot.audit.facts import Extractor
from syncbot.audit.finding import Finding
from syncbot.audit.lineage import Lineage
from syncbot.audit.parity.pairs import reading
from syncbot.audit.python.extract import module_facts
from syncbot.audit.source import SourceFile, Tree
from syncbot.cache import digest


def run(context: Context, checks: Sequence[Check]) -> list[Finding]:
    """The findings in order of path and line. One that is inherited is at most a warning."""
    with _without_cycle_collection():
        if context.identity is None:
            return _run(context, checks)
        findings = context.store.get(_key(context, checks), lambda: _run(context, checks), list[Finding])
    context.store.save()
    return list(findings)


def _key(context: Context, checks: Sequence[Check]) -> str:
    names = " ".join(name for check in checks for name in check.reports)
    paths = "all" if context.only is None else digest(*sorted(context.only))
    return digest(context.identity or "", names, context.fork.digest, context.earlier.digest, paths)


def _run(context: Context, checks: Sequence[Check]) -> list[Finding]:
    context.store.prepare(_costly_facts(context, compares=not all(check.fast for check in checks)))
    with context.lineage.history.reading_ahead():
        findings = _findings(context, checks)
    return in_order(_against_upstream(context, [check for check in checks if check.inheritable], findings))


def _costly_facts(context: Context, *, compares: bool) -> Iterator[tuple[SourceFile, list[Extractor]]]:
    """Those that need a parse. A file that both sides have is asked for once."""
    for file in (*context.mirror.values(), *context.earlier.values(), *context.fork.values()):
        if file.language == "python":
            differs = not (context.fork.holds(file) and context.mirror.holds(file))
            yield file, [module_facts, reading] if compares and differs else [module_facts]
    for file in context.files("shell"):
        yield file, [faults]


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
    by_path: dict[str, list[Finding]] = {}
    for fault in _findings(as_fork, checks):
        by_path.setdefault(fault.path, []).append(fault)
    result = []
    for finding in findings:
        theirs = by_path.get(finding.path, [])
        if any((fault.check, fault.subject) == (finding.check, finding.subject) for fault in theirs):
            severity = "warning" if finding.severity == "error" else finding.severity
            result.append(msgspec.structs.replace(finding, inherited=True, severity=severity))
        elif not _is_a_repair(context, finding, theirs):
            result.append(finding)
    return result


def _is_a_repair(context: Context, finding: Finding, theirs: list[Finding]) -> bool:
    """What the fork lacks is just the line at which upstream is at fault."""
    faulty_lines = {context.mirror[fault.path].lines[fault.line - 1].strip() for fault in theirs if fault.line}
    return finding.upstream_text is not None and set(finding.upstream_text.split("\n")) <= faulty_lines
