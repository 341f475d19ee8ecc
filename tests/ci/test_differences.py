"""What the fork's pipeline says of a test holds in each suite that runs the test, or the difference is named."""

import pytest
import yaml

from tests.ci.actions import assert_passes_actionlint
from tests.ci.test_importing import BUILDKITE, GITHUB, TRAIN, fork_with
from tests.ported_fork import ci_list, found, ledger, result, sync

PIPELINE = ".buildkite/pipeline.yml"
STEP = {"key": "big", "command": "NUM_GPUS=8 python tests/test_train.py"}
LENIENT = STEP | {"soft_fail": True}


def fork_running(folder, *steps, again=TRAIN):
    listed = ci_list(big=[TRAIN], **({"again": [again]} if again else {}))
    own = {path: text.replace("ACME", "ZENITH") for path, text in listed.items()}
    return fork_with(folder, own | {PIPELINE: yaml.safe_dump({"steps": list(steps)})}, listed)


def allowed(written):
    return {suite["name"]: [job.get("may_fail", False) for job in suite["jobs"]] for suite in written["suites"]}


def differing(written):
    return {each["suite"]: each["differences"] for each in written["differing"]}


def test_a_test_that_may_fail_may_do_so_in_every_suite_even_a_later_one(tmp_path):
    upstream, fork = fork_running(tmp_path, LENIENT)

    written = result(fork, *BUILDKITE)

    assert (allowed(written), written["differing"]) == ({"big": [True], "again": [True]}, [])
    assert written["pipeline"].count("soft_fail: true") == 2
    assert (found(fork, "ledger", "check"), result(fork, "ci", "import")["status"]) == ([], "current")
    assert_passes_actionlint(fork.root / result(fork, *GITHUB)["path"])

    fork.commit()
    upstream.commit(ci_list(big=[TRAIN], again=[TRAIN], later=[TRAIN]))
    sync(fork)
    assert allowed(result(fork, *BUILDKITE))["later"] == [True]


def test_a_suite_that_comes_later_is_named_until_the_next_import(tmp_path):
    upstream, fork = fork_running(tmp_path, LENIENT, again=None)
    fork.syncbot(*BUILDKITE)
    fork.commit()
    upstream.commit(ci_list(big=[TRAIN], later=[TRAIN]))
    sync(fork)

    run = fork.syncbot(*BUILDKITE, "--check")

    assert (run.status, "\n  tests/test_train.py in later: it must pass\n" in run.out) == (1, True)
    assert "now has 1 override" in fork.syncbot("ci", "import").out
    assert allowed(result(fork, *BUILDKITE)) == {"big": [True], "later": [True]}


def test_a_failure_that_only_some_runs_allow_is_not_allowed_elsewhere(tmp_path):
    strict = {"key": "big", "command": f"{STEP['command']} --short"}
    _, fork = fork_running(tmp_path, LENIENT, strict)

    written = result(fork, *BUILDKITE)

    assert (allowed(written)["again"], differing(written)) == ([False], {"again": ["it must pass"]})


@pytest.mark.parametrize(
    "entries",
    [
        {"overrides": [{"test": "tests/test_train.py", "may_fail": False, "reason": "It is mended."}]},
        {"additions": [{"test": "tests/test_train.py", "suite": "big", "gpus": 8, "replaces": True}]},
    ],
)
def test_a_persons_word_that_it_must_pass_stays(tmp_path, entries):
    _, fork = fork_running(tmp_path, LENIENT)
    ledger(fork, "ci", read_from=[PIPELINE], **entries)

    assert result(fork, "ci", "import")["status"] == "current"
    assert differing(result(fork, *BUILDKITE)) == {"big": ["it must pass"], "again": ["it must pass"]}


def test_the_command_that_is_suggested_allows_the_failure(tmp_path):
    _, fork = fork_running(tmp_path, LENIENT)
    ledger(fork, "ci", read_from=[PIPELINE])

    assert "ledger add override TEST --may-fail" in fork.syncbot(*BUILDKITE).out
    fork.syncbot("ledger", "add", "override", "tests/test_train.py", "--may-fail", "--reason", "It drifts.")

    assert allowed(result(fork, *BUILDKITE)) == {"big": [True], "again": [True]}


@pytest.mark.parametrize(
    ("step", "again", "expected"),
    [
        ({}, {}, []),
        ({"command": "NUM_GPUS=2 python tests/test_train.py"}, {}, ["on 8 GPUs, not 2"]),
        ({"command": f"{STEP['command']} --small"}, {}, ["without `--small`"]),
        ({}, {"test_args": "--long"}, ["with `--long`"]),
        ({"env": {"ZENITH_FAST": "1"}}, {}, ["with ZENITH_FAST=0"]),
    ],
)
def test_any_other_difference_is_named_on_screen_and_in_the_file(tmp_path, step, again, expected):
    _, fork = fork_running(tmp_path, STEP | step, again=TRAIN | again)

    written = result(fork, *BUILDKITE)

    assert differing(written) == ({"again": expected} if expected else {})
    for text in expected:
        assert (text in fork.syncbot(*BUILDKITE).out, f"in again ({text})" in written["pipeline"]) == (True, True)
    assert result(fork, *BUILDKITE, "--suite", "big")["differing"] == []


def test_a_suites_other_machine_or_gate_is_named(tmp_path):
    _, fork = fork_running(tmp_path, {"block": "Go on"}, STEP)
    suites = [{"name": "big", "timeout_minutes": 600}, {"name": "again", "gate": "none"}]
    ledger(fork, "ci", suites=suites)

    assert differing(result(fork, *BUILDKITE)) == {"again": ["behind no gate", "with another `timeout_minutes`"]}
