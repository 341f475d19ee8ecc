"""What the commands say of history, where paths, renames and clones are out of the ordinary."""

import pytest

from tests.repos import Repo, adopt

TEXT = "".join(f"line number {number}\n" for number in range(20))


def conflict(fork):
    [file] = fork.syncbot("merge", "--dry-run", "--format", "json").json["files"]
    [only] = file["conflicts"]
    return only["upstream_commits"], [label.partition(" ")[2] for label in only["fork_commits"]]


@pytest.mark.parametrize("path", ["plain.txt", 'say "a".txt', "t\tab.txt"])
def test_a_conflict_names_the_commits_behind_it_whatever_the_path(tmp_path, path):
    upstream, fork = adopt(tmp_path, {path: TEXT}, {path: TEXT})
    upstream.commit({path: TEXT.replace("number 3", "theirs")}, "Theirs (#1)")
    fork.commit({path: TEXT.replace("number 3", "ours")}, "Ours")

    assert conflict(fork) == (["#1"], ["Ours"])


def test_a_lacking_blob_does_not_hide_the_older_commits_behind_a_conflict(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": TEXT}, {"a.txt": TEXT})
    upstream.commit({"a.txt": TEXT.replace("number 3", "theirs")}, "Theirs (#1)")
    ours = TEXT.replace("number 3", "ours")
    for ending, message in (("", "Ours"), ("lost\n", "Later"), ("kept\n", "Latest")):
        fork.commit({"a.txt": ours + ending}, message)
    blob = fork.git("rev-parse", "HEAD^:a.txt")
    (fork.root / ".git/objects" / blob[:2] / blob[2:]).unlink()

    assert conflict(fork) == (["#1"], ["Ours"])


def test_the_end_of_a_shallow_fork_is_blamed_for_nothing(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": TEXT}, {"a.txt": TEXT.replace("number 3", "ours")})
    upstream.commit({"a.txt": TEXT.replace("number 3", "theirs")}, "Theirs (#1)")
    fork.git("clone", "--quiet", "--depth=1", fork.root.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow")

    assert conflict(shallow) == (["#1"], [])
    for place in ("a.txt", "a.txt:4"):
        assert shallow.syncbot("explain", place, "--format", "json").json["fork_change"] is None


def test_explain_names_the_commit_of_a_line_from_before_a_rename(tmp_path):
    _, fork = adopt(tmp_path, {"a.txt": "1\n"}, {"a.txt": "1\n"})
    fork.commit({"old.txt": TEXT}, "Write it")
    fork.commit({"old.txt": None, "new.txt": TEXT}, "Rename it")

    change = fork.syncbot("explain", "new.txt:2", "--format", "json").json["fork_change"]

    assert change == fork.git("log", "-1", "--format=%h Write it", "HEAD^")


def test_a_deleted_file_whose_place_another_took_is_no_omission(tmp_path):
    base = {"draft.txt": TEXT, "final.txt": "stopgap\n"}
    upstream, fork = adopt(tmp_path, base, base)
    upstream.commit({"final.txt": "better stopgap\n"}, "Improve (#1)")
    upstream.commit({"final.txt": None}, "Delete (#2)")
    upstream.commit({"draft.txt": None, "final.txt": TEXT}, "Promote (#3)")
    assert fork.syncbot("merge", "--commit").status == 0

    run = fork.syncbot("audit", "prs", "--format", "json")

    assert [(pr["disposition"], pr["files"][0]["superseded_by"]) for pr in run.json["prs"]] == [
        ("superseded", ["#2"]),
        ("superseded", ["#3"]),
        ("ported", []),
    ]
    assert run.status == 0
