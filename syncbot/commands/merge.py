"""`syncbot merge`: brings upstream's changes into the fork."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.merge_summary import Invocation, describe_finish, describe_merge
from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import MergeReport
from syncbot.fork.repository import Fork
from syncbot.formats.editing import write_atomically
from syncbot.merge import session
from syncbot.text.wording import printable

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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")] = False,
    commit: Annotated[
        bool, typer.Option("--commit", help="Commit the result, with any conflict markers. A clean merge is finished.")
    ] = False,
    finish: Annotated[
        bool, typer.Option("--continue", help="Commit the resolved merge and advance the cutoff.")
    ] = False,
    abort: Annotated[bool, typer.Option("--abort", help="Undo the merge in progress.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="With --continue, accept a conflicted path as it is.")
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="RESOLVER", help="Switch a resolver off, or `all` of them. You can repeat it."),
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List every place and reason, and show suggestions.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Translate a range of upstream commits and merge it into the fork."""
    modes = {"--dry-run": dry_run, "--commit": commit, "--continue": finish, "--abort": abort}
    given = [name for name, is_given in modes.items() if is_given]
    given += ["a range"] if span and (finish or abort) else []
    if len(given) > 1:
        raise SyncbotError(f"{' and '.join(given)} do not go together", "Give one of them.")
    if keep and not finish:
        raise SyncbotError("--keep goes with --continue", "Add --continue.")
    fork = Fork(repo)
    if finish:
        report = session.finish(fork, keep or ())
    elif abort:
        report = session.abort(fork)
    elif dry_run:
        report = session.preview(fork, span, without or ())
    else:
        report = session.start(fork, span, commit, without or ())
    words = [*([span] if span else []), *(f"--without={name}" for name in without or ())]
    invocation = Invocation(words, [] if repo == HERE else [f"--repo={repo}"])
    describe = (
        partial(describe_finish, verbose=verbose, given=invocation)
        if finish
        else partial(_describe, fork=fork, verbose=verbose, given=invocation)
    )
    show(report, output, describe, report.needs_a_person)


def _describe(report: MergeReport, fork: Fork, verbose: bool, given: Invocation) -> Iterator[str]:
    is_done = report.state in ("in-progress", "finished")
    details_file = _save_details(report, fork) if is_done else None
    return describe_merge(report, verbose=verbose, given=given, details_file=details_file)


def _save_details(report: MergeReport, fork: Fork) -> str | None:
    """A merge cannot be run again with --verbose. It has happened, so a full disk here must not make it an error."""
    file = fork.git.private_path("syncbot/last-merge.txt")
    lines = describe_merge(report, verbose=True, given=Invocation(), details_file=None)
    try:
        write_atomically(file, printable("\n".join([*lines, ""]), keep_layout=True).encode())
    except OSError:
        return None
    return os.path.relpath(file) if file.is_relative_to(Path.cwd()) else str(file)
