"""A merge obeys the decisions `excluded` and `waiting-on-gap`."""

import pytest

from tests.merge.pull_requests import backlog, decide, done, forked, land, problems, rows
from tests.repos import Executable


@pytest.fixture
def pair(tmp_path):
    return forked(tmp_path)


def conflicts(run):
    return [conflict for file in run.json["files"] for conflict in file["conflicts"]]


def test_every_kind_of_change_stays_out_now_and_later_and_the_audit_agrees(pair):
    upstream, fork = pair
    start = fork.files()
    land(upstream, 1, {"a.txt": rows(n1="one")})
    unwanted = {"a.txt": rows(n1="one", n9="no"), "b.txt": None, "c.txt": Executable(rows()), "new.bin": b"\0no"}
    land(upstream, 2, unwanted)
    decide(fork, "2", "excluded")

    report = done(fork, "merge", "--commit")
    land(upstream, 3, {"a.txt": rows(n1="one", n9="no", n15="three")})
    done(fork, "merge", "--commit")

    assert [(each["label"], each["why"]) for each in report["left_out"]] == [("#2", "excluded (Decided.)")]
    assert fork.files() == start | {"a.txt": rows(n1="one", n15="three").encode()}
    assert (problems(fork), backlog(fork, "left_out")) == ([], {2: "excluded"})


@pytest.mark.parametrize("first", [{"a.txt": rows(n1="one")}, {"d.txt": rows(n1="one")}])
def test_one_that_rewrites_an_earlier_one_of_the_range_stays_out_alone(pair, first):
    upstream, fork = pair
    (name,) = first
    land(upstream, 1, first)
    land(upstream, 2, {name: rows(n1="no", n15="no")})
    decide(fork, "2", "excluded")

    done(fork, "merge", "--commit")

    assert (fork.read(name), problems(fork)) == (rows(n1="one"), [])


def test_a_revert_that_is_excluded_leaves_what_it_reverted(pair):
    upstream, fork = pair
    land(upstream, 1, {"a.txt": rows(n1="one")})
    land(upstream, 2, {"a.txt": rows()})
    decide(fork, "2", "excluded")
    done(fork, "merge", "--commit")
    assert fork.read("a.txt") == rows(n1="one")


@pytest.mark.parametrize("when", ["same merge", "later merge"])
@pytest.mark.parametrize("name", ["a.txt", "new.txt"])
def test_the_conflict_of_one_that_builds_on_it_says_so(pair, when, name):
    upstream, fork = pair
    land(upstream, 2, {name: rows(n1="no")})
    decide(fork, "2", "excluded")
    if when == "later merge":
        done(fork, "merge", "--commit")
    land(upstream, 3, {name: rows(n1="no, and more")})

    assert "which builds on #2" in fork.syncbot("merge", "--dry-run").out
    assert [each["builds_on"] for each in conflicts(fork.syncbot("merge", "--format", "json"))] == [["#2"]]


def test_one_between_two_others_on_the_same_line_is_a_conflict_that_offers_the_earlier(pair):
    upstream, fork = pair
    land(upstream, 1, {"a.txt": rows(n1="one", n15="wanted")})
    land(upstream, 2, {"a.txt": rows(n1="two", n9="no", n15="wanted")})
    land(upstream, 3, {"a.txt": rows(n1="three", n9="no", n15="wanted")})
    decide(fork, "2", "excluded")

    run = fork.syncbot("merge", "--format", "json")

    lines = [line[:7] if line[0] in "<|>" else line for line in fork.read("a.txt").splitlines()]
    assert lines == rows(n1="<<<<<<<\none\n|||||||\n=======\nthree\n>>>>>>>", n15="wanted").splitlines()
    assert (run.status, conflicts(run)[-1]["builds_on"], conflicts(run)[0]["kind"]) == (1, ["#2"], "left-out")
    fork.write({"a.txt": rows(n1="one", n15="wanted")})
    fork.git("add", "a.txt")
    assert done(fork, "merge", "--continue")["state"] == "finished"


def test_no_resolver_takes_the_lack_of_it_for_an_older_version_of_upstreams(pair):
    upstream, fork = pair
    for number in (1, 2, 3):
        land(upstream, number, {"a.txt": rows(n1=f"value {number}")})
    done(fork, "pick", "1")
    decide(fork, "2", "excluded")
    assert fork.syncbot("merge").status == 1


