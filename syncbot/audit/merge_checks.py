"""The faults that a merge brought in, so that a clean merge that is broken is not called clean."""

import dataclasses
import re
from collections import Counter
from functools import cache

from syncbot.audit import affected_files, runner
from syncbot.audit.acceptance import Acceptance
from syncbot.audit.check import Check
from syncbot.audit.checks import CHECKS
from syncbot.audit.context import Context
from syncbot.audit.loading import load_context, setup_digest
from syncbot.audit.reading_cache import ReadingCache
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.runner import Git
from syncbot.git.trees import stored_tree
from syncbot.ledgers.divergences import Divergences
from syncbot.system.cache import Cache, digest
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror

FAST_CHECKS = tuple(check for check in CHECKS if check.fast)
_OPTION = re.compile(r"args\.\w+|--[\w-]+")


def merge_findings(fork: Fork, mirror: Mirror, before: str, merged: str, git: Git | None = None) -> list[Finding]:
    """The fast checks' findings in the merged tree that the fork did not have before.

    `mirror` is upstream's new side. `before` and `merged` are commits or trees in `git`, by default the fork's
    repository. A finding may be in a file that the merge did not touch, such as a caller of what it removed.
    Files with conflict markers are skipped, and taken to define anything. What the ledger accepts is left out.
    """
    repository, readings = git or fork.git, ReadingCache(Cache("readings"))
    ledger = fork.ledgers.read(Divergences)

    def compute() -> list[Finding]:
        earlier = stored_tree(repository, before)
        files = stored_tree(repository, merged, like=earlier)
        touched = affected_files.touched(earlier, files)

        def with_mirror_of(paths: frozenset[str]) -> Context:
            return dataclasses.replace(load_context(fork, files, mirror, paths, readings), earlier=earlier)

        with runner.without_cycle_collection():
            context = with_mirror_of(touched)
            findings, new = _brought_in(context, touched)
            # The audit reads the whole mirror, any file of which can excuse a finding.
            if unread := _bearing_on(context, new) - touched:
                context = with_mirror_of(touched | unread)
                findings, new = _confirmed(context, findings, new, unread)
            return _still_open(context, ledger, findings, new)

    contents = (repository.content_key(before, merged), mirror.upstream.content_key(mirror.tree))
    key = digest("merge", setup_digest(fork, mirror), repr(ledger.findings), *contents)
    findings = readings.get(key, compute, list[Finding])
    readings.save()
    return list(findings)


def _brought_in(context: Context, touched: frozenset[str]) -> tuple[list[Finding], list[Finding]]:
    """All findings in the files that the merge affects, and the new ones among them."""
    earlier, files = context.earlier, context.fork
    runner.prepare(dataclasses.replace(context, only=touched), FAST_CHECKS)
    context = dataclasses.replace(context, only=touched | affected_files.dependents(context, touched))
    findings = [each for each in runner.found(context, FAST_CHECKS) if each.severity != "note"]
    if not findings:
        return [], []
    checks = _checks_of(findings)
    moved_away = frozenset(earlier.keys() - files.keys())
    only = moved_away | {finding.path for finding in findings}
    known = runner.found(dataclasses.replace(context, fork=earlier, earlier=SourceTree({}), only=only), checks)
    return findings, _without(findings, known, arrived=frozenset(files.keys() - earlier.keys()), moved_away=moved_away)


def _checks_of(findings: list[Finding]) -> list[Check]:
    names = {finding.check for finding in findings}
    return [check for check in FAST_CHECKS if not names.isdisjoint(check.reports)]


def _place(finding: Finding) -> tuple[str, str, int | None, str]:
    return finding.check, finding.path, finding.line, finding.subject


def _bearing_on(context: Context, findings: list[Finding]) -> frozenset[str]:
    """The mirror's files that have a finding, or that use an option about which a finding only warns."""
    lineage, paths = context.lineage, {each.path for each in findings}
    if options := {each.subject for each in findings if each.severity == "warning" and _OPTION.fullmatch(each.subject)}:
        renamed = cache(lineage.names.in_identifier)
        for file in lineage.originals.written_in("python", "shell"):
            if any(word in options or renamed(word) in options for word in set(_OPTION.findall(file.text))):
                paths.add(lineage.fork_path(file.path))
    return frozenset(paths & context.mirror.keys())


def _confirmed(
    context: Context, findings: list[Finding], new: list[Finding], unread: frozenset[str]
) -> tuple[list[Finding], list[Finding]]:
    """Both lists, after the findings that the newly read files bear on have been looked for again."""
    doubted = [each for each in new if each.path in unread or _OPTION.fullmatch(each.subject)]
    places, paths = set(map(_place, doubted)), frozenset(each.path for each in doubted)
    again = runner.found(dataclasses.replace(context, only=paths), _checks_of(doubted))
    confirmed = [each for each in again if _place(each) in places and each.severity != "note"]
    findings, new = ([each for each in some if _place(each) not in places] + confirmed for some in (findings, new))
    return findings, new


def _still_open(context: Context, ledger: Divergences, findings: list[Finding], new: list[Finding]) -> list[Finding]:
    """An entry of the ledger covers only so many equal findings, so the old ones are counted against it too."""
    entries = {(entry.check, entry.path) for entry in ledger.findings} & {(each.check, each.path) for each in new}
    rivals = [each for each in findings if (each.check, each.path) in entries]
    checks = _checks_of(new)
    accepted = Acceptance(context, ledger).sift(runner.judged(context, checks, rivals))[1] if rivals else []
    return [each for each in runner.judged(context, checks, new) if each not in accepted]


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
