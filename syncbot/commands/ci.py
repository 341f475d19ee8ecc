"""`syncbot ci`: pipelines that are generated from upstream's list of tests and the ledgers."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.text.wording import count, printable

if TYPE_CHECKING:
    from syncbot.ci.matrix import Matrix
    from syncbot.ci.pipelines import Service

app = typer.Typer(help="Generate CI pipelines.", no_args_is_help=True)

_STANDARD_OUTPUT = Path("-")
_DIFF_LINES_SHOWN = 40

CheckOption = Annotated[bool, typer.Option("--check", help="Write nothing, and fail if the file is out of date.")]
OutOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write to this file instead of the usual one, or give - to print it."),
]


class ServiceChoice(StrEnum):
    GITHUB = "github"
    BUILDKITE = "buildkite"


@app.command()
def matrix(
    target: Annotated[ServiceChoice, typer.Option("--for", help="Write the pipeline for this service.")],
    check: CheckOption = False,
    suite: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Include only this suite. You can repeat it.")
    ] = None,
    image: Annotated[str | None, typer.Option(metavar="NAME", help="Run every suite in this image.")] = None,
    out: OutOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write the pipeline that runs the tests. It has upstream's tests, translated, and the fork's own."""
    from syncbot.ci.matrix import build_matrix
    from syncbot.ci.pipelines import pipeline_file, render_pipeline
    from syncbot.fork.state import ForkState
    from syncbot.ledgers.suites import check_image

    check_image(image)
    service: Service = "github" if target is ServiceChoice.GITHUB else "buildkite"
    state = ForkState(Fork(repo))
    built = build_matrix(state, suite or (), image)
    text = render_pipeline(state, built, service)
    details = {"source": built.source, "suites": built.suites, "left_out": built.left_out}
    _deliver(state.fork, text, out or pipeline_file(state, service), check, output, details, list(_describe(built)))


@app.command()
def schedule(
    cron: Annotated[
        str, typer.Option(metavar="FIELDS", help="Run at these times, given as cron fields in UTC.")
    ] = "17 3 * * 1",
    install: Annotated[
        str | None,
        typer.Option(
            metavar="REQUIREMENT", help="Tell pip where to find syncbot. The default is the variable SYNCBOT_INSTALL."
        ),
    ] = None,
    check: CheckOption = False,
    out: OutOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write the GitHub workflow for a scheduled sync. It merges upstream and opens the pull request."""
    from syncbot.ci.pipelines import SYNC_WORKFLOW, render_sync_workflow
    from syncbot.fork.state import ForkState

    state = ForkState(Fork(repo))
    _deliver(state.fork, render_sync_workflow(state, cron, install), out or SYNC_WORKFLOW, check, output, {}, [])


def _deliver(
    fork: Fork, text: str, place: Path | str, check: bool, output: Format, details: dict[str, Any], lines: list[str]
) -> None:
    """`place` is a path that the user gave, or the name of a file in the fork."""
    from syncbot.ci.pipelines import publish

    if place == _STANDARD_OUTPUT:
        if check:
            raise SyncbotError("--check has no file to compare", "Leave out `--out -`.")
        show({**details, "pipeline": text}, output, lambda _: [text.removesuffix("\n")])
        return
    outcome = publish(text, place if isinstance(place, Path) else fork.root / place, str(place), check=check)
    is_stale = outcome.status in ("stale", "missing")
    if is_stale:
        lines = [*outcome.diff[:_DIFF_LINES_SHOWN], f"{place} is {outcome.status}. Run this again without --check."]
    else:
        lines = [*lines, f"Wrote {place}." if outcome.status == "written" else f"{place} is current."]
    result = {"path": outcome.path, "status": outcome.status, "diff": outcome.diff, **details, "pipeline": text}
    show(result, output, lambda _: lines, is_stale)


def _describe(built: "Matrix") -> Iterator[str]:

    yield printable(f"From upstream's {built.source}:" if built.source else "Upstream lists no tests; from the folder:")
    for suite in built.suites:
        gpus = max(job.gpus for job in suite.jobs)
        machine = f"up to {count(gpus, 'GPU')}" if gpus else "CPU"
        gate = ", behind a manual gate" if suite.manual else ""
        yield printable(f"  {suite.name}: {count(len(suite.jobs), 'job')}, {machine}{gate}")
    if not built.suites:
        yield "  no tests"
    for test, reason in dict.fromkeys((each.test, each.reason) for each in built.left_out):
        yield printable(f"Left out {test}: {reason}")
