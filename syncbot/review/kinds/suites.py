"""The fork's additions to upstream's tests, and its overrides, checked against the test matrix."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from syncbot.ci.matrix import build_matrix
from syncbot.errors import SyncbotError
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.suites import Addition, Override, Suites
from syncbot.review.claims import Claim, EntryKey, EntryReference, Mention
from syncbot.review.kind import LedgerKind, NewEntry, Several
from syncbot.review.matches import matches_nothing
from syncbot.text.wording import suggestion

EnvOption = Annotated[Several, Option("--env", metavar="NAME=VALUE", help="Set a variable. This may be repeated.")]
TestArgument = Annotated[str, Argument(help="Give the test's path from the top folder, or a pattern.")]


def _claims(ledger: Suites, top: LedgerSpot) -> Iterator[Claim]:
    for suite, spot in top.each("suites", ledger.suites):
        yield EntryKey("suite", suite.name, spot)
    for addition, spot in top.each("additions", ledger.additions):
        yield Mention("path", addition.test, spot, addition.as_of)
    for override, spot in top.each("overrides", ledger.overrides):
        yield EntryReference("gap", override.gap, spot.at("gap"))


def _check(state: ForkState, ledger: Suites, top: LedgerSpot) -> Iterator[Finding]:
    if not (ledger.suites or ledger.overrides):
        return
    matrix, renames, closed = build_matrix(state), Renames(state), state.ledgers.read(Gaps).closed_ids()
    runs = {(suite.name, job.test) for suite in matrix.suites for job in suite.jobs}
    runs.update((each.suite, each.test) for each in matrix.left_out)
    names = {suite for suite, _ in runs}
    for settings, spot in top.each("suites", ledger.suites):
        if settings.name not in names:
            message = f"there is no suite `{settings.name}`{suggestion(settings.name, names)}"
            yield matches_nothing(spot, message=message, subject=settings.name)
    for override, spot in top.each("overrides", ledger.overrides):
        tests = {test for suite, test in runs if override.suite in (None, suite)}
        if tests.isdisjoint(renames.matching(override.test)) and not state.is_ahead(override.as_of):
            where = f"the suite {override.suite}" if override.suite else "the matrix"
            message = f"{where} has no test `{override.test}` to override"
            yield matches_nothing(spot, message=message, subject=override.test)
        if override.gap in closed:
            effect = "skipped" if override.skip else "changed"
            message = f"{override.gap} is closed, but `{override.test}` is still {effect} for it; remove the override"
            yield spot.finding("closed-gap-test-off", severity="error", message=message, subject=override.test)


def _variables(settings: Several) -> dict[str, str]:
    for setting in settings or ():
        if "=" not in setting:
            raise SyncbotError(f"--env {setting} has no value", "Write it as NAME=VALUE.")
    return {name: value for name, _, value in (setting.partition("=") for setting in settings or ())}


def _add_test(
    _: ForkState,
    test: TestArgument,
    suite: Annotated[str, Option(metavar="NAME", help="Put it in one of upstream's suites, or in a new one.")],
    gpus: Annotated[int, Option(metavar="N", min=0, help="Say how many GPUs it needs.")] = 0,
    arguments: Annotated[str, Option(metavar="TEXT", help="Run it with these arguments.")] = "",
    environment: EnvOption = None,
) -> NewEntry:
    """Add one of the fork's own tests to the CI matrix."""
    addition = Addition(test=test, suite=suite, gpus=gpus, arguments=arguments, environment=_variables(environment))
    return NewEntry("additions", addition)


def _add_override(
    _: ForkState,
    test: TestArgument,
    reason: str,
    suite: Annotated[str | None, Option(metavar="NAME", help="Change it only in this suite.")] = None,
    skip: Annotated[bool, Option("--skip", help="Leave the test out.")] = False,
    gpus: Annotated[int | None, Option(metavar="N", min=0, help="Replace upstream's count of GPUs.")] = None,
    arguments: Annotated[str | None, Option(metavar="TEXT", help="Replace upstream's arguments.")] = None,
    environment: EnvOption = None,
    gap: str | None = None,
    despite_gaps: Annotated[
        bool, Option("--despite-gaps", help="Run it although it seems to use what a gap blocks.")
    ] = False,
    may_fail: Annotated[bool, Option("--may-fail", help="Let the pipeline pass although the test fails.")] = False,
) -> NewEntry:
    """Change how CI runs one of upstream's tests."""
    override = Override(
        test=test,
        reason=reason,
        suite=suite,
        gpus=gpus,
        arguments=arguments,
        environment=_variables(environment),
        skip=skip,
        may_fail=may_fail or None,
        gap=gap,
        despite_gaps=despite_gaps,
    )
    return NewEntry("overrides", override)


KIND = LedgerKind(Suites, claims=_claims, check=_check, add={"test": _add_test, "override": _add_override})
