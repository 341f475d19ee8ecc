"""Ranges that do not follow on from the cutoff, and what becomes of them."""

import pytest

from syncbot.fork import Fork
from tests.repos import adopt


def text(**after):
    """Twelve lines, with more after those that are named, as in `n3="new"`."""
    return "".join(f"row {n}\n" + (f"{after[f'n{n}']}\n" if f"n{n}" in after else "") for n in range(12))


@pytest.fixture
def pair(tmp_path):
    return adopt(tmp_path, {"a.txt": text()}, {"a.txt": text(n11="the fork's")})


def cutoff(fork):
    return Fork(fork.root).cutoff


def reviewed(fork, *args):
    notices = fork.syncbot("merge", *args, "--commit", "--format", "json").json["notices"]
    return [notice["path"] for notice in notices if notice["action"] == "review"]


def on_branch(upstream, name, files):
    upstream.git("switch", "--quiet", "--create", name)
    commit = upstream.commit(files, f"On {name}")
    upstream.git("switch", "--quiet", "main")
    return commit


def forget(upstream):
    upstream.git("reflog", "expire", "--expire=now", "--all")
    upstream.git("gc", "--quiet", "--prune=now")


@pytest.mark.parametrize("fate", ["kept", "deleted", "forgotten"])
def test_a_pick_does_not_move_a_cutoff_that_is_on_another_branch(pair, fate):
    upstream, fork = pair
    stable = on_branch(upstream, "stable", {"version": "1.1\n"})
    fork.syncbot("merge", "stable", "--commit")
    upstream.commit({"skipped": "1\n"})
    upstream.commit({"wanted": "1\n"})
    if fate != "kept":
        upstream.git("branch", "-D", "stable")
    if fate == "forgotten":
        forget(upstream)

    run = fork.syncbot("merge", "main^..main", "--commit")

    assert (cutoff(fork), "wanted" in fork.files(), "To review" in run.out) == (stable, True, True)


def test_going_on_from_the_branch_point_lists_what_only_the_other_branch_has(pair):
    upstream, fork = pair
    start = upstream.head
    on_branch(upstream, "stable", {"version": "1.1\n"})
    fork.syncbot("merge", "stable", "--commit")
    tip = upstream.commit({"next": "1\n"})

    assert (reviewed(fork, f"{start}..main"), cutoff(fork)) == (["version"], tip)


def test_a_range_from_before_the_cutoff_lists_what_upstream_took_back(pair):
    upstream, fork = pair
    start = upstream.head
    upstream.commit({"a.txt": text(n2="tried")})
    fork.syncbot("merge", "--commit")
    upstream.commit({"a.txt": text()})

    assert reviewed(fork, f"{start}..main") == ["a.txt"]


def test_a_reworded_cutoff_is_followed(pair):
    upstream, fork = pair
    upstream.commit({"b": "1\n"})
    fork.syncbot("merge", "--commit")
    upstream.git("commit", "--quiet", "--amend", "--message", "Better words")
    tip = upstream.commit({"c": "1\n"})

    assert (reviewed(fork, "main^..main"), cutoff(fork)) == ([], tip)


def test_a_forgotten_cutoff_is_followed_if_the_fork_has_all_of_the_start(clean):
    upstream, fork = clean
    fork.syncbot("merge", "--commit")
    upstream.git("commit", "--quiet", "--amend", "--message", "Better words")
    tip = upstream.commit({"c": "1\n"})
    forget(upstream)

    assert (reviewed(fork, "main^..main"), cutoff(fork)) == ([], tip)


def test_a_rebase_that_changed_something_is_merged_from_the_cutoff_itself(pair):
    upstream, fork = pair
    old = upstream.commit({"b": "1\n", "dropped": "dropped\n"})
    fork.syncbot("merge", "--commit")
    upstream.git("reset", "--quiet", "--hard", "HEAD^")
    upstream.commit({"b": "2\n"})
    tip = upstream.commit({"c": "1\n"})
    fork.syncbot("merge", "main^..main", "--commit")
    whole = f"{old[:9]}..{tip[:9]}"

    assert (cutoff(fork), whole in fork.syncbot("merge").err) == (old, True)
    assert (reviewed(fork, whole), cutoff(fork)) == ([], tip)
    assert (fork.read("b"), sorted(fork.files())) == ("2\n", ["a.txt", "b", "c"])
    for command in ["report", "pr"], ["status"], ["audit", "prs", whole]:
        run = fork.syncbot(*command)
        assert run.status == 0, run.err


PROPOSED = {"a.txt": text(n1="step"), "helper": "help\n"}


@pytest.fixture(params=["kept", "forgotten"])
def picked(pair, request):
    upstream, fork = pair
    upstream.commit({"other": "1\n"})
    on_branch(upstream, "proposal", PROPOSED)
    fork.syncbot("merge", "main..proposal", "--commit")
    if request.param == "forgotten":
        upstream.git("branch", "-D", "proposal")
        forget(upstream)
    return upstream, fork


@pytest.mark.parametrize(
    ("landed", "listed"),
    [
        (PROPOSED, []),
        (PROPOSED | {"a.txt": text(n1="step", n7="more")}, []),
        (PROPOSED | {"a.txt": text(n7="step")}, ["a.txt"]),
        (PROPOSED | {"a.txt": text(n7="another way")}, ["a.txt"]),
        ({"a.txt": text(n1="step")}, ["helper"]),
        ({"moved.txt": "step\n"}, ["a.txt", "helper"]),
        ({"unrelated": "1\n"}, []),
    ],
)
def test_a_squashed_pick_is_listed_unless_it_landed_as_it_was(picked, landed, listed):
    upstream, fork = picked
    upstream.commit(landed)

    assert reviewed(fork) == listed


def test_a_pick_is_watched_until_it_lands_and_no_longer(picked):
    upstream, fork = picked
    upstream.commit({"unrelated": "1\n"})
    fork.syncbot("merge", "--commit")

    upstream.commit(PROPOSED | {"a.txt": text(n7="step")})
    assert reviewed(fork) == ["a.txt"]
    upstream.commit({"a.txt": text(n7="step", n4="later")})
    assert reviewed(fork) == []


def test_a_pick_that_its_branch_took_back_before_the_merge_commit(pair):
    upstream, fork = pair
    upstream.commit({"other": "1\n"})
    on_branch(upstream, "proposal", {"a.txt": text(n1="step")})
    fork.syncbot("merge", "main..proposal", "--commit")
    upstream.git("switch", "--quiet", "proposal")
    upstream.commit({"a.txt": text(), "instead": "1\n"})
    upstream.git("switch", "--quiet", "main")
    upstream.git("merge", "--quiet", "--no-ff", "--no-edit", "proposal")

    assert reviewed(fork) == []
    assert fork.read("a.txt") == text(n11="the fork's")
