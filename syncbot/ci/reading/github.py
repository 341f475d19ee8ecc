"""Reads a GitHub workflow: each job with each entry of its matrix, and the local workflows that it calls."""

import math
import re
import shlex
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import yaml

from syncbot.ci.reading.expressions import OpenContext, evaluate, filled
from syncbot.ci.reading.found import HOLE, FoundRun, PipelineReading, as_count, as_list, as_mapping, as_text
from syncbot.ci.reading.invocations import may_start_tests
from syncbot.ci.reading.scripts import runs_in
from syncbot.formats import documents
from syncbot.ledgers.suites import Machine, is_image, is_label
from syncbot.text.wording import excerpt

MOST_JOBS = 256
"""GitHub's limit for one matrix."""
_MOST_CALLS = 4
_SECRET = re.compile(r"\$\{\{ *secrets\.(\w+) *\}\}", re.ASCII)
_LABEL = re.compile(r"labels\.\*\.name *, *'([^']+)'|label\.name *== *'([^']+)'")
_STANDS_ALONE = re.compile(r"(?:sudo |python3? -m |uv )?(?:pip3?|apt|apt-get) [^<|&]*[^\\]")
_TO_THE_TOP = re.compile(r"""\Acd "?\$\{?GITHUB_WORKSPACE\}?"?(?: && |\n)""")
_NOT_KEPT = {
    "services": "the job's `services` are not kept",
    "concurrency": "the job's `concurrency` is not kept, so it no longer waits for others of its group",
    "environment": "the job's `environment` is not kept, nor are its approvals and secrets",
    "credentials": "the `credentials` for the job's image are not kept",
}
_BY_THEMSELVES = {"pull_request", "pull_request_target", "push", "merge_group"}


def read_workflow(path: str, reading: PipelineReading) -> None:
    document = documents.parse(reading.files[path].data, path)
    events = _events(reading.files[path].data)
    if events == {"workflow_call"}:
        reading.only_called.add(path)
        return
    is_manual = not events & _BY_THEMSELVES
    inputs = OpenContext(_defaults(document, "workflow_dispatch")) if is_manual else {}
    for run in _jobs(document, reading, inputs, is_manual, 0):
        run.is_conditional = run.is_conditional or not events & {"pull_request", "pull_request_target"}
        reading.runs.append(run)


def _defaults(document: documents.Document, event: str) -> dict[str, Any]:
    """Of the inputs that need not be given."""
    settings = as_mapping(as_mapping(as_mapping(document.data).get("on")).get(event))
    inputs = {name: as_mapping(each) for name, each in as_mapping(settings.get("inputs")).items()}
    given = {
        name: each.get("default")
        for name, each in inputs.items()
        if "default" in each or each.get("required") != "true"
    }
    return {name: False if value == "false" else value for name, value in given.items()}


def _events(data: bytes) -> set[str]:
    """An event without settings is an empty value, which `documents` leaves out."""
    events = as_mapping(yaml.load(data, documents.Loader)).get("on")
    return {as_text(each) for each in (events if isinstance(events, dict) else as_list(events))}


def _jobs(
    document: documents.Document, reading: PipelineReading, inputs: dict[str, Any], manual: bool, depth: int
) -> Iterator[FoundRun]:
    workflow = as_mapping(document.data)
    for name, job in as_mapping(workflow.get("jobs")).items():
        line, condition = document.line("jobs", name), as_text(as_mapping(job).get("if"))
        github = OpenContext(event_name="pull_request", workspace="$GITHUB_WORKSPACE", event=OpenContext(inputs={}))
        contexts: dict[str, Any] = {"github": github, "inputs": inputs}
        label = next((each for pair in _LABEL.findall(condition) for each in pair if is_label(each)), None)
        is_on = _holds(job, contexts)
        needed = (as_mapping(workflow.get("jobs")).get(as_text(each)) for each in as_list(as_mapping(job).get("needs")))
        is_certain = is_on is True and all(_holds(each, contexts) is True for each in needed)
        matrix = filled(as_mapping(as_mapping(job).get("strategy")).get("matrix"), contexts)
        entries: list[list[FoundRun]] = []
        for entry in matrix_entries(matrix):
            contexts["matrix"] = entry
            contexts["env"] = OpenContext(filled(as_mapping(workflow.get("env")), contexts))
            contexts["env"] |= filled(as_mapping(as_mapping(job).get("env")), contexts)
            whole = {"defaults": workflow.get("defaults"), **as_mapping(job), "env": dict(contexts["env"])}
            settings = filled({key: value for key, value in whole.items() if key != "strategy"}, contexts)
            if "uses" in settings:
                runs = _called(settings, reading, depth, partial(reading.skip, document.name, line))
            else:
                runs = _Job(settings, reading, document.name, line).runs()
            entries.append(runs)
            for run in runs:
                run.suite, run.label, run.pipeline = name, run.label or label, document.name
                run.line = reading.line_of(document.name, run.folder or run.test, line)
                run.manual = run.manual or manual or is_on is False or label is not None
                run.is_conditional = run.is_conditional or not is_certain
                run.gpus = _gpus(entry, reading.config.keys.gpus) if run.gpus is None else run.gpus
                yield run
        reading.account_for(document.name, line, f"the job `{excerpt(name)}`", entries)
        if as_mapping(job).get("needs") and any(run.test for runs in entries for run in runs):
            reading.skip(document.name, line, "`needs` is not kept, so tests no longer wait for other jobs")