def test_the_use_of_a_name_that_it_added_is_an_error_which_names_it(tmp_path):
    upstream, fork = forked(tmp_path, {"lib.py": "X = 1\n", "app.py": "Y = 1\n"})
    land(upstream, 1, {"lib.py": "X = 1\n\n\ndef helper():\n    return 2\n"})
    land(upstream, 2, {"app.py": "from lib import helper\n\nY = helper()\n"})
    decide(fork, "1", "excluded")

    run = fork.syncbot("merge")
    fork.syncbot("merge", "--continue")

    assert (run.status, "#2 uses what #1 added" in run.out) == (1, True)
    assert fork.syncbot("audit", "whole-tree").status == 1


def test_it_stays_out_of_a_file_that_is_otherwise_overwritten_with_upstreams(tmp_path):
    rules = "version: 1\nrules:\n  - {id: up, kind: precedence, take: theirs, reason: Generated., scope: /a.txt}\n"
    upstream, fork = forked(tmp_path, rules=rules)
    land(upstream, 1, {"a.txt": rows(n1="no")})
    decide(fork, "1", "excluded")
    done(fork, "merge", "--commit")
    land(upstream, 2, {"a.txt": rows(n1="no", n15="yes")})
    done(fork, "merge", "--commit")
    assert fork.read("a.txt") == rows(n15="yes")


def test_one_that_waits_on_a_gap_is_offered_when_that_closes(pair):
    upstream, fork = pair
    land(upstream, 1, {"a.txt": rows(n1="one")})
    fork.syncbot("ledger", "add", "gap", "Something", "--id", "G1")
    decide(fork, "1", "waiting-on-gap", "--gap", "G1")
    assert backlog(fork) == {1: "waiting-on-gap"}
    done(fork, "merge", "--commit")
    assert "it waits on G1" in fork.syncbot("pick", "1").err
    decide(fork, "G1", "closed")
    land(upstream, 2, {"b.txt": "two\n"})

    notices = done(fork, "merge", "--commit")["notices"]

    assert (fork.read("a.txt"), "syncbot pick 1" in notices[0]["reason"]) == (rows(), True)
    assert fork.syncbot("status").out.endswith("Next: syncbot pick 1\n")
    done(fork, "pick", "1")
    assert (fork.read("a.txt"), backlog(fork, "left_out"), problems(fork)) == (rows(n1="one"), {}, [])


def test_one_whose_gap_closed_before_any_merge_reached_it_just_arrives(pair):
    upstream, fork = pair
    land(upstream, 1, {"a.txt": rows(n1="one")})
    fork.syncbot("ledger", "add", "gap", "Something", "--id", "G1")
    decide(fork, "1", "waiting-on-gap", "--gap", "G1")
    decide(fork, "G1", "closed")
    done(fork, "merge", "--commit")
    assert fork.read("a.txt") == rows(n1="one")


def test_one_that_is_excluded_after_its_pick_is_listed_and_not_taken_out_unasked(pair):
    upstream, fork = pair
    land(upstream, 1, {"a.txt": rows(n1="one")})
    done(fork, "pick", "1")
    decide(fork, "1", "excluded")
    notices = done(fork, "merge", "--commit")["notices"]
    assert (fork.read("a.txt"), "picked earlier" in notices[0]["reason"]) == (rows(n1="one"), True)


def left_out_until_now(folder, *later):
    """#1 waited on a gap through a merge of `later`, whose conflicts kept the fork's side. The gap has closed."""
    upstream, fork = forked(folder)
    land(upstream, 1, {"a.txt": rows(n1="first", n15="too"), "new.txt": "new\n"})
    for number, files in enumerate(later, 2):
        land(upstream, number, files)
    fork.syncbot("ledger", "add", "gap", "Something", "--id", "g")
    decide(fork, "1", "waiting-on-gap", "--gap", "g")
    if fork.syncbot("merge").status:
        fork.git("checkout", "--ours", "a.txt")
    done(fork, "merge", "--continue")
    decide(fork, "g", "closed")
    return fork


def test_a_decision_to_wait_is_spent_once_the_pull_request_is_picked(tmp_path):
    fork = left_out_until_now(tmp_path)
    assert [item["id"] for item in fork.syncbot("ledger", "review", "--format", "json").json["items"]] == ["#1"]

    done(fork, "pick", "1")

    assert done(fork, "ledger", "review")["items"] == done(fork, "ledger", "check")["findings"] == []
    assert [pr["disposition"] for pr in done(fork, "audit", "prs")["prs"]] == ["ported"]


