"""`syncbot ci`: pipelines that are generated from upstream's list of tests and the ledgers."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.text.wording import printable

if TYPE_CHECKING:
    from syncbot.ci.importing import Imported
    from syncbot.ci.options import PipelineOptions, Service
    from syncbot.ci.reading.found import PipelineReading
    from syncbot.fork.state import ForkState
    from syncbot.ledgers.suites import Suites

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

    The first one starts from the fork's own pipelines, as after `ci import`.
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
        place = out or pipeline_file(state, service)
        start = _start(state, is_first=not (generated_pipelines(state) or _present(state.fork, place)))
        draft = _matrix_draft(state, start, given, place)
        delivery = _deliver(state.fork, draft, check)
        if start.imported and (start.imported.sources or start.imported.unread):
            is_inside = place != _STANDARD_OUTPUT and _file(state.fork, place).resolve().is_relative_to(state.fork.root)
            delivery = _with_import(state, start.imported, delivery, save=is_inside and not check, place=place)
        _show(delivery, output)
        return
    if suite or any(each is not None for each in (image, install, out)):
        raise SyncbotError("these options are for one pipeline", "Add --for github or --for buildkite.")
    files = generated_pipelines(state).items()
    start = _start(state, is_first=False)
    drafts = [_matrix_draft(state, start, PipelineOptions(service=each), path) for path, each in files]
    outcomes = [_deliver(state.fork, draft, check) for draft in drafts]
    lines = [line for each in outcomes for line in each.lines] or ["No pipeline was generated yet. Give --for."]
    _show(
        _Delivery({"files": [each.result for each in outcomes]}, lines, any(each.is_stale for each in outcomes)), output
    )


@app.command("import")
def import_pipelines(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what it would take, and write nothing.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Put the tests and settings of the fork's own pipelines in the CI ledger. What you wrote there stays.

    After the first time, it adds only the tests and the allowed failures that the matrix lacks.
    """
    from syncbot.ci.importing import imported, save
    from syncbot.ci.reading.all_pipelines import read_pipelines
    from syncbot.ci.summary import import_details, import_lines
    from syncbot.fork.state import ForkState

    state = ForkState(Fork(repo))
    result = imported(state, read_pipelines(state.files, state.fork.config.ci))
    if not dry_run:
        save(state, result)
    lines = import_lines(result, is_saved=not dry_run)
    lines += ["Next: syncbot ci matrix"] if result.is_change and not dry_run else []
    show(import_details(result, is_saved=not dry_run), output, lambda _: lines)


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
    from syncbot.ci.shortfalls import sync_risks
    from syncbot.fork.state import ForkState

    state, place, source = ForkState(Fork(repo)), out or SYNC_WORKFLOW, context.get_parameter_source("cron")
    kept = kept_options(state.fork, _present(state.fork, place), str(place))
    given = PipelineOptions(cron=cron if source and source.name != "DEFAULT" else None, install=install)
    options = given.over(PipelineOptions(cron=kept.cron or cron, install=kept.install))
    text, warnings = render_sync_workflow(state, options), list(sync_risks(state.fork))
    draft = _PipelineDraft(place, text, {"warnings": warnings}, [], [printable(each) for each in warnings])
    _show(_deliver(state.fork, draft, check), output)


class _PipelineDraft(NamedTuple):
    place: Path | str
    """A path that the user gave, or the name of a file in the fork."""
    text: str
    details: dict[str, Any]
    lines: list[str]
    warnings: Sequence[str] = ()
    """They are shown also when the file is stale, or is printed."""


class _Start(NamedTuple):
    """What every pipeline of the fork is built from."""

    reading: "PipelineReading"
    ledger: "Suites"
    imported: "Imported | None"


class _Delivery(NamedTuple):
    result: dict[str, Any]
    lines: list[str]
    is_stale: bool = False
    asides: Sequence[str] = ()
    """For standard error, where the pipeline itself is printed."""


def _file(fork: Fork, place: Path | str) -> Path:
    return place if isinstance(place, Path) else fork.root / place


def _present(fork: Fork, place: Path | str) -> str:
    from syncbot.ci.pipelines import text_of

    return "" if place == _STANDARD_OUTPUT else text_of(_file(fork, place)) or ""


