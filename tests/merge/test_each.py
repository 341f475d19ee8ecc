"""`merge --each`, and upstream as a parent of a sync."""

import pytest

from syncbot.fork import Fork
from syncbot.ledgers.history import History
from tests.merge.pull_requests import decide, done, forked, land, rows
from tests.repos import Repo


@pytest.fixture
def four(tmp_path):
    upstream, fork = forked(tmp_path, ours={"c.txt": rows(n1="the fork's")})
    commits = [land(upstream, n, {f"{name}.txt": rows(n1=name)}, name) for n, name in enumerate("abcd", 1)]
    return commits, fork


def subjects(fork, start):
    return fork.git("log", "--reverse", "--first-parent", "--format=%s", f"{start}..").splitlines()


def test_each_commit_has_its_own_cutoff_and_together_they_are_one_sync(four):
    commits, fork = four
    start, cutoff = fork.head, Fork(fork.root).cutoff

    stopped = fork.syncbot("merge", "--each", "--format", "json")
    fork.write({"c.txt": rows(n1="both")})
    done(fork, "merge", "--continue")

    assert (stopped.status, stopped.json["remaining"]) == (1, ["#4"])
    assert stopped.statuses == {"a.txt": "merged", "b.txt": "merged", "c.txt": "conflict"}
    assert subjects(fork, start) == ["a (#1)", "b (#2)", "c (#3)", "d (#4)"]
    assert f"cutoff: {commits[1]}" in fork.git("show", "HEAD~2:.syncbot/ledgers/history.yaml")
    _, sync = Fork(fork.root).ledgers.read(History).syncs
    assert (sync.previous, sync.cutoff, sync.fork, len(sync.dropped)) == (cutoff, commits[3], start, 1)


def test_an_abort_takes_all_of_it_back(four):
    commits, fork = four
    before, cutoff = fork.state(), Fork(fork.root).cutoff
    fork.syncbot("merge", "--each")
    assert f"Undid the merge of {cutoff[:9]}..{commits[2][:9]}." in fork.syncbot("merge", "--abort").out
    assert fork.state() == before


def test_what_was_picked_or_is_left_out_gets_no_commit(four):
    commits, fork = four
    done(fork, "pick", "4")
    decide(fork, "1", "excluded")
    decide(fork, "3", "excluded")
    start = fork.head

    done(fork, "merge", "--each")

    assert subjects(fork, start) == ["b (#2)", f"Sync with upstream {commits[1][:9]}..{commits[3][:9]}"]
    assert (fork.read("a.txt"), Fork(fork.root).cutoff) == (rows(), commits[3])
    assert Fork(fork.root).ledgers.read(History).syncs[-1].left_out == [commits[0], commits[2]]
    assert done(fork, "merge", "--each")["state"] == "up-to-date"


def test_a_change_of_the_rules_is_not_put_down_to_an_author(tmp_path):
    rules = "version: 1\nrules:\n  - {id: c, kind: text, pattern: colour, to: color, reason: US.}\n"
    upstream, fork = forked(tmp_path, {"a.txt": "colour\n"}, rules=rules)
    land(upstream, 1, {"b.txt": "b\n"})

    done(fork, "merge", "--each")

    assert fork.git("show", "--format=", "--name-only", "--", "*.txt") == "b.txt"
    assert fork.read("a.txt") == "color\n"


def test_a_range_that_skips_commits_is_refused(four):
    commits, fork = four
    run = fork.syncbot("merge", "--each", f"{commits[0]}..{commits[1]}")
    assert (run.status, "starts at the cutoff" in run.err) == (2, True)


def with_parent(fork):
    config = fork.read(".syncbot/config.yaml") + "merge: {upstream_as_parent: true}\n"
    fork.commit({".syncbot/config.yaml": config})


@pytest.fixture
def cloned(tmp_path):
    upstream = Repo(tmp_path / "upstream")
    upstream.commit({"a.txt": rows()})
    upstream.git("clone", "--quiet", "--no-local", ".", tmp_path / "fork")
    fork = Repo(tmp_path / "fork")
    fork.commit({"a.txt": rows(n15="the fork's")})
    fork.syncbot("init", "--upstream", upstream.root, "--at", "HEAD")
    with_parent(fork)
    return upstream, fork


def author_of(fork, line):
    return fork.git("blame", "--porcelain", f"-L{line},{line}", "a.txt").splitlines()[1]


@pytest.mark.parametrize("mode", ["--commit", "--each"])
def test_with_the_setting_blame_shows_upstreams_commit(cloned, mode):
    upstream, fork = cloned
    commit = land(upstream, 1, {"a.txt": rows(n1="one")})
    done(fork, "merge", mode)
    assert (fork.git("rev-parse", "HEAD^2"), fork.git("blame", "-l", "-L2,2", "a.txt").split()[0]) == (commit, commit)
    assert fork.git("fsck", "--connectivity-only", "--no-dangling") == ""


def test_the_commit_with_the_markers_has_the_parent_and_can_be_aborted(cloned):
    upstream, fork = cloned
    commit, before = land(upstream, 1, {"a.txt": rows(n1="one", n15="upstream's")}), fork.state()
    fork.syncbot("merge", "--commit")
    fork.syncbot("merge", "--abort")
    assert fork.state() == before

    fork.syncbot("merge", "--commit")
    fork.write({"a.txt": rows(n1="one", n15="both")})
    done(fork, "merge", "--continue")

    assert (fork.git("rev-parse", "HEAD^^2"), author_of(fork, 2)) == (commit, "author Contributor One")


def test_a_pick_has_no_second_parent(cloned):
    upstream, fork = cloned
    land(upstream, 1, {"a.txt": rows(n1="one")})
    done(fork, "pick", "1")
    assert fork.git("rev-list", "--merges", "HEAD") == ""


def test_the_setting_is_refused_where_no_history_is_shared(four):
    _, fork = four
    with_parent(fork)
    before, run = fork.state(), fork.syncbot("merge")
    assert (run.status, "no commit in common" in run.err, fork.state()) == (2, True, before)
