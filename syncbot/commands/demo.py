"""`syncbot demo`: a whole sync on a small upstream and fork."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from syncbot.adoption.demo import Demo, run_demo
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="Build in this new or empty folder. The default is a temporary one."),
    ] = None,
    build_only: Annotated[bool, typer.Option("--build-only", help="Leave the sync for you to do by hand.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Build a small upstream and its fork, offline, and take them through a sync."""
    show(run_demo(repo / (folder or tempfile.mkdtemp(prefix="syncbot-demo-")), build_only), output, _describe)


def _describe(result: Demo) -> Iterator[str]:
    for number, step in enumerate(result.steps, 1):
        yield from (f"=== {number}. {step.about}", f"$ {step.command}", step.output.rstrip(), "")
    yield f"The fork is in {result.fork}, and its upstream in {result.upstream}."
