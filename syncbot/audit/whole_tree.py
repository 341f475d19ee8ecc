"""Audits a fork's work tree against the mirror of its cutoff."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

import msgspec

from syncbot.audit import fixes, runner
from syncbot.audit.acceptance import Acceptance, Fingerprint, content
from syncbot.audit.checks import CHECKS
from syncbot.audit.context import Context
from syncbot.audit.fix_guard import guarded
from syncbot.audit.loading import load_context
from syncbot.audit.parity.classes import classify
from syncbot.audit.report import Report
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits, taken_mirror
from syncbot.formats import documents
from syncbot.formats.finding import Finding, beyond
from syncbot.git.index import not_checked_out
from syncbot.git.trees import stored_tree, work_tree
from syncbot.ledgers.divergences import Divergences, content_digest
from syncbot.ledgers.history import History


class Audit:
    """`paths` limits the report to these files and folders, and `since` to what changed after a commit of the fork."""

    def __init__(
        self, fork: Fork, paths: Sequence[str] = (), since: str | None = None, cutoff: str | None = None
    ) -> None:
        self.fork = fork
        self._paths = paths
        self._since = _commit(fork, since) if since else None
        self.ledger = fork.ledgers.read(Divergences)
        self._mirror = taken_mirror(fork, cutoff)
        self.context = self._restricted(load_context(fork, work_tree(fork.git), self._mirror))

    def report(self) -> Report:
        acceptance = Acceptance(self.context, self.ledger)
        findings, accepted = acceptance.sift(runner.run(self.context, CHECKS))
        findings = guarded(self.context, findings, {*acceptance.divergences, *not_checked_out(self.fork.git)})
        paths = classify(self.context, acceptance.divergences)
        if self._since:
            then = self._context_at(self._since)
            findings = self._new(findings, then)
            paths = [each for each in paths if self._has_changed(each.path, then)]
        self.context.readings.save()
        findings, accepted = runner.in_order(findings), runner.in_order(accepted)
        return Report(cutoff=self._mirror.commit, since=self._since, findings=findings, accepted=accepted, paths=paths)

    def fix(self, *, write: bool = True) -> Report:
        """Apply the certain fixes, and report what is left."""
        report = self.report()
        made = fixes.fix(self.fork.root, self.context.fork, report.findings, write=write)
        if made and write:
            self.context = dataclasses.replace(self.context, fork=work_tree(self.fork.git))
            report = self.report()
        return msgspec.structs.replace(report, fixes=made)

    def _restricted(self, context: Context) -> Context:
        if not self._paths or "." in self._paths:
            return context
        known = {*context.fork, *context.mirror, *(each.path for each in self.ledger.divergences)}
        only: set[str] = set()
        for path in self._paths:
            matching = {each for each in known if each == path or each.startswith(f"{path}/")}
            if not matching and not (self.fork.root / path).exists():
                raise SyncbotError(f"neither the fork nor upstream has {path}", "Check the path, or give none.")
            only |= matching
        return dataclasses.replace(context, only=frozenset(only))

    def _context_at(self, commit: str) -> Context:
        """The fork at a commit, beside the cutoff that it had then. Before its adoption, that is the first one."""
        recorded = self.fork.git.attempt("cat-file", "blob", f"{commit}:{History.FILE}")
        if recorded.status == 0:
            syncs = documents.parse(recorded.output, f"{commit[:9]}:{History.FILE}").convert(History).syncs
        else:
            syncs = self.fork.ledgers.read(History).syncs[:1]
        return load_context(self.fork, stored_tree(self.fork.git, commit), TakenCommits(self.fork, syncs).mirror())

    def _new(self, findings: list[Finding], then: Context) -> list[Finding]:
        earlier = Counter(Fingerprint.of(finding, then.fork) for finding in runner.run(then, CHECKS))
        return beyond(findings, (Fingerprint.of(finding, self.context.fork) for finding in findings), earlier)

    def _has_changed(self, path: str, then: Context) -> bool:
        sides = ((self.context.fork, then.fork), (self.context.mirror, then.mirror))
        return any(content_digest(content(now, path)) != content_digest(content(old, path)) for now, old in sides)


def _commit(fork: Fork, revision: str) -> str:
    if commit := fork.git.resolve(revision):
        return commit
    raise SyncbotError(
        f"unknown revision {revision}: the fork has no such commit",
        "Give --since a commit of the fork, such as the one that was last audited.",
    )
