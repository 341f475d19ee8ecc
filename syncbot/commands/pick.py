"""`syncbot pick`: ports single pull requests."""

from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption
from syncbot.commands.merging import KeepOption, VerboseOption, WithoutOption, abort_or_finish, require_one, show_merge
from syncbot.commands.options import DryRunOption
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.merge import series

app = typer.Typer()


@app.command()
def pick(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="PR", help="Name each as 12, as '#12', or by its commit.")
    ] = None,
    dry_run: DryRunOption = False,
    finish: Annotated[
        bool, typer.Option("--continue", help="Commit the resolved pull request, and go on with the rest.")
    ] = False,
    abort: Annotated[bool, typer.Option("--abort", help="Undo the pick, with the commits that it made.")] = False,
    keep: KeepOption = None,
    without: WithoutOption = None,
    verbose: VerboseOption = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Port single upstream pull requests, with a commit for each that keeps its author and message."""
    modes = {"--dry-run": dry_run, "--continue": finish, "--abort": abort}
    require_one(modes | {"a pull request": bool(names) and (finish or abort)}, keep, finish)
    if finish or abort:
        abort_or_finish(repo, output, "pick", is_abort=abort, keep=keep or (), verbose=verbose)
        return
    if not names:
        raise SyncbotError(
            "no pull request is named",
            "Write `syncbot pick 12`. A shell takes #12 without quotes for a comment. `syncbot status` lists them.",
        )
    fork = Fork(repo)
    report = (series.preview_pick if dry_run else series.pick)(fork, names, without or ())
    show_merge(report, fork, repo, output, "pick", arguments=names, without=without or (), verbose=verbose)
