"""Turns what the fork's own pipelines run into entries of the CI ledger. What a person wrote there stays."""

import re
import statistics
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from syncbot.ci.found_suites import FoundSuite, allowed_to_fail, found_suites, has_gpus, most_usual, paired
from syncbot.ci.machines import SETTINGS, machine_for, read_ledger
from syncbot.ci.matrix import MatrixBuilder
from syncbot.ci.reading.found import FoundRun, PipelineReading
from syncbot.ci.upstream_list import CiTest
from syncbot.ci.upstream_machines import upstream_machine
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.state import ForkState
from syncbot.formats import documents
from syncbot.ledgers.runs import NO_IMAGE
from syncbot.ledgers.suites import Addition, Machine, Override, Suite, Suites
from syncbot.system.shipped import shipped

_EMPTY: dict[str, Any] = {
    **dict.fromkeys(("queue", "command", "container_options", "container_wrapper", "python"), ""),
    **{"image": NO_IMAGE, "on_host": [], "setup": [], "before": [], "buildkite_step": {}, "login_shell": False},
}
"""What a suite says to have none of a setting that it would otherwise get."""
_OF_THE_MACHINE_ALONE = ("runs_on", "queue", "timeout_minutes", "image", "container_options", "buildkite_step")


class Imported(NamedTuple):
    before: Suites
    ledger: Suites
    sources: list[str]
    unread: list[str]
    suites: dict[str, str]
    """For each suite of the fork's pipelines, the one that it became."""

    @property
    def is_change(self) -> bool:
        return self.ledger != self.before

    @property
    def additions(self) -> list[Addition]:
        return self.ledger.additions[len(self.before.additions) :]

    @property
    def overrides(self) -> list[Override]:
        return self.ledger.overrides[len(self.before.overrides) :]


def imported(state: ForkState, reading: PipelineReading) -> Imported:
    """The first time, settings and tests are taken. After that, only the tests and allowed failures that it lacks."""
    return _Importer(state, reading).run()


def save(state: ForkState, result: Imported) -> None:
    old, new = (msgspec.to_builtins(each) for each in (result.before, result.ledger))
    if "suites" in new:
        new["suites"] = [{"name": each["name"], **each} for each in new["suites"]]
    if old != new:
        state.ledgers.edit(Suites, lambda content: _update(content, old, new))


def _update(content: Any, old: Any, new: Any) -> None:
    """Changes only what differs, so that comments stay. Lists of entries only grow."""
    for key, value in new.items() if isinstance(new, dict) else enumerate(new):
        is_there = key in old if isinstance(old, dict) else key < len(old)
        if not is_there and isinstance(old, list):
            content.append(value)
        elif is_there and old[key] == value:
            continue
        elif is_there and (key in ("cpu", "gpu", "suites", "additions", "overrides") or isinstance(old, list)):
            _update(content[key], old[key], value)
        else:
            content[key] = value


@cache
def _shipped_ledgers() -> list[Suites]:
    return [documents.load(path, Suites) for path in sorted(shipped("ledgers").glob("*/ci.yaml"))]


