"""`syncbot rules replay`: scores today's rules on a past sync."""

from collections.abc import Iterator
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import Fork
from syncbot.replay.past import find_sync
from syncbot.replay.report import FileScore, Replay, RuleScore
from syncbot.text.wording import count

_SHOWN = 3
_WIDTH = 120
_SOURCES = {
    "ledger": "as the history ledger records it",
    "arguments": "as given",
    "fit": "found by fitting the fork's commits to upstream's",
}


def replay(
    range_text: Annotated[
        str | None,
        typer.Argument(metavar="RANGE", help="Give upstream's OLD..NEW. The default is that of the last sync."),
    ] = None,
    before: Annotated[
        str | None,
        typer.Option(
            metavar="REV", help="Name the fork's commit before the sync. The default is the parent of --after."
        ),
    ] = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="REV", help="Name the fork's commit after the sync. With --before, the default is HEAD."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="RESOLVER", help="Switch a resolver off. You can repeat it.")
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Show the diff of each file that differs.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Score the rules on a past sync. It is merged again with today's rules, and compared with what was committed."""
    from syncbot.replay import scoring

    fork = Fork(repo)
    result = scoring.replay(fork, find_sync(fork, range_text, before, after), without or (), diff)
    show(result, output, _describe, needs_a_person=result.is_harmful)


def _describe(result: Replay) -> Iterator[str]:
    yield f"Replayed {result.old[:9]}..{result.new[:9]} into {result.before[:9]}, against {result.after[:9]},"
    yield f"{_SOURCES[result.source]}."
    if files := [file for file in result.files if file.status != "exact" or file.lost]:
        yield ""
        yield "Files:"
        for file in files:
            yield from _describe_file(file)
    if result.rules:
        yield ""
        yield "Rules, where they acted on what upstream changed:"
        for rule in result.rules:
            yield from _describe_rule(rule)
    totals = result.totals
    yield ""
    yield (
        f"{count(totals.files, 'file')}: {totals.exact} exact, {totals.differs} differing, "
        f"{totals.conflict} in conflict ({count(totals.blocks, 'block')}); "
        f"{count(totals.lost, 'line')} lost, {totals.unparsable} unparsable"
    )


def _describe_file(file: FileScore) -> Iterator[str]:
    remarks = [
        count(file.conflicts, "block") if file.conflicts else "",
        "does not parse" if file.is_unparsable else "",
        f"{count(len(file.lost), 'line')} lost" if file.lost else "",
        f"resolved by {', '.join(file.resolvers)}" if file.resolvers else "",
        "kept out by a rule" if file.held else "",
    ]
    remark = "; ".join(filter(None, remarks))
    yield f"  {file.status:<9}{file.path}{f' ({remark})' if remark else ''}"
    for lost in file.lost[:_SHOWN]:
        yield _clipped(f"           lost {lost.side}'s line {lost.line}: {lost.text}")
    yield from (f"    {line}" for line in (file.diff or "").splitlines())


def _describe_rule(rule: RuleScore) -> Iterator[str]:
    yield f"  {rule.rule}: the maintainers did the same in {rule.agreed} of {rule.agreed + len(rule.missed)}"
    yield from (_clipped(f"      {miss.path}: {miss.text}") for miss in rule.missed[:_SHOWN])


def _clipped(line: str) -> str:
    return line if len(line) <= _WIDTH else f"{line[: _WIDTH - 3]}..."
