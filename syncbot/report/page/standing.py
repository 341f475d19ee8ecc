"""The top of the page: where the fork stands, what the page was made from, and what to do next."""

import datetime
from collections.abc import Iterator

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.run_coverage import edited
from syncbot.fork.state import ForkState
from syncbot.git.upstream import Range
from syncbot.report.status import ForkStatus, InProgress, fork_status
from syncbot.report.validation import SuiteResult
from syncbot.text.wording import count


class NextStep(msgspec.Struct):
    text: str
    command: str


class ForkStanding(msgspec.Struct, kw_only=True):
    fork: str
    upstream: str
    headline: str
    made: str
    fork_commit: str | None
    has_edits: bool
    """Whether the work tree, which the page shows, differs from that commit."""
    cutoff: str
    tip: str
    behind: int
    merge: InProgress | None
    conflicts: int
    errors: int
    decisions: int
    verify: SuiteResult
    next: list[NextStep] = []


def readable_status(state: ForkState) -> tuple[ForkStatus, str | None]:
    """The page is still of use where `status` refuses, as after a rebase upstream. It then comes with the reason."""
    try:
        return fork_status(state.fork), None
    except SyncbotError as error:
        return fork_status(state.fork, Range(state.cutoff, state.cutoff)), error.message


def standing(
    state: ForkState, status: ForkStatus, unknown: str | None, conflicts: int, errors: int, decisions: int
) -> ForkStanding:
    config, git = state.fork.config, state.fork.git
    head = git.resolve("HEAD")
    found = ForkStanding(
        fork=config.name,
        upstream=config.upstream.name,
        headline=_headline(state, status, conflicts),
        made=datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC"),
        fork_commit=head,
        has_edits=bool(head and edited(git)),
        cutoff=status.cutoff,
        tip=status.tip,
        behind=len(status.waiting),
        merge=status.merge,
        conflicts=conflicts,
        errors=errors,
        decisions=decisions,
        verify=status.verify,
    )
    found.next = list(_steps(found, status))
    if unknown and not status.merge:
        found.headline = "It is not known what waits upstream"
        found.next.insert(0, NextStep(f"See how to mend this: {unknown}.", "syncbot status"))
    return found


def _headline(state: ForkState, status: ForkStatus, conflicts: int) -> str:
    fork, upstream = state.fork.config.name, state.fork.config.upstream.name
    fork = "The fork" if fork == "fork" else fork
    if status.merge and state.merge:
        what = f"A {status.merge.command} of {count(len(state.merge.upstream_commits), 'commit')} from {upstream}"
        if status.merge.interrupted:
            return f"{what} was interrupted"
        return f"{what} is in progress, with {count(conflicts, 'conflict') if conflicts else 'no conflict'} left"
    if status.waiting:
        return f"{fork} is {count(len(status.waiting), 'commit')} behind {upstream}"
    return f"{fork} is up to date with {upstream}"


def _steps(top: ForkStanding, status: ForkStatus) -> Iterator[NextStep]:
    """The first is the one that `status` names, unless conflicts, errors or decisions come before that."""
    if merge := status.merge:
        if top.conflicts:
            yield NextStep(f"Settle {count(top.conflicts, 'conflict')}.", "syncbot conflicts")
        yield NextStep(f"Finish the {merge.command}.", f"syncbot {merge.command} --continue")
        return
    if ready := [row for row in status.left_out if row.reason is None and row.state != "present"]:
        names = " ".join(str(row.pr or row.commit[:12]) for row in ready)
        yield NextStep("Take what was left out, and no longer has to be.", f"syncbot pick {names}")
    if status.cutoff != status.tip:
        yield NextStep("See what a merge would do.", "syncbot merge --dry-run")
    if top.errors:
        yield NextStep(f"Mend or accept {count(top.errors, 'error')}.", "syncbot verify")
    if top.decisions:
        yield NextStep(f"Make {count(top.decisions, 'decision')}.", "syncbot ledger review --interactive")
    if status.verify.status != "passed" and not top.errors:
        yield NextStep("Check the fork as it is now, and record the result.", "syncbot verify")
