"""The fork's test matrix: upstream's list at the cutoff, translated, with what the ledgers add, change and block."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, count

import msgspec
from msgspec.structs import replace

from syncbot.ci.blocked import GapFinder
from syncbot.ci.machines import machine_for, read_ledger
from syncbot.ci.upstream_list import CiTest, default_environment, read_list
from syncbot.errors import SyncbotError
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.state import ForkState
from syncbot.ledgers.suites import Machine, Override, Suites
from syncbot.ledgers.suites import Suite as SuiteSettings
from syncbot.rules.scope import in_scope
from syncbot.system.encoding import decode
from syncbot.text.wording import suggestion

_LIST_SUFFIXES = (".j2", ".jinja", ".jinja2", ".yml", ".yaml")
_FOUND_TESTS = "tests"


class Job(msgspec.Struct, kw_only=True, omit_defaults=True):
    test: str
    gpus: int
    arguments: str
    environment: dict[str, str]
    command: str
    """Shell text, in which the path and each argument are quoted."""
    may_fail: bool = False
    is_overridden: bool = False
    """An override gave it its arguments."""

    @property
    def name(self) -> str:
        return f"{self.test} {self.arguments}".strip()


class MatrixSuite(msgspec.Struct, kw_only=True):
    name: str
    key: str
    """The name as an identifier, unique in the matrix."""
    needs_gpus: bool
    manual: bool
    label: str
    """It starts a manual suite on GitHub."""
    image: str | None
    machine: Machine
    jobs: list[Job]


class LeftOut(msgspec.Struct, kw_only=True):
    suite: str
    test: str
    reason: str
    gap: str | None = None


class Matrix(msgspec.Struct, kw_only=True):
    source: str | None
    """Upstream's list of tests; None if it has none, and the test folder stands in."""
    suites: list[MatrixSuite]
    left_out: list[LeftOut]

    def runs(self, test: str, arguments: str | None = None) -> bool:
        """With these arguments, if any are given, or with others that the ledger chose in their place."""
        jobs = [job for suite in self.suites for job in suite.jobs if job.test == test]
        return any(arguments is None or job.is_overridden or _split(job.arguments) == _split(arguments) for job in jobs)


def build_matrix(state: ForkState, only: Sequence[str] = (), image: str | None = None) -> Matrix:
    """`only` selects suites by name. `image` takes the place of every image in the ledger."""
    return MatrixBuilder(state, read_ledger(state)).build(only, image)


