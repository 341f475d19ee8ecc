"""`syncbot init`: adopts a fork."""

from collections.abc import Iterator
from typing import Annotated

import typer

from syncbot.adoption import Adoption, adopt
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, count, show
from syncbot.fork import HOME
from syncbot.learn.cutoff import Fit
from syncbot.ledgers.history import HISTORY

app = typer.Typer()


@app.command()
def init(
    upstream: Annotated[str, typer.Option(metavar="SRC", help="Upstream's URL, or the path of a clone.")],
    at: Annotated[
        str | None,
        typer.Option(metavar="REV", help="The upstream commit that the fork has reached; by default the best fit."),
    ] = None,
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
    rules = count(adoption.rules, "rule")
    yield f"Wrote {HOME}/ with {rules}. The cutoff is {adoption.cutoff[:9]} of {adoption.upstream}."
    if adoption.fit:
        yield from _describe_fit(adoption.fit)
    yield ""
    yield "Next:"
    yield f"  git add {HOME} && git commit -m 'Adopt syncbot'"
    if not adoption.rules:
        yield "  syncbot rules learn"
    yield "  syncbot merge --dry-run"


def _describe_fit(fit: Fit) -> Iterator[str]:
    yield f"That is a proposal: it fits the fork's files best. Upstream has {count(fit.later, 'later commit')}."
    yield f"  {fit.subject}"
    if fit.ties:
        yield f"{count(len(fit.ties), 'later commit')}, up to {fit.ties[-1][:9]}, would fit as well."
    if fit.lacking:
        yield "The fork seems to lack these, although they come before it:"
        yield from (f"  {subject}" for subject in fit.lacking)
    yield f"No merge brings in what is before the cutoff. If it is too late, correct it in {HISTORY}."
