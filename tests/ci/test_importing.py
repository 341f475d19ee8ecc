"""The generated pipeline starts from the fork's own, or from upstream's where the fork has none."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.ci.actions import PATH, Forge, assert_passes_actionlint
from tests.ci.test_pipelines import assert_fits_schema
from tests.ported_fork import ci_list, found, ledger, ported, result, sync

LEDGER = ".syncbot/ledgers/ci.yaml"
BUILDKITE, GITHUB = (("ci", "matrix", "--for", service) for service in ("buildkite", "github"))
REPORT = "import json, os, sys\nprint(json.dumps([sys.argv, dict(os.environ)]))\n"
TESTS = {f"tests/test_{name}.py": REPORT for name in ("unit", "train", "save", "new")}
TESTS["lock.sh"] = 'export LOCKED=$2\nshift 2\nexec "$@"\n'
TRAIN, SAVE = ({"test_file": f"test_{name}.py", "num_gpus": 8} for name in ("train", "save"))
LIST = ci_list(unit=["test_unit.py"], **{"e2e-big": [TRAIN, SAVE | {"test_args": "--theirs"}]})
PIPELINE = """\
steps:
  - key: checks
    agents: {queue: small}
    command: |
      docker run --rm -v "$$PWD:/w" -w /w python:3.12 bash -c '
        pip install .
        python tests/test_unit.py
        python tests/test_own.py --quick
      '
  - {block: Go on, key: gate}
  - {depends_on: gate, command: python .buildkite/cards.py | buildkite-agent pipeline upload}
"""
GENERATOR = """\
ROWS = {"big": [("train", 4, "", {"FAST": "1"}), ("save", 8, "--ours", {})]}
def step(name, cards, words, switches):
    box = {"image": "zenith:9", "resources": {"limits": {"vendor.example/gpu": cards}}, "tty": True}
    box["env"] = [{"name": "ZENITH_FAST", "value": switches.get("FAST", "0")}]
    command = f"bash lock.sh --gpus {cards} python tests/test_{name}.py {words}"
    plugins = [{"kubernetes": {"podSpec": {"containers": [box], "nodeSelector": {"cards": "8"}}}}]
    return {"command": command, "agents": {"queue": "cards"}, "plugins": plugins, "soft_fail": name == "save"}
print([step(*row) for suite in ROWS for row in ROWS[suite]])
"""
WORKFLOW = """\
on: pull_request
jobs:
  e2e-big:
    runs-on: [self-hosted, linux]
    env: {KEY: "${{ secrets.A }}"}
    steps:
      - run: |
          docker run --gpus all --network host -e KEY -v /models:/models acme/trainer:1 bash -c '
            export READY="$(echo "it'"'"'s")"
            bash lock.sh --gpus 8 python tests/test_train.py'
"""
# It gives the command only the variables that `-e` names.
DOCKER = f"""\
#!{sys.executable}
import os, subprocess, sys
words = sys.argv[1:]
print("docker", *words[: words.index("bash") if "bash" in words else None], flush=True)
if words[0] == "build":
    open(words[words.index("--iidfile") + 1], "w").write("sha256:built")
else:
    names = ["PATH", *(words[at + 1] for at, word in enumerate(words) if word == "-e")]
    given = {{name: os.environ[name] for name in names if name in os.environ}}
    sys.exit(subprocess.call(words[words.index("bash") :], env=given))
