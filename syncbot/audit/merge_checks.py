"""The faults that a merge brought in, so that a clean merge that is broken is not called clean."""

import dataclasses
from collections import Counter

from syncbot.audit import affected_files, runner
from syncbot.audit.checks import CHECKS
from syncbot.audit.context import Context
from syncbot.audit.loading import load_context, setup_digest
from syncbot.audit.reading_cache import ReadingCache
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.runner import Git
from syncbot.git.trees import stored_tree
from syncbot.system.cache import Cache, digest
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror

FAST_CHECKS = tuple(check for check in CHECKS if check.fast)


def merge_findings(fork: Fork, mirror: Mirror, before: str, merged: str, git: Git | None = None) -> list[Finding]:
    """The fast checks' findings in the merged tree that the fork did not have before.

    `mirror` is upstream's new side. `before` and `merged` are commits or trees in `git`, by default the fork's
    repository. A finding may be in a file that the merge did not touch, such as a caller of what it removed.
    Files with conflict markers are skipped, and taken to define anything.
    """
    repository, readings = git or fork.git, ReadingCache(Cache("readings"))

    def compute() -> list[Finding]:
        earlier = stored_tree(repository, before)
        files = stored_tree(repository, merged, like=earlier)
        touched = affected_files.touched(earlier, files)
        context = load_context(fork, files, mirror, touched, readings)
        with runner.without_cycle_collection():
            return _brought_in(dataclasses.replace(context, earlier=earlier), touched)

    contents = (repository.content_key(before, merged), mirror.upstream.content_key(mirror.commit))
    findings = readings.get(digest("merge", setup_digest(fork, mirror), *contents), compute, list[Finding])
    readings.save()
    return list(findings)


def _brought_in(context: Context, touched: frozenset[str]) -> list[Finding]:
    earlier, files = context.earlier, context.fork
    runner.prepare(dataclasses.replace(context, only=touched), FAST_CHECKS)
    context = dataclasses.replace(context, only=touched | affected_files.dependents(context, touched))
    findings = [each for each in runner.found(context, FAST_CHECKS) if each.severity != "note"]
    if not findings:
        return []
    names = {finding.check for finding in findings}
    checks = [check for check in FAST_CHECKS if not names.isdisjoint(check.reports)]
    moved_away = frozenset(earlier.keys() - files.keys())
    only = moved_away | {finding.path for finding in findings}
    known = runner.found(dataclasses.replace(context, fork=earlier, earlier=SourceTree({}), only=only), checks)
    new = _without(findings, known, arrived=frozenset(files.keys() - earlier.keys()), moved_away=moved_away)
    return runner.judged(context, checks, new)


def _without(
    findings: list[Finding], known: list[Finding], arrived: frozenset[str], moved_away: frozenset[str]
) -> list[Finding]:
    """A finding that went with its file to another path is not new."""

    def identity(finding: Finding) -> tuple[str, str, str]:
        return finding.check, "" if finding.path in arrived | moved_away else finding.path, finding.subject

    allowance = Counter(map(identity, known))
    new = []
    for finding in findings:
        allowance[identity(finding)] -= 1
        if allowance[identity(finding)] < 0:
            new.append(finding)
    return new
