import pytest

from tests.learn.ported import PROJECT, module, page, ported, script
from tests.repos import Executable, Repo, adopt

LOCAL = ".syncbot/rules/local.yaml"
RENAME = ("--rename", "tadpole=newt")


def rule(fields):
    return {LOCAL: f"version: 1\nrules:\n- {{id: trial, reason: On trial., {fields}}}\n"}


def replay(fork, *arguments):
    run = fork.syncbot("rules", "replay", "--format", "json", *arguments)
    assert run.status != 2, run.err
    return run


def by_hand(tmp_path, base, ours, change, committed):
    """A fork that made one sync without syncbot, and adopted it afterwards."""
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    old, new = upstream.commit(PROJECT | base), upstream.commit(change)
    before, after = fork.commit(ported(PROJECT) | ours), fork.commit(committed)
    assert fork.syncbot("init", "--upstream", upstream.root, "--at", new, *RENAME).status == 0
    fork.commit({"own.md": page("own")})
    return fork, (f"{old}..{new}", "--before", before, "--after", after)


def test_each_outcome_is_told_apart(tmp_path):
    base = {
        "same.md": "a\n",
        "layout.py": "x = 1\n",
        "other.md": "a\n",
        "both.md": "a\n",
        "gone.md": page("gone"),
        "run": "a\n",
    }
    change = {
        "same.md": "tadpole\n",
        "layout.py": "x = f(1,\n  2)\n",
        "other.md": "b\n",
        "both.md": "b\n",
        "gone.md": None,
        "run": "b\n",
    }
    committed = change | {
        "same.md": "newt\n",
        "layout.py": "x = f(1, 2)\n",
        "other.md": "c\n",
        "run": Executable("b\n"),
    }
    fork, sync = by_hand(tmp_path, base, base | {"both.md": "z\n"}, change, committed)
    run = replay(fork, *sync, "--diff")
    exact = dict.fromkeys(["same.md", "layout.py", "gone.md"], "exact")
    assert run.statuses == exact | {"other.md": "differs", "run": "differs", "both.md": "conflict"}
    assert run.json["totals"] == {
        "files": 6,
        "exact": 3,
        "differs": 2,
        "conflict": 1,
        "blocks": 1,
        "lost": 0,
        "unparsable": 0,
    }
    assert next(file["diff"] for file in run.json["files"] if file["path"] == "other.md").endswith("-b\n+c\n")
    assert run.status == 0


def test_indentation_is_no_mere_layout(tmp_path):
    fork, sync = by_hand(tmp_path, {}, {}, {"a.yaml": "a:\n  b: 1\n"}, {"a.yaml": "a:\nb: 1\n"})
    assert replay(fork, *sync).statuses == {"a.yaml": "differs"}


@pytest.fixture
def synced(tmp_path):
    base = {"notes.md": page("notes")}
    change = {"notes.md": page("notes") + "News.\n", "run.sh": script("--memory 0.7", "--verbose")}
    ours = {"notes.md": "Ours.\n" + page("notes")}
    committed = {"notes.md": ours["notes.md"] + "News.\n", "run.sh": script("--heap 0.7", "--verbose")}
    return by_hand(tmp_path, base, ours, change, committed)


@pytest.mark.parametrize(("to", "status", "agreed"), [("--heap", "exact", 1), ("--pile", "differs", 0)])
def test_an_uncommitted_rule_is_scored_and_nothing_is_written(synced, to, status, agreed):
    fork, sync = synced
    fork.write(rule(f"kind: flag, from: --memory, to: {to}"))
    state = fork.state(), fork.git("for-each-ref"), fork.git("count-objects", "-v")
    run = replay(fork, *sync)
    [score] = run.json["rules"]
    assert (run.statuses["run.sh"], score["rule"], score["agreed"]) == (status, "trial", agreed)
    assert len(score["missed"]) == 1 - agreed
    assert (fork.state(), fork.git("for-each-ref"), fork.git("count-objects", "-v")) == state


