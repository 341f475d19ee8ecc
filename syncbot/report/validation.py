"""What the recorded runs say about the fork as it is now."""

from typing import Literal

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.repository import HOME, Fork
from syncbot.fork.run_coverage import edited, runs_on_head, untracked
from syncbot.fork.state import ForkState
from syncbot.ledgers.runs import NO_IMAGE, VERIFY_SUITE, Run, Runs, image_digest
from syncbot.text.language import language_of


class SuiteResult(msgspec.Struct, kw_only=True):
    suite: str
    status: Literal["passed", "failed", "pending", "stale", "not run"]
    why: str = ""
    """For a stale run, what has moved."""
    run: Run | None = None


class Validation(msgspec.Struct, kw_only=True):
    commit: str | None
    image: str | None
    """The digest under test."""
    checks: list[SuiteResult]


def recorded_results(fork: Fork, runs: list[Run], image: str | None = None) -> Validation:
    """A result for each suite among these runs. Without `image`, the one under test is that of the last run here."""
    head, on_head = fork.git.resolve("HEAD"), runs_on_head(fork.git, runs)
    digests = [image_digest(run.image) for run in on_head if run.image != NO_IMAGE]
    digest = image_digest(image) if image else next(reversed(digests), None)
    is_edited = bool(on_head and (edited(fork.git) or any(map(_is_code, untracked(fork.git)))))

    def what_moved(run: Run) -> str:
        if run not in on_head:
            return "it ran on another commit"
        if image_digest(run.image) not in (digest, NO_IMAGE):
            return "it ran on another image"
        return "the work tree has changed since" if is_edited else ""

    checks = {}
    for run in sorted(runs, key=lambda run: not what_moved(run)):  # the last run that counts, else the last of all
        why = what_moved(run)
        checks[run.suite] = SuiteResult(suite=run.suite, status="stale" if why else run.result, why=why, run=run)
    return Validation(commit=head, image=digest, checks=list(checks.values()))


def verify_result(validation: Validation) -> SuiteResult:
    recorded = (check for check in validation.checks if check.suite == VERIFY_SUITE)
    return next(recorded, SuiteResult(suite=VERIFY_SUITE, status="not run"))


def _is_code(path: str) -> bool:
    """Other new files, such as the report itself, say nothing against a run."""
    return path.startswith(f"{HOME}/") or language_of(path, "") in ("python", "shell")


def validate(state: ForkState, image: str | None = None) -> Validation:
    """The recorded results, and the suites of the matrix that have none."""
    validation = recorded_results(state.fork, state.ledgers.read(Runs).runs, image)
    recorded = {check.suite for check in validation.checks}
    waiting = (name for name, key in _expected_suites(state) if recorded.isdisjoint((name, key)))
    validation.checks += (SuiteResult(suite=name, status="not run") for name in waiting)
    return validation


def _expected_suites(state: ForkState) -> list[tuple[str, str]]:
    """Each one's name and key. A list that cannot be read is a finding of the audit, and does not stop the report."""
    from syncbot.ci.matrix import build_matrix  # `status` would start slower for it

    try:
        return [(suite.name, suite.key) for suite in build_matrix(state).suites]
    except SyncbotError as error:
        if (error.file or "").startswith(HOME):
            raise
        return []
