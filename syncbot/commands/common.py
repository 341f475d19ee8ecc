"""What every command shares: its options, its output and its exit status."""

import json
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from syncbot.text.wording import printable

NEEDS_A_PERSON = 1
BAD_INPUT = 2
OWN_FAULT = 3


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


RepoOption = Annotated[
    Path, typer.Option("--repo", metavar="DIR", help="Work in this checkout of the fork.", show_default=False)
]
FormatOption = Annotated[
    Format, typer.Option("--format", help="Choose the form of the output. With json, nothing else is printed.")
]
HERE = Path()


def print_json(value: object) -> None:
    # The standard encoder, unlike msgspec's, can write a path that is not UTF-8.
    typer.echo(json.dumps(msgspec.to_builtins(value), indent=2))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(printable(line, keep_layout=True))


def show(result: Any, output: Format, describe: Callable[[Any], Iterable[str]], needs_a_person: bool = False) -> None:
    """Print a result as JSON or as the lines of `describe(result)`, and set the exit status."""
    if output is Format.JSON:
        print_json(result)
    else:
        print_lines(describe(result))
    if needs_a_person:
        raise typer.Exit(NEEDS_A_PERSON)
