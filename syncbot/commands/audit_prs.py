"""`syncbot audit prs`: what became of each upstream pull request."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import Fork
from syncbot.system.progress import step
from syncbot.text.wording import count, printable

if TYPE_CHECKING:
    from syncbot.audit.prs.report import PrReport, PullRequest

WindowArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="RANGE",
        help="Give OLD..NEW, NEW or upstream-range. The default is the syncs of this branch, or else the last one.",
    ),
]
LastOption = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Take the last N commits up to NEW, or without NEW up to the cutoff."),
]


def prs(
    span: WindowArgument = None,
    last: LastOption = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show the evidence of every file.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Say for each upstream pull request and direct commit whether the fork has it."""
    from syncbot.audit.prs.audit import audit_prs
    from syncbot.audit.prs.coverage import covered_syncs
    from syncbot.fork.state import ForkState

    state = ForkState(Fork(repo))
    spans = covered_syncs(state, span, last).spans
    with step("Auditing"):
        report = audit_prs(state, *spans)
    show(report, output, partial(_describe, verbose=verbose), report.has_errors)


def _describe(report: "PrReport", verbose: bool) -> Iterator[str]:
    for pr in report.prs:
        yield from map(printable, _pr_lines(pr, verbose))
    counts = ", ".join(f"{number} {name.replace('-', ' ')}" for name, number in report.counts.items() if number)
    yield f"{count(len(report.prs), 'commit')} in {report.old[:9]}..{report.new[:9]}{f': {counts}' if counts else ''}."
    if any(finding.severity != "note" for finding in report.findings):
        yield "  --verbose shows the lines. To record a decision: syncbot ledger decide PR DISPOSITION --reason TEXT"


def _pr_lines(pr: "PullRequest", verbose: bool) -> Iterator[str]:
    yield f"{pr.label:<10} {pr.disposition:<20} {pr.title}"
    if pr.decision or (pr.disposition != "ported" and not verbose):
        yield f"{'':<31} {pr.summary}"
    for file in pr.files if verbose else ():
        yield f"    {file.disposition:<15} {file.path}: {file.detail}"
        yield from (f"{'':<22}{line}" for line in file.missing_besides_detail)
