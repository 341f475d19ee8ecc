"""Runs the audit, the ledger checks and the fork's commands, and records the result against the commit."""

import datetime

import msgspec

from syncbot.audit.whole_tree import Audit
from syncbot.fork.repository import Fork
from syncbot.fork.run_coverage import edited, runs_on_head, untracked
from syncbot.fork.state import ForkState
from syncbot.formats import editing
from syncbot.formats.finding import Finding
from syncbot.git.index import not_checked_out
from syncbot.git.locks import exclusive
from syncbot.ledgers.runs import NO_IMAGE, VERIFY_SUITE, Run, RunResult, Runs
from syncbot.review.checks import check_ledgers
from syncbot.system.progress import step
from syncbot.verify.fork_commands import CommandResult, checkout_state, run_commands


class Verification(msgspec.Struct, kw_only=True):
    version: int = 1
    result: RunResult
    """`pending` if nothing failed, but the fork's commands were left out or did not see every file."""
    commit: str | None
    """The commit that was checked; None if the work tree was not that of a commit throughout."""
    uncommitted: list[str]
    """The paths at which the work tree was not HEAD."""
    not_checked_out: list[str]
    """The files that the fork's commands could not see, as outside a sparse checkout. The audit reads the index."""
    merge_in_progress: bool
    findings: list[Finding]
    """The audit's errors and warnings."""
    ledger_findings: list[Finding]
    commands: list[CommandResult]


def verify(fork: Fork, *, with_commands: bool = True) -> Verification:
    """The work tree is checked as it is. The run is recorded only if that is a commit."""
    with exclusive(fork.git):
        state, before = ForkState(fork), checkout_state(fork.git)
        head, uncommitted = fork.git.resolve("HEAD"), sorted({*edited(fork.git), *untracked(fork.git)})
        is_merging = state.merge is not None
        with step("Auditing"):
            ledger_findings = check_ledgers(state)
            findings = [each for each in Audit(fork, cutoff=state.cutoff).report().findings if each.severity != "note"]
        left_out = (
            CommandResult(name=each.name, run=each.run, result="not run") for each in fork.config.verify.commands
        )
        absent, unseen = set(not_checked_out(fork.git)), set[str]()
        commands = []
        for command in run_commands(fork) if with_commands else left_out:
            commands.append(command)
            if with_commands:
                unseen |= {*absent, *not_checked_out(fork.git)}.difference(uncommitted)
        results = {each.result for each in commands}
        has_errors = any(each.severity == "error" for each in (*findings, *ledger_findings))
        has_failed = has_errors or is_merging or "failed" in results
        result: RunResult = "failed" if has_failed else "pending" if unseen or "not run" in results else "passed"
        commit = None if uncommitted or unseen or checkout_state(fork.git) != before else head
        if commit:
            _record(fork, commit, result)
    return Verification(
        result=result,
        commit=commit,
        uncommitted=uncommitted,
        not_checked_out=sorted(unseen),
        merge_in_progress=is_merging,
        findings=findings,
        ledger_findings=ledger_findings,
        commands=commands,
    )


def _record(fork: Fork, commit: str, result: RunResult) -> None:
    """Nothing is written if the ledger says as much already, or else committing the record would call for another."""
    known = [run for run in runs_on_head(fork.git, fork.ledgers.read(Runs).runs) if run.suite == VERIFY_SUITE]
    if known and result in (known[-1].result, "pending"):
        return
    run = Run(suite=VERIFY_SUITE, result=result, commit=commit, image=NO_IMAGE, date=datetime.date.today().isoformat())
    fork.ledgers.edit(Runs, lambda content: editing.append(content, "runs", run))
