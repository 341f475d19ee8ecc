"""`syncbot guide`: the guide for coding agents."""

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.system.shipped import shipped

app = typer.Typer()


@app.command()
def guide(repo: RepoOption = HERE, output: FormatOption = Format.TEXT) -> None:
    """Print a short guide for coding agents, to add to the fork's AGENTS.md."""
    text = shipped("templates", "agent_guide.md").read_text()
    show({"guide": text}, output, lambda _: ["", *text.splitlines()])  # it may be appended to a file