class MatrixBuilder:
    def __init__(self, state: ForkState, ledger: Suites) -> None:
        self._state = state
        self._ledger = ledger
        self._config = state.fork.config.ci
        self._renames = Renames(state)
        self._gaps = GapFinder(state, self._renames)
        self._source, self._listed = self._upstream_list()

    @cached_property
    def tests(self) -> list[CiTest]:
        """Upstream's and the ledger's, before any is changed or left out."""
        additions = list(self._additions())
        replaced = {(test.suite, test.path) for test, replaces in additions if replaces}
        order = {name: at for at, name in enumerate(dict.fromkeys(test.suite for test in self._listed))}
        tests = [test for test in self._listed if (test.suite, test.path) not in replaced]
        return sorted([*tests, *(test for test, _ in additions)], key=lambda test: order.get(test.suite, len(order)))

    @cached_property
    def default_environment(self) -> dict[str, str]:
        return default_environment(decode(self._state.mirror.translation(self._source).data)) if self._source else {}

    def usual_command(self, path: str) -> str:
        """A list that gives arguments runs its tests as scripts."""
        return f"{'bash' if path.endswith('.sh') else 'python' if self._source else 'python -m pytest'} {{test}}"

    def build(self, only: Sequence[str] = (), image: str | None = None) -> Matrix:
        tests = self.tests
        names = list(dict.fromkeys(test.suite for test in tests))
        keys = _keys(names)
        for name in only:
            if name not in {*names, *keys.values()}:
                raise SyncbotError(f"there is no suite `{name}`{suggestion(name, names)}", f"Use: {', '.join(names)}.")
        matrix = Matrix(source=self._source, suites=[], left_out=[])
        for name in (name for name in names if not only or name in only or keys[name] in only):
            settings = next((each for each in self._ledger.suites if each.name == name), SuiteSettings(name=name))
            jobs: list[Job] = []
            for test in (test for test in tests if test.suite == name):
                if left_out := self._why_left_out(test, settings):
                    matrix.left_out += [] if left_out in matrix.left_out else [left_out]
                elif (job := self._job(test, settings)) not in jobs:
                    jobs.append(job)
            if jobs:
                needs_gpus = any(job.gpus for job in jobs)
                manual = settings.gate == "manual" if settings.gate else needs_gpus
                machine = machine_for(self._ledger, needs_gpus, settings)
                machine = replace(machine, image=image, dockerfile=None) if image else machine
                suite = MatrixSuite(
                    name=name,
                    key=keys[name],
                    needs_gpus=needs_gpus,
                    manual=manual,
                    label=settings.label or f"run-ci-{keys[name]}",
                    image=machine.image,
                    machine=machine,
                    jobs=jobs,
                )
                matrix.suites.append(suite)
        return matrix

    def _upstream_list(self) -> tuple[str | None, list[CiTest]]:
        mirror, named = self._state.mirror, self._config.upstream_list
        if named and named in mirror.files:
            return named, read_list(decode(mirror.translation(named).data), self._config)
        # Not configured, or moved: any of upstream's pipelines that reads as a list will do, a template first.
        pipelines = [path for path in mirror.files if in_scope(self._config.pipelines, path)]
        candidates = [path for suffix in _LIST_SUFFIXES for path in pipelines if path.endswith(suffix)]
        for path, data in mirror.read(candidates).items():
            try:
                if tests := read_list(decode(data), self._config):
                    return path, tests
            except SyncbotError:
                continue
        return None, [CiTest(_FOUND_TESTS, path, 0, "", {}) for path in self._state.files if self._is_test(path)]

    def _has_a_tests_name(self, path: str) -> bool:
        return any(fnmatchcase(posixpath.basename(path), pattern) for pattern in self._config.test_names)

    def _is_test(self, path: str) -> bool:
        return self._has_a_tests_name(path) and path.startswith(f"{self._config.test_folder}/")

    def _additions(self) -> Iterator[tuple[CiTest, bool]]:
        """Each with whether it replaces upstream's runs."""
        for entry in self._ledger.additions:
            for path in sorted(self._renames.matching(entry.test)):
                is_named = path == entry.test.lstrip("/")
                is_in_named_folder = path.startswith(entry.test.lstrip("/")) and self._has_a_tests_name(path)
                if is_named or is_in_named_folder or self._is_test(path):
                    test = CiTest(entry.suite, path, entry.gpus, entry.arguments, entry.environment, entry.may_fail)
                    yield test, entry.replaces

    def _overrides(self, test: CiTest) -> list[Override]:
        in_suite = (each for each in self._ledger.overrides if each.suite in (None, test.suite))
        return [each for each in in_suite if test.path in self._renames.matching(each.test)]

    def _why_left_out(self, test: CiTest, settings: SuiteSettings) -> LeftOut | None:
        def because(reason: str, gap: str | None = None) -> LeftOut:
            return LeftOut(suite=test.suite, test=test.path, reason=reason, gap=gap)

        if gap := self._gaps.named(test):
            return because(f"waits on the gap {gap.id}: {gap.capability}", gap.id)
        if settings.skip:
            return because(f"its suite is skipped: {settings.skip}")
        if skipped := next((each for each in self._overrides(test) if each.skip), None):
            return because(
                f"skipped{f' for the gap {skipped.gap}' if skipped.gap else ''}: {skipped.reason}", skipped.gap
            )
        is_forced = any(each.despite_gaps for each in self._overrides(test))
        if not is_forced and (met := self._gaps.met(self._overridden(test, settings))):
            return because(f"waits on the gap {met[0].id}: {met[1]}", met[0].id)
        if test.path in self._state.files:
            return None
        file = self._state.mirror.files.get(test.path)
        if file is None:
            return because("upstream lists it, but has no such file")
        return because("the fork does not have it" if file.is_in_fork else f"excluded by the rule {file.rule}")

    def _overridden(self, test: CiTest, settings: SuiteSettings) -> CiTest:
        test = replace(test, environment=test.environment | settings.environment)
        for override in self._overrides(test):
            test = replace(
                test,
                gpus=test.gpus if override.gpus is None else override.gpus,
                arguments=test.arguments if override.arguments is None else override.arguments,
                environment=test.environment | override.environment,
                may_fail=test.may_fail if override.may_fail is None else override.may_fail,
            )
        return test

    def _job(self, listed: CiTest, settings: SuiteSettings) -> Job:
        test = self._overridden(listed, settings)
        machine = machine_for(self._ledger, test.gpus > 0, settings)
        return Job(
            test=test.path,
            gpus=test.gpus,
            arguments=test.arguments,
            environment=machine.environment | test.environment,
            command=self._command(test, machine),
            may_fail=test.may_fail,
            is_overridden=test.arguments != listed.arguments,
        )

    def _command(self, test: CiTest, machine: Machine) -> str:
        template = machine.command or self.usual_command(test.path)
        if "{test}" not in template:
            raise SyncbotError(f"the command `{template}` runs no test", "Put `{test}` in it.", file=Suites.FILE)
        values = {"{test}": shlex.quote(re.sub("^-", "./-", test.path)), "{gpus}": str(test.gpus)}
        command = re.sub(r"\{test\}|\{gpus\}", lambda match: values[match[0]], template.strip())
        return f"{command} {shlex.join(_split(test.arguments))}".strip()


def _split(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError:  # a quote that is never closed is just a character
        return arguments.split()


def _keys(names: Sequence[str]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:60]
        plain = plain if plain[:1].isalpha() else f"suite-{plain}".strip("-")
        candidates = chain([plain], (f"{plain}-{number}" for number in count(2)))
        keys[name] = next(key for key in candidates if key not in keys.values())
    return keys
