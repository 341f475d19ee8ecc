"""Tells the errors that a sync brought from those that the fork had before it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

import msgspec

from syncbot.audit import runner
from syncbot.audit.acceptance import Fingerprint
from syncbot.audit.checks import CHECKS
from syncbot.audit.loading import load_context
from syncbot.audit.prs.coverage import CoveredSyncs
from syncbot.audit.prs.roles import RANKS, role_of
from syncbot.audit.report import Report
from syncbot.audit.whole_tree import Audit
from syncbot.fork.state import ForkState
from syncbot.fork.taken import TakenCommits
from syncbot.formats.finding import Finding, beyond
from syncbot.git.trees import stored_tree
from syncbot.ledgers.history import Sync
from syncbot.merge.doubts import as_brought, brought_findings
from syncbot.text.source import SourceTree


class NewErrors(msgspec.Struct, kw_only=True):
    since: str
    """The fork's commit before the sync."""
    open: list[Finding]
    """Those in code come first, and those in docs last."""
    accepted: list[Finding]
    """Those that are new too, but that the ledger accepts."""
    older: int
    """How many of the open errors the fork had before."""


def new_errors(audit: Audit, tree: Report, covered: CoveredSyncs) -> NewErrors | None:
    """None if no sync is covered, or if this clone lacks a commit, the fork's or upstream's, that it started from."""
    fork, now = audit.fork, audit.context.fork
    start = fork.git.resolve(covered.syncs[0].fork or "") if covered.syncs else None
    if start is None or not fork.upstream.git.resolve(covered.before[-1].cutoff):
        return None
    errors, accepted = _errors(tree.findings), _errors(tree.accepted)
    new = [*accepted, *errors]
    if new:
        then = load_context(fork, stored_tree(fork.git, start), TakenCommits(fork, covered.before).mirror())
        new = _without(new, now, _errors(runner.run(then, CHECKS)), then.fork)
    for findings in (errors, accepted):
        findings.sort(key=lambda each: RANKS[role_of(each.path, fork.config.ci)])
    is_new = set(new).__contains__
    still_open = list(filter(is_new, errors))
    return NewErrors(
        since=start, open=still_open, accepted=list(filter(is_new, accepted)), older=len(errors) - len(still_open)
    )


def brought_by(state: ForkState, finished: Iterable[Sync], with_the_merge: bool) -> Callable[[Finding], bool]:
    """Tells whether the checks of one of these syncs, or of the merge in progress, reported a finding as new."""
    brought = {each for sync in finished for each in sync.brought}
    brought.update(brought_findings(state.merge.findings) if state.merge and with_the_merge else ())
    return lambda finding: as_brought(finding) in brought


def _errors(findings: Sequence[Finding]) -> list[Finding]:
    return [each for each in findings if each.severity == "error"]


def _without(findings: list[Finding], now: SourceTree, earlier: list[Finding], then: SourceTree) -> list[Finding]:
    """An error stays an old one when its line is edited, or its file renamed. Each old one excuses only one."""

    def wherever_it_moved(finding: Finding, _: SourceTree) -> Hashable:
        return finding.check, finding.subject, finding.path if finding.path in now and finding.path in then else None

    likenesses: list[Callable[[Finding, SourceTree], Hashable]] = [Fingerprint.of, wherever_it_moved]
    for key in likenesses:
        shared = Counter(key(each, now) for each in findings) & Counter(key(each, then) for each in earlier)
        findings = beyond(findings, [key(each, now) for each in findings], shared)
        earlier = beyond(earlier, [key(each, then) for each in earlier], shared)
    return findings
