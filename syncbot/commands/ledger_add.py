"""`syncbot ledger add`: one command for each kind of entry."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.ledgers.approvals import Approval
from syncbot.ledgers.gaps import Gap, GapReview, GapStatus
from syncbot.ledgers.patches import Patch, Standing
from syncbot.ledgers.runs import Run, RunResult
from syncbot.ledgers.sign_offs import Overlay
from syncbot.ledgers.suites import Addition, Override

if TYPE_CHECKING:
    from syncbot.fork.state import ForkState
    from syncbot.review.adding import NewEntry

app = typer.Typer(help="Add an entry to a ledger.", no_args_is_help=True)

Several = list[str] | None
ReasonOption = Annotated[str, typer.Option(metavar="TEXT", help="Why.")]
ByOption = Annotated[str | None, typer.Option(metavar="NAME", help="Who answers for it; by default git's user.name.")]
GapOption = Annotated[str | None, typer.Option("--gap", metavar="ID", help="The gap that it concerns.")]
EnginePrOption = Annotated[Several, typer.Option("--engine-pr", metavar="PR", help="A pull request to the engine.")]
EnvOption = Annotated[Several, typer.Option("--env", metavar="NAME=VALUE", help="A variable; may be repeated.")]
TestArgument = Annotated[str, typer.Argument(help="Its path from the top folder, or a pattern.")]


def _add(repo: Path, output: Format, make: "Callable[[ForkState], NewEntry]", parent: str | None = None) -> None:
    from syncbot.fork.state import ForkState
    from syncbot.git.locks import exclusive
    from syncbot.review.adding import add

    state = ForkState(Fork(repo))
    with exclusive(state.fork.git):
        entry = make(state)
        ledger = add(state, entry, parent)
    name = entry.id if isinstance(entry, Gap | Approval) else "it"
    show({"ledger": ledger, "entry": entry}, output, lambda _: [f"Added {name} to {ledger}."])


def _variables(settings: Several) -> dict[str, str]:
    for setting in settings or ():
        if "=" not in setting:
            raise SyncbotError(f"--env {setting} has no value", "Write it as NAME=VALUE.")
    return {name: value for name, _, value in (setting.partition("=") for setting in settings or ())}


@app.command()
def gap(
    capability: Annotated[str, typer.Argument(help="What upstream can do and the fork cannot.")],
    gap_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="By default the next number.")] = None,
    parent: Annotated[str | None, typer.Option(metavar="ID", help="The gap of which it is a sub-item.")] = None,
    status: Annotated[GapStatus, typer.Option(help="Where it stands.")] = "open",
    evidence: Annotated[Several, typer.Option(metavar="TEXT", help="What shows it.")] = None,
    engine_prs: EnginePrOption = None,
    patch: Annotated[Several, typer.Option(metavar="NAME", help="A patch that carries it.")] = None,
    flag: Annotated[Several, typer.Option(metavar="NAME", help="A flag that it blocks.")] = None,
    test: Annotated[Several, typer.Option(metavar="PATTERN", help="A test that it keeps out of CI.")] = None,
    path: Annotated[Several, typer.Option(metavar="PATTERN", help="Another file that waits on it.")] = None,
    look_for: Annotated[Several, typer.Option(metavar="GLOB", help="A name in the engine that may close it.")] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Record a feature gap. Options that name things may be repeated."""
    from syncbot.review.adding import next_id

    def make(state: "ForkState") -> Gap:
        return Gap(
            id=gap_id or next_id(f"{parent}." if parent else "G", (each.id for each in state.ledgers.gaps.walk())),
            capability=capability,
            status=status,
            evidence=evidence or [],
            engine_prs=engine_prs or [],
            patches=patch or [],
            flags=flag or [],
            tests=test or [],
            paths=path or [],
            look_for=look_for or [],
            reviewed=GapReview(upstream=state.tip, date=datetime.date.today().isoformat()),
        )

    _add(repo, output, make, parent)


