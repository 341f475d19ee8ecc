"""Runs checks."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from syncbot.audit.causes import with_cause
from syncbot.audit.check import Check
from syncbot.audit.checks.syntax_errors import faults
from syncbot.audit.context import Context
from syncbot.audit.generated import with_renewal
from syncbot.audit.inheritance import mark_inherited
from syncbot.audit.parity.pairs import reading
from syncbot.audit.python.index import is_broad
from syncbot.audit.reading_cache import Extractor
from syncbot.formats.finding import Finding
from syncbot.rules.scope import in_scope
from syncbot.system.cache import digest
from syncbot.text.python.summarize import summarize_module
from syncbot.text.source import SourceFile

_WORTH_A_FORK = 100
"""In files to check."""


def run(context: Context, checks: Sequence[Check]) -> list[Finding]:
    """The findings in order of path and line. One that is inherited is at most a warning."""
    with without_cycle_collection():
        if context.identity is None:
            return _run(context, checks)
        findings = context.readings.get(_key(context, checks), lambda: _run(context, checks), list[Finding])
    context.readings.save()
    return list(findings)


def _key(context: Context, checks: Sequence[Check]) -> str:
    names = " ".join(name for check in checks for name in check.reports)
    paths = "all" if context.only is None else digest(*sorted(context.only))
    return digest(context.identity or "", names, context.fork.digest, context.earlier.digest, paths)


def _run(context: Context, checks: Sequence[Check]) -> list[Finding]:
    prepare(context, checks)
    return judged(context, checks, _on_all_cores(context, checks))


def found(context: Context, checks: Sequence[Check]) -> list[Finding]:
    """What fast checks find, in order, before upstream's own faults are told apart."""
    prepare(context, checks)
    return in_order(_on_all_cores(context, checks))


def _on_all_cores(context: Context, checks: Sequence[Check]) -> list[Finding]:
    """Neighbours in the list go to one process, so checks that share an index are put together.

    The inheritable ones share that of the Python code, and the engine's its surface.
    """
    if len(context.files()) < _WORTH_A_FORK:
        return _findings(context, checks)
    in_turn = sorted(checks, key=lambda check: (not check.inheritable, check.needs_engine, not check.about_parity))
    jobs = [partial(_findings, context, [check]) for check in in_turn]
    results = dict(zip((check.run for check in in_turn), context.readings.learning(jobs), strict=True))
    return list(dict.fromkeys(finding for check in checks for finding in results[check.run]))


def judged(context: Context, checks: Sequence[Check], findings: Sequence[Finding]) -> list[Finding]:
    """The findings in order, with their causes, and with those marked that upstream has too."""
    marked = mark_inherited(context, checks, findings, _findings)
    return in_order(with_renewal(context, with_cause(context, each)) for each in marked)


def prepare(context: Context, checks: Sequence[Check]) -> None:
    """Parses on all cores what the checks are going to read. The slow ones also read upstream's history."""
    compares = not all(check.fast for check in checks)
    meanwhile = context.lineage.history.read if compares else lambda: None
    context.readings.prepare(_costly_readings(context, compares=compares), meanwhile)


def _costly_readings(context: Context, *, compares: bool) -> Iterator[tuple[SourceFile, list[Extractor]]]:
    """Those that need a parse."""
    reads_all = is_broad(context)
    for tree in (context.mirror, context.earlier, context.fork):
        for file in tree.written_in("python"):
            if context.covers(file.path) or (reads_all and tree is context.fork):
                differs = not (context.fork.holds(file) and context.mirror.holds(file))
                yield file, [summarize_module, reading] if compares and differs else [summarize_module]
    for tree in context.past:
        for file in tree.written_in("python"):
            yield file, [summarize_module]
    for file in context.files("shell"):
        yield file, [faults]


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (each.path, each.line or 0, each.check, each.message))


@contextmanager
def without_cycle_collection() -> Iterator[None]:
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
    skipped_checks = set(context.settings.skip_checks)
    findings = (each for check in checks if not check.reports.keys() <= skipped_checks for each in check.run(context))
    return [
        finding
        for finding in dict.fromkeys(findings)
        if context.covers(finding.path)
        and finding.check not in skipped_checks
        and not in_scope(context.settings.skip_paths, finding.path)
    ]
