"""Reads a Buildkite pipeline, and those that its steps upload."""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, product
from typing import Any

import yaml

from syncbot.ci.reading.found import HOLE, FoundRun, PipelineReading, as_count, as_list, as_mapping, as_text
from syncbot.ci.reading.generators import generated_steps, parts_of
from syncbot.ci.reading.scripts import runs_in
from syncbot.formats import documents
from syncbot.ledgers.suites import Machine, is_image
from syncbot.text.shell.scripts import without_comments
from syncbot.text.wording import excerpt

_KEPT_AS_THEY_ARE = (
    *("agents", "plugins", "retry", "priority", "artifact_paths"),
    *("concurrency", "concurrency_group", "secrets", "image"),
)
_UPLOAD = re.compile(r"(?m)^[^#\n]*\bpipeline +upload\b.*")
_WAITS = ("wait", "waiter")
_MOST_ENTRIES = 256


def read_pipeline(path: str, reading: PipelineReading, manual: bool = False) -> None:
    """A YAML file, or a Python program that prints a pipeline."""
    if path in reading.visited:
        return
    reading.visited.add(path)
    file = reading.files[path]
    if file.syntax:
        steps = generated_steps(file.syntax)
        parts = parts_of([step for _, step in steps])
        for suite, step in steps:
            _read_step(step, reading, path, 1, suite or "generated", manual, is_whole=id(step) not in parts)
    elif file.language == "yaml":
        document = documents.parse(file.data, path)  # It sets the limits and knows the lines, but a plugin needs types.
        try:
            data = yaml.safe_load(file.text)
        except (yaml.YAMLError, ValueError):
            data = document.data
        top = as_mapping(data)
        _Steps(document, reading, top).read(top.get("steps", data), ("steps",) if top else (), "", manual)


class _Steps:
    def __init__(self, document: documents.Document, reading: PipelineReading, top: dict[str, object]) -> None:
        self._document = document
        self._reading = reading
        self._top = top
        self._gated: set[str] = set()
        self._gates: set[str] = set()

    def read(self, steps: object, location: documents.Location, group: str, manual: bool) -> None:
        is_past_a_gate = is_past_a_wait = False
        for index, entry in enumerate(as_list(steps)):
            step = as_mapping(entry)
            needs = {as_text(as_mapping(each).get("step", each)) for each in as_list(step.get("depends_on"))}
            is_gate = entry == "block" or "block" in step or "input" in step
            is_gated = manual or is_gate or bool(needs & self._gated) or (is_past_a_gate and "depends_on" not in step)
            is_gated = is_gated or "labels" in as_text(step.get("if"))
            is_past_a_gate = is_past_a_gate or (is_gate and "input" not in step)
            key = as_text(step.get("key") or step.get("id") or step.get("identifier"))
            self._gated.update([key] if is_gated and key else [])
            title = as_text(step.get("group") or step.get("label") or step.get("name"))
            name = group or key or re.sub(r":[\w+-]+:|\{\{.*?\}\}", "", title).strip() or "tests"
            line, earlier = self._document.line(*location, index), len(self._reading.runs)
            if "steps" in step:
                self.read(step["steps"], (*location, index, "steps"), name, is_gated)
            elif is_gate:
                self._gates.add(key)
            elif entry in _WAITS or step.get("type") in _WAITS or any(each in step for each in _WAITS):
                is_past_a_wait = True
            elif step.get("skip"):
                self._reading.skip_whole(self._document.name, line, f"{_title(step)} is skipped, and is not kept")
            elif step:
                shared = {"env": as_mapping(self._top.get("env")) | as_mapping(step.get("env"))}
                shared["agents"] = _tags(self._top.get("agents")) | _tags(step.get("agents"))
                _read_step(step | shared, self._reading, self._document.name, line, name, is_gated)
            if any(run.test for run in self._reading.runs[earlier:]) and (is_past_a_wait or needs - self._gates):
                message = "`depends_on` and `wait` are not kept, so tests no longer wait for other steps"
                self._reading.skip(self._document.name, line, message)


def _title(step: dict[str, object]) -> str:
    names = (as_list(step.get(key)) for key in ("key", "label", "name", "trigger", "command", "commands"))
    plugins = (next(iter(as_mapping(each)), each) for each in as_list(step.get("plugins")))
    name = next((each for each in chain(*names, plugins) if as_text(each).strip()), None)
    return f"the step `{excerpt(as_text(name).strip())}`" if name is not None else "a step"