def _start(state: "ForkState", is_first: bool) -> _Start:
    from syncbot.ci.importing import imported
    from syncbot.ci.machines import read_ledger
    from syncbot.ci.reading.all_pipelines import read_pipelines

    reading, ledger = read_pipelines(state.files, state.fork.config.ci), read_ledger(state)
    result = imported(state, reading) if is_first and not ledger.read_from else None
    return _Start(reading, result.ledger if result else ledger, result)


def _matrix_draft(state: "ForkState", start: _Start, given: "PipelineOptions", place: Path | str) -> _PipelineDraft:
    from syncbot.ci.differences import differing_runs
    from syncbot.ci.matrix import MatrixBuilder
    from syncbot.ci.pipelines import counts_gpus, render_pipeline
    from syncbot.ci.renewal import gained_suites, renewed_matrix
    from syncbot.ci.shortfalls import dropped_tests, risks, uncertain_tests
    from syncbot.ci.summary import differing_lines, dropped_lines, matrix_lines, uncertain_lines

    present, builder = _present(state.fork, place), MatrixBuilder(state, start.ledger)
    built, options = renewed_matrix(state, builder, given, present, str(place))
    whole = builder.build() if options.suite else built
    with_gpus = counts_gpus(state, whole, present)
    lines = list(matrix_lines(built, with_gpus))
    if not given.suite and (gained := gained_suites(built, present, str(place))):
        lines.append(f"The file did not state its options, and gains {', '.join(gained)}. Give --suite to limit it.")
    dropped, uncertain = dropped_tests(start.reading, built, whole), uncertain_tests(start.reading, whole)
    differing = differing_runs(start.reading, builder, built, whole)
    warnings = list(risks(state, start.ledger, built, options.service or "github"))
    details: dict[str, Any] = {"source": built.source, "suites": built.suites, "left_out": built.left_out}
    details |= {"dropped": dropped, "uncertain": uncertain, "unread": start.reading.unread, "warnings": warnings}
    details["differing"] = differing
    remarks = [f"Not run, unlike in {each.pipeline}: {each.name} ({each.reason})" for each in dropped]
    if uncertain and uncertain.parts:
        remarks += (f"Not run, perhaps unlike in the fork's own: {each}" for each in uncertain.tests)
    remarks += (f"Unlike in the fork's own: {it.test} in {it.suite} ({', '.join(it.differences)})" for it in differing)
    text = render_pipeline(state.fork, start.ledger, built, options, with_gpus, [*remarks, *warnings])
    shortfalls = [*dropped_lines(dropped), *uncertain_lines(uncertain), *differing_lines(differing)]
    shortfalls += map(printable, warnings)
    return _PipelineDraft(place, text, details, lines, shortfalls)


def _with_import(
    state: "ForkState", result: "Imported", delivery: _Delivery, *, save: bool, place: Path | str
) -> _Delivery:
    from syncbot.ci import importing
    from syncbot.ci.summary import import_details, import_lines

    if save:
        importing.save(state, result)
    lines = import_lines(result, save) if result.is_change or result.unread else []
    delivery.result["imported"] = import_details(result, save)
    if place == _STANDARD_OUTPUT:
        return delivery._replace(asides=[*lines, *delivery.asides])
    return delivery._replace(lines=[*lines, *delivery.lines])


def _deliver(fork: Fork, draft: _PipelineDraft, check: bool) -> _Delivery:
    from syncbot.ci.pipelines import publish

    place, text, details, lines, warnings = draft
    if place == _STANDARD_OUTPUT:
        if check:
            raise SyncbotError("--check has no file to compare", "Leave out `--out -`.")
        return _Delivery({**details, "pipeline": text}, [text.removesuffix("\n")], asides=warnings)
    outcome = publish(text, _file(fork, place), str(place), check=check)
    is_stale = outcome.status in ("stale", "missing")
    if is_stale:
        lines = [
            *outcome.diff[:_DIFF_LINES_SHOWN],
            *warnings,
            f"{place} is {outcome.status}. Run this again without --check.",
        ]
    else:
        lines = [*lines, *warnings, f"Wrote {place}." if outcome.status == "written" else f"{place} is current."]
    result = {"path": outcome.path, "status": outcome.status, "diff": outcome.diff, **details, "pipeline": text}
    return _Delivery(result, lines, is_stale)


def _show(delivery: _Delivery, output: Format) -> None:
    for line in delivery.asides if output is Format.TEXT else ():
        typer.echo(line, err=True)
    show(delivery.result, output, lambda _: delivery.lines, delivery.is_stale)
