"""`syncbot engine`: records what a release of the engine has, and moves the fork to another."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.options import DryRunOption
from syncbot.engine.library import FORK_SURFACES, find_description, snapshot_name, surface_folders
from syncbot.engine.snapshot import take_snapshot
from syncbot.engine.surface import Surface, write_surface
from syncbot.fork.repository import CONFIG, Fork
from syncbot.text.wording import count

app = typer.Typer(
    help="Move the fork to another release of its engine, or record what a release has.", no_args_is_help=True
)


class SnapshotSummary(msgspec.Struct):
    path: str
    engine: str
    release: str
    flags: int
    fields: int
    variables: int
    sampling_fields: int
    routes: int
    modules: int


@app.command()
def snapshot(
    name: Annotated[str | None, typer.Argument(help="Name the engine. The default is the one in the config.")] = None,
    python: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Use this interpreter, which has the engine. The default is syncbot's own."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help=f"Write to this folder, which needs no fork. The default is {FORK_SURFACES}."),
    ] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Record the installed release of the engine. The audit and `rules check` compare the fork with that."""
    fork = None if out and not (repo / CONFIG).is_file() else Fork(repo)
    configured = fork.config.engine.name if fork and fork.config.engine else None
    folders = surface_folders(fork.root if fork else None)
    surface = take_snapshot(find_description(name or configured, folders), python or sys.executable)
    path = (out or folders[0]) / snapshot_name(surface.engine, surface.release)
    write_surface(surface, path)
    show(_summary(surface, path), output, _describe)


@app.command()
def upgrade(
    version: Annotated[str, typer.Argument(help="Give the release to move to, or `latest`. It may be an older one.")],
    dry_run: DryRunOption = False,
    source: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="Read that release from this wheel, archive or folder. The default is to download it."
        ),
    ] = None,
    old_release: Annotated[
        str | None,
        typer.Option("--from", metavar="VERSION", help="Compare with this release. The default is the pinned one."),
    ] = None,
    old_source: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Do as --source, for the old release.")
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="List every place and every hunk.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Move the engine's pin, and say what that breaks in the fork.

    Both releases are only read, so it needs no GPU and no installed engine. The safe changes are staged.
    """
    from syncbot.commands.engine_upgrade_summary import upgrade_summary
    from syncbot.upgrade.plan import UpgradeRequest
    from syncbot.upgrade.staging import preview_upgrade, stage_upgrade

    request = UpgradeRequest(version, source, old_release, old_source)
    report = (preview_upgrade if dry_run else stage_upgrade)(Fork(repo), request)
    show(report, output, partial(upgrade_summary, request=request, verbose=verbose), report.needs_a_person)


def _summary(surface: Surface, path: Path) -> SnapshotSummary:
    programs = surface.programs.values()
    return SnapshotSummary(
        path=str(path),
        engine=surface.engine,
        release=surface.release,
        flags=sum(len(program.flags) for program in programs),
        fields=sum(len(fields) for fields in surface.configs.values()),
        variables=len(surface.variables),
        sampling_fields=len(surface.sampling_fields),
        routes=sum(len(program.routes) for program in programs),
        modules=len(surface.modules),
    )


def _describe(recorded: SnapshotSummary) -> Iterator[str]:
    yield f"Recorded {recorded.engine} {recorded.release} in {recorded.path}"
    counts = [
        count(recorded.flags, "flag"),
        count(recorded.fields, "config field"),
        count(recorded.variables, "variable"),
        count(recorded.sampling_fields, "sampling field"),
        count(recorded.routes, "route"),
        count(recorded.modules, "module"),
    ]
    yield ", ".join(counts)