@app.command("patch")
def patch_(
    path: Annotated[str, typer.Argument(help="Its path from the top folder.")],
    reason: ReasonOption,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Who keeps it up.")] = None,
    order: Annotated[int | None, typer.Option(metavar="N", help="Its place in the series.")] = None,
    gaps: Annotated[Several, typer.Option("--gap", metavar="ID", help="A gap that it carries.")] = None,
    standing: Annotated[Standing, typer.Option(help="Where it stands with the engine's maintainers.")] = "unknown",
    engine_prs: EnginePrOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Record an engine patch, as written for the release that the fork pins."""

    def make(state: "ForkState") -> Patch:
        return Patch(
            path=path,
            reason=reason,
            order=order,
            pin=state.pin.release if state.pin else None,
            owner=owner,
            gaps=gaps or [],
            standing=standing,
            engine_prs=engine_prs or [],
        )

    _add(repo, output, make)


@app.command()
def approval(
    place: Annotated[str, typer.Argument(help="A file or folder from the top folder, or FILE:LINE.")],
    proposal: Annotated[str, typer.Argument(help="The change that is proposed.")],
    gap_id: GapOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Propose a change to the fork's own code. That does not approve it."""
    from syncbot.review.adding import next_id

    def make(state: "ForkState") -> Approval:
        number = next_id("A", (each.id for each in state.ledgers.approvals.approvals), width=2)
        return Approval(id=number, place=place, proposal=proposal, gap=gap_id)

    _add(repo, output, make)


@app.command()
def overlay(
    paths: Annotated[list[str], typer.Argument(help="Patterns, as in .gitignore.")],
    reason: ReasonOption,
    introduced_by: Annotated[str | None, typer.Option(metavar="PR", help="The fork's pull request.")] = None,
    by: ByOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Sign off files that only the fork has."""
    from syncbot.review.accepting import SignOff

    def make(state: "ForkState") -> Overlay:
        why, name, date = SignOff.today(state.fork, reason, by)
        return Overlay(paths=paths, reason=why, signed_off_by=name, date=date, introduced_by=introduced_by)

    _add(repo, output, make)


@app.command("test")
def test_(
    test: TestArgument,
    suite: Annotated[str, typer.Option(metavar="NAME", help="One of upstream's suites, or a new one.")],
    gpus: Annotated[int, typer.Option(metavar="N", min=0, help="How many GPUs it needs.")] = 0,
    arguments: Annotated[str, typer.Option(metavar="TEXT", help="Its arguments.")] = "",
    environment: EnvOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Add one of the fork's own tests to the CI matrix."""
    variables = _variables(environment)
    _add(
        repo, output, lambda _: Addition(test=test, suite=suite, gpus=gpus, arguments=arguments, environment=variables)
    )


@app.command()
def override(
    test: TestArgument,
    reason: ReasonOption,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="Only in this suite.")] = None,
    skip: Annotated[bool, typer.Option("--skip", help="Leave the test out.")] = False,
    gpus: Annotated[int | None, typer.Option(metavar="N", min=0, help="In place of upstream's count.")] = None,
    arguments: Annotated[str | None, typer.Option(metavar="TEXT", help="In place of upstream's.")] = None,
    environment: EnvOption = None,
    gap_id: GapOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Change how CI runs one of upstream's tests."""

    def make(_: "ForkState") -> Override:
        return Override(
            test=test,
            reason=reason,
            suite=suite,
            gpus=gpus,
            arguments=arguments,
            environment=_variables(environment),
            skip=skip,
            gap=gap_id,
        )

    _add(repo, output, make)


@app.command()
def run(
    suite: Annotated[str, typer.Argument(help="The suite that ran.")],
    result: Annotated[RunResult, typer.Argument(help="How it ended.")],
    image: Annotated[str, typer.Option(metavar="DIGEST", help="The image's sha256 digest, or none.")],
    commit: Annotated[str, typer.Option(metavar="REV", help="The fork's commit that it ran on.")] = "HEAD",
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Its page.")] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Record a CI run, for the pull request's validation."""

    def make(state: "ForkState") -> Run:
        resolved = state.fork.git.resolve(commit)
        if resolved is None:
            raise SyncbotError(f"the fork has no commit {commit}", "Fetch it, or correct --commit.")
        today = datetime.date.today().isoformat()
        return Run(suite=suite, result=result, commit=resolved, image=image, url=url, date=today)

    _add(repo, output, make)
