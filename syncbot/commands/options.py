"""The options that several commands take."""

from typing import Annotated

import typer

from syncbot.ledgers.fields import require_own_words

ReasonOption = Annotated[
    str, typer.Option(metavar="TEXT", callback=require_own_words, help="Say why this is on purpose.")
]
ByOption = Annotated[str | None, typer.Option(metavar="NAME", help="Sign with this name instead of git's user.name.")]
GapOption = Annotated[str | None, typer.Option("--gap", metavar="ID", help="Name the gap that this concerns.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]
