import pytest

from tests.ported_fork import found, ledger, ported, result, snapshot

ACCEPTED = ".syncbot/ledgers/divergences.yaml"
SIGNED = ("--reason", "Not there yet.", "--by", "tester")
GAPS = [{"id": "G1", "capability": "Replay"}, {"id": "G2", "capability": "Watchdog"}]


@pytest.fixture
def fork(tmp_path):
    _, fork = ported(tmp_path, {"acme/core.py": "X = 1\n"})
    fork.commit({"a.py": "print(replay)\n", "b.py": "print(replay)\n", "Dockerfile": "FROM motor:1.0\n"})
    ledger(fork, "gaps", gaps=GAPS)
    snapshot(fork, "1.0")
    run = fork.syncbot("audit", "accept", "--check", "undefined-name", "--gap", "G1", *SIGNED)
    assert run.out.endswith("When G1 closes, the audit reports them again.\n"), run.err
    return fork


def errors(fork, *command):
    findings = result(fork, *command)["findings"]
    return {each["path"]: each["message"].rpartition("; ")[2] for each in findings if each["severity"] == "error"}


def close(fork):
    return fork.syncbot("ledger", "edit", "gap", "G1", "--status", "closed")


def test_they_stay_accepted_while_the_gap_counts(fork):
    for status in ("partial", "carried"):
        assert result(fork, "ledger", "edit", "gap", "G1", "--status", status)["back"]["findings"] == []
        assert found(fork, "audit", "whole-tree") == []


@pytest.mark.parametrize("command", [("edit", "gap", "G1", "--status", "native"), ("decide", "G1", "native", *SIGNED)])
def test_closing_the_gap_says_what_comes_back(fork, command):
    assert "Back in the audit: 2 findings in a.py, b.py." in fork.syncbot("ledger", *command).out


@pytest.mark.parametrize(
    ("gaps", "why", "check"),
    [
        ([GAPS[0] | {"status": "closed"}], "is now closed", "closed-gap-in-use"),
        (GAPS[1:], "is not in the ledger of gaps", "dangling-reference"),
    ],
)
def test_every_command_says_why_they_are_back(fork, gaps, why, check):
    ledger(fork, "gaps", gaps=gaps)

    expected = dict.fromkeys(["a.py", "b.py"], f"it was accepted under G1, which {why}")
    assert errors(fork, "audit", "whole-tree") == errors(fork, "verify") == expected
    assert found(fork, "ledger", "check") == [(check, "G1")]
    for command in (["status"], ["ledger", "check"], ["ledger", "review"]):
        assert f"G1 {why}, so 2 findings in a.py, b.py are no longer accepted" in fork.syncbot(*command).out


def test_pruning_keeps_what_is_back_and_reopening_accepts_it_again(fork):
    close(fork)
    fork.syncbot("audit", "prune")
    fork.syncbot("ledger", "edit", "gap", "G1", "--status", "open")

    assert found(fork, "audit", "whole-tree") == []


def test_what_was_mended_does_not_come_back(fork):
    close(fork)
    fork.commit({"a.py": "print(1)\n", "b.py": "print(2)\n"})

    assert result(fork, "status")["back"] == result(fork, "ledger", "review")["items"] == []
    assert "audit prune" in fork.syncbot("ledger", "check").out
    fork.syncbot("audit", "prune")
    assert found(fork, "ledger", "check") == []


def test_accepting_one_again_replaces_its_entry(fork):
    close(fork)
    fork.syncbot("audit", "accept", "a.py", *SIGNED)

    assert [check for check, _ in found(fork, "audit", "whole-tree")] == ["undefined-name"]
    assert "so 1 finding in b.py is no longer accepted" in fork.syncbot("status").out
    assert fork.read(ACCEPTED).count("path: a.py") == 1


def test_the_group_moves_to_another_gap_or_is_accepted_for_good(fork):
    close(fork)
    fork.syncbot("ledger", "decide", "under-G1", "accepted", "--gap", "G2", *SIGNED)
    assert (found(fork, "audit", "whole-tree"), fork.read(ACCEPTED).count("gap: G2")) == ([], 2)

    fork.syncbot("ledger", "decide", "under-G2", "accepted", *SIGNED)
    ledger(fork, "gaps", gaps=[])
    assert found(fork, "audit", "whole-tree") == []


@pytest.mark.parametrize(("gap", "cause"), [("G1", "G1 is now closed"), ("G9", "no gap `G9`"), ("", "is empty")])
def test_only_a_gap_that_counts_takes_findings(fork, gap, cause):
    close(fork)
    before = fork.read(ACCEPTED)

    run = fork.syncbot("audit", "accept", "--all", "--gap", gap, *SIGNED)

    assert (run.status, fork.read(ACCEPTED)) == (2, before)
    assert cause in run.err
