"""What a generated pipeline would lose or risk: the fork's own tests, protection for GPU jobs, and formatters."""

import re
from collections.abc import Iterator

import msgspec

from syncbot.ci.launch import Launch
from syncbot.ci.matrix import Matrix
from syncbot.ci.options import Service
from syncbot.ci.pipelines import SYNC_TEMPLATE
from syncbot.ci.reading.found import FoundRun, PipelineReading, Unread
from syncbot.fork.repository import CONFIG, Fork
from syncbot.fork.state import ForkState
from syncbot.fork.templating import TEMPLATES
from syncbot.ledgers.suites import Machine, Suites
from syncbot.text.wording import excerpt, listing

NOT_LISTED = "neither upstream's list nor the ledger has it"
OTHER_ARGUMENTS = "the matrix has it only with other arguments"
_PROCESS_COUNT = re.compile(r"--nproc[-_]per[-_]node[ =]\{gpus\}")
_NEWER_SETTINGS = (
    *("dockerfile", "container_options", "container_wrapper", "on_host"),
    *("before", "secrets", "buildkite_step", "python"),
)


class DroppedTest(msgspec.Struct, frozen=True, kw_only=True):
    """A test that one of the fork's own pipelines runs, and the generated one does not."""

    test: str
    arguments: str
    pipeline: str
    line: int
    reason: str
    gap: str | None = None

    @property
    def name(self) -> str:
        return f"{self.test} {self.arguments}".strip()


def dropped_tests(reading: PipelineReading, matrix: Matrix, whole: Matrix) -> list[DroppedTest]:
    """`whole` is the matrix with every suite."""
    dropped: dict[tuple[str, str], DroppedTest] = {}
    for run in reading.runs:
        if run.test and not matrix.runs(run.test, _arguments(run)):
            left_out = next((each for each in whole.left_out if each.test == run.test), None)
            if whole.runs(run.test, _arguments(run)):
                reason, left_out = "--suite leaves its suite out", None
            elif left_out:
                reason = left_out.reason
            elif run.test not in reading.files:
                reason = "the fork has no such file"
            elif not run.is_read:
                reason = "its command could not be read, so add it with `syncbot ledger add test` if it does run"
            else:
                reason = OTHER_ARGUMENTS if whole.runs(run.test) else NOT_LISTED
            entry = DroppedTest(
                test=run.test,
                arguments=run.arguments,
                pipeline=run.pipeline,
                line=run.line,
                reason=reason,
                gap=left_out.gap if left_out else None,
            )
            dropped.setdefault((run.test, run.arguments), entry)
    return list(dropped.values())


class UncertainTests(msgspec.Struct, frozen=True, kw_only=True):
    """The tests that no job runs, and that the fork's own pipelines may run in a way that is not understood."""

    parts: list[Unread]
    """Those that are known to choose their tests when they run. Any other command may do so too."""
    tests: list[str]


def uncertain_tests(reading: PipelineReading, whole: Matrix) -> UncertainTests | None:
    """A test that a pipeline names, or that is left out with a reason, is accounted for elsewhere."""
    parts = {(it.pipeline, it.unknown): it.line for it in reversed(reading.runs) if it.unknown}
    known = {run.test for run in reading.runs} | {each.test for each in whole.left_out}
    known |= {job.test for suite in whole.suites for job in suite.jobs}
    tests = sorted(path for path in reading.files if reading.is_named_as_test(path) and path not in known)
    unread = [Unread(pipeline, line, message) for (pipeline, message), line in reversed(parts.items())]
    return UncertainTests(parts=unread, tests=tests) if reading.has_pipelines and tests else None


def _arguments(run: FoundRun) -> str | None:
    """None for a test that is only named or listed."""
    return run.arguments if run.machine else None


def _locks_gpus(machine: Machine, service: Service) -> bool:
    """A launcher that is only told how many processes to start reserves nothing."""
    around = [machine.container_wrapper or "", *(machine.on_host or ())] if machine.image else []
    commands = "\n".join([machine.command or "", *(machine.before or ()), *around])
    step = (machine.buildkite_step or {}) if service == "buildkite" else {}
    reserves = "{gpus}" in _PROCESS_COUNT.sub("", commands) + repr(step)
    return reserves or "concurrency_group" in step or bool(re.search(r"\bflock\b", commands))


def _has_a_pasted_space(machine: Machine) -> bool:
    lists = (machine.setup, machine.before, machine.on_host)
    texts = machine.command, machine.container_options, machine.container_wrapper, *(" ".join(it or ()) for it in lists)
    return any("\xa0" in text for text in texts if text)


def risks(state: ForkState, ledger: Suites, matrix: Matrix, service: Service) -> Iterator[str]:
    gpu_suites = [suite for suite in matrix.suites if suite.needs_gpus]
    fix = f"in {Suites.FILE}" if ledger.read_from else f"in {Suites.FILE}, or run `syncbot ci import`"
    if bare := [suite.name for suite in gpu_suites if Launch(suite, service, True).is_bare]:
        yield (
            f"The GPU jobs of {listing(bare)} run in no container, so a test that kills processes by name reaches "
            f"all of the runner's. Set `gpu.image` {fix}."
        )
    if unlocked := [suite.name for suite in gpu_suites if not _locks_gpus(suite.machine, service)]:
        yield f"The jobs of {listing(unlocked)} lock no GPUs, so two on one host collide. Set `gpu.command` {fix}."
    if pasted := [suite.name for suite in matrix.suites if _has_a_pasted_space(suite.machine)]:
        yield f"A command of {listing(pasted)} has a no-break space, where no shell splits. Mend it in {Suites.FILE}."
    mine, other = ("runs_on", "queue") if service == "github" else ("queue", "runs_on")
    if astray := [it.name for it in gpu_suites if getattr(it.machine, other) and not getattr(it.machine, mine)]:
        yield f"The ledger has `{other}` but no `{mine}` for {listing(astray)}, so they go to the default machines."
    template = state.fork.root / TEMPLATES / f"ci/{service}.yml.j2"
    if template.exists() and b"launches" not in template.read_bytes():
        usual = {True: ledger.gpu, False: ledger.cpu}
        keys = {name for suite in matrix.suites for name in _NEWER_SETTINGS if getattr(suite.machine, name)}
        keys |= {name for it in ledger.suites for name in ("queue", "runs_on", "setup", "label") if getattr(it, name)}
        keys |= {"setup" for machine in usual.values() if machine and machine.setup is not None}
        if keys:
            yield f"{TEMPLATES}/ci/{service}.yml.j2 does not use the ledger's {listing(sorted(keys))}. Copy it anew."


def sync_risks(fork: Fork) -> Iterator[str]:
    """Why the scheduled sync may merge otherwise than a person's own machine."""
    formatters, template = fork.config.merge.formatters, fork.root / TEMPLATES / SYNC_TEMPLATE
    for formatter in (each for each in formatters if each.setup is None):
        yield (
            f"The workflow does not install the formatter `{excerpt(formatter.run)}`, so its merge can differ from "
            f"yours. Add `setup: [COMMAND THAT INSTALLS IT]` to that entry of `merge.formatters` in {CONFIG}, "
            "or `setup: []` if the runner has it, and run this again."
        )
    if any(each.setup for each in formatters) and template.exists() and b"formatter_setup" not in template.read_bytes():
        yield f"{TEMPLATES}/{SYNC_TEMPLATE} does not use the formatters' `setup`. Copy it anew."