def _tags(agents: object) -> dict[str, object]:
    pairs = (as_text(each).partition("=") for each in as_list(agents))
    return as_mapping(agents) if isinstance(agents, dict) else {name: value for name, _, value in pairs}


def _filled(value: Any, entry: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {as_text(key): _filled(item, entry) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_filled(item, entry) for item in value]
    if isinstance(value, int | float | None):
        return value
    return re.sub(r"\{\{ *([\w.]+) *\}\}", lambda match: entry.get(match[1], match[0]), str(value))


def _matrix_steps(step: dict[str, object]) -> Iterator[dict[str, Any]]:
    """A copy of the step for each entry of its matrix."""
    setup = as_mapping(step.get("matrix")).get("setup", step.get("matrix"))
    axes = {f"matrix.{name}": values for name, values in as_mapping(setup).items()} or {"matrix": setup or [""]}
    combined = islice(product(*map(as_list, axes.values())), _MOST_ENTRIES)
    entries: dict[tuple[str, ...], dict[str, object]] = {tuple(map(as_text, values)): {} for values in combined}
    for adjustment in map(as_mapping, as_list(as_mapping(step.get("matrix")).get("adjustments"))):
        given = adjustment.get("with")
        values = (as_mapping(given).get(axis.removeprefix("matrix."), given) for axis in axes)
        entries[tuple(map(as_text, values))] = {key: it for key, it in adjustment.items() if key != "with"}
    for entry, changes in entries.items():
        if not changes.get("skip"):
            yield _filled(step | changes, dict(zip(axes, entry, strict=True)))


def _may_fail(step: dict[str, Any], skip: Callable[[str], None]) -> bool:
    setting = step.get("soft_fail")
    statuses = {as_text(as_mapping(each).get("exit_status", each)) for each in as_list(setting)} - {"false"}
    if statuses & {"true", "*"} or not statuses:
        return bool(statuses)
    instead = "any failure is allowed" if "1" in statuses else "its tests must pass"
    skip(f"the step's `soft_fail` holds only in some cases, which cannot be kept, so {instead}")
    return "1" in statuses


def _read_step(
    written: dict[str, object],
    reading: PipelineReading,
    pipeline: str,
    line: int,
    suite: str,
    manual: bool,
    is_whole: bool = True,
) -> None:
    skip = partial(reading.skip, pipeline, line)
    title, entries = _title(written), list[list[FoundRun]]()
    for step in _matrix_steps(written):
        plugins = _Plugins(step)
        lines = [*as_list(step.get("command") or step.get("commands")), *plugins.commands]
        script = _uploaded("\n".join(map(as_text, lines)))
        for upload in _UPLOAD.findall(script):
            words = (word.removeprefix("./") for word in re.split(r"[\s|\"']+", upload))
            named = [word for word in words if word in reading.files]
            for path in named:
                read_pipeline(path, reading, manual)
            is_the_usual_file = upload.strip().endswith("upload") and "|" not in upload
            if not (is_the_usual_file or any(run.pipeline in named for run in reading.runs)):
                reading.skip_tests(pipeline, line, f"no test was found in what `{excerpt(upload.strip())}` uploads")
        variables = {name: as_text(value) for name, value in (as_mapping(step.get("env")) | plugins.variables).items()}
        variables = {name: value for name, value in variables.items() if name.isidentifier() and name.isascii()}
        open_names = [name for name, value in variables.items() if re.search(r"(?<![$\\])\$[\w{]", value)]
        known = {name: _uploaded(value) for name, value in variables.items() if name not in open_names}
        rest = _UPLOAD.sub("", script)
        runs = runs_in(rest, known, reading, skip)
        if runs or rest == script:
            entries.append(runs)
        elif without_comments(rest).strip():
            reading.skip_whole(pipeline, line, f"{title} is not kept, but for what it uploads")
        for run in runs:
            for name in open_names:
                skip(f"the value of {name} is known only when the job runs")
            run.pipeline, run.line = pipeline, reading.line_of(pipeline, run.folder or run.test, line)
            run.suite, run.manual, run.may_fail = suite, manual, _may_fail(step, skip) or run.may_fail
            run.is_conditional = bool({"if", "if_changed", "branches"} & step.keys())
            run.gpus = plugins.gpus if run.gpus is None else run.gpus
            _complete(run, step, plugins, skip)
            reading.runs.append(run)
    if entries and is_whole:
        reading.account_for(pipeline, line, title, entries)


def _uploaded(text: str) -> str:
    """As the job gets it. A variable that the upload fills in has the same value in the job."""
    return re.sub(r"[$\\]\$", "$", text)


def _complete(run: FoundRun, step: dict[str, Any], plugins: "_Plugins", skip: Callable[[str], None]) -> None:
    machine, tags = run.machine or Machine(), _tags(step.get("agents"))
    queue = as_text(tags.pop("queue", None))
    if "$" in queue:
        skip(f"the queue `{excerpt(queue)}` is known only when the job runs")
    machine.queue = None if "$" in queue else queue or None
    machine.timeout_minutes = as_count(step.get("timeout_in_minutes")) or None
    if plugins.image and not is_image(plugins.image):
        skip(f"the image `{excerpt(plugins.image)}` is known only when the job runs")
    machine.image = plugins.image if is_image(plugins.image) else machine.image
    kept = {key: value for key in _KEPT_AS_THEY_ARE if (value := (step | {"agents": tags}).get(key))}
    for key in [key for key, value in kept.items() if HOLE in repr(value)]:
        skip(f"the step's `{key}` holds a value that is known only when the job runs")
        del kept[key]
    machine.buildkite_step = kept or None
    if step.get("parallelism"):
        skip("the step's `parallelism` is not kept, so a command that takes a share of the tests runs only one")


class _Plugins:
    """Takes what differs from job to job out of a step's docker or kubernetes plugin, and leaves placeholders."""

    def __init__(self, step: dict[str, Any]) -> None:
        self.image = ""
        self.gpus: int | None = None
        self.variables: dict[str, object] = {}
        self.commands: list[str] = []
        self._take_image(step)
        if isinstance(step.get("plugins"), dict):
            step["plugins"] = [{name: settings} for name, settings in step["plugins"].items()]
        for entry in as_list(step.get("plugins")):
            for name, settings in as_mapping(entry).items():
                kind = name.partition("#")[0].rpartition("/")[2].removesuffix("-buildkite-plugin")
                if kind == "docker" and isinstance(settings, dict):
                    self._docker(settings)
                elif kind == "kubernetes":
                    pod = as_mapping(settings).get("podSpec") or as_mapping(settings).get("podSpecPatch")
                    for container in as_list(as_mapping(pod).get("containers"))[:1]:
                        self._container(container if isinstance(container, dict) else {})

    def _take_image(self, settings: dict[str, Any]) -> None:
        if settings.get("image"):
            self.image = re.sub(r"\$\{\w+:?-([^}]+)\}", r"\1", as_text(settings["image"]))
            settings["image"] = "{image}" if is_image(self.image) else settings["image"]

    def _docker(self, settings: dict[str, Any]) -> None:
        self._take_image(settings)
        if (count := as_count(settings.get("gpus"))) is not None:
            self.gpus, settings["gpus"] = count, "{gpus}"
        entries = [as_text(each) for each in as_list(settings.pop("environment", None))]
        self.variables |= dict(each.split("=", 1) for each in entries if "=" in each and "$" not in each)
        if passed := [each for each in entries if "=" not in each or "$" in each]:
            settings["environment"] = passed
        settings["propagate-environment"] = True
        if command := as_list(settings.pop("command", None)):
            self.commands.append(shlex.join(map(as_text, command)))

    def _container(self, container: dict[str, Any]) -> None:
        self._take_image(container)
        for amounts in list[Any](as_mapping(container.get("resources")).values()):
            for name in (name for name in as_mapping(amounts) if name.endswith("/gpu")):
                self.gpus, amounts[name] = as_count(amounts[name]), "{gpus}"
        entries = [as_mapping(each) for each in as_list(container.pop("env", None))]
        plain = [each for each in entries if "value" in each and not re.search(r"\$[\w(]", as_text(each["value"]))]
        self.variables |= {as_text(each.get("name")): each["value"] for each in plain}
        if others := [each for each in entries if each not in plain]:
            container["env"] = others
        if command := [*as_list(container.pop("command", None)), *as_list(container.pop("args", None))]:
            words = [as_text(each) for each in command]
            self.commands.append(shlex.join(words) if words[0].endswith("sh") else " ".join(words))
