"""`syncbot rules learn`: proposes rules from the fork as it stands."""

from collections.abc import Iterator
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import Fork
from syncbot.git.locks import exclusive
from syncbot.learn import learner, rule_file
from syncbot.system.progress import step
from syncbot.text.wording import count, printable


def learn(
    at: Annotated[
        str | None, typer.Option(metavar="REV", help="Compare with this upstream commit. The default is the cutoff.")
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Add the rules to .syncbot/rules/learned.yaml.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID|KIND", help="Keep only these proposals. You can repeat it.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="ID|KIND", help="Leave these proposals out. You can repeat it.")
    ] = None,
    min_support: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="A rename or flag rule must explain this many lines. The default is 2 or more."
        ),
    ] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Propose rules that explain the fork. They are printed as a rule file."""
    fork = Fork(repo)
    with step("Learning"):
        learned = learner.learn(fork, at, min_support, only or (), skip or ())
    if accept and learned.proposals:
        with exclusive(fork.git):
            learned.written = rule_file.accept(fork, learned.proposals, learned.upstream_commit)
    show(learned, output, _describe)


def _describe(learned: learner.Learned) -> Iterator[str]:
    rules = count(len(learned.proposals), "rule")
    for rejection in learned.rejected:
        yield from rule_file.render_rejection(rejection)
    if learned.written:
        for proposal in learned.proposals:
            yield from (f"{proposal.rule.id}: {printable(proposal.summary)}", f"  {rule_file.tally(proposal)}")
        yield f"Added {rules} to {learned.written}. Read them, then run `syncbot rules replay` and commit the file."
        return
    yield f"# {rules} learned from the fork at {learned.fork_commit[:9]} and upstream at {learned.upstream_commit[:9]}."
    before, after = learned.unexplained_before, learned.unexplained_after
    yield f"# Upstream lines that the fork lacks and no rule explains: {before} now, {after} with every proposal."
    if learned.proposals:
        yield "# Take them with `syncbot rules learn --accept`; choose with --only and --skip, by id or kind."
    yield from rule_file.render(learned.proposals)
