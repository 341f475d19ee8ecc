"""What `merge` and `pick` share: options, the way to finish or abort either, and their output."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, show
from syncbot.commands.merge_summary import Invocation, describe_finish, describe_merge
from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import MergeReport
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.formats.editing import write_atomically
from syncbot.merge import series, session
from syncbot.text.wording import printable

KeepOption = Annotated[
    list[str] | None, typer.Option(metavar="PATH", help="With --continue, accept a conflicted path as it is.")
]
WithoutOption = Annotated[
    list[str] | None,
    typer.Option(metavar="RESOLVER", help="Switch a resolver off, or `all` of them. You can repeat it."),
]
VerboseOption = Annotated[
    bool, typer.Option("--verbose", "-v", help="List every place and reason, and show suggestions.")
]


def require_one(modes: Mapping[str, bool], keep: Sequence[str] | None, finish: bool) -> None:
    given = [name for name, is_given in modes.items() if is_given]
    if len(given) > 1:
        raise SyncbotError(f"{' and '.join(given)} do not go together", "Give one of them.")
    if keep and not finish:
        raise SyncbotError("--keep goes with --continue", "Add --continue.")


def abort_or_finish(
    repo: Path, output: Format, command: str, *, is_abort: bool, keep: Collection[str], verbose: bool
) -> None:
    """Either command does it for the other, and names the one that started it."""
    fork = Fork(repo)
    pending = MergeRecords(fork).pending()
    if pending is None and command == "pick":
        raise SyncbotError("no pick is in progress", "Start one with `syncbot pick PR`.")
    command = pending.command if pending else command
    report = session.abort(fork) if is_abort else series.finish(fork, keep)
    has_gone_on = pending and pending.series and pending.series.items[1:] and not report.blockers
    if is_abort or has_gone_on:
        show_merge(report, fork, repo, output, command, verbose=verbose)
        return
    given = Invocation([], _common_arguments(repo), command)
    show(report, output, partial(describe_finish, verbose=verbose, given=given), report.needs_a_person)


def show_merge(
    report: MergeReport,
    fork: Fork,
    repo: Path,
    output: Format,
    command: str,
    *,
    verbose: bool,
    arguments: Sequence[str] = (),
    without: Sequence[str] = (),
) -> None:
    given = Invocation([*arguments, *(f"--without={name}" for name in without)], _common_arguments(repo), command)

    def describe(report: MergeReport) -> Iterator[str]:
        is_done = report.state in ("in-progress", "finished")
        details_file = _save_details(report, fork, command) if is_done else None
        return describe_merge(report, verbose=verbose, given=given, details_file=details_file)

    show(report, output, describe, report.needs_a_person)


def _common_arguments(repo: Path) -> list[str]:
    return [] if repo == HERE else [f"--repo={repo}"]


def _save_details(report: MergeReport, fork: Fork, command: str) -> str | None:
    """A merge cannot be run again with --verbose. It has happened, so a full disk here must not make it an error."""
    file = fork.git.private_path("syncbot/last-merge.txt")
    lines = describe_merge(report, verbose=True, given=Invocation(command=command), details_file=None)
    try:
        write_atomically(file, printable("\n".join([*lines, ""]), keep_layout=True).encode())
    except OSError:
        return None
    return os.path.relpath(file) if file.is_relative_to(Path.cwd()) else str(file)
