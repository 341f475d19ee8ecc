"""What a merge makes of the pull requests that were picked before it."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.merge.pull_requests import backlog, done, forked, land, problems, rows
from tests.repos import Repo


@pytest.fixture
def pair(tmp_path):
    return forked(tmp_path, ours={"a.txt": rows(n19="the fork's")})


def quiet_merge(fork, *words):
    assert done(fork, "merge", *words, "--commit")["notices"] == []


@pytest.mark.parametrize("later", ["row 1", "rewritten"])
def test_a_pick_that_upstream_reverts_or_rewrites_follows(pair, later):
    upstream, fork = pair
    land(upstream, 1, {"b.txt": "other\n"})
    land(upstream, 2, {"a.txt": rows(n1="picked")})
    done(fork, "pick", "2")
    land(upstream, 3, {"a.txt": rows(n1=later)})

    quiet_merge(fork, "--without", "all")

    assert fork.read("a.txt") == rows(n1=later, n19="the fork's")


def test_the_answer_to_a_picks_conflict_is_not_asked_for_again(pair):
    upstream, fork = pair
    land(upstream, 1, {"a.txt": rows(n19="upstream's")})
    fork.syncbot("pick", "1")
    fork.write({"a.txt": rows(n19="both")})
    fork.syncbot("pick", "--continue")

    quiet_merge(fork, "--without", "all")

    assert fork.read("a.txt") == rows(n19="both")


def test_a_pick_outlasts_a_merge_that_stops_short_of_it(pair):
    upstream, fork = pair
    first = land(upstream, 1, {"b.txt": rows(n1="one")}, "Same title")
    land(upstream, 2, {"b.txt": rows(n1="one", n9="two")}, "Same title")
    done(fork, "pick", "2")

    quiet_merge(fork, first)

    assert (fork.read("b.txt"), backlog(fork)) == (rows(n1="one", n9="two"), {})
    assert [path for _, path in problems(fork) if path == "b.txt"] == []


def on_a_branch(upstream):
    upstream.git("switch", "--quiet", "--create", "topic")
    commits = (
        land(upstream, None, {"b.txt": rows(n1="draft")}, "Begin"),
        land(upstream, None, {"b.txt": rows(n1="good")}, "Improve"),
    )
    upstream.git("switch", "--quiet", "main")
    land(upstream, 1, {"b.txt": rows(n15="meanwhile")})
    return commits


@pytest.mark.parametrize(
    ("how", "is_forgotten"), [("squashed", False), ("rebased", False), ("rebased", True), ("merged", False)]
)
def test_picks_from_a_branch_are_known_however_it_lands(pair, how, is_forgotten):
    upstream, fork = pair
    commits = on_a_branch(upstream)
    done(fork, "pick", *reversed(commits))
    if how == "squashed":
        land(upstream, 2, {"b.txt": rows(n1="good", n15="meanwhile")}, "Another title", author="M <m@example.org>")
    elif how == "rebased":
        upstream.git("cherry-pick", *commits)
    else:
        upstream.git("merge", "--no-ff", "topic", "--message", "Merge pull request #2 from x/topic")
    if is_forgotten:
        upstream.git("branch", "-D", "topic")
        upstream.git("reflog", "expire", "--expire=now", "--all")
        upstream.git("gc", "--quiet", "--prune=now")
    waiting = backlog(fork)
    land(upstream, 3, {"b.txt": rows(n1="better", n15="meanwhile")})

    quiet_merge(fork, "--without", "all")

    assert (waiting, fork.read("b.txt")) == ({1: "clean"}, rows(n1="better", n15="meanwhile"))
    assert [path for _, path in problems(fork) if path == "b.txt"] == []


def test_a_squash_that_went_on_from_the_pick_replaces_it(pair):
    upstream, fork = pair
    done(fork, "pick", on_a_branch(upstream)[0])
    land(upstream, 2, {"b.txt": rows(n1="good", n15="meanwhile")}, "All of it", "* Begin\n\n* Improve")

    assert backlog(fork) == {1: "clean", 2: "conflicts"}
    done(fork, "pick", "2")
    quiet_merge(fork)
    assert fork.read("b.txt") == rows(n1="good", n15="meanwhile")


def test_a_pick_that_never_lands_stays(pair):
    upstream, fork = pair
    done(fork, "pick", on_a_branch(upstream)[0])
    land(upstream, 2, {"b.txt": rows(n9="unrelated", n15="meanwhile")}, "Begin", author="Other <o@example.org>")

    done(fork, "merge", "--commit")

    assert fork.read("b.txt") == rows(n1="draft", n9="unrelated", n15="meanwhile")


@pytest.mark.parametrize("picks", [["3"], ["3", "2"]])
@pytest.mark.parametrize("way", ["--each", "one by one"])
def test_a_revert_on_the_way_to_a_pick_does_not_take_it_out(tmp_path, picks, way):
    upstream, fork = forked(tmp_path)
    commits = [land(upstream, number, {"a.txt": rows(n1=text)}) for number, text in enumerate(("X", "row 1", "X"), 1)]
    for number in picks:
        done(fork, "pick", number)

    for words in [[way]] if way == "--each" else [[commit, "--commit"] for commit in commits]:
        done(fork, "merge", *words)

    assert fork.read("a.txt") == rows(n1="X")


def branch_that_takes_a_line_back(upstream):
    upstream.git("switch", "--quiet", "--create", "feature")
    first = land(upstream, None, {"a.txt": rows(n1="kept", n15="tried")}, "First")
    land(upstream, None, {"a.txt": rows(n1="kept", n8="later")}, "Second")
    upstream.git("switch", "--quiet", "main")
    return first


def test_a_squash_of_the_picks_branch_takes_out_what_the_branch_took_back(tmp_path):
    upstream, fork = forked(tmp_path)
    done(fork, "pick", branch_that_takes_a_line_back(upstream))
    land(upstream, 1, {"a.txt": rows(n1="kept", n8="later")}, "The feature")

    quiet_merge(fork)

    assert fork.read("a.txt") == rows(n1="kept", n8="later")


def test_a_commit_of_a_picked_pull_request_is_not_picked_again(tmp_path):
    upstream, fork = forked(tmp_path)
    first = branch_that_takes_a_line_back(upstream)
    upstream.git("merge", "--quiet", "--no-ff", "feature", "--message", "Merge pull request #2 from a/b")
    done(fork, "pick", "2")

    run = fork.syncbot("pick", first)

    assert (run.status, "it was picked with #2" in run.err) == (2, True)


_EDIT = st.tuples(st.sampled_from(["set", "add", "cut", "undo", "move", "file"]), st.integers(0, 1), st.integers(0, 17))


def edited(states, number, edits):
    """Upstream's files after one more pull request."""
    files = dict(states[-1])
    for kind, which, line in edits:
        name = sorted(files)[which % len(files)]
        lines = files[name].splitlines(keepends=True)
        at, new = line % len(lines), [f"acme {number} {kind} {line}\n"]
        if kind == "undo":
            files = dict(states[max(len(states) - 2, 0)])
        elif kind == "move":
            files[f"{name}{number}"] = files.pop(name)
        elif kind == "file":
            files[f"z{number}"] = "".join(f"new {number} {n}\n" for n in range(9))
        else:
            lines[at : at + (kind != "add")] = [] if kind == "cut" else new
            files[name] = "".join(lines)
    return files


