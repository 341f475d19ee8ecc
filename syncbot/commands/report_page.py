"""`syncbot report page`: the review page."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from syncbot.commands.audit_prs import LastOption, WindowArgument
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import Fork
from syncbot.formats.editing import write_atomically
from syncbot.system.progress import step


def page(
    span: WindowArgument = None,
    last: LastOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write to this file. The default is a pipe, or a file in the git directory."),
    ] = None,
    no_ranking: Annotated[
        bool, typer.Option("--no-ranking", help="Do not rank the fork's edits by their cost. That saves time.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write the review page: one HTML file that works offline. RANGE says which pull requests it judges."""
    from syncbot.audit.prs.audit import audit_prs
    from syncbot.audit.prs.coverage import covered_syncs
    from syncbot.fork.state import ForkState
    from syncbot.report.page.document import make_page
    from syncbot.review.items import review_items

    state = ForkState(Fork(repo))
    with step("Auditing"):
        prs = audit_prs(state, *covered_syncs(state, span, last).spans)
        made = make_page(state, review_items(state, prs), prs, ranks=not no_ranking)
    for note in made.notes:
        typer.echo(note, err=True)
    if out is None and output is Format.TEXT and not sys.stdout.isatty():
        typer.echo(made.html, nl=False)
        return
    file = out or state.fork.git.private_path("syncbot/review.html")
    write_atomically(file, made.html.encode())
    result = {"file": str(file), "standing": made.standing}
    show(result, output, lambda _: [f"{made.standing.headline}.", f"Wrote {file}."])
