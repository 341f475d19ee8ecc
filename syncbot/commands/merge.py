"""`syncbot merge`: brings upstream's changes into the fork."""

from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption
from syncbot.commands.merging import KeepOption, VerboseOption, WithoutOption, abort_or_finish, require_one, show_merge
from syncbot.commands.options import DryRunOption
from syncbot.fork.repository import Fork
from syncbot.merge import series, session

app = typer.Typer()


@app.command()
def merge(
    span: Annotated[
        str | None,
        typer.Argument(
            metavar="RANGE",
            help="Give OLD..NEW or NEW. By default, all that came after the cutoff is merged.",
        ),
    ] = None,
    dry_run: DryRunOption = False,
    commit: Annotated[
        bool, typer.Option("--commit", help="Commit the result, with any conflict markers. A clean merge is finished.")
    ] = False,
    each: Annotated[
        bool, typer.Option("--each", help="Make a commit for each pull request, and stop at one that needs you.")
    ] = False,
    finish: Annotated[
        bool, typer.Option("--continue", help="Commit the resolved merge and advance the cutoff.")
    ] = False,
    abort: Annotated[bool, typer.Option("--abort", help="Undo the merge in progress.")] = False,
    no_checks: Annotated[
        bool, typer.Option("--no-checks", help="Skip the fast checks and the suggestions. --continue still checks.")
    ] = False,
    keep: KeepOption = None,
    without: WithoutOption = None,
    verbose: VerboseOption = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Translate a range of upstream commits and merge it into the fork."""
    modes = {"--dry-run": dry_run, "--commit": commit, "--each": each, "--continue": finish, "--abort": abort}
    require_one(modes | {"a range": bool(span) and (finish or abort)}, keep, finish)
    require_one({"--no-checks": no_checks, "--continue": finish, "--abort": abort}, keep, finish)
    if finish or abort:
        abort_or_finish(repo, output, "merge", is_abort=abort, keep=keep or (), verbose=verbose)
        return
    fork = Fork(repo)
    if dry_run:
        report = session.preview(fork, span, without or (), checks=not no_checks)
    elif each:
        report = series.merge_each(fork, span, without or (), checks=not no_checks)
    else:
        report = session.start(fork, span, commit, without or (), checks=not no_checks)
    arguments = [*([span] if span else []), *(["--no-checks"] if no_checks else [])]
    show_merge(report, fork, repo, output, "merge", arguments=arguments, without=without or (), verbose=verbose)
