"""`syncbot ci`: pipelines that are generated from upstream's list of tests and the ledgers."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.text.wording import count, printable

if TYPE_CHECKING:
    from syncbot.ci.matrix import Matrix
    from syncbot.ci.options import PipelineOptions, Service
    from syncbot.fork.state import ForkState

app = typer.Typer(help="Generate CI pipelines.", no_args_is_help=True)

_STANDARD_OUTPUT = Path("-")
_DIFF_LINES_SHOWN = 40

CheckOption = Annotated[bool, typer.Option("--check", help="Write nothing, and fail if the file is out of date.")]
InstallOption = Annotated[
    str | None,
    typer.Option(
        metavar="REQUIREMENT", help="Tell pip where to find syncbot. The default is the variable SYNCBOT_INSTALL."
    ),
]
OutOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write to this file instead of the usual one, or give - to print it."),
]


class ServiceChoice(StrEnum):
    GITHUB = "github"
    BUILDKITE = "buildkite"


@app.command()
def matrix(
    target: Annotated[
        ServiceChoice | None,
        typer.Option("--for", help="Write the pipeline for this service. Without it, renew all that were generated."),
    ] = None,
    check: CheckOption = False,
    suite: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Include only this suite. You can repeat it.")
    ] = None,
    image: Annotated[str | None, typer.Option(metavar="NAME", help="Run every suite in this image.")] = None,
    install: InstallOption = None,
    out: OutOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write the pipeline that runs the tests and verify. It has upstream's tests, translated, and the fork's own.

    The file keeps its options until you give others. An empty value drops one.
    """
    from syncbot.ci.options import PipelineOptions
    from syncbot.ci.pipelines import pipeline_file
    from syncbot.ci.renewal import generated_pipelines
    from syncbot.fork.state import ForkState

    state = ForkState(Fork(repo))
    if target is not None:
        service: Service = "github" if target is ServiceChoice.GITHUB else "buildkite"
        given = PipelineOptions(service=service, suite=suite or None, image=image, install=install)
        _show(
            _deliver(state.fork, _matrix_draft(state, service, given, out or pipeline_file(state, service)), check),
            output,
        )
        return
    if suite or any(each is not None for each in (image, install, out)):
        raise SyncbotError("these options are for one pipeline", "Add --for github or --for buildkite.")
    files = generated_pipelines(state).items()
    drafts = [_matrix_draft(state, each, PipelineOptions(service=each), path) for path, each in files]
    outcomes = [_deliver(state.fork, draft, check) for draft in drafts]
    lines = [line for each in outcomes for line in each.lines] or ["No pipeline was generated yet. Give --for."]
    _show(
        _Delivery({"files": [each.result for each in outcomes]}, lines, any(each.is_stale for each in outcomes)), output
    )


@app.command()
def schedule(
    context: typer.Context,
    cron: Annotated[
        str, typer.Option(metavar="FIELDS", help="Run at these times, given as cron fields in UTC.")
    ] = "17 3 * * 1",
    install: InstallOption = None,
    check: CheckOption = False,
    out: OutOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write the GitHub workflow for a scheduled sync. It merges upstream, verifies that and opens the pull request.

    The file keeps its options until you give others. An empty value drops one.
    """
    from syncbot.ci.options import PipelineOptions, kept_options
    from syncbot.ci.pipelines import SYNC_WORKFLOW, render_sync_workflow
    from syncbot.fork.state import ForkState

    state, place, source = ForkState(Fork(repo)), out or SYNC_WORKFLOW, context.get_parameter_source("cron")
    kept = kept_options(state.fork, _present(state.fork, place), str(place))
    given = PipelineOptions(cron=cron if source and source.name != "DEFAULT" else None, install=install)
    options = given.over(PipelineOptions(cron=kept.cron or cron, install=kept.install))
    _show(_deliver(state.fork, _PipelineDraft(place, render_sync_workflow(state, options), {}, []), check), output)


class _PipelineDraft(NamedTuple):
    place: Path | str
    """A path that the user gave, or the name of a file in the fork."""
    text: str
    details: dict[str, Any]
    lines: list[str]


class _Delivery(NamedTuple):
    result: dict[str, Any]
    lines: list[str]
    is_stale: bool = False


def _file(fork: Fork, place: Path | str) -> Path:
    return place if isinstance(place, Path) else fork.root / place


def _present(fork: Fork, place: Path | str) -> str:
    from syncbot.ci.pipelines import text_of

    return "" if place == _STANDARD_OUTPUT else text_of(_file(fork, place)) or ""


def _matrix_draft(
    state: "ForkState", service: "Service", given: "PipelineOptions", place: Path | str
) -> _PipelineDraft:
    from syncbot.ci.pipelines import counts_gpus, render_pipeline
    from syncbot.ci.renewal import gained_suites, renewed_matrix

    present = _present(state.fork, place)
    built, options = renewed_matrix(state, given, present, str(place))
    with_gpus = counts_gpus(state, present)
    lines = list(_describe(built, with_gpus))
    if not given.suite and (gained := gained_suites(built, present, str(place))):
        lines.append(f"The file did not state its options, and gains {', '.join(gained)}. Give --suite to limit it.")
    details = {"source": built.source, "suites": built.suites, "left_out": built.left_out}
    return _PipelineDraft(place, render_pipeline(state, built, service, options, with_gpus), details, lines)


def _deliver(fork: Fork, draft: _PipelineDraft, check: bool) -> _Delivery:
    from syncbot.ci.pipelines import publish

    place, text, details, lines = draft
    if place == _STANDARD_OUTPUT:
        if check:
            raise SyncbotError("--check has no file to compare", "Leave out `--out -`.")
        return _Delivery({**details, "pipeline": text}, [text.removesuffix("\n")])
    outcome = publish(text, _file(fork, place), str(place), check=check)
    is_stale = outcome.status in ("stale", "missing")
    if is_stale:
        lines = [*outcome.diff[:_DIFF_LINES_SHOWN], f"{place} is {outcome.status}. Run this again without --check."]
    else:
        lines = [*lines, f"Wrote {place}." if outcome.status == "written" else f"{place} is current."]
    result = {"path": outcome.path, "status": outcome.status, "diff": outcome.diff, **details, "pipeline": text}
    return _Delivery(result, lines, is_stale)


def _show(delivery: _Delivery, output: Format) -> None:
    show(delivery.result, output, lambda _: delivery.lines, delivery.is_stale)


def _describe(built: "Matrix", with_gpus: bool) -> Iterator[str]:
    yield printable(f"From upstream's {built.source}:" if built.source else "Upstream lists no tests; from the folder:")
    for suite in built.suites:
        gpus = max(job.gpus for job in suite.jobs)
        machine = f", up to {count(gpus, 'GPU')}" if gpus else ", CPU" if with_gpus else ""
        gate = ", behind a manual gate" if suite.manual else ""
        yield printable(f"  {suite.name}: {count(len(suite.jobs), 'job')}{machine}{gate}")
    if not built.suites:
        yield "  no tests"
    for test, reason in dict.fromkeys((each.test, each.reason) for each in built.left_out):
        yield printable(f"Left out {test}: {reason}")
