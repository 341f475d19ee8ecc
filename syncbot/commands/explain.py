"""`syncbot explain`: what accounts for a file or a line."""

from collections.abc import Iterator
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.merge_details import describe_conflict
from syncbot.explain import Explanation, explain
from syncbot.fork.repository import Fork

app = typer.Typer()

_TREATMENTS = {"carried": "merged as usual", "theirs": "taken whole from upstream", "owned": "owned by the fork"}
_ORIGINS = {
    "upstream": "is as upstream has it",
    "translated": "is upstream's, translated by the rules",
    "edited": "is upstream's, edited in the fork",
    "fork": "is the fork's own",
    "conflict": "is part of a conflict",
    "absent": "is not in the fork",
}


@app.command("explain")
def explain_place(
    place: Annotated[str, typer.Argument(metavar="PATH[:LINE]", help="Give the fork's path or upstream's.")],
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Say which upstream line, rule, pull request or ledger entry is behind a file or a line."""
    show(explain(Fork(repo), place), output, _describe)


def _describe(result: Explanation) -> Iterator[str]:
    place = f"{result.path}:{result.line}" if result.line else result.path
    yield f"{place}{f', in {result.where},' if result.where else ''} {_ORIGINS[result.origin]}."
    upstream_place = f"{result.upstream_path}:{result.upstream_line}" if result.upstream_line else result.upstream_path
    treatment = _TREATMENTS.get(result.treatment or "", result.treatment)
    rows = [
        ("fork", result.text),
        ("upstream", result.upstream_text),
        (
            "from",
            upstream_place and f"{upstream_place} at {result.upstream_commit[:9]} ({treatment})",
        ),
        ("last changed", result.upstream_change and f"upstream: {result.upstream_change}"),
        ("last changed", result.fork_change and f"in the fork: {result.fork_change}"),
        *(("rule", f"{rule.id} ({rule.action}; {rule.written_at}): {rule.reason}") for rule in result.rules),
        *(("ledger", str(entry)) for entry in result.ledger),
    ]
    yield from (f"  {label:<13} {text}" for label, text in rows if text)
    if result.merge:
        for conflict in result.merge.conflicts:
            yield from describe_conflict(result.merge, conflict)
