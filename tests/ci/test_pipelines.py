import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.ported_fork import AWKWARD, ci_list, ledger, ported, result
from tests.repos import Executable, Repo, adopt

SCHEMAS = {"github": "vendor.github-workflows", "buildkite": "vendor.buildkite"}
ODD_NAME = "test_a | $(touch made) ${{ x }} 'q\" <b>\n.py"
ECHO = "import json, os, sys\nprint(json.dumps([sys.argv, os.environ['ZENITH_FAST']]))\n"


def assert_fits_schema(service, *files):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", SCHEMAS[service], *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def fork(tmp_path):
    odd = {"test_file": ODD_NAME, "num_gpus": 2, "test_args": "--x $(touch made) ${{ secrets.KEY }};", "fast": AWKWARD}
    suites = {AWKWARD: [odd], "1 Unit": ["test_b.py", "test_c.py"], "1-unit": ["test_b.py"]}
    tests = {f"tests/{ODD_NAME}": ECHO, "tests/test_b.py": "", "tests/test_c.py": ""}
    _, fork = ported(tmp_path, tests | ci_list(**suites))
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": f"{AWKWARD}\nkey: value", "tests": ["tests/test_c.py"]}])
    return fork


@pytest.mark.parametrize("service", SCHEMAS)
def test_pipelines_fit_the_published_schemas(fork, tmp_path, service):
    plain, full, empty = (tmp_path / f"{name}.yml" for name in ("plain", "full", "empty"))
    fork.syncbot("ci", "matrix", "--for", service, "--out", plain)
    machine = {"runs_on": ["a", "b"], "queue": "q", "timeout_minutes": 5}
    ledger(fork, "ci", image="zenith:1", setup=['echo "$HOME"'], cpu=machine, gpu=machine)
    fork.syncbot("ci", "matrix", "--for", service, "--out", full)
    adopt(tmp_path / "bare", {"a": ""}, {"a": ""})[1].syncbot("ci", "matrix", "--for", service, "--out", empty)

    assert_fits_schema(service, plain, full, empty)


def github_job(pipeline):
    """The first job, with the only expression that text may become evaluated."""
    entry = next(iter(pipeline["jobs"].values()))["strategy"]["matrix"]["include"][0]
    assert "${{" not in json.dumps(entry).replace("${{ '${{' }}", "")
    return json.loads(json.dumps(entry).replace("${{ '${{' }}", "${{"))


def buildkite_job(pipeline):
    gate, group = pipeline["steps"][:2]
    assert ("block" in gate, group["depends_on"]) == (True, gate["key"])
    assert "$" not in json.dumps(group).replace("$$", "")
    return json.loads(json.dumps(group["steps"][0]).replace("$$", "$"))


@pytest.mark.parametrize(("service", "first_job"), [("github", github_job), ("buildkite", buildkite_job)])
def test_upstreams_text_reaches_the_test_as_text(fork, service, first_job):
    pipeline = yaml.safe_load(result(fork, "ci", "matrix", "--for", service)["pipeline"])
    job = first_job(pipeline)

    environment = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", **job["env"]}
    done = subprocess.run(["bash", "-c", job["command"]], cwd=fork.root, env=environment, capture_output=True)

    arguments = [f"tests/{ODD_NAME}", "--x", "$(touch", "made)", "${{", "secrets.KEY", "}};"]
    assert json.loads(done.stdout) == [arguments, AWKWARD]
    assert "key" not in pipeline
    assert not (fork.root / "made").exists()


def test_only_gpu_suites_wait_for_a_label_on_github(fork):
    jobs = yaml.safe_load(result(fork, "ci", "matrix", "--for", "github")["pipeline"])["jobs"]

    assert ["labels" in job.get("if", "") for job in jobs.values()] == [True, False, False, False]
    assert all(re.fullmatch(r"[a-z][\w-]*", key) for key in jobs)


def test_a_large_suite_is_split_at_githubs_limit(tmp_path):
    tests = {f"tests/test_{number}.py": "" for number in range(300)}
    _, fork = adopt(tmp_path, tests, tests)

    jobs = yaml.safe_load(result(fork, "ci", "matrix", "--for", "github")["pipeline"])["jobs"]

    assert [len(job["strategy"]["matrix"]["include"]) for job in jobs.values() if "strategy" in job] == [256, 44]