@settings(max_examples=20, deadline=None, suppress_health_check=list(HealthCheck), derandomize=True)
@given(
    st.lists(st.lists(_EDIT, min_size=1, max_size=2), min_size=3, max_size=5),
    st.lists(st.integers(1, 5), min_size=1, max_size=3, unique=True),
    st.sampled_from(["--commit", "--each"]),
)
def test_picking_some_and_then_merging_gives_the_tree_of_the_plain_merge(pull_requests, picks, way):
    states = [{name: "".join(f"{name} {n}\n" for n in range(24)) for name in "ab"}]
    with tempfile.TemporaryDirectory() as folder:
        upstream, fork = forked(Path(folder), states[0], {"a": states[0]["a"] + "the fork's\n"})
        for number, edits in enumerate(pull_requests, 1):
            states.append(edited(states, number, edits))
            land(upstream, number, dict.fromkeys(states[-2]) | states[-1])
        plain = Repo(shutil.copytree(fork.root, Path(folder, "plain")))
        for number in picks:
            if fork.syncbot("pick", number).status == 1:
                fork.syncbot("pick", "--abort")
        statuses = {plain.syncbot("merge", "--commit").status, fork.syncbot("merge", way).status}

        assert statuses <= {0, 1}
        assert statuses != {0} or fork.files() == plain.files()


def join_keeping_both(fork, branch):
    """As a person does who accepts both sides of each conflict."""
    with pytest.raises(AssertionError):  # git reports the conflict
        fork.git("-c", "merge.conflictStyle=merge", "merge", branch)
    path = ".syncbot/ledgers/history.yaml"
    fork.commit({path: re.sub(r"(?m)^[<=>]{7}.*\n", "", fork.read(path))})


