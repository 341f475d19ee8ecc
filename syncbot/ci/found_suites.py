"""Groups the runs that were found in pipelines into suites, and pairs those with the suites of the matrix."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from syncbot.ci.reading.found import FoundRun, PipelineReading
from syncbot.ci.upstream_list import CiTest
from syncbot.ledgers.suites import Machine

_LEAST_OVERLAP = 1 / 3


@dataclass
class FoundSuite:
    """Runs that start in the same way. Each has its count of GPUs."""

    name: str
    runs: list[FoundRun]

    @property
    def machine(self) -> Machine | None:
        return self.runs[0].machine

    @property
    def needs_gpus(self) -> bool:
        return any(run.gpus for run in self.runs)

    @property
    def common_environment(self) -> dict[str, str]:
        pairs = self.runs[0].environment.items()
        return {name: value for name, value in pairs if all(run.environment.get(name) == value for run in self.runs)}


def has_gpus(machine: Machine | None) -> bool:
    places = machine and [machine.runs_on, machine.queue, machine.container_options]
    return bool(re.search("(?i)gpu|nvidia", str(places)))


def found_suites(reading: PipelineReading, listed: Sequence[CiTest]) -> list[FoundSuite]:
    """Where a pipeline gives no count of GPUs, that of `listed` holds."""
    counts = {test.path: test.gpus for test in listed}
    suites: list[FoundSuite] = []
    seen: dict[object, Machine | None] = {}
    for run in sorted(
        reading.runs, key=lambda run: bool(re.search("windows|macos", str(run.machine and run.machine.runs_on)))
    ):
        if run.test is None or not run.is_read or run.test not in reading.files:
            continue
        key = (run.pipeline, run.suite, run.test, run.arguments, repr(run.environment), run.gpus)
        if key in seen and seen[key] != run.machine:
            reading.skip(
                run.pipeline, run.line, f"{run.suite} runs a test in several setups, and only the first is kept"
            )
        if key in seen:
            continue
        seen[key] = run.machine
        counted = run if run.gpus is not None else replace(run, gpus=_likely_gpus(run, counts, reading))
        if run.is_conditional and not run.manual:
            counted = replace(counted, manual=bool(counted.gpus))
            instead = "waits behind a manual gate" if counted.gpus else "runs for every pull request"
            reading.skip(run.pipeline, run.line, f"the condition of {run.suite} is not kept, so it {instead}")
        place = (run.pipeline, run.suite, run.machine)
        same = next((it for it in suites if (it.runs[0].pipeline, it.runs[0].suite, it.machine) == place), None)
        if same:
            same.runs.append(counted)
        else:
            others = sum(each.runs[0].suite == run.suite for each in suites)
            suites.append(FoundSuite(f"{run.suite}-{others + 1}" if others else run.suite, [counted]))
    return suites


def _likely_gpus(run: FoundRun, counts: Mapping[str, int], reading: PipelineReading) -> int:
    count, machine = counts.get(run.test or "", 0), run.machine or Machine()
    if not has_gpus(machine):
        return 0 if re.search("(?i)cpu|ubuntu-", str([machine.runs_on, machine.queue])) else count
    if not count:
        reading.skip(run.pipeline, run.line, f"{run.suite} does not say how many GPUs a test needs, so 1 is assumed")
    return count or 1


def paired(found: Sequence[FoundSuite], listed: Sequence[CiTest]) -> dict[str, str]:
    """For each found suite, the listed one with its name or with most of its tests, or else a name of its own."""
    tests: dict[str, set[str | None]] = {}
    for test in listed:
        tests.setdefault(test.suite, set()).add(test.path)
    with_gpus = {test.suite for test in listed if test.gpus}
    scores = []
    for suite in found:
        own = {run.test for run in suite.runs}
        for name, others in tests.items():
            overlap, is_namesake = len(own & others) / len(own | others), f"-{name}".endswith(f"-{suite.name}")
            is_near = overlap >= _LEAST_OVERLAP or (overlap > 0 and (is_namesake or len(own) == 1))
            if name == suite.name or (is_near and suite.needs_gpus == (name in with_gpus)):
                scores.append(((name == suite.name, is_namesake, overlap), suite, name))
    names: dict[str, str] = {}
    holders: dict[str, FoundSuite] = {}
    for _, suite, name in sorted(scores, key=lambda each: each[0], reverse=True):
        holder = holders.get(name, suite)
        # A pipeline with a step for each test has many that belong together.
        is_alike = len(suite.runs) == 1 and (holder.machine, holder.runs[0].manual) == (
            suite.machine,
            suite.runs[0].manual,
        )
        if suite.name not in names and (holder is suite or is_alike):
            names[suite.name], holders[name] = name, holder
    return {suite.name: names.get(suite.name, suite.name) for suite in found}


def allowed_to_fail(found: Sequence[FoundSuite]) -> dict[str, FoundRun]:
    """The tests that no run has to pass, each with one of its runs. A list that only names a test has no say."""
    runs = [run for suite in found for run in suite.runs if run.machine]
    strict = {run.test for run in runs if not run.may_fail}
    return {run.test: run for run in runs if run.test and run.test not in strict}


def most_usual(suites: Sequence[FoundSuite], needs_gpus: bool) -> FoundSuite | None:
    """One with the machine that most runs of that kind have."""
    fitting = [suite for suite in suites if suite.needs_gpus == needs_gpus and suite.machine]
    runs = Counter(repr(suite.machine) for suite in fitting for _ in suite.runs)
    return max(fitting, key=lambda suite: runs[repr(suite.machine)], default=None)
