"""What still waits on a gap that is closed."""

import posixpath
from collections.abc import Iterator

from syncbot.ci.matrix import Matrix, build_matrix
from syncbot.ci.pipelines import USUAL_FILES, pipeline_file
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.dispositions import DISPOSITIONS
from syncbot.ledgers.suites import SUITES

REPORTS = {
    "closed-gap-test-off": "A gap is closed, but a test that it blocked still does not run as upstream's does.",
    "closed-gap-in-use": "A gap is closed, but a sub-item, a decision or a rule still waits on it.",
}


def check(state: ForkState) -> Iterator[Finding]:
    ledgers = state.ledgers
    closed = {gap.id: (gap, place) for gap, place in ledgers.placed_gaps() if not gap.is_active}
    yield from _tests(state)
    for override, place in ledgers.place(SUITES, "overrides").each(ledgers.suites.overrides):
        if override.gap in closed:
            effect = "skipped" if override.skip else "changed"
            message = f"{override.gap} is closed, but `{override.test}` is still {effect} for it; remove the override"
            yield place.finding("closed-gap-test-off", severity="error", message=message, subject=override.test)
    for decision, place in ledgers.place(DISPOSITIONS, "decisions").each(ledgers.dispositions.decisions):
        if decision.gap in closed and decision.disposition == "waiting-on-gap":
            message = f"{decision.gap} is closed, so `{decision.pr}` can be ported and decided again"
            yield place.finding("closed-gap-in-use", severity="warning", message=message, subject=decision.pr)
    for gap, place in closed.values():
        waiting = [f"its sub-item `{item.id}` is {item.status}" for item in gap.items if item.is_active]
        waiting += [f"the rule `{rule.id}` points to it" for rule in state.fork.rules.rules if rule.gap == gap.id]
        for each in waiting:
            yield place.finding(
                "closed-gap-in-use", severity="warning", message=f"{gap.id} is {gap.status}, but {each}", subject=gap.id
            )


def _tests(state: ForkState) -> Iterator[Finding]:
    closed = [(gap, place) for gap, place in state.ledgers.placed_gaps() if gap.tests and not gap.is_active]
    if not closed:
        return
    matrix, renames = build_matrix(state), Renames(state)
    for gap, place in closed:
        for test in sorted(renames.matching_each(gap.tests)):
            if reason := _why_off(state, matrix, test, gap.id):
                message = f"{gap.id} is {gap.status}, but `{test}` is still off: {reason}"
                yield place.at("tests").finding("closed-gap-test-off", severity="error", message=message, subject=test)


def _why_off(state: ForkState, matrix: Matrix, test: str, gap: str) -> str | None:
    if not any(job.test == test for suite in matrix.suites for job in suite.jobs):
        left_out = next((each for each in matrix.left_out if each.test == test), None)
        # Another gap is a good reason, and an override that names this one is reported at its own line.
        return None if left_out and left_out.gap else left_out.reason if left_out else "no suite lists it"
    for path in (pipeline_file(state, service) for service in USUAL_FILES):
        lines = state.files[path].lines if path in state.files else []
        code = [line for line in lines if not line.lstrip().startswith("#")]
        if lines and not any(posixpath.basename(test) in line for line in code):
            return f"{path} does not run it; generate that again with `syncbot ci matrix`"
    if any("skip" in line.lower() and gap in line for line in state.files[test].lines):
        return "the file skips itself for that gap"
    return None
