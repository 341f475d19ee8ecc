"""What `status` says of each pull request that waits."""

import shutil

import pytest

from syncbot.fork.pack_record import PACK_RECORD
from tests.merge.pull_requests import decide, done, forked, land, rows
from tests.repos import Repo, adopt

OWN = "version: 1\nrules:\n  - {id: own, kind: own, reason: Ours., scope: /c.txt}\n"


@pytest.fixture
def fork(tmp_path):
    base = {"a.txt": rows(), "b.txt": rows(), "c.txt": rows(), "app.py": "Y = 1\n", "old.txt": rows(n0="old")}
    ours = {"b.txt": rows(n1="the fork's", n9="by hand"), "old.txt": rows(n0="old", n9="the fork's")}
    upstream, fork = forked(tmp_path, base, ours, rules=OWN)
    land(upstream, 1, {"a.txt": rows(n1="acme")})
    land(upstream, 2, {"a.txt": rows(n1="acme", n2="beside")})
    land(upstream, 3, {"a.txt": rows(n1="again", n2="beside")})
    land(upstream, 4, {"a.txt": rows(n1="again", n2="beside", n15="far")})
    land(upstream, 5, {"b.txt": rows(n1="upstream's")})
    land(upstream, 6, {"b.txt": rows(n1="upstream's", n9="by hand")})
    land(upstream, 7, {"c.txt": "owned\n"})
    land(upstream, 8, {"lib.py": "def helper():\n    return 2\n"})
    land(upstream, 9, {"app.py": "from lib import helper\n\nY = helper()\n"})
    land(upstream, 10, {"old.txt": None, "moved.txt": rows(n0="old")})
    land(upstream, 11, {"x.txt": "x\n"})
    decide(fork, "11", "excluded")
    return fork


def outlooks(fork):
    return {row["pr"]: (row["state"], *row["needs"], *row["conflicts"]) for row in done(fork, "status")["waiting"]}


def test_each_says_whether_it_applies_and_what_blocks_it(fork):
    assert outlooks(fork) == {
        1: ("clean",),
        2: ("needs", "#1"),
        3: ("needs", "#2"),
        4: ("clean",),
        5: ("conflicts", "b.txt"),
        6: ("present",),
        7: ("kept-out",),
        8: ("clean",),
        9: ("needs", "#8"),
        10: ("clean",),
        11: ("excluded",),
    }


def test_a_pick_bears_it_out(fork, tmp_path):
    expected = {"clean": 0, "kept-out": 0, "needs": 1, "conflicts": 1, "present": 2, "excluded": 2}
    for number, (state, *_) in outlooks(fork).items():
        copy = Repo(shutil.copytree(fork.root, tmp_path / str(number)))
        assert copy.syncbot("pick", number, "--dry-run").status == expected[state], number


def test_a_pick_frees_those_that_needed_it(fork):
    done(fork, "pick", "1", "8")
    now = outlooks(fork)
    assert (1 in now, now[2], now[3], now[9]) == (False, ("clean",), ("needs", "#2"), ("clean",))


def test_the_text_lists_the_first_and_counts_all(fork):
    shown, whole = fork.syncbot("status").out, fork.syncbot("status", "--all").out
    assert "[needs #1]" in shown
    assert "[may conflict with the fork in b.txt]" in shown
    assert "In all: 4 clean, 3 in need of earlier ones, 1 that may conflict with the fork" in shown
    assert "Conflicts are a forecast, made without the resolvers." in shown
    assert ("[excluded: Decided.]" in shown, "[excluded: Decided.]" in whole) == (False, True)


def test_a_revert_of_what_waits_is_not_in_the_fork_until_both_are_taken(tmp_path):
    upstream, fork = forked(tmp_path, ours={"b.txt": rows(n1="second")})
    land(upstream, 1, {"a.txt": rows(n1="new"), "new.txt": "new\n"})
    land(upstream, 2, {"a.txt": rows(), "new.txt": None}, "Revert")
    land(upstream, 3, {"b.txt": rows(n1="first")})
    land(upstream, 4, {"b.txt": rows(n1="second")})

    assert outlooks(fork) == {1: ("clean",), 2: ("needs", "#1"), 3: ("conflicts", "b.txt"), 4: ("present",)}
    assert "Revert  [undoes #1, which the fork lacks]" in fork.syncbot("status").out
    done(fork, "pick", "1")
    assert outlooks(fork)[2] == ("clean",)


def test_status_says_when_newer_rules_are_shipped(tmp_path):
    _, fork = adopt(tmp_path, {"a.txt": "a\n"}, {"a.txt": "a\n"}, "--profile", "sglang-vllm")
    assert not done(fork, "status")["rules_update"]

    fork.commit({PACK_RECORD: None})  # as in a fork that an earlier release adopted

    assert "syncbot rules update --dry-run" in fork.syncbot("status").out