def _holds(holder: object, contexts: dict[str, Any]) -> object:
    """The condition of a job or step, for a pull request."""
    condition = as_text(as_mapping(holder).get("if", "true"))
    return evaluate(condition.strip().removeprefix(HOLE).removesuffix("}}"), contexts)


def matrix_entries(matrix: object) -> list[dict[str, Any]]:
    """As GitHub combines them. A matrix that is computed in the run has one entry, of which nothing is known."""
    if isinstance(matrix, str):
        return [OpenContext()]
    settings = as_mapping(matrix)
    axes = {key: as_list(values) for key, values in settings.items() if key not in ("include", "exclude")}
    if math.prod(map(len, axes.values())) > 100 * MOST_JOBS or any(isinstance(it, str) for it in settings.values()):
        return [OpenContext()]
    combined = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())] if axes else []
    for excluded in map(as_mapping, as_list(settings.get("exclude"))):
        combined = [each for each in combined if any(each.get(key) != value for key, value in excluded.items())]
    added: list[dict[str, Any]] = []
    for included in map(as_mapping, as_list(settings.get("include"))):
        fitting = [each for each in combined if all(each[key] == included[key] for key in axes if key in included)]
        for each in fitting:
            each.update(included)
        added += [] if fitting else [included]
    return (combined + added)[:MOST_JOBS] if combined or added else [{}]


def _gpus(entry: object, key: str | None) -> int | None:
    for name, value in as_mapping(entry).items():
        is_count = name == key or re.fullmatch(r"(?i)(?:n|num)?[-_]?gpus?(?:[-_]count)?", name)
        if (count := as_count(value) if is_count else _gpus(value, key)) is not None:
            return count
    return None


def _called(job: dict[str, Any], reading: PipelineReading, depth: int, skip: "partial[None]") -> list[FoundRun]:
    path = as_text(job["uses"]).removeprefix("./")
    if path not in reading.files or depth >= _MOST_CALLS:
        message = f"the workflow {excerpt(path)} is not in this repository"
        skip(message)
        return [FoundRun(test=None, unknown=message)] if re.search("(?i)test|\\bci\\b", path) else []
    reading.visited.add(path)
    document = documents.parse(reading.files[path].data, path)
    inputs = _defaults(document, "workflow_call") | as_mapping(job.get("with"))
    # A command with one open argument can still be read.
    given = OpenContext({name: value for name, value in inputs.items() if not as_text(value).startswith(HOLE)})
    given |= {name: False for name, value in given.items() if value == "false"}
    return list(_jobs(document, reading, given, False, depth + 1))


