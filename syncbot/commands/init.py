"""`syncbot init`: adopts a fork."""

from collections.abc import Iterator
from typing import Annotated

import typer

from syncbot.adoption import Adoption, adopt
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, count, show
from syncbot.fork import HOME

app = typer.Typer()


@app.command()
def init(
    upstream: Annotated[str, typer.Option(metavar="SRC", help="Upstream's URL, or the path of a clone.")],
    at: Annotated[str, typer.Option(metavar="REV", help="The upstream commit that the fork has reached.")],
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Shipped rules and ledgers to start from.")
    ] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="A name that the fork changed; may be repeated.")
    ] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Adopt an existing fork: write its config, rules and ledgers, for you to commit."""
    show(adopt(repo, upstream, at, profile, rename or ()), output, _describe)


def _describe(adoption: Adoption) -> Iterator[str]:
    yield f"Wrote {HOME}/ with {count(adoption.rules, 'rule')}. The cutoff is {adoption.cutoff[:9]} of {adoption.upstream}."
    yield ""
    yield "Next:"
    yield f"  git add {HOME} && git commit -m 'Adopt syncbot'"
    yield "  syncbot merge --dry-run"
