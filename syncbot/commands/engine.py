"""`syncbot engine`: records what a release of the engine has."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.engine.library import FORK_SURFACES, find_description, snapshot_name, surface_folders
from syncbot.engine.snapshot import take_snapshot
from syncbot.engine.surface import Surface, write_surface
from syncbot.fork.repository import CONFIG, Fork
from syncbot.text.wording import count

app = typer.Typer(help="Record the engine's real flags, fields, variables, routes and modules.", no_args_is_help=True)


class Recorded(msgspec.Struct):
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


def _summary(surface: Surface, path: Path) -> Recorded:
    programs = surface.programs.values()
    return Recorded(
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


def _describe(recorded: Recorded) -> Iterator[str]:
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