class Schedule:
    """Runs the scheduled workflow's script with real git and syncbot, and a `gh` that only takes notes."""

    def __init__(self, folder, *options, **settings):
        self.folder = folder
        self.upstream, self.fork = adopt(folder, {"a.py": "A = 1\n"}, {"a.py": "A = 2\n", "tests/test_own.py": ""})
        config = yaml.safe_load(self.fork.read(".syncbot/config.yaml"))
        config["upstream"]["url"] = str(self.upstream.root)
        self.fork.commit({".syncbot/config.yaml": yaml.safe_dump(config | settings)})
        self.file = self.fork.root / result(self.fork, "ci", "schedule")["path"]
        assert self.fork.syncbot("ci", "matrix", "--for", "github", *options).status == 0
        self.fork.commit()
        self.origin = Repo(folder / "origin")
        self.fork.git("remote", "add", "origin", self.origin.root)
        script = '#!/bin/sh\nif [ "$2" = list ]; then printf %s "$OPEN"; else echo "$@" >> "$RUNNER_TEMP/gh"; fi\n'
        self.origin.write({"gh": Executable(script)})

    def run(self, status=0, job="sync", **variables):
        job = yaml.safe_load(self.file.read_text())["jobs"][job]
        path = f"{self.origin.root}:{Path(sys.executable).parent}:{os.environ['PATH']}"
        runner = {"PATH": path, "RUNNER_TEMP": str(self.folder), "GITHUB_RUN_ID": "1", "GITHUB_REF_NAME": "main"}
        runner |= {"GITHUB_OUTPUT": str(self.folder / "outputs"), "GITHUB_SERVER_URL": "https://forge.example"}
        script = "\n".join(step["run"] for step in job["steps"][3:] if "run" in step)
        command = ["bash", "-eo", "pipefail", "-c", script]
        environment = os.environ | job["env"] | runner | variables
        done = subprocess.run(command, cwd=self.fork.root, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return (self.folder / "gh").read_text() if (self.folder / "gh").exists() else None


def test_the_schedule_opens_a_pull_request_with_a_current_matrix(tmp_path):
    schedule = Schedule(tmp_path)
    schedule.upstream.commit({"tests/test_new.py": "B = 1\n"}, "$(touch made) (#1)")
    assert schedule.run(OPEN="syncbot/earlier") is None

    assert schedule.run().startswith("pr create --base main --head syncbot/")
    assert "touch made" in (tmp_path / "report/pr.md").read_text()
    branch = schedule.origin.git("branch", "--format=%(refname)")
    assert "test_new.py" in schedule.origin.git("show", f"{branch}:.github/workflows/syncbot-tests.yml")
    assert_fits_schema("github", schedule.file)


def test_the_schedule_opens_a_draft_for_conflicts(tmp_path):
    schedule = Schedule(tmp_path)
    schedule.upstream.commit({"a.py": "A = 3\n"}, "Three (#1)")

    assert schedule.run().startswith("pr create --draft ")
    assert "Conflicts are left" in (tmp_path / "report/pr.md").read_text()


def test_the_schedule_opens_a_draft_for_an_error_that_the_merge_did_not_bring(tmp_path):
    schedule = Schedule(tmp_path, verify={"commands": [{"name": "tests", "run": ":"}]})
    schedule.fork.commit({"old.py": "print(nothing)\n"})
    schedule.upstream.commit({"b.py": ""}, "Add b (#1)")

    assert schedule.run().startswith("pr create --draft ")
    assert "| syncbot verify | failed |" in (tmp_path / "report/pr.md").read_text()
    assert not (tmp_path / "outputs").exists()


@pytest.mark.parametrize(("status", "outcome"), [(0, "passed"), (1, "failed")])
def test_upstreams_code_runs_only_in_a_job_without_secrets(tmp_path, status, outcome):
    section = {"commands": [{"name": "tests", "run": 'bash new.sh "$READY"'}], "setup": ["export READY=yes"]}
    schedule = Schedule(tmp_path, verify=section)
    schedule.upstream.commit({"new.sh": f'echo "$1" > "$RUNNER_TEMP/ran"\nexit {status}\n'}, "Add a script (#1)")
    workflow = yaml.safe_load(schedule.file.read_text())
    job = workflow["jobs"]["verify"]

    def start_job(commit):
        schedule.fork.git("switch", "--detach", commit)
        schedule.fork.git("clean", "--force")

    assert schedule.run().startswith("pr create --draft ")
    assert "| syncbot verify | pending |" in (tmp_path / "report/pr.md").read_text()
    outputs = dict(line.split("=") for line in (tmp_path / "outputs").read_text().split())
    start_job("main")
    told = schedule.run(job="conclude", COMMIT=outputs["commit"], BRANCH=outputs["branch"], RESULT=outcome)
    assert (f"pr ready {outputs['branch']}" in told, "pr edit" in told) == (outcome == "passed", True)
    assert f"| syncbot verify | {outcome} |" in (tmp_path / "report/pr.md").read_text()
    assert not (tmp_path / "ran").exists()

    start_job(outputs["commit"])
    schedule.run(status, job="verify")
    assert (tmp_path / "ran").read_text() == "yes\n"
    assert job.get("permissions", workflow["permissions"]) == {"contents": "read"}
    assert job["steps"][0]["with"]["persist-credentials"] is False
    assert not re.search(r"secrets\.|github\.token", json.dumps([job, workflow.get("env")]))
    assert_fits_schema("github", schedule.file)


def test_the_schedule_keeps_the_options_of_every_pipeline(tmp_path):
    schedule = Schedule(tmp_path, "--image", "zenith:7")
    schedule.fork.syncbot("ci", "matrix", "--for", "buildkite", "--image", "zenith:8", "--out", "ci/own.yml")
    schedule.fork.commit()
    schedule.upstream.commit({"tests/test_new.py": "B = 1\n"}, "Test more (#1)")

    schedule.run()

    for path, image in ((".github/workflows/syncbot-tests.yml", "'zenith:7'"), ("ci/own.yml", ":-zenith:8")):
        text = schedule.fork.git("show", f"HEAD:{path}")
        assert (image in text, "test_new.py" in text) == (True, True)


def test_the_schedule_opens_a_draft_when_a_chosen_suite_is_gone(tmp_path):
    schedule = Schedule(tmp_path, "--suite", "tests")
    schedule.upstream.commit({"tests/test_new.py": ""} | ci_list(unit=["test_new.py"]), "List the tests (#1)")

    assert schedule.run().startswith("pr create --draft ")
    assert "generated with --suite" in schedule.fork.syncbot("ci", "matrix").err


@pytest.mark.parametrize("service", SCHEMAS)
def test_the_pipeline_fails_with_verify(tmp_path, service):
    _, fork = adopt(tmp_path, {"a.py": ""}, {"a.py": ""})
    section = {"commands": [{"name": "own", "run": 'test "$READY" = "a $ b"'}], "setup": ["export READY='a $ b'"]}
    fork.commit({".syncbot/config.yaml": fork.read(".syncbot/config.yaml") + yaml.safe_dump({"verify": section})})
    pipeline = yaml.safe_load(result(fork, "ci", "matrix", "--for", service, "--install", "./a wheel")["pipeline"])
    job = pipeline["jobs"]["syncbot--verify"] if service == "github" else pipeline["steps"][-1]
    script = job.get("command", "").replace("$$", "$") or "\n".join(step.get("run", "") for step in job["steps"])
    stand_ins = 'pip() { test "$3" = "./a wheel"; }; python3() { mkdir -p "$4/bin"; touch "$4/bin/activate"; }\n'
    variables = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", **job["env"], "SYNCBOT_UPSTREAM": ""}

    def run():
        return subprocess.run(["bash", "-ec", stand_ins + script], cwd=fork.root, env=os.environ | variables).returncode

    assert run() == 0
    fork.commit({"a.py": "print(nothing)\n"})
    assert run() == 1


def test_the_schedule_does_nothing_when_the_fork_is_current(tmp_path):
    assert Schedule(tmp_path).run() is None


@pytest.mark.parametrize("module", ["git", "typer"], ids=["while it runs", "before it starts"])
def test_the_schedule_fails_when_syncbot_crashes(tmp_path, module):
    schedule = Schedule(tmp_path)
    schedule.upstream.commit({"b.py": "B = 1\n"}, "Add b (#1)")
    broken = Repo(tmp_path / "broken")
    broken.write({f"{module}.py": "raise RuntimeError('a broken install')\n"})

    assert schedule.run(status=3, PYTHONPATH=f"{broken.root}:{Path.cwd()}", TMPDIR=str(tmp_path)) is None


def test_the_schedule_needs_an_upstream_that_a_runner_can_reach(fork):
    assert "Set `upstream.url`" in fork.syncbot("ci", "schedule").err
