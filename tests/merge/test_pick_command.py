"""`pick`: a commit for each pull request, and what it refuses."""

import pytest

from syncbot.fork import Fork
from tests.merge.pull_requests import AUTHOR, backlog, decide, done, forked, land, problems, rows
from tests.repos import Repo


@pytest.fixture
def three(tmp_path):
    upstream, fork = forked(tmp_path, ours={"c.txt": rows(n1="the fork's")})
    for number, name in enumerate("abc", 1):
        land(upstream, number, {f"{name}.txt": rows(n1=f"acme {name}")}, f"Teach acme {name}")
    return upstream, fork


def trailers(fork):
    return fork.git("log", "-1", "--format=%(trailers:only,unfold)").splitlines()


def test_the_commit_has_the_author_the_date_and_the_message_in_the_forks_words(tmp_path):
    upstream, fork = forked(tmp_path)
    body = "acme was slow. Fixes #7, see #8.\n\nSigned-off-by: Acme Bot <bot@acme.example>\nSyncbot-Cutoff: 1234567"
    commit, cutoff = land(upstream, 12, {"a.txt": "acme\n"}, "Speed acme up", body), Fork(fork.root).cutoff

    report = done(fork, "pick", "#12")

    assert fork.git("log", "-1", "--format=%an <%ae> %aI") == f"{AUTHOR} 2024-03-04T05:06:07+09:00"
    assert fork.git("log", "-1", "--format=%B").startswith(
        "Speed zenith up (#12)\n\nzenith was slow. Fixes upstream #7, see #8.\n\n"
    )
    assert trailers(fork) == [
        "Signed-off-by: Acme Bot <bot@acme.example>",
        "Upstream-Syncbot-Cutoff: 1234567",
        f"Syncbot-Origin: upstream #12 {commit}",
        f"Syncbot-Range: {cutoff}..{commit}",
        f"Syncbot-Cutoff: {cutoff}",
    ]
    assert (fork.read("a.txt"), Fork(fork.root).cutoff, problems(fork)) == ("zenith\n", cutoff, [])
    assert [(each["label"], each["commit"]) for each in report["ported"]] == [("#12", fork.head)]


def test_a_merged_branch_is_one_commit_by_its_author_and_not_by_who_merged_it(tmp_path):
    upstream, fork = forked(tmp_path)
    upstream.git("switch", "--quiet", "--create", "topic")
    land(upstream, None, {"a.txt": "1\n"}, "First", f"Why.\n\nSigned-off-by: {AUTHOR}")
    land(upstream, None, {"b.txt": "2\n"}, "Second", author="Contributor Two <two@example.org>")
    upstream.git("switch", "--quiet", "main")
    upstream.git("merge", "--no-ff", "topic", "--message", "Merge pull request #5 from x/topic\n\nMake acme count")

    done(fork, "pick", "5")

    assert fork.git("log", "-1", "--format=%an <%ae>|%s") == f"{AUTHOR}|Make zenith count (#5)"
    assert trailers(fork)[:2] == [f"Signed-off-by: {AUTHOR}", "Co-authored-by: Contributor Two <two@example.org>"]
    assert (fork.read("a.txt"), fork.read("b.txt")) == ("1\n", "2\n")


def test_several_are_taken_once_each_in_upstreams_order(three):
    upstream, fork = three
    done(fork, "pick", "2", upstream.git("rev-parse", "--short", "HEAD~2"), "#2")
    assert fork.git("log", "-3", "--format=%s").splitlines() == [
        "Teach zenith b (#2)",
        "Teach zenith a (#1)",
        "Adopt syncbot",
    ]


def test_it_stops_at_a_conflict_and_goes_on_with_the_rest(three):
    upstream, fork = three
    land(upstream, 4, {"d.txt": "d\n"})

    stopped = fork.syncbot("pick", "1", "3", "4")
    refused = fork.syncbot("pick", "--continue")
    fork.write({"c.txt": rows(n1="both")})
    finished = fork.syncbot("pick", "--continue")

    assert (stopped.status, refused.status, finished.status) == (1, 1, 0)
    assert "Still to come: #4" in stopped.out
    assert stopped.out.endswith("Next: syncbot pick --continue\n")
    assert fork.git("log", "-3", "--format=%an").splitlines() == ["Contributor One"] * 3
    assert (backlog(fork), fork.read("d.txt"), fork.git("status", "--short")) == ({2: "clean"}, "d\n", "")


@pytest.mark.parametrize("command", ["pick", "merge"])
def test_an_abort_takes_back_every_commit_of_the_pick(three, command):
    _, fork = three
    before = fork.state()
    fork.syncbot("pick", "1", "3")

    assert "Undid the pick of #1, #3." in fork.syncbot(command, "--abort").out
    assert fork.state() == before
    assert fork.git("log", "-1", "--format=%s", "refs/syncbot/aborted^") == "Teach zenith a (#1)"


def test_a_dry_run_tries_each_on_top_of_the_last_and_changes_nothing(tmp_path):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"a.txt": rows(n1="one")})
    land(upstream, 2, {"a.txt": rows(n1="two")})
    before = fork.state()

    report = done(fork, "pick", "--dry-run", "1", "2")

    assert ([each["needs"] for each in report["ported"]], fork.state()) == ([[], []], before)


def test_it_names_the_earlier_pull_requests_that_it_needs(tmp_path):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"b.txt": rows(n5="one")})
    land(upstream, 2, {"b.txt": rows(n5="two"), "a.txt": rows(n1="two")})
    land(upstream, 3, {"a.txt": rows(n1="two", n15="far away")})
    land(upstream, 4, {"a.txt": rows(n1="four", n15="far away")})

    run = fork.syncbot("pick", "4")

    assert run.status == 1
    assert "from #4, which builds on #2 " in run.out
    assert "It builds on #1, #2, which the fork does not have." in run.out


