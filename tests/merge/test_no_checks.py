import pytest

from tests.repos import adopt


@pytest.fixture
def fork(tmp_path):
    """Upstream renames a function that a file of the fork's own calls."""
    base = {"lib.py": "def old(): ...\n"}
    upstream, fork = adopt(tmp_path, base, base | {"ours.py": "from lib import old\n"})
    upstream.commit({"lib.py": "def new(): ...\n"}, "Rename (#1)")
    upstream.commit({"notes.txt": "more\n"}, "Add notes (#2)")
    return fork


def test_it_says_that_nothing_was_checked(fork):
    assert fork.syncbot("merge", "--dry-run").status == 1

    run = fork.syncbot("merge", "--dry-run", "--no-checks")

    assert run.status == 0
    assert "no error" not in run.out
    assert "The fast checks did not run" in run.out
    assert run.out.endswith("Next: syncbot merge --no-checks\n")


def test_finishing_checks_all_the_same(fork):
    started = fork.syncbot("merge", "--no-checks", "--format", "json").json
    assert (started["findings"], started["unchecked"]) == ([], "They were switched off with --no-checks.")
    assert fork.syncbot("merge", "--continue", "--no-checks").status == 2

    finished = fork.syncbot("merge", "--continue", "--format", "json").json

    assert [(each["check"], each["path"]) for each in finished["findings"]] == [("missing-name", "ours.py")]
    assert "unchecked" not in finished


@pytest.mark.parametrize("option", ["--commit", "--each"])
def test_verify_finds_what_was_committed_unchecked(fork, option):
    report = fork.syncbot("merge", option, "--no-checks", "--format", "json").json
    assert (report["state"], "unchecked" in report) == ("finished", True)

    run = fork.syncbot("verify")

    assert run.status == 1
    assert "ours.py" in run.out