class _Job:
    """One job, with the expressions filled in that its entry of the matrix decides."""

    def __init__(self, settings: dict[str, Any], reading: PipelineReading, pipeline: str, line: int) -> None:
        self._settings = settings
        self._reading = reading
        self._skip = partial(reading.skip, pipeline, line)
        self._left: list[str] = []
        """What is not carried over. That matters only if a test follows."""
        self._setup: list[str] = []
        self._later: list[str] = []
        """The steps that have joined the setup since the last test."""
        self._python: str | None = None
        container = settings.get("container")
        self._container = as_mapping(container) or {"image": container}

    def runs(self) -> list[FoundRun]:
        runs: list[FoundRun] = []
        given = self._settings | self._container
        self._left += (message for key, message in _NOT_KEPT.items() if given.get(key))
        for step in map(as_mapping, as_list(self._settings.get("steps"))):
            if _holds(step, {}) is False:
                continue
            if "run" in step:
                runs += self._step(step)
            elif (action := as_text(step.get("uses")).partition("@")[0]) == "actions/setup-python":
                version = as_text(as_mapping(step.get("with")).get("python-version"))
                self._python = version if version and HOLE not in version else None
            elif self._starts_tests(action, step):
                self._skip(message := f"the action {excerpt(action)} is not read, and seems to run tests")
                runs.append(FoundRun(test=None, unknown=message))
            elif action != "actions/checkout":
                self._left.append(f"the action {excerpt(action)} is not kept")
        for message in self._left if any(run.test for run in runs) else ():
            self._skip(message)
        for title in self._later if runs else ():
            self._skip(f"{title} comes after a job's last test, and is not kept")
        return runs

    def _starts_tests(self, action: str, step: dict[str, object]) -> bool:
        """By the text of an action of this repository, or by the command that an action is given."""
        files = (self._reading.files.get(f"{action.removeprefix('./')}/action.{end}") for end in ("yml", "yaml"))
        given = (value for key, value in as_mapping(step.get("with")).items() if re.search("command|run|script", key))
        texts = [*(file.text for file in files if file), *map(as_text, given)]
        return any(may_start_tests(text, self._reading) for text in texts)

    def _may_fail(self, step: dict[str, object]) -> bool:
        values = [as_text(each.get("continue-on-error")).lower() for each in (self._settings, step)]
        if "true" not in values and any(HOLE in value for value in values):
            self._skip("`continue-on-error` is known only when the job runs, so its tests must pass")
        return "true" in values

    def _step(self, step: dict[str, object]) -> list[FoundRun]:
        variables = self._settings["env"] | as_mapping(self._container.get("env")) | as_mapping(step.get("env"))
        variables = {
            name: as_text(value) for name, value in variables.items() if name.isidentifier() and name.isascii()
        }
        known = {name: value for name, value in variables.items() if HOLE not in value and "$GITHUB_" not in value}
        secrets = {name: match[1] for name, value in variables.items() if (match := _SECRET.fullmatch(value))}
        defaults = as_mapping(as_mapping(self._settings.get("defaults")).get("run"))
        folder = as_text((defaults | step).get("working-directory")).removeprefix("$GITHUB_WORKSPACE").strip("/")
        script = (f"cd {shlex.quote(folder)}\n" if folder not in ("", ".") else "") + as_text(step["run"]).strip()
        runs = runs_in(script, known, self._reading, self._skip)
        for run in runs:
            self._complete(run.machine or Machine(), secrets)
            run.is_conditional = _holds(step, {}) is not True
            run.may_fail = self._may_fail(step) or run.may_fail
        title = f"the step `{excerpt(as_text(step.get('name') or script))}`"
        if runs:
            self._later = []
            open_names = variables.keys() - known.keys() - secrets.keys()
            self._left += (f"the value of {name} is known only when the job runs" for name in sorted(open_names))
        elif HOLE in script or "if" in step or not known.keys() >= as_mapping(step.get("env")).keys():
            self._left.append(f"{title} depends on the run")
        else:
            self._later.append(title)
            exports = [f"export {name}={shlex.quote(known[name])}" for name in as_mapping(step.get("env"))]
            script = _TO_THE_TOP.sub("", script)
            script = f"(\n{script}\n) || true" if as_text(step.get("continue-on-error")).lower() == "true" else script
            lines = [line for line in (*exports, *script.split("\n")) if line.strip()]
            self._setup += lines if all(map(_STANDS_ALONE.fullmatch, lines)) else ["\n".join([*exports, script])]
        return runs

    def _complete(self, machine: Machine, secrets: dict[str, str]) -> None:
        runner = self._settings.get("runs-on")
        labels = [as_text(each) for each in as_list(runner.get("labels") if isinstance(runner, dict) else runner)]
        if any(HOLE in label for label in labels) or "group" in as_mapping(runner):
            self._skip(f"the runner `{excerpt(as_text(runner))}` cannot be written as labels")
        machine.runs_on = [label for label in labels if HOLE not in label]
        machine.timeout_minutes = as_count(self._settings.get("timeout-minutes")) or None
        machine.python, machine.secrets = self._python, secrets
        if machine.container_options is not None:  # the step starts its own container
            machine.on_host = [*self._setup, *(machine.on_host or ())]
            return
        machine.setup = list(self._setup)
        if image := as_text(self._container.get("image")):
            if not is_image(image):
                self._skip(f"the image `{excerpt(image)}` is known only when the job runs")
            volumes = (f"-v {shlex.quote(as_text(each))}" for each in as_list(self._container.get("volumes")))
            options = " ".join([*as_text(self._container.get("options")).split(), *volumes])
            if HOLE in options:
                self._skip("the container's options are known only when the job runs")
            machine.image = image if is_image(image) else None
            machine.container_options = "" if HOLE in options else options
