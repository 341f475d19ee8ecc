import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ported_fork import AWKWARD, ledger, ported, result, sync

SIGNED = ("--reason", "Looked.", "--by", "tester")


@pytest.fixture
def pair(tmp_path):
    return ported(tmp_path, {"acme/replay.py": "X = 1\n", "vendor/a.py": "A = 1\n", "vendor/b.py": "B = 1\n"})


def test_each_printed_command_settles_its_decision_in_bash(pair, tmp_path):
    upstream, fork = pair
    upstream.commit({"new.py": "X = 1\n"}, "New (#2151)")
    sync(fork)
    fork.commit({"new.py": None})
    names = [AWKWARD, "-dash", "vendor", "gap:1", "two\nlines"]
    ledger(fork, "sign-offs", overlays=[{"paths": [name], "reason": "Ours."} for name in names])
    shown = fork.syncbot("ledger", "review", "--repo", fork.root).out.splitlines()
    commands = [line.replace(" TEXT", " Looked.") for line in shown if line.startswith("    syncbot ledger decide")]
    assert len(commands) == len(names) + 2

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-e"], input="\n".join(commands), text=True, cwd=tmp_path, env=os.environ | {"PATH": path})

    assert result(fork, "ledger", "review")["items"] == []
    assert not list(tmp_path.rglob("made"))


def test_a_rule_shows_the_files_that_it_holds_and_who_signed_it(pair):
    upstream, fork = pair
    assert "    files: vendor/a.py, vendor/b.py\n" in fork.syncbot("ledger", "review").out

    fork.syncbot("ledger", "decide", "vendor", "accepted", *SIGNED)
    upstream.commit({"vendor/release.py": "R = 1\n"}, "Release (#1)")

    (item,) = result(fork, "ledger", "review")["items"]
    assert item["files"] == ["vendor/release.py", "vendor/a.py", "vendor/b.py"]
    assert item["facts"][1].startswith("signed off by tester on ") and item["facts"][1].endswith(": Looked.")


def test_a_gap_shows_what_waits_on_it_and_a_carried_one_blocks_nothing(pair):
    upstream, fork = pair
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "Replay", "reason": "No hook.", "paths": ["replay.py"]}])
    upstream.commit({"acme/replay.py": "X = 2\n"}, "Replay more (#1)")
    fork.syncbot("ledger", "decide", "1", "waiting-on-gap", "--gap", "G1", *SIGNED)

    def facts():
        return result(fork, "ledger", "review")["items"][0]["facts"]

    assert facts() == ["status: open", "reason: No hook.", "blocks: replay.py", "pull requests that wait on it: #1"]
    run = fork.syncbot("ledger", "edit", "gap", "G1", "--status", "carried")
    assert "No longer waiting: #1." in run.out and "No longer blocked: replay.py." in run.out
    assert not any(fact.startswith("blocks") for fact in facts())


def test_a_command_that_is_pasted_without_a_reason_records_nothing(pair):
    upstream, fork = pair
    upstream.commit({"new.py": "X = 1\n", "other.py": "Y = 1\n"}, "New (#1)")
    sync(fork)
    fork.commit({"new.py": None})
    [command] = [each["command"] for each in result(fork, "ledger", "review")["items"] if each["kind"] == "pr"]
    assert command == "syncbot ledger decide 1 partly-ported --reason TEXT"

    for pasted in (command, "syncbot audit accept-divergence new.py --reason TEXT"):
        run = fork.syncbot(*pasted.split()[1:], "--by", "tester")

        assert run.status == 2 and "`TEXT` only stands for the reason" in run.err
    assert not fork.git("status", "--porcelain")


def test_a_name_that_is_not_utf8_is_accepted_reviewed_and_pruned_like_any_other(tmp_path):
    odd = "caf\udce9.txt"
    _, fork = ported(tmp_path, {odd: "one\n"})

    def asked():
        return [each["id"] for each in result(fork, "ledger", "review")["items"] if each["kind"] == "divergence"]

    for text in ("of acme\n", "two\n"):
        fork.commit({odd: text})
        assert result(fork, "audit", "accept-divergence", odd, *SIGNED)["paths"] == [odd]
    assert result(fork, "audit", "whole-tree")["counts"]["accepted-divergence"] == 1
    assert (fork.read(".syncbot/ledgers/divergences.yaml").count("caf\\udce9.txt"), asked()) == (1, [])
    assert fork.syncbot("report", "page", "--out", tmp_path / "page.html").status == 0
    fork.commit({odd: "three\n"})
    assert asked() == [odd]
    result(fork, "ledger", "decide", odd, "accepted", *SIGNED)
    assert asked() == []
    fork.commit({odd: "one\n"})
    fork.syncbot("audit", "prune")
    assert "caf" not in fork.read(".syncbot/ledgers/divergences.yaml")
