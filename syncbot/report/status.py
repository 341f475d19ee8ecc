"""Where a fork stands."""

import msgspec

from syncbot.adoption.shipped_ledgers import entries_come_due
from syncbot.audit.prs.todo import Todo, open_todos
from syncbot.fork.pack_record import update_is_available
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.fork.state import ForkState
from syncbot.git.upstream import Range
from syncbot.ledgers.gaps import Gaps, GapStatus
from syncbot.ledgers.runs import VERIFY_SUITE, Runs
from syncbot.merge.blockers import blockers
from syncbot.report.backlog import Waiting, backlog
from syncbot.report.validation import SuiteResult, recorded_results
from syncbot.review.gap_findings import ReturnedFindings, returned_findings


class InProgress(msgspec.Struct):
    old: str
    new: str
    interrupted: bool
    blockers: list[str]
    command: str = "merge"
    """Or `pick`."""


class OpenGap(msgspec.Struct):
    id: str
    status: GapStatus
    capability: str


class ForkStatus(msgspec.Struct):
    upstream: str
    cutoff: str
    tip: str
    waiting: list[Waiting]
    merge: InProgress | None
    gaps: list[OpenGap]
    """Those that are neither closed nor native, sub-items among them."""
    verify: SuiteResult
    left_out: list[Waiting] = []
    """Those before the cutoff that a decision kept out. One that nothing keeps out any longer can be picked."""
    todo: list[Todo] = []
    """Those of which an `own` or excluding rule kept out something that is neither ported nor dismissed."""
    back: list[ReturnedFindings] = []
    """The findings that are open again, since the gap under which they were accepted has ended."""
    rules_update: bool = False
    """Whether this syncbot ships newer rules than the fork took."""
    due: list[str] = []
    """The shipped ledger entries that the cutoff has reached since, and that `rules update` would add."""


def fork_status(fork: Fork, span: Range | None = None) -> ForkStatus:
    """`span` is what counts as waiting; by default all from the cutoff to upstream's tip."""
    span = span or fork.upstream.range(None, fork.cutoff)
    waiting, left_out = backlog(fork, span)
    gaps = [OpenGap(gap.id, gap.status, gap.capability) for gap in fork.ledgers.read(Gaps).walk() if gap.is_active]
    name, state = fork.config.upstream.name, ForkState(fork)
    todo, back = open_todos(state), [each for each in returned_findings(state) if each.findings]
    merge, verified, has_update = _in_progress(fork), _verified(fork), update_is_available(fork)
    due = [] if merge or has_update else [each.name for each in entries_come_due(state)]
    return ForkStatus(name, span.old, span.new, waiting, merge, gaps, verified, left_out, todo, back, has_update, due)


def _verified(fork: Fork) -> SuiteResult:
    runs = [run for run in fork.ledgers.read(Runs).runs if run.suite == VERIFY_SUITE]
    return recorded_results(fork, runs).checks[0] if runs else SuiteResult(suite=VERIFY_SUITE, status="not run")


def _in_progress(fork: Fork) -> InProgress | None:
    records = MergeRecords(fork)
    pending = records.pending()
    if pending is None:
        return None
    is_interrupted = records.journal() is not None
    left = [] if is_interrupted else list(blockers(fork, pending, records.was_staged_here(pending), ()))
    return InProgress(pending.report.old, pending.report.new, is_interrupted, left, pending.command)
