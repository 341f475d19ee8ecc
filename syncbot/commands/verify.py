"""`syncbot verify`: the one gate."""

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import CONFIG, Fork
from syncbot.formats.finding import Finding
from syncbot.ledgers.runs import Runs
from syncbot.text.wording import count, first_few

if TYPE_CHECKING:
    from syncbot.verify.gate import Verification

app = typer.Typer()


@app.command()
def verify(
    no_commands: Annotated[
        bool, typer.Option("--no-commands", help="Run none of the fork's code. If it has commands, the run is pending.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Run the audit, the ledger checks and the fork's own commands. The result is recorded against the commit."""
    from syncbot.verify import gate

    outcome = gate.verify(Fork(repo), with_commands=not no_commands)
    place = "" if repo == HERE else f" {shlex.quote(f'--repo={repo}')}"
    show(outcome, output, lambda _: _describe(outcome, place), needs_a_person=outcome.result == "failed")


def _describe(outcome: "Verification", place: str) -> Iterator[str]:
    """`place` ends a command that is to run in the same checkout."""
    yield from _faults(outcome)
    yield _tally("Audit", outcome.findings, "audit whole-tree")
    if any(each.severity == "error" for each in outcome.findings):
        yield "  That is every check on the whole tree. `merge` counts only the new errors that its fast checks find."
    yield _tally("Ledgers", outcome.ledger_findings, "ledger check")
    for each in outcome.commands:
        yield f"Command {each.name}: {each.result}{f', as {each.why}' if each.why else ''}."
    if not outcome.commands:
        yield f"Commands: none. Name the fork's linter and tests under `verify.commands` in {CONFIG}."
    yield ""
    yield from _verdict(outcome, place)


def _faults(outcome: "Verification") -> Iterator[str]:
    from syncbot.audit.checks import AUDIT_FINDINGS
    from syncbot.audit.output.text import finding_lines
    from syncbot.review.checks import LEDGER_FINDINGS

    for findings, meanings in ((outcome.findings, AUDIT_FINDINGS), (outcome.ledger_findings, LEDGER_FINDINGS)):
        yield from finding_lines([each for each in findings if each.severity == "error"], meanings)
    for command in (each for each in outcome.commands if each.result == "failed"):
        yield f"failed: {command.name}  All that it printed is in {command.log}."
        yield from (f"  | {line}".rstrip() for line in command.output.splitlines())
        yield ""


def _tally(title: str, findings: list[Finding], command: str) -> str:
    tally = Counter(each.severity for each in findings)
    hint = f" `syncbot {command}` lists the warnings." if tally["warning"] else ""
    return f"{title}: {count(tally['error'], 'error')}, {count(tally['warning'], 'warning')}.{hint}"


def _verdict(outcome: "Verification", place: str) -> Iterator[str]:
    result = outcome.result.capitalize()
    if outcome.commit:
        yield f"{result} on {outcome.commit[:9]}. The run is recorded in {Runs.FILE}."
        yield "Commit that file when you like: the run still counts, and `syncbot merge` does not wait for it."
    elif outcome.uncommitted:
        yield f"{result} on the work tree. No run is recorded, since that is not the same as a commit."
        yield f"Not committed: {first_few(outcome.uncommitted, 5)}"
    elif outcome.not_checked_out:
        yield f"{result}. No run is recorded, since the commands saw only a part of the commit."
    else:
        yield f"{result}. No run is recorded, since the checkout changed meanwhile."
    if outcome.not_checked_out:
        yield f"Not checked out: {first_few(outcome.not_checked_out, 5)}"
    if outcome.merge_in_progress:
        yield "A merge is in progress, and nothing passes until it is finished."
        yield f"Next: syncbot merge --continue{place}"
    elif outcome.not_checked_out:
        yield "Next: verify in a full checkout, as after `git sparse-checkout disable`, or in a fresh clone."
    elif outcome.result == "failed":
        yield "Next: mend what failed, or keep a finding with `syncbot audit accept`. Then commit, and verify again."
    elif outcome.result == "pending":
        yield "Next: verify without --no-commands."
    elif not outcome.commit:
        yield "Next: commit, ignore or undo the changes, and verify again."
