"""Runs a GitHub workflow on this machine: its conditions, outputs and scripts, with stand-ins for actions and `gh`."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from syncbot.ci.reading.expressions import UNDECIDED, evaluate, filled
from syncbot.ci.reading.github import matrix_entries
from tests.repos import Repo

TOP = Path(__file__).parents[2]
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], str(TOP / ".venv-actionlint/bin")])
GH = """\
import json, pathlib, subprocess, sys
store = pathlib.Path(__file__).with_name("pulls.json")
pulls, (noun, verb, *words) = json.loads(store.read_text()), sys.argv[1:]
value = lambda option: words[words.index(option) + 1]
if verb == "list":
    shown = [{name: pull[name] for name in value("--json").split(",")} for pull in pulls if pull["state"] == "open"]
    subprocess.run(["jq", "-r", value("--jq")], input=json.dumps(shown), text=True, check=True)
elif verb == "create":
    subprocess.run(["git", "ls-remote", "--exit-code", "origin", value("--head")], check=True)
    pulls.append({"headRefName": value("--head"), "base": value("--base"), "title": value("--title")})
    pulls[-1] |= {"isDraft": "--draft" in words, "isCrossRepository": False, "state": "open"}
if verb != "list":
    [pull] = pulls[-1:] if verb == "create" else [each for each in pulls if each["headRefName"] == words[0]]
    pull |= {"isDraft": False} if verb == "ready" else {"body": pathlib.Path(value("--body-file")).read_text()}
store.write_text(json.dumps(pulls))
"""


def tool(name):
    return shutil.which(name, path=PATH) or pytest.skip(f"{name} is missing; `scripts/setup-actionlint` installs it")


def assert_passes_actionlint(*files):
    command = [tool("actionlint"), "-no-color", "-shellcheck", tool("shellcheck"), "-pyflakes", "", *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def holds(condition, contexts, succeeded=True):
    """Without a status function, a condition also needs all before it to have succeeded."""
    text = condition.strip().removeprefix("${{").removesuffix("}}")
    statuses = {"success": succeeded, "failure": not succeeded, "cancelled": False, "always": True}
    value = evaluate(text, contexts | {name: lambda it=it: it for name, it in statuses.items()})
    assert value is not UNDECIDED, text
    return bool(value) and (succeeded or any(f"{name}()" in text for name in statuses))


def entries(job, contexts):
    """The contexts of each job that a job's matrix makes."""
    for index, entry in enumerate(matrix_entries(job.get("strategy", {}).get("matrix"))):
        yield contexts | {"matrix": filled(entry, {}), "strategy": {"job-index": index}}


@dataclass
class JobResult:
    result: str
    outputs: dict = field(default_factory=dict)
    status: int = 0
    log: str = ""


class Forge:
    """A bare repository with pull requests. Each job gets a fresh clone, a home and a temporary folder."""

    def __init__(self, folder, repo):
        tool("jq")
        self.folder, self.runs, self.artifacts = folder, 0, {}
        self.remote = folder / "remote.git"
        repo.git("clone", "--quiet", "--bare", ".", self.remote)
        self.program("gh", f"#!{sys.executable}\n{GH}")
        self.pulls = []

    def program(self, name, text):
        path = self.folder / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    @property
    def pulls(self):
        return json.loads((self.folder / "bin/pulls.json").read_text())

    @pulls.setter
    def pulls(self, pulls):
        (self.folder / "bin/pulls.json").write_text(json.dumps(pulls))

    def git(self, *arguments):
        return subprocess.check_output(["git", "--git-dir", self.remote, *arguments], text=True).strip()

    @property
    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()

    def run(self, path, event="schedule", inputs=None, attempt=1, **variables):
        """`variables` are those of the machine."""
        workflow = yaml.safe_load(self.git("show", f"main:{path}"))
        assert event in workflow["on"]
        self.runs += 1
        github = {"event_name": event, "event": {}, "token": "a token"}
        # pip finds syncbot installed, so it needs no index.
        contexts = {"github": github, "vars": {"SYNCBOT_INSTALL": "syncbot"}, "secrets": {"A": "hidden"}}
        variables = {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_DEPS": "1", **variables}
        variables |= {"GITHUB_RUN_ID": "7", "GITHUB_RUN_ATTEMPT": str(attempt), "GITHUB_REF_NAME": "main"}
        variables |= {"GITHUB_SERVER_URL": "https://localhost", "GITHUB_REPOSITORY": "zenith/zenith"}
        results = {}
        for name, job in workflow["jobs"].items():
            needed = [job["needs"]] if isinstance(job.get("needs"), str) else job.get("needs", [])
            known = contexts | {"needs": {each: vars(results[each]) for each in needed}, "inputs": inputs or {}}
            results[name] = JobResult("skipped")
            if holds(job.get("if", "true"), known, all(results[each].result == "success" for each in needed)):
                for index, entry in enumerate(entries(job, known)):
                    outcome = self._job(job, entry, self.folder / f"{self.runs}-{name}-{index}", variables)
                    results[name] = results[name] if results[name].result == "failure" else outcome
        return results

    def _job(self, job, contexts, home, variables):
        work, temporary, outcome = home / "work", home / "temp", JobResult("success")
        for folder in work, temporary:
            folder.mkdir(parents=True)
        contexts = contexts | {"steps": {}, "runner": {"temp": str(temporary)}}
        machine = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_AU", "GIT_COM"))}
        machine |= {"PATH": f"{self.folder / 'bin'}{os.pathsep}{PATH}", "RUNNER_TEMP": str(temporary)}
        for number, written in enumerate(job["steps"]):
            if not holds(written.get("if", "true"), contexts, outcome.status == 0):
                continue
            step, outputs = filled(written, contexts), home / f"outputs-{number}"
            if "uses" in step:
                self._action(step["uses"].partition("@")[0], step.get("with", {}), work)
                continue
            outputs.touch()
            environment = machine | variables | filled(job.get("env", {}), contexts) | step.get("env", {})
            command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            environment |= {"GITHUB_OUTPUT": str(outputs)}
            done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
            outcome.status, outcome.log = outcome.status or done.returncode, outcome.log + done.stdout + done.stderr
            lines = outputs.read_text().splitlines()
            contexts["steps"][step.get("id")] = {"outputs": dict(line.split("=", 1) for line in lines)}
        outcome.result, outcome.outputs = (
            "failure" if outcome.status else "success",
            filled(job.get("outputs", {}), contexts),
        )
        return outcome

    def _action(self, name, settings, work):
        if name == "actions/checkout":
            depth = () if settings.get("fetch-depth") == 0 else ("--depth", "1")
            subprocess.run(["git", "clone", "--quiet", *depth, self.remote.as_uri(), work], check=True)
            if settings.get("ref"):
                Repo(work).git("checkout", "--quiet", settings["ref"])
        elif name == "actions/upload-artifact":
            found = (path for path in (work / settings["path"]).glob("*") if path.is_file())
            self.artifacts[settings["name"]] = {path.name: path.read_text() for path in found}
        else:
            assert name == "actions/setup-python"
