import io

import pytest

from tests.ported_fork import ledger, ported, result, snapshot, sync

SIGNED = ("--reason", "Looked.", "--by", "tester")


@pytest.fixture
def pair(tmp_path):
    base = {"acme/replay.py": "X = 1\n", "run.sh": "serve\n"}
    return ported(
        tmp_path, base, {"zenith/replay.py": "X = 1\n", "run.sh": "serve\n", "Dockerfile": "FROM motor:1.0\n"}
    )


def items(fork):
    return {item["id"]: item["why"] for item in result(fork, "ledger", "review")["items"]}


def test_nothing_to_decide_is_status_zero(pair):
    run = pair[1].syncbot("ledger", "review")

    assert (run.status, run.out) == (0, "Nothing needs a decision.\n")


def test_a_newer_snapshot_may_close_a_gap(pair):
    _, fork = pair
    gaps = [{"id": "G1", "capability": "A", "look_for": ["*dog*"]}, {"id": "G2", "capability": "B", "flags": ["--b"]}]
    ledger(fork, "gaps", gaps=gaps)
    snapshot(fork, "1.0", "--old-dog")
    assert items(fork) == {}

    snapshot(fork, "2.0", "--old-dog", "--watchdog", "--b")
    assert items(fork) == {
        "G1": ["motor 2.0 may close it, with `--watchdog`"],
        "G2": ["motor 2.0 may close it, with `--b`"],
    }

    fork.syncbot("ledger", "decide", "G1", "reviewed", *SIGNED)
    fork.syncbot("ledger", "decide", "G2", "native", *SIGNED)
    assert items(fork) == {}

    snapshot(fork, "10.0", "--old-dog", "--watchdog", "--dog-seconds")
    assert items(fork) == {"G1": ["motor 10.0 may close it, with `--dog-seconds`"]}


def test_upstream_touches_a_gap_by_its_paths_or_its_flags(pair):
    upstream, fork = pair
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "A", "paths": ["zenith/replay.py"], "flags": ["--replay"]}])
    upstream.commit({"acme/replay.py": "X = 2\n"}, "Path (#1)")
    upstream.commit({"other.py": "Y = 1\n"}, "Neither (#2)")
    upstream.commit({"run.sh": "serve --replay\n"}, "Flag (#3)")
    assert items(fork) == {"G1": ["upstream has touched it since it was recorded, in #1, #3"]}

    fork.syncbot("ledger", "decide", "G1", "reviewed", *SIGNED)
    upstream.commit({"acme/replay.py": "X = 3\n"}, "Again (#4)")
    assert items(fork) == {"G1": ["upstream has touched it since its last review, in #4"]}


def test_an_omitted_pr_waits_for_a_decision_and_again_when_its_gap_closes(pair):
    upstream, fork = pair
    upstream.commit({"new.py": "X = 1\n"}, "New (#1)")
    sync(fork)
    fork.commit({"new.py": None})
    assert items(fork) == {"#1": ["omitted: lacking in new.py"]}

    fork.syncbot("ledger", "add", "gap", "Newness")
    fork.syncbot("ledger", "decide", "1", "waiting-on-gap", "--gap", "G1", *SIGNED)
    assert items(fork) == {}

    fork.syncbot("ledger", "decide", "G1", "closed", *SIGNED)
    assert items(fork) == {"#1": ["it waits on G1, which is now closed"]}


def test_exclusions_and_overlays_wait_for_a_sign_off(tmp_path):
    _, fork = ported(tmp_path, {"vendor/a.py": "A = 1\n", "README.md": "acme\n"})
    ledger(fork, "sign-offs", overlays=[{"paths": ["/extra/"], "reason": "Ours."}])
    assert list(items(fork)) == ["vendor", "own-readme", "/extra/"]

    for name in items(fork):
        assert fork.syncbot("ledger", "decide", name, "accepted", *SIGNED).status == 0
    assert items(fork) == {}


def test_deciding_one_at_a_time_keeps_each_answer(pair, monkeypatch):
    _, fork = pair
    for proposal in ("First", "Second", "Third", "Fourth"):
        fork.syncbot("ledger", "add", "approval", "run.sh:1", proposal)
    monkeypatch.setattr("sys.stdin", io.StringIO("nonsense\napp\nIt is right.\n\nrejected\nToo wide.\nquit\n"))

    run = fork.syncbot("ledger", "review", "--interactive", "--by", "tester")

    assert run.out.endswith("Recorded 2 decisions; 2 left.\n")
    assert list(items(fork)) == ["A02", "A04"]
    assert "reason: It is right." in fork.read(".syncbot/ledgers/approvals.yaml")