"""


def fork_with(folder, own, upstream=None):
    ours = TESTS | {"tests/test_own.py": REPORT} | own
    return ported(folder, TESTS | LIST | (upstream or {}), ours)


@pytest.fixture
def pair(tmp_path):
    return fork_with(tmp_path, {".buildkite/pipeline.yml": PIPELINE, ".buildkite/cards.py": GENERATOR})


def steps_of(written):
    groups = [each for each in yaml.safe_load(written["pipeline"])["steps"] if "group" in each]
    return {step["label"].removeprefix("tests/test_"): step for group in groups for step in group["steps"]}


def test_the_forks_tests_image_queues_and_lock_are_kept(pair):
    _, fork = pair
    fork.write({LEDGER: "version: 1  # Ours.\n"})

    written = result(fork, *BUILDKITE)

    steps = steps_of(written)
    assert list(steps) == ["unit.py", "own.py --quick", "train.py", "save.py --ours"]
    assert [step["agents"]["queue"] for step in steps.values()] == ["small", "small", "cards", "cards"]
    assert [step.get("soft_fail") for step in steps.values()] == [None, None, None, True]
    assert ("python:3.12" in steps["unit.py"]["command"], "pip install ." in steps["unit.py"]["command"]) == (
        True,
        True,
    )
    train = steps["train.py"]
    assert (train["command"], train["env"]["ZENITH_FAST"]) == ("bash lock.sh --gpus 4 python tests/test_train.py", "1")
    box = {"image": "${SYNCBOT_IMAGE:-zenith:9}", "resources": {"limits": {"vendor.example/gpu": 4}}, "tty": True}
    assert train["plugins"] == [{"kubernetes": {"podSpec": {"containers": [box], "nodeSelector": {"cards": "8"}}}}]
    assert [suite["manual"] for suite in written["suites"]] == [False, True]
    assert (written["dropped"], written["warnings"], written["unread"]) == ([], [], [])
    assert fork.read(LEDGER).startswith("version: 1  # Ours.\n")
    assert (fork.syncbot(*BUILDKITE, "--check").status, found(fork, "ledger", "check")) == (0, [])
    assert result(fork, "ci", "import")["status"] == "current"
    assert_fits_schema("buildkite", fork.root / written["path"])


def test_upstreams_new_test_joins_on_the_forks_machines(pair):
    upstream, fork = pair
    fork.syncbot(*BUILDKITE)
    fork.commit({".github/workflows/tests.yml.j2": LIST[".github/workflows/tests.yml.j2"].replace("ACME", "ZENITH")})
    upstream.commit(ci_list(unit=["test_unit.py"], **{"e2e-big": [TRAIN, SAVE, TRAIN | {"test_file": "test_new.py"}]}))
    sync(fork)

    steps = steps_of(result(fork, *BUILDKITE))

    assert (steps["new.py"]["agents"], "lock.sh --gpus 8" in steps["new.py"]["command"]) == ({"queue": "cards"}, True)
    assert "--gpus 4" in steps["train.py"]["command"]


def test_a_test_that_would_drop_out_is_named_also_by_check(pair):
    _, fork = pair
    fork.syncbot(*BUILDKITE)
    more = "python tests/test_new.py; python tests/test_gone.py; pip install ."
    fork.commit({".buildkite/pipeline.yml": PIPELINE.replace("--quick\n", f"--quick\n        {more}\n")})
    fork.syncbot("ledger", "add", "gap", "Saving", "--id", "G1", "--test", "tests/test_save.py")

    run = fork.syncbot("ci", "matrix", "--check")

    assert run.status == 1
    assert [line for line in run.out.split("\n") if line.startswith("Drops")] == [
        "Drops tests/test_new.py, which .buildkite/pipeline.yml:9 runs: neither upstream's list nor the ledger has it",
        "Drops tests/test_gone.py, which .buildkite/pipeline.yml:9 runs: the fork has no such file",
        "Drops tests/test_save.py --ours, which .buildkite/cards.py:1 runs: waits on the gap G1: Saving",
    ]
    added = result(fork, "ci", "import")["additions"]
    assert added == [{"test": "tests/test_new.py", "suite": "unit"}]
    limited = result(fork, *BUILDKITE, "--suite", "unit")["dropped"]
    assert [each["test"] for each in limited if "--suite" in each["reason"]] == ["tests/test_train.py"]


def test_what_a_person_wrote_stays_and_a_trial_writes_no_ledger(pair, tmp_path):
    _, fork = pair
    overrides = [{"test": "tests/test_train.py", "gpus": 2, "reason": "Small."}]
    ledger(fork, "ci", gpu={"queue": "mine"}, overrides=overrides)
    before = fork.state()

    for options in ("--out", "-"), ("--out", tmp_path / "trial.yml"), ("--check",):
        written = result(fork, *BUILDKITE, *options)
    assert (result(fork, "ci", "import", "--dry-run")["status"], fork.state()) == ("stale", before)

    train = steps_of(written)["train.py"]
    assert (train["agents"]["queue"], "--gpus 2" in train["command"]) == ("mine", True)
    assert written["imported"]["unread"] == ["the ledger's `queue` stays, although a pipeline has `cards`"]


def test_an_earlier_pipeline_is_renewed_as_it_was_and_says_what_it_lacks(pair):
    _, fork = pair
    fork.commit({".buildkite/syncbot-tests.yml": "# Generated by `syncbot ci matrix --for buildkite`.\n"})

    run = fork.syncbot("ci", "matrix")

    assert (run.status, (fork.root / LEDGER).exists()) == (0, False)
    for said in "Drops tests/test_own.py --quick", "`e2e-big` run in no container", "`e2e-big` lock no GPUs":
        assert said in run.out
    assert "cards.py:1 runs: the matrix has it only with other arguments" in run.out
    assert "run in no container" in fork.read(".buildkite/syncbot-tests.yml")
    assert "run in no container" in fork.syncbot(*GITHUB, "--out", "-").err


@pytest.mark.parametrize(
    ("gpu", "is_locked"),
    [
        ({"command": "torchrun --nproc-per-node {gpus} {test}"}, False),
        ({"command": "flock /tmp/gpus python {test}"}, True),
        ({"command": "python {test}", "buildkite_step": {"concurrency": 1, "concurrency_group": "gpus"}}, True),
    ],
)
def test_only_what_reserves_gpus_counts_as_a_lock(pair, gpu, is_locked):
    _, fork = pair
    ledger(fork, "ci", gpu=gpu, read_from=[".buildkite/pipeline.yml"])

    assert ("lock no GPUs" not in fork.syncbot(*BUILDKITE).out) == is_locked


def test_a_forks_older_template_still_renders_and_is_told_what_it_ignores(pair):
    _, fork = pair
    older = """\
{% set service = "buildkite" %}
{% include "ci/header.yml.j2" %}
steps:
{% for suite in matrix.suites %}{% for job in suite.jobs %}
  - command: {{ (setup + [job.command]) | join }}
    queue: {{ machines[suite.needs_gpus].queue }}
    in: {{ suite.image }}
{% endfor %}{% endfor %}
"""
    fork.write({".syncbot/templates/ci/buildkite.yml.j2": older})

    written = result(fork, *BUILDKITE)

    step = yaml.safe_load(written["pipeline"])["steps"][2]
    assert step == {"command": "bash lock.sh --gpus 4 python tests/test_train.py", "queue": "cards", "in": "zenith:9"}
    assert ["does not use the ledger's `before`" in each for each in written["warnings"]] == [True]


def reported(log):
    return [json.loads(line) for line in log.split("\n") if line.startswith("[[")]


def test_a_job_runs_in_the_forks_container_under_its_lock_on_both_services(tmp_path):
    _, fork = fork_with(tmp_path, {".github/workflows/own.yml": WORKFLOW})
    path = result(fork, *GITHUB, "--suite", "e2e-big")["path"]
    fork.commit({path: fork.read(path).partition("  syncbot--verify:")[0]})
    forge = Forge(tmp_path, fork)
    forge.program("docker", DOCKER)

    job = forge.run(path, "workflow_dispatch", {"suites": "e2e-big"})["e2e-big"]
    step = steps_of(result(fork, *BUILDKITE))["save.py --theirs"]
    variables = os.environ | step["env"] | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{PATH}", "KEY": "hidden"}
    command = ["bash", "-ec", step["command"].replace("$$", "$")]
    on_buildkite = subprocess.check_output(command, cwd=fork.root, env=variables, text=True)

    for log in job.log, on_buildkite:
        [(arguments, environment)] = reported(log)
        assert arguments == ["tests/test_save.py", "--theirs"]
        assert [environment[name] for name in ("LOCKED", "READY", "KEY", "ZENITH_FAST")] == ["8", "it's", "hidden", "0"]
        assert ("--gpus all --network host -e KEY -v /models:/models" in log, " acme/trainer:1\n" in log) == (
            True,
            True,
        )
    assert_passes_actionlint(fork.root / path)


@pytest.mark.parametrize(
    ("old", "new", "is_manual"),
    [
        ("", "", False),
        ("on: pull_request", "on: push", True),
        ("    env:", "    if: contains(github.event.pull_request.title, 'release')\n    env:", True),
    ],
)
def test_gpu_jobs_never_run_more_often_than_they_did(tmp_path, old, new, is_manual):
    _, fork = fork_with(tmp_path, {".github/workflows/own.yml": WORKFLOW.replace(old, new)})

    written = result(fork, *GITHUB)

    assert written["suites"][1]["manual"] == is_manual == ("manual gate" in str(written["imported"]["unread"]))


def test_a_fork_without_a_pipeline_takes_upstreams_lock_and_image(tmp_path):
    _, fork = fork_with(tmp_path, {}, {".github/workflows/tests.yml": WORKFLOW})

    written = result(fork, *GITHUB)

    assert yaml.safe_load(fork.read(LEDGER))["gpu"] == {
        "command": "bash lock.sh --gpus {gpus} python {test}",
        "image": "acme/trainer:1",
        "container_options": "--gpus all --network host -e KEY",
        "before": ['export READY="$(echo "it\'s")"'],
    }
    assert "is upstream's" in written["imported"]["unread"][-1]
    assert written["warnings"] == []


def test_a_port_builds_its_own_image_and_installs_the_package_that_pins_its_engine(tmp_path):
    unit = "  unit:\n    runs-on: ubuntu-latest\n    steps:\n"
    unit += "      - {uses: actions/setup-python@v5, with: {python-version: '3.9'}}\n"
    unit += "      - run: python tests/test_unit.py\n"
    own = {"kit/pyproject.toml": 'requires-python = ">=3.12"\nneeds = motor:2\n', "kit/Dockerfile": ""}
    _, fork = fork_with(tmp_path, own, {".github/workflows/tests.yml": WORKFLOW + unit})
    fork.write({".syncbot/config.yaml": fork.read(".syncbot/config.yaml").replace("Dockerfile", "kit/pyproject.toml")})
    path = result(fork, *GITHUB, "--suite", "e2e-big")["path"]
    fork.commit({path: fork.read(path).partition("  syncbot--verify:")[0]})
    forge = Forge(tmp_path, fork)
    forge.program("docker", DOCKER)

    built = forge.run(path, "workflow_dispatch", {"suites": "all"})["e2e-big"]
    given = forge.run(path, "workflow_dispatch", {"suites": "all", "image": "trial:1"})["e2e-big"]

    assert ("build --file kit/Dockerfile" in built.log, " sha256:built\n" in built.log) == (True, True)
    assert ("docker build" in given.log, " trial:1\n" in given.log, len(reported(given.log))) == (False, True, 1)
    assert yaml.safe_load(fork.read(LEDGER))["cpu"] == {"python": "3.12", "setup": ["pip install -e ./kit"]}


@pytest.mark.parametrize(
    ("gpu", "said"),
    [
        ({"buildkite_step": {"command": "x"}}, "sets `command`"),
        ({"buildkite_step": {"plugins": "x"}}, "has the wrong form"),
        ({"buildkite_step": {"image": "{image}"}}, "no image to pull"),
        ({"dockerfile": "Dockerfile"}, "has no `image`"),
        ({"secrets": {"A": "a }} b"}}, "no name of a variable"),
    ],
)
def test_a_wrong_setting_is_bad_input(tmp_path, gpu, said):
    _, fork = fork_with(tmp_path, {})
    ledger(fork, "ci", gpu=gpu)
    before = fork.state()

    run = fork.syncbot(*BUILDKITE)

    assert (run.status, said in run.err, fork.state()) == (2, True, before)


@pytest.mark.parametrize(
    "script",
    [
        "flock {lock} docker run --gpus all acme/trainer:1 python tests/test_train.py || true",
        "(flock 9; docker run --gpus all acme/trainer:1 python tests/test_train.py) 9>{lock} || true",
    ],
)
def test_a_lock_around_the_container_is_held_while_the_test_runs(tmp_path, script):
    lock = tmp_path / "gpus.lock"
    job = {"runs-on": "gpu", "steps": [{"run": script.format(lock=lock)}]}
    own = {".github/workflows/own.yml": yaml.safe_dump({"on": "pull_request", "jobs": {"e2e-big": job}})}
    own["tests/test_train.py"] = f"import os\nprint('held', os.system('flock --nonblock {lock} true') != 0)\n"
    _, fork = fork_with(tmp_path, own)

    written = result(fork, *GITHUB, "--suite", "e2e-big")
    ledger_says = {job["test"]: job.get("may_fail") for job in written["suites"][0]["jobs"]}
    fork.syncbot("ledger", "add", "override", "tests/test_save.py", "--skip", "--reason", "Slow.")
    fork.commit({written["path"]: result(fork, *GITHUB)["pipeline"].partition("  syncbot--verify:")[0]})
    forge = Forge(tmp_path, fork)
    forge.program("docker", DOCKER)

    assert (written["warnings"], ledger_says) == ([], {"tests/test_save.py": None, "tests/test_train.py": True})
    assert "held True" in forge.run(written["path"], "workflow_dispatch", {"suites": "all"})["e2e-big"].log


def test_a_command_that_enters_a_container_is_not_warned_of(pair):
    _, fork = pair
    ledger(fork, "ci", gpu={"command": "flock /l docker exec box python {test}"}, read_from=["by hand"])

    assert result(fork, *BUILDKITE)["warnings"] == []


def test_the_tests_that_an_unread_command_may_run_are_named_each_time(tmp_path):
    _, fork = fork_with(tmp_path, {".buildkite/pipeline.yml": "steps:\n  - command: make test\n"})

    assert result(fork, *BUILDKITE)["uncertain"]["tests"] == ["tests/test_new.py", "tests/test_own.py"]
    fork.syncbot("ledger", "add", "test", "tests/test_new.py", "--suite", "unit")
    run = fork.syncbot(*BUILDKITE)
    assert (
        ".buildkite/pipeline.yml:2: `make test` chooses its tests when it runs\n  They are tests/test_own.py."
        in run.out
    )
    fork.commit({"tests/test_later.py": REPORT})
    assert fork.syncbot(*BUILDKITE, "--check").status == 1


@pytest.mark.parametrize("command", ["make gpu", "sbatch job", "docker run suite", "ssh box 'cd x; pytest'"])
def test_a_test_that_no_job_runs_is_named_whatever_the_command_looks_like(tmp_path, command):
    own = {".buildkite/pipeline.yml": yaml.safe_dump({"steps": [{"command": command}]}), "lib/test_near.py": REPORT}
    _, fork = fork_with(tmp_path, own)

    assert "\n  lib/test_near.py, tests/test_new.py, tests/test_own.py\n" in fork.syncbot(*BUILDKITE).out
    fork.commit({"tests/test_later.py": REPORT})
    run = fork.syncbot(*BUILDKITE, "--check")
    assert (run.status, "tests/test_later.py" in run.out) == (0, True)


@pytest.mark.parametrize("setting", [{"command": "python\xa0{test}"}, {"setup": ["pip\xa0install ."]}])
def test_a_command_that_was_pasted_with_no_break_spaces_is_pointed_out(pair, setting):
    _, fork = pair
    ledger(fork, "ci", cpu=setting, read_from=["by hand"])

    assert "A command of `unit` has a no-break space" in fork.syncbot(*BUILDKITE).out
