"""`syncbot merge`: brings upstream's changes into the fork."""

from functools import partial
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.merge_details import describe_finish, describe_merge
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.merge import session

app = typer.Typer()


@app.command()
def merge(
    span: Annotated[
        str | None,
        typer.Argument(metavar="[RANGE]", help="OLD..NEW, NEW, or upstream-range: from the cutoff to upstream's tip."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")] = False,
    commit: Annotated[
        bool, typer.Option("--commit", help="Commit the result as it is, markers and all; finish it if it is clean.")
    ] = False,
    finish: Annotated[
        bool, typer.Option("--continue", help="Commit the resolved merge and advance the cutoff.")
    ] = False,
    abort: Annotated[bool, typer.Option("--abort", help="Undo the merge in progress.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="With --continue, accept a conflicted path as it is.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="RESOLVER", help="Switch a resolver off, or `all`; may be repeated.")
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every place, and show suggestions.")] = False,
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
    show(report, output, partial(describe_finish if finish else describe_merge, verbose=verbose), report.needs_a_person)