@pytest.mark.parametrize("numbers", [(2, 3), (None, None)])
def test_picks_from_two_branches_are_both_known(tmp_path, numbers):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"a.txt": rows(n1="one")})
    second = land(upstream, numbers[0], {"b.txt": rows(n1="two")})
    third = land(upstream, numbers[1], {"c.txt": rows(n1="three")})
    fork.git("branch", "other")
    done(fork, "pick", second)
    fork.git("switch", "--quiet", "other")
    done(fork, "pick", third)

    join_keeping_both(fork, "main")

    assert backlog(fork) == {1: "clean"}
    assert problems(fork) == []


def test_a_pick_that_lands_after_a_later_sync_leaves_the_cutoff(tmp_path):
    upstream, fork = forked(tmp_path)
    first = land(upstream, 1, {"a.txt": rows(n1="one")})
    land(upstream, 2, {"b.txt": rows(n1="two")})
    land(upstream, 3, {"c.txt": rows(n1="three")})
    fork.git("branch", "other")
    done(fork, "merge", first, "--commit")
    fork.git("switch", "--quiet", "other")
    done(fork, "pick", "3")
    fork.git("switch", "--quiet", "main")

    join_keeping_both(fork, "other")

    assert (done(fork, "status")["cutoff"], backlog(fork)) == (first, {2: "clean"})


def test_another_change_under_the_picks_subject_is_not_the_pick(pair):
    upstream, fork = pair
    done(fork, "pick", on_a_branch(upstream)[0])
    land(upstream, 2, {"b.txt": rows(n9="unrelated", n15="meanwhile")}, "Begin")

    done(fork, "merge", "--commit")

    assert fork.read("b.txt") == rows(n1="draft", n9="unrelated", n15="meanwhile")


def test_a_new_rule_reaches_a_pick_that_the_merge_has_not_come_to(tmp_path):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"a.txt": rows(n1="foo")})
    land(upstream, 2, {"b.txt": rows(n1="foo")})
    done(fork, "pick", "2")
    fork.commit(
        {".syncbot/rules/x.yaml": "version: 1\nrules: [{id: x, kind: text, reason: r, pattern: foo, to: bar}]\n"}
    )

    done(fork, "merge", "--each")

    assert fork.read("a.txt") == fork.read("b.txt") == rows(n1="bar")


def test_a_refusal_halfway_takes_back_the_picks_before_it(tmp_path):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"a.txt": rows(n1="one")})
    land(upstream, 2, {"new.txt": "theirs\n"})
    fork.write({"new.txt": "not tracked\n"})
    head, files = fork.head, fork.files()

    assert fork.syncbot("pick", "1", "2").status == 2
    assert (fork.head, fork.files()) == (head, files)


def test_the_audit_and_the_diff_keep_another_projects_name_as_the_merge_does(tmp_path):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"use.py": "from lib import Client\n\nCLIENT = Client.from_acme_args(1)\n"})
    fork.syncbot("merge", "--commit")

    assert "from_acme_args" in fork.read("use.py")
    assert [pr["disposition"] for pr in done(fork, "audit", "prs")["prs"]] == ["ported"]
    assert "+CLIENT = Client.from_acme_args(1)" in done(fork, "ledger", "diff", "1")["diff"]


def test_the_same_edit_in_another_place_is_not_the_pick(tmp_path):
    def twins(first, second):
        return "".join(f"{name}\n{rows(9, n4=line)}" for name, line in (("first", first), ("second", second)))

    upstream, fork = forked(tmp_path, {"a.txt": twins("old", "old")})
    upstream.git("switch", "--quiet", "--create", "side")
    picked = land(upstream, None, {"a.txt": twins("new", "old")}, "One")
    upstream.git("switch", "--quiet", "main")
    done(fork, "pick", picked)
    land(upstream, 1, {"a.txt": twins("old", "new")}, "Another")

    assert backlog(fork) == {1: "clean"}
    done(fork, "merge", "--commit")
    assert fork.read("a.txt") == twins("new", "new")


def test_a_credit_in_the_middle_of_a_message_is_moved_and_not_doubled(tmp_path):
    upstream, fork = forked(tmp_path)
    credit = "Co-authored-by: Two <two@example.org>"
    land(upstream, 1, {"a.txt": rows(n1="one")}, body=f"{credit}\n\n* One more step")

    done(fork, "pick", "1")

    assert fork.git("log", "-1", "--format=%B").count(credit) == 1
    assert credit in fork.git("log", "-1", "--format=%(trailers)")


def test_a_picked_line_is_explained_as_upstreams(tmp_path):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"a.txt": rows(n1="acme")})
    done(fork, "pick", "1")

    explained = done(fork, "explain", "a.txt:2")

    assert (explained["origin"], explained["upstream_text"], "#1" in explained["upstream_change"]) == (
        "translated",
        "acme",
        True,
    )
