"""Where the matrix runs a test otherwise than the fork's own pipelines, as upstream's further suites may."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec

from syncbot.ci.found_suites import allowed_to_fail, found_suites, paired
from syncbot.ci.machines import SETTINGS
from syncbot.ci.matrix import Job, Matrix, MatrixBuilder, MatrixSuite
from syncbot.ci.reading.found import PipelineReading
from syncbot.text.wording import count

MUST_PASS = "it must pass"


class DifferingRun(msgspec.Struct, frozen=True, kw_only=True):
    """A job for a test that the fork's own pipelines run in another way."""

    test: str
    suite: str
    differences: tuple[str, ...]
    """Each says how the job is."""


class _Placed(NamedTuple):
    suite: MatrixSuite
    job: Job


def differing_runs(
    reading: PipelineReading, builder: MatrixBuilder, matrix: Matrix, whole: Matrix
) -> list[DifferingRun]:
    """A test's job in the suite that the fork's own became stands for the fork's way, with any correction to it.

    `whole` is the matrix with every suite.
    """
    found = found_suites(dataclasses.replace(reading, unread=[]), builder.tests)
    names, lenient = paired(found, builder.tests), allowed_to_fail(found)
    homes = {(names[suite.name], run.test) for suite in found for run in suite.runs if run.machine}
    shown = {suite.name for suite in matrix.suites}
    by_test: dict[str, list[_Placed]] = {}
    for suite in whole.suites:
        for job in suite.jobs:
            by_test.setdefault(job.test, []).append(_Placed(suite, job))
    differing = []
    for test, placed in by_test.items():
        own = [each for each in placed if (each.suite.name, test) in homes]
        for each in (each for each in placed if each.suite.name in shown):
            ways = ([*_differences(each, other, builder.default_environment)] for other in own)
            said = min(ways, key=len, default=[])
            if test in lenient and not each.job.may_fail and MUST_PASS not in said:
                said.insert(0, MUST_PASS)
            if said:
                differing.append(DifferingRun(test=test, suite=each.suite.name, differences=tuple(said)))
    return list(dict.fromkeys(differing))


def _differences(placed: _Placed, own: _Placed, defaults: Mapping[str, str]) -> Iterator[str]:
    job, machine = placed.job, placed.suite.machine
    if job.may_fail != own.job.may_fail:
        yield "it may fail" if job.may_fail else MUST_PASS
    if job.gpus != own.job.gpus:
        yield f"on {count(job.gpus, 'GPU')}, not {own.job.gpus}"
    if job.arguments != own.job.arguments:
        yield f"with `{job.arguments}`" if job.arguments else f"without `{own.job.arguments}`"
    variables, theirs = {**defaults, **job.environment}, {**defaults, **own.job.environment}
    for name in sorted(variables.keys() | theirs.keys()):
        if variables.get(name) != theirs.get(name):
            yield f"with {name}={variables[name]}" if name in variables else f"without {name}"
    if own.suite.manual and not placed.suite.manual:
        yield "behind no gate"
    for name in SETTINGS:
        if (getattr(machine, name) or None) != (getattr(own.suite.machine, name) or None):
            yield f"with another `{name}`"