@pytest.mark.parametrize(
    ("fields", "text", "side"),
    [
        ("kind: own, scope: /notes.md", "News.", "upstream"),
        ("kind: precedence, scope: /notes.md, take: theirs", "Ours.", "fork"),
        ("kind: flag, from: --verbose, takes: none, drop: true", "--verbose", "upstream"),
    ],
)
def test_a_rule_that_loses_a_line_fails_the_replay(synced, fields, text, side):
    fork, sync = synced
    fork.write(rule(fields))
    run = replay(fork, *sync)
    assert [(lost["text"], lost["side"]) for file in run.json["files"] for lost in file["lost"]] == [(text, side)]
    assert [(score["rule"], len(score["missed"])) for score in run.json["rules"]] == [("trial", 1)]
    assert run.status == 1
    assert "1 line lost" in fork.syncbot("rules", "replay", *sync).out


def test_an_excluded_file_counts_for_its_rule_and_not_as_exact(tmp_path):
    fork, sync = by_hand(tmp_path, {}, {}, {"blog/a.md": page("a"), "b.md": "b\n"}, {"b.md": "b\n"})
    fork.write(rule("kind: exclude, scope: /blog/"))
    run = replay(fork, *sync)
    assert (run.statuses, run.json["rules"]) == ({"b.md": "exact"}, [{"rule": "trial", "agreed": 1, "missed": []}])


@pytest.mark.parametrize("given", [slice(0, 0), slice(0, 1), slice(3, 5), slice(1, 5)])
def test_what_is_not_given_is_fitted(synced, given):
    fork, sync = synced
    found = replay(fork, *sync[given]).json
    assert (f"{found['old']}..{found['new']}", found["before"], found["after"]) == sync[::2]
    assert found["source"] == "fit"


def merged_with_a_conflict(tmp_path):
    upstream, fork = adopt(tmp_path, PROJECT | {"a.md": "a\n"}, ported(PROJECT) | {"a.md": "ours\n"}, *RENAME)
    before = fork.head
    upstream.commit({"a.md": "theirs\n", "tadpole/warm.py": module("warm")})
    assert fork.syncbot("merge", "--commit").status == 1
    fork.write({"a.md": "both\n"})
    fork.git("add", "a.md")
    assert fork.syncbot("merge", "--continue").status == 0
    return upstream, fork, before


def test_the_ledgers_last_sync_is_the_default_and_remembered_answers_stay_out(tmp_path):
    _, fork, before = merged_with_a_conflict(tmp_path)
    after = fork.head
    fork.commit({"newt/warm.py": "edited later\n"})
    run = replay(fork)
    assert (run.json["source"], run.json["before"], run.json["after"]) == ("ledger", before, after)
    assert run.statuses == {"a.md": "conflict", "newt/warm.py": "exact"}


def test_an_earlier_sync_of_the_ledger_is_found_by_its_range(tmp_path):
    upstream, fork, _ = merged_with_a_conflict(tmp_path)
    first, after = upstream.head, fork.head
    upstream.commit({"b.md": "b\n"})
    assert fork.syncbot("merge", "--commit").status == 0
    assert replay(fork).statuses == {"b.md": "exact"}
    assert replay(fork, f"{first}^..{first}").json["after"] == after


def test_a_sync_that_was_squashed_onto_another_commit(tmp_path):
    _, fork, before = merged_with_a_conflict(tmp_path)
    parent = fork.git("commit-tree", f"{before}^{{tree}}", "-m", "Rebased")
    fork.git("reset", "--hard", fork.git("commit-tree", "HEAD^{tree}", "-p", parent, "-m", "Squashed"))
    found = replay(fork).json
    assert (found["before"], found["after"]) == (parent, fork.head)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "the ledger records no such sync"),
        (("--after", "nowhere"), "the fork has no commit nowhere"),
        (("--after", "HEAD"), "fits no later commit"),
        (("HEAD..HEAD", "--after", "HEAD"), "so it has no commit"),
        (("nowhere..HEAD",), "unknown revision nowhere"),
    ],
)
def test_with_no_sync_to_replay_it_says_so(tmp_path, arguments, cause):
    _, fork = adopt(tmp_path, PROJECT, ported(PROJECT), *RENAME)
    run = fork.syncbot("rules", "replay", *arguments)
    assert run.status == 2
    assert cause in run.err
