import pytest

from tests.ported_fork import ci_list, found, ledger, ported, result, sync
from tests.repos import adopt

TRAIN = {"test_file": "test_acme_train.py", "num_gpus": 8, "test_args": "--acme-steps 2", "fast": "1"}
TESTS = {"tests/test_unit.py": "UNIT = 1\n", "tests/test_acme_train.py": "TRAIN = 1\n"}
MATRIX = ("ci", "matrix", "--for", "github")


@pytest.fixture
def pair(tmp_path):
    return ported(tmp_path, TESTS | ci_list(cpu=["test_unit.py"], gpu=[TRAIN]))


def jobs(fork, *options):
    suites = result(fork, *MATRIX, "--out", "-", *options)["suites"]
    return {suite["name"]: [job["test"] for job in suite["jobs"]] for suite in suites}


def test_upstreams_list_is_translated(pair):
    cpu, gpu = result(pair[1], *MATRIX)["suites"]

    assert (cpu["manual"], gpu["manual"]) == (False, True)
    assert gpu["jobs"] == [
        {
            "test": "tests/test_zenith_train.py",
            "gpus": 8,
            "arguments": "--zenith-steps 2",
            "environment": {"ZENITH_FAST": "1"},
            "command": "python tests/test_zenith_train.py --zenith-steps 2",
        }
    ]


def test_added_renamed_and_deleted_tests_follow_with_their_overrides(pair):
    upstream, fork = pair
    fork.syncbot("ledger", "add", "override", "tests/test_zenith_train.py", "--gpus", "4", "--reason", "Small hosts.")
    fork.commit()
    files = dict.fromkeys(TESTS) | {"tests/test_fit.py": "TRAIN = 1\n", "tests/test_new.py": "NEW = 1\n"}
    upstream.commit(files | ci_list(cpu=["test_new.py"], gpu=[TRAIN | {"test_file": "test_fit.py"}]))
    assert jobs(fork)["cpu"] == ["tests/test_unit.py"]

    sync(fork)

    assert jobs(fork) == {"cpu": ["tests/test_new.py"], "gpu": ["tests/test_fit.py"]}
    assert result(fork, *MATRIX)["suites"][1]["jobs"][0]["gpus"] == 4
    assert found(fork, "ledger", "check") == []


def test_a_test_that_an_open_gap_blocks_is_left_out_with_the_gap_named(pair):
    _, fork = pair
    fork.commit({".github/workflows/tests.yml.j2": None})
    fork.syncbot("ledger", "add", "gap", "Replay", "--test", "tests/test_acme_train.py")

    run = result(fork, *MATRIX)

    assert [(each["test"], each["gap"]) for each in run["left_out"]] == [("tests/test_zenith_train.py", "G1")]
    assert [line for line in run["pipeline"].split("\n") if "train" in line] == [
        "# Left out of gpu: tests/test_zenith_train.py (waits on the gap G1: Replay)"
    ]
    assert "unregistered-test" not in dict(found(fork, "audit", "whole-tree"))

    fork.syncbot("ledger", "decide", "G1", "carried", "--reason", "Patched.", "--by", "tester")
    assert "gpu" in jobs(fork)


def test_a_test_that_the_fork_lacks_is_left_out(pair):
    _, fork = pair
    fork.commit({"tests/test_unit.py": None})

    assert "Left out tests/test_unit.py: the fork does not have it" in fork.syncbot(*MATRIX).out


def test_the_ledger_adds_tests_and_sets_up_suites(pair):
    _, fork = pair
    fork.commit({"tests/own/test_a.py": "", "tests/own/test_b.sh": "", "tests/own/helper.py": ""})
    suites = [
        {"name": "own", "gate": "manual", "image": "own:1", "environment": {"A": "on"}},
        {"name": "cpu", "skip": "No."},
    ]
    additions = [{"test": "tests/own/", "suite": "own"}]
    ledger(fork, "ci", image="all:1", gpu={"command": "lock {gpus} {test}"}, suites=suites, additions=additions)

    gpu, own = result(fork, *MATRIX)["suites"]

    assert (gpu["image"], gpu["jobs"][0]["command"]) == ("all:1", "lock 8 tests/test_zenith_train.py --zenith-steps 2")
    assert (own["image"], own["manual"], own["jobs"][0]["environment"]) == ("own:1", True, {"A": "on"})
    assert [job["command"] for job in own["jobs"]] == ["python tests/own/test_a.py", "bash tests/own/test_b.sh"]


def test_suites_and_the_image_can_be_chosen(pair):
    _, fork = pair

    assert list(jobs(fork, "--suite", "gpu")) == ["gpu"]
    assert "'trial:2'" in fork.syncbot(*MATRIX, "--out", "-", "--image", "trial:2").out
    assert "did you mean `gpu`" in fork.syncbot(*MATRIX, "--suite", "gpus").err
    assert "is no image" in fork.syncbot(*MATRIX, "--image", "x' }}").err


def test_without_a_list_the_test_folder_stands_in(tmp_path):
    _, fork = adopt(tmp_path, TESTS, TESTS)

    [suite] = result(fork, *MATRIX)["suites"]

    assert [job["command"] for job in suite["jobs"]] == [f"python -m pytest {path}" for path in sorted(TESTS)]


@pytest.mark.parametrize("service", ["github", "buildkite"])
def test_check_fails_on_a_missing_or_stale_file_and_writes_nothing(pair, service):
    _, fork = pair
    command = ("ci", "matrix", "--for", service)
    assert fork.syncbot(*command, "--check").status == 1
    assert (fork.syncbot(*command).status, fork.syncbot(*command, "--check").status) == (0, 0)

    fork.syncbot("ledger", "add", "override", "tests/test_unit.py", "--env", "SLOW=1", "--reason", "Slow.")
    before = fork.state()
    run = fork.syncbot(*command, "--check")

    assert (run.status, '"SLOW": "1"' in run.out) == (1, True)
    assert fork.state() == before


def test_a_file_that_a_person_wrote_is_not_replaced(pair):
    _, fork = pair
    fork.commit({"ci.yml": "steps: []\n"})
    ledger(fork, "ci", files={"github": "ci.yml"})

    run = fork.syncbot(*MATRIX)

    assert (run.status, fork.read("ci.yml")) == (2, "steps: []\n")
