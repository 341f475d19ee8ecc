"""What the recorded CI runs say about the fork as it is now."""

from typing import Literal

import msgspec

from syncbot.ci.matrix import MatrixSuite, build_matrix
from syncbot.errors import SyncbotError
from syncbot.fork.repository import HOME
from syncbot.fork.state import ForkState
from syncbot.review.kinds.runs import NO_IMAGE, Run, Runs, image_digest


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


def validate(state: ForkState, image: str | None = None) -> Validation:
    """Without `image`, the one under test is that of the last run on this commit."""
    head, runs = state.fork.git.resolve("HEAD"), state.ledgers.read(Runs).runs
    on_head = [run for run in runs if head and head.startswith(run.commit)]
    digests = [image_digest(run.image) for run in on_head if run.image != NO_IMAGE]
    digest = image_digest(image) if image else next(reversed(digests), None)
    changed = state.fork.git.attempt("diff", "--name-only", "-z", "HEAD", "--").records()
    is_edited = any(path != Runs.FILE for path in changed)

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
    for suite in _expected_suites(state):
        if suite.name not in checks and suite.key not in checks:
            checks[suite.name] = SuiteResult(suite=suite.name, status="not run")
    return Validation(commit=head, image=digest, checks=list(checks.values()))


def _expected_suites(state: ForkState) -> list[MatrixSuite]:
    """A list of upstream's that cannot be read is a finding of the audit, and does not stop the report."""
    try:
        return build_matrix(state).suites
    except SyncbotError as error:
        if (error.file or "").startswith(HOME):
            raise
        return []
