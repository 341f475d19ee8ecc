import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.ci.actions import assert_passes_actionlint
from tests.ported_fork import AWKWARD, ci_list, ledger, ported, result
from tests.repos import adopt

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


MACHINE = {"runs_on": ["self-hosted", "linux"], "queue": "q", "timeout_minutes": 5, "python": "3.12"}
IN_DOCKER = {"container_options": "--network host", "on_host": ["true"], "before": ["A=$B"], "secrets": {"KEY": "A"}}
VARIANTS = {
    "plain": {},
    "in-an-image": {"image": "zenith:1", "setup": ['echo "$HOME"'], "cpu": MACHINE, "gpu": MACHINE},
    "in-docker": {"image": "zenith:1", "cpu": IN_DOCKER, "gpu": IN_DOCKER | {"login_shell": True}},
    "built": {"gpu": {"image": "zenith:1", "dockerfile": "a b/Dockerfile"}, "cpu": {"before": ["export A=1"]}},
    "own-tests": {
        "image": "zenith:1",
        "gpu": {"buildkite_step": {"retry": {"automatic": True}, "agents": {"os": "linux"}}},
        "suites": [{"name": "own", "label": "test: own"}, {"name": "1-unit", "gate": "manual"}],
        "additions": [{"test": f"tests/test_{it}.py", "suite": "own", "gpus": 1, "may_fail": it == "b"} for it in "ab"],
    },
}


def variants(fork, folder, service):
    fork.write({"tests/test_a.py": ""})
    for name, sections in VARIANTS.items():
        ledger(fork, "ci", **sections)
        assert fork.syncbot("ci", "matrix", "--for", service, "--out", folder / f"{name}.yml").status == 0
    adopt(folder / "bare", {"a": ""}, {"a": ""})[1].syncbot(
        "ci", "matrix", "--for", service, "--out", folder / "no.yml"
    )
    return [folder / f"{name}.yml" for name in (*VARIANTS, "no")]


def test_every_variant_fits_buildkites_schema(fork, tmp_path):
    assert_fits_schema("buildkite", *variants(fork, tmp_path, "buildkite"))


def test_every_variant_fits_githubs_schema_and_passes_actionlint(fork, tmp_path):
    files = variants(fork, tmp_path, "github")
    config = fork.read(".syncbot/config.yaml").replace("upstream:\n", "upstream:\n  url: https://localhost/acme\n")
    for number, (more, options) in enumerate([("", ()), ("verify: {setup: [make]}\n", ("--install", "./a wheel"))]):
        fork.write({".syncbot/config.yaml": config + more})
        for command in ("schedule",), ("matrix", "--for", "github"):
            files.append(tmp_path / f"{command[0]}-{number}.yml")
            assert fork.syncbot("ci", *command, *options, "--out", files[-1]).status == 0

    assert_fits_schema("github", *files)
    assert_passes_actionlint(*files)


def test_actionlint_reads_the_scripts_too(tmp_path):
    (tmp_path / "a.yml").write_text("on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps: [run: rm $A]\n")

    with pytest.raises(AssertionError, match="SC2086"):
        assert_passes_actionlint(tmp_path / "a.yml")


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

    written = result(fork, "ci", "matrix", "--for", "github")
    jobs = yaml.safe_load(written["pipeline"])["jobs"]

    assert [len(job["strategy"]["matrix"]["include"]) for job in jobs.values() if "strategy" in job] == [256, 44]
    assert_passes_actionlint(fork.root / written["path"])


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


def test_the_schedule_needs_an_upstream_that_a_runner_can_reach(fork):
    assert "Set `upstream.url`" in fork.syncbot("ci", "schedule").err