class _Importer:
    def __init__(self, state: ForkState, reading: PipelineReading) -> None:
        self._state, self._reading, self._before = state, reading, read_ledger(state)
        self._ledger = replace(self._before, suites=list(self._before.suites), additions=list(self._before.additions))
        self._builder = MatrixBuilder(state, self._before)
        self._listed = self._builder.tests
        self._renames = Renames(state)
        self._matrix = self._builder.build()
        self._is_first = not self._before.read_from
        self._sources = [run.pipeline for run in reading.runs]
        self._remarks: list[str] = []

    def run(self) -> Imported:
        found = found_suites(self._reading, self._listed)
        names = paired(found, self._listed)
        for needs_gpus in (False, True) if self._is_first else ():
            self._take_machine(found, needs_gpus)
        for name in dict.fromkeys(names.values()):
            runs = [run for suite in found if names[suite.name] == name for run in suite.runs]
            self._take_suite(FoundSuite(name, runs))
        self._ledger.overrides = [*self._before.overrides, *self._allowances(found)]
        unread = [*map(str, self._reading.unread), *dict.fromkeys(self._remarks)]
        sources = list(dict.fromkeys(self._sources))
        if self._ledger != self._before:
            self._ledger.read_from = list(dict.fromkeys([*self._before.read_from, *sources]))
        if self._is_first and unread:
            self._ledger.unread = unread
        return Imported(self._before, self._ledger, sources, unread, names)

    def _allowances(self, found: list[FoundSuite]) -> Iterator[Override]:
        """A test that the fork lets fail may do so in every suite, unless a person has said otherwise."""
        if not (lenient := allowed_to_fail(found)):
            return
        decided = [each.test for each in self._before.overrides if each.may_fail is not None]
        decided += (each.test for each in self._before.additions if not each.may_fail)
        strict = {each.path for each in MatrixBuilder(self._state, self._ledger).tests if not each.may_fail}
        for test in sorted((strict & lenient.keys()) - self._renames.matching_each(decided)):
            yield Override(test=_as_pattern(test), may_fail=True, reason=f"{lenient[test].pipeline} lets it fail.")

    def _is_users(self, name: str, needs_gpus: bool) -> bool:
        """A profile's value is a guess, which gives way to what a pipeline says."""
        value = getattr(machine_for(self._before, needs_gpus), name)
        guesses = [getattr(machine_for(each, needs_gpus), name) for each in _shipped_ledgers()]
        return self._is_first and bool(value) and value not in guesses

    def _differences(self, found: Machine, needs_gpus: bool) -> Iterator[tuple[str, Any]]:
        """The settings that make the ledger's machine start a test as `found` does."""
        present = machine_for(self._ledger, needs_gpus)
        for name in SETTINGS:
            value, now = getattr(found, name), getattr(present, name)
            if name == "command" and value == self._builder.usual_command("test.py"):
                value = None
            has_unread_image = name == "image" and not value and found.container_options is not None
            if (value or None) == (now or None) or has_unread_image or not (value or name in _EMPTY):
                continue
            if not self._is_users(name, needs_gpus):
                yield name, value or _EMPTY[name]
            elif value:
                self._remarks.append(f"the ledger's `{name}` stays, although a pipeline has `{value}`")

    def _take_machine(self, found: list[FoundSuite], needs_gpus: bool) -> None:
        key = "gpu" if needs_gpus else "cpu"
        machine = getattr(self._ledger, key) or Machine()
        if (usual := most_usual(found, needs_gpus)) and usual.machine:
            machine = replace(machine, **dict(self._differences(usual.machine, needs_gpus)))
            runs = [run for suite in found if suite.needs_gpus == needs_gpus for run in suite.runs]
            machine.environment = _usual_environment(runs) | machine.environment
        elif needs_gpus and (
            others := [run.machine for run in self._reading.runs if run.machine and has_gpus(run.machine)]
        ):
            settings = dict(self._differences(max(others, key=others.count), True))
            machine = replace(machine, **{name: settings[name] for name in _OF_THE_MACHINE_ALONE if name in settings})
        setattr(self._ledger, key, None if machine == Machine() else machine)
        is_used = any(suite.needs_gpus == needs_gpus for suite in self._matrix.suites)
        if is_used and not usual and (needs_gpus or not any(run.machine for run in self._reading.runs)):
            self._fill_from_upstream(key, needs_gpus)

    def _fill_from_upstream(self, key: str, needs_gpus: bool) -> None:
        offered, pipeline, remarks = upstream_machine(self._state, self._listed, needs_gpus)
        present = machine_for(self._ledger, needs_gpus)
        if offered.command == self._builder.usual_command("test.py"):
            offered.command = None
        taken = {
            name: getattr(offered, name) for name in SETTINGS if getattr(offered, name) and not getattr(present, name)
        }
        is_prepared = present.setup or present.before
        for name in [
            *(("setup", "before", "python") if is_prepared else ()),
            *(("dockerfile", "python") if present.image else ()),
        ]:
            taken.pop(name, None)
        if taken:
            setattr(self._ledger, key, replace(getattr(self._ledger, key) or Machine(), **taken))
            self._sources.append(f"upstream's {pipeline}" if pipeline else taken["dockerfile"])
            self._remarks += (each for each in remarks if "image" in taken or not each.startswith("the image"))

    def _shared(self, suite: FoundSuite) -> dict[str, str]:
        """Those that upstream's list sets for each test are left to it."""
        for_each_test = {name for test in self._listed for name in test.environment}
        return {name: value for name, value in suite.common_environment.items() if name not in for_each_test}

    def _take_suite(self, suite: FoundSuite) -> None:
        entry = next((each for each in self._ledger.suites if each.name == suite.name), None)
        is_new = all(test.suite != suite.name for test in self._listed)
        settings = entry or Suite(name=suite.name)
        if suite.machine and (self._is_first or is_new):
            changes = dict(self._differences(suite.machine, suite.needs_gpus))
            inherited = machine_for(self._ledger, suite.needs_gpus).environment.items()
            changes["environment"] = {
                name: it for name, it in self._shared(suite).items() if (name, it) not in inherited
            }
            first = suite.runs[0]
            changes["gate"] = None if first.manual == suite.needs_gpus else "manual" if first.manual else "none"
            changes["label"] = None if first.label == f"run-ci-{suite.name}" else first.label
            unset = Suite(name=suite.name)
            settings = replace(
                settings, **{k: v for k, v in changes.items() if getattr(settings, k) == getattr(unset, k)}
            )
        additions = list(self._additions(suite, settings))
        self._ledger.additions += additions
        if entry:
            self._ledger.suites[self._ledger.suites.index(entry)] = settings
        elif settings != Suite(name=suite.name) and (additions or not is_new):
            self._ledger.suites.append(settings)

    def _additions(self, suite: FoundSuite, settings: Suite) -> Iterator[Addition]:
        shared = machine_for(self._ledger, suite.needs_gpus).environment | settings.environment
        by_test: dict[str, list[FoundRun]] = {}
        for run in suite.runs:
            by_test.setdefault(run.test or "", []).append(run)
        added: list[Addition] = []
        for test, runs in by_test.items():
            listed = any((each.suite, each.path) == (suite.name, test) for each in self._listed)
            for run in self._lacking(suite.name, test, runs, shared):
                own = run.environment.items() - shared.items()
                folder = run.folder if self._is_first and len(runs) == 1 else None
                addition = Addition(
                    test=f"/{folder}" if folder and "/" not in folder[:-1] else folder or _as_pattern(test),
                    suite=suite.name,
                    gpus=run.gpus or 0,
                    arguments=run.arguments,
                    environment=dict(sorted(own)),
                    replaces=self._is_first and (listed or folder is not None),
                    may_fail=run.may_fail,
                )
                added += [] if addition in added else [addition]
        yield from added

    def _lacking(self, suite: str, test: str, runs: list[FoundRun], shared: dict[str, str]) -> list[FoundRun]:
        """Of the runs of one test, those that the ledger has to list."""
        is_listed = any(each.path == test for each in self._listed)
        if is_listed and runs[0].machine is None:  # The fork's copy of upstream's list may be behind the list itself.
            return []
        if not self._is_first:
            is_explained = any(each.test == test for each in self._matrix.left_out)
            return [run for run in runs if not (is_explained or self._matrix.runs(test, run.arguments))]
        renames, defaults = self._renames, self._builder.default_environment
        written = [*(each.test for each in self._before.additions), *(each.test for each in self._before.overrides)]
        if is_listed and any(test in renames.matching(pattern) for pattern in written):
            return []
        upstream = [each for each in self._listed if (each.suite, each.path) == (suite, test)]

        def essence(run: CiTest | FoundRun) -> object:
            return run.gpus, run.arguments, run.may_fail, frozenset((defaults | shared | run.environment).items())

        return [] if set(map(essence, upstream)) == set(map(essence, runs)) else runs


def _usual_environment(runs: list[FoundRun]) -> dict[str, str]:
    """The variables that every run sets, each with its most frequent value."""
    names = [name for name in runs[0].environment if all(name in run.environment for run in runs)]
    return {name: statistics.mode(run.environment[name] for run in runs) for name in names}


def _as_pattern(path: str) -> str:
    return re.sub(r"([*?\[\]\\!#])", r"\\\1", path if "/" in path else f"/{path}")
