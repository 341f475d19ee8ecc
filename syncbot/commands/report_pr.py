"""`syncbot report pr`: the text of a sync's pull request."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from syncbot.commands.audit_prs import LastOption, WindowArgument
from syncbot.commands.common import HERE, RepoOption, print_json, print_lines
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.formats.editing import write_atomically
from syncbot.system.progress import step
from syncbot.text.wording import printable


class ReportFormat(StrEnum):
    MARKDOWN = "markdown"
    TEXT = "text"
    JSON = "json"


def pr(
    span: WindowArgument = None,
    last: LastOption = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="BRANCH", help="Cover the syncs and picks that this branch lacks. The default is main."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write to this file instead of printing.")] = None,
    details: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write what does not fit to this file. The default is beside --out, or in the git directory.",
        ),
    ] = None,
    image: Annotated[str | None, typer.Option(metavar="DIGEST", help="Count only the CI runs on this image.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Keep the text within this many characters. The default is GitHub's limit."
        ),
    ] = None,
    repo: RepoOption = HERE,
    output: Annotated[
        ReportFormat, typer.Option("--format", help="Choose the form of the output. Text is the same as markdown.")
    ] = ReportFormat.MARKDOWN,
) -> None:
    """Write the pull request of a sync, during its merge or after it."""
    from syncbot.audit.prs.coverage import covered_syncs
    from syncbot.fork.state import ForkState
    from syncbot.ledgers.runs import image_digest
    from syncbot.report.content import gather
    from syncbot.report.pull_request import GITHUB_LIMIT, render_pull_request

    if output is ReportFormat.JSON and (out or details):
        raise SyncbotError("--out and --details are for Markdown", "Leave them out, and redirect the JSON.")
    if out and details and out.resolve() == details.resolve():
        raise SyncbotError("--out and --details name one file", "Give two.")
    digest = image_digest(image) if image else None
    state = ForkState(Fork(repo))
    with step("Auditing"):
        content = gather(state, covered_syncs(state, span, last, base), digest)
    if output is ReportFormat.JSON:
        print_json(content)
        return
    beside = out.with_name(f"{out.stem}-details.md") if out else state.fork.git.private_path("syncbot/pr-details.md")
    second = details or beside
    text = render_pull_request(state.fork, content, second.name, limit or GITHUB_LIMIT)
    if text.details:
        write_atomically(second, text.details.encode())
        typer.echo(printable(f"What did not fit is in {second}."), err=True)
    if out:
        write_atomically(out, text.body.encode())
    print_lines([f"Wrote {out}." if out else text.body.removesuffix("\n")])