def test_a_name_from_a_pull_request_that_was_not_taken_is_an_error_in_the_audit_too(tmp_path):
    upstream, fork = forked(tmp_path, {"lib.py": "X = 1\n", "app.py": "Y = 1\n"})
    land(upstream, 1, {"lib.py": "X = 1\n\n\ndef helper():\n    return 2\n"})
    land(upstream, 2, {"app.py": "from lib import helper\n\nY = helper()\n"})

    run = fork.syncbot("pick", "2", "--format", "json")
    fork.syncbot("pick", "--continue")

    assert (run.status, run.json["ported"][0]["needs"]) == (1, ["#1"])
    assert fork.syncbot("audit", "whole-tree").status == 1


def test_it_brings_no_change_of_the_rules_and_no_more_of_a_file_that_is_upstreams(tmp_path):
    rules = "version: 1\nrules:\n  - {id: up, kind: precedence, take: theirs, reason: Generated., scope: /a.txt}\n"
    upstream, fork = forked(tmp_path, {"a.txt": rows(), "b.txt": "colour\n"}, rules=rules)
    done(fork, "merge", "--commit")
    fork.commit(
        {".syncbot/rules/local.yaml": rules + "  - {id: c, kind: text, pattern: colour, to: color, reason: US.}\n"}
    )
    land(upstream, 1, {"a.txt": rows(n1="one")})
    land(upstream, 2, {"a.txt": rows(n1="one", n15="two")})

    done(fork, "pick", "2")
    picked = fork.read("a.txt"), fork.read("b.txt")
    done(fork, "merge", "--commit")

    assert picked == (rows(n15="two"), "colour\n")
    assert (fork.read("a.txt"), fork.read("b.txt")) == (rows(n1="one", n15="two"), "color\n")


@pytest.mark.parametrize("by_url", [False, True])
def test_a_pull_request_that_upstream_has_not_merged_is_found_under_its_ref(tmp_path, monkeypatch, by_url):
    upstream, fork = forked(tmp_path)
    if by_url:
        monkeypatch.setenv("SYNCBOT_UPSTREAM", f"file://{upstream.root}")
    upstream.git("switch", "--quiet", "--detach")
    land(upstream, None, {"a.txt": rows(n1="draft")}, "Try it")
    upstream.git("update-ref", "refs/pull/9/head", land(upstream, None, {"b.txt": rows(n1="draft")}, "And more"))
    upstream.git("switch", "--quiet", "main")

    done(fork, "pick", "9")
    subject = fork.git("log", "-1", "--format=%s")
    land(
        upstream, 9, {"a.txt": rows(n9="final"), "b.txt": rows(n1="draft")}, "Reworked", author="Other <o@example.org>"
    )
    done(fork, "merge", "--commit")

    assert (subject, fork.read("a.txt"), fork.read("b.txt")) == ("Try it (#9)", rows(n9="final"), rows(n1="draft"))


def refusal(fork, *words):
    before, run = fork.state(), fork.syncbot("pick", *words)
    assert (run.status, fork.state()) == (2, before)
    return run.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["1", "99"], "unknown pull request #99"),
        (["nonsense"], "unknown commit nonsense"),
        (["1..3"], "is a range"),
        (["main~3"], "nothing before"),
        ([], "no pull request is named"),
        (["--continue"], "no pick is in progress"),
        (["1", "--abort"], "do not go together"),
    ],
)
def test_bad_names_change_nothing(three, words, cause):
    assert cause in refusal(three[1], *words)


def test_a_number_that_two_commits_have_is_ambiguous(three):
    upstream, fork = three
    again = land(upstream, 1, {"d.txt": "d\n"}, "Follow up")
    assert "ambiguous" in refusal(fork, "1")
    assert done(fork, "pick", again)["state"] == "finished"


@pytest.mark.parametrize("how", ["picked", "merged", "by hand"])
def test_one_that_is_already_there_is_refused_with_the_others(three, how):
    _, fork = three
    if how == "by hand":
        fork.commit({"a.txt": rows(n1="zenith a", n9="more")})
    else:
        done(fork, *(("pick", "1") if how == "picked" else ("merge", "main~2", "--commit")))
    assert "#1 is already in the fork" in refusal(fork, "2", "1")


def test_a_pick_during_a_merge_and_a_merge_during_a_pick_are_refused(three):
    _, fork = three
    fork.syncbot("merge")
    assert "syncbot merge --continue" in refusal(fork, "1")
    fork.syncbot("merge", "--abort")
    fork.syncbot("pick", "3")
    assert "the pick of #3 is in progress" in fork.syncbot("merge").err


def test_one_that_the_fork_skipped_before_its_adoption_is_picked_once_that_is_said(tmp_path):
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    for repo in (upstream, fork):
        repo.commit({"a.txt": rows()})
    land(upstream, 1, {"a.txt": rows(n1="skipped")})
    fork.syncbot("init", "--upstream", upstream.root, "--at", "HEAD")
    fork.commit()

    assert "ledger decide 1 omitted" in refusal(fork, "1")
    decide(fork, "1", "omitted")
    done(fork, "pick", "1")
    assert fork.read("a.txt") == rows(n1="skipped")
    assert "it was picked" in refusal(fork, "1")


def test_a_hook_that_refuses_leaves_the_pick_to_be_continued(three):
    _, fork = three
    hook = fork.root / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert fork.syncbot("pick", "1", "2").status == 2
    hook.unlink()

    done(fork, "pick", "--continue")

    assert backlog(fork) == {3: "conflicts"}
