"""What a fork takes from upstream's pipeline where it has none of its own: the GPU lock, the setup and an image."""

import posixpath
import re
import shlex

from msgspec.structs import replace

from syncbot.ci.found_suites import FoundSuite, found_suites, most_usual
from syncbot.ci.reading.all_pipelines import read_pipelines
from syncbot.ci.upstream_list import CiTest
from syncbot.fork.state import ForkState
from syncbot.ledgers.suites import Machine
from syncbot.rules.scope import in_scope
from syncbot.text.source import SourceTree

BUILT_IMAGE = "syncbot-ci:local"
_OF_THE_HOST = re.compile(r""" ?(?<!\S)(?:-v|--volume|--mount|--pull|-w|--workdir)[ =](?:"[^"]*"|'[^']*'|\S)+""")


def upstream_machine(state: ForkState, listed: list[CiTest], needs_gpus: bool) -> tuple[Machine, str | None, list[str]]:
    """The machine, the pipeline that it is from, and remarks. Upstream's runners, folders and secrets stay behind."""
    mirror, config = state.mirror, state.fork.config.ci
    paths = [path for path in mirror.files if in_scope(config.pipelines, path)]
    suite = _usual(state, dict.fromkeys(mirror.files, b"") | mirror.read(paths), listed, needs_gpus)
    found, remarks = suite.machine if suite and suite.machine else Machine(), []
    options = _OF_THE_HOST.sub("", found.container_options or "").strip()
    machine = replace(found, runs_on=[], queue=None, secrets={}, on_host=None, buildkite_step=None, image=None)
    machine.container_options = options or None
    if "-v " in (found.container_options or ""):
        remarks.append("upstream's jobs mount folders of their hosts; add your own to `container_options`")
    words = (found.command or "").split()
    if lacking := next((word for word in words if word in mirror.files and word not in state.files), None):
        remarks.append(f"upstream's command needs {lacking}, which the fork does not have")
        machine.command = None
    if not needs_gpus and suite and not found.image:
        _add_own_package(state, machine)
    if needs_gpus and (dockerfile := _own_dockerfile(state)):
        machine.image, machine.dockerfile = BUILT_IMAGE, dockerfile
    elif found.image:  # under its own name, since nobody has published one under the fork's
        files = {file.upstream_path: b"" for file in mirror.files.values()}
        for file in (mirror.files[path] for path in paths):
            files[file.upstream_path] = mirror.upstream.attempt("cat-file", "blob", file.source.oid).output
        written = _usual(state, files, listed, needs_gpus)
        machine.image = written.machine.image if written and written.machine else None
        remarks.append(f"the image {machine.image} is upstream's, and lacks what only the fork needs")
    return machine, suite.runs[0].pipeline if suite else None, remarks


def _usual(state: ForkState, files: dict[str, bytes], listed: list[CiTest], needs_gpus: bool) -> FoundSuite | None:
    reading = read_pipelines(SourceTree.of(files), state.fork.config.ci)
    return most_usual(found_suites(reading, listed), needs_gpus)


def _add_own_package(state: ForkState, machine: Machine) -> None:
    """Where a package inside the fork pins the engine, the fork's code imports it, and upstream's setup lacks it."""
    folder, name = posixpath.split(state.pin.path or "") if state.pin else ("", "")
    if folder and name == "pyproject.toml":
        machine.setup = [*(machine.setup or ()), f"pip install -e {shlex.quote(f'./{folder}')}"]
        least = re.search(r'(?m)^requires-python *= *">= *3\.(\d+)', state.files[f"{folder}/{name}"].text)
        given = re.match(r"3\.(\d+)", machine.python or "")
        if least and given and int(given[1]) < int(least[1]):
            machine.python = f"3.{least[1]}"


def _own_dockerfile(state: ForkState) -> str | None:
    """Upstream's image holds upstream's engine. The Dockerfile beside the pin builds one with the fork's."""
    path = posixpath.join(posixpath.dirname(state.pin.path), "Dockerfile") if state.pin and state.pin.path else None
    return path if path in state.files else None
