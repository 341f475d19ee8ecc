"""`syncbot translate`: writes the mirror."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.merge_details import describe_notices
from syncbot.fork.repository import Fork
from syncbot.merge.export import Export, export

app = typer.Typer()

_PLACES_SHOWN = 3


@app.command()
def translate(
    revision: Annotated[str, typer.Argument(metavar="REV", help="Name the upstream commit to translate.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write to this new or empty folder.")],
    everything: Annotated[bool, typer.Option("--all", help="Also write the files that rules keep out.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write the mirror, which is upstream at REV as the rules translate it."""
    show(export(Fork(repo).mirror(revision), out, everything), output, _describe)


def _describe(result: Export) -> Iterator[str]:
    statuses = Counter(file.status for file in result.files)
    yield f"Wrote {result.commit[:9]} to {result.out}"
    yield "Files: " + ", ".join(f"{number} {status}" for status, number in statuses.most_common())
    yield from describe_notices(result.notices, most=_PLACES_SHOWN)