def test_one_that_upstream_reverted_meanwhile_is_neither_offered_nor_picked(tmp_path):
    fork = left_out_until_now(tmp_path, {"a.txt": rows(), "new.txt": None})

    run = fork.syncbot("pick", "1")

    assert backlog(fork, "left_out") == {}
    assert (run.status, "upstream took it back" in run.err) == (2, True)


@pytest.mark.parametrize("line", ["row 1", "second"])
def test_a_late_pick_brings_what_upstream_has_made_of_it_since(tmp_path, line):
    fork = left_out_until_now(tmp_path, {"a.txt": rows(n1=line, n15="too"), "new.txt": None})

    done(fork, "pick", "1")

    assert (fork.read("a.txt"), "new.txt" in fork.files()) == (rows(n1=line, n15="too"), False)


def test_a_commit_that_is_excluded_by_its_id_does_not_come_in_under_another(tmp_path):
    upstream, fork = forked(tmp_path)
    decide(fork, land(upstream, None, {"a.txt": rows(n1="unwanted")}, "Direct"), "excluded")
    upstream.git("reset", "--quiet", "--hard", "HEAD^")
    land(upstream, 1, {"b.txt": rows(n1="wanted")})
    rebased = land(upstream, None, {"a.txt": rows(n1="unwanted")}, "Direct")

    run = fork.syncbot("merge")
    assert (run.status, rebased[:12] in run.err) == (2, True)

    decide(fork, rebased, "excluded")
    done(fork, "merge", "--commit")
    assert (fork.read("a.txt"), fork.read("b.txt")) == (rows(), rows(n1="wanted"))


def test_one_that_was_left_out_is_tried_in_the_file_where_its_lines_are_now(tmp_path):
    fork = left_out_until_now(tmp_path, {"a.txt": None, "moved.txt": rows(n1="first", n15="too")})

    assert backlog(fork, "left_out") == {1: "clean"}


@pytest.mark.parametrize("stop", [None, 0, 1])
def test_a_change_that_lands_again_after_its_excluded_self_was_reverted_comes_in(tmp_path, stop):
    upstream, fork = forked(tmp_path)
    texts = (rows(n1="X", n15="unwanted"), rows(n15="unwanted"), rows(n1="X", n15="unwanted"))
    commits = [land(upstream, number, {"a.txt": text}) for number, text in enumerate(texts, 1)]
    decide(fork, "1", "excluded")

    if stop is not None:
        done(fork, "merge", commits[stop], "--commit")
    done(fork, "merge", "--commit")

    assert fork.read("a.txt") == rows(n1="X")


def test_an_answer_that_takes_in_what_is_left_out_is_pointed_out(tmp_path):
    upstream, fork = forked(tmp_path, ours={"a.txt": rows(n15="mine")})
    land(upstream, 1, {"a.txt": rows(n1="unwanted")})
    land(upstream, 2, {"a.txt": rows(n1="unwanted", n15="theirs")})
    decide(fork, "1", "excluded")
    fork.syncbot("merge")
    fork.git("checkout", "--theirs", "a.txt")

    assert "a pull request that is left out. #1: `unwanted`" in fork.syncbot("merge", "--continue").out
    assert "#1: `unwanted`" in [each["detail"] for each in done(fork, "report", "pr")["notices"]]


def test_a_series_does_not_commit_what_was_excluded_while_it_stood(tmp_path):
    upstream, fork = forked(tmp_path, ours={"a.txt": rows(n1="mine")})
    land(upstream, 1, {"a.txt": rows(n1="theirs")})
    fork.syncbot("merge", "--each")
    fork.syncbot("resolve", "a.txt", "--take", "ours")
    fork.syncbot("ledger", "decide", "1", "excluded", "--reason", "No.")

    run = fork.syncbot("merge", "--continue")

    assert (run.status, "it is now left out" in run.err) == (2, True)


def test_a_late_pick_goes_to_the_renamed_file_and_not_to_its_copy(tmp_path):
    text = rows(n1="first", n15="too")
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"a.txt": text})
    decide(fork, "1", "excluded")
    for number, files in ((2, {"a.txt": None, "renamed.txt": text}), (3, {"copy.txt": text})):
        land(upstream, number, files)
        done(fork, "merge", "--commit")
    decide(fork, "1", "omitted")

    done(fork, "pick", "1")

    assert fork.read("renamed.txt") == fork.read("copy.txt") == text
