"""Whatever git can store in a tree."""

import os
from pathlib import Path

import pytest

from syncbot.fork.repository import Fork
from syncbot.merge import session
from tests.repos import Executable, Link, Repo, adopt

RENAME = ("--rename", "acme=zenith")
KEEP = {"keep": b"keep\n"}
ODD = ["with space 中文", "-dash", "star*[x]", ":(top)x", 'quote"\\', "new\nline", "tab\t", os.fsdecode(b"caf\xe9")]

CLEAN = {
    "the executable bit": ({"a": "acme\n"}, {"a": "ours\n"}, {"a": Executable("acme\n")}, {"a": Executable("ours\n")}),
    "a link": ({}, {}, {"acme/b": "b", "a": Link("acme/b")}, {"zenith/b": b"b", "a": Link("zenith/b")}),
    "a binary file": ({"a": b"\0acme"}, {"a": b"\0acme"}, {"a": b"\0acme 2"}, {"a": b"\0acme 2"}),
    "an empty file": ({}, {}, {"a": ""}, {"a": b""}),
    "a file becomes a folder": ({"a": "1\n"}, {"a": "1\n"}, {"a": None, "a/b": "2\n"}, {"a/b": b"2\n"}),
    "a folder becomes a link": ({"a/b": "1\n"}, {"a/b": "1\n"}, {"a/b": None, "a": Link("keep")}, {"a": Link("keep")}),
    "a link becomes a folder": ({"a": Link("d"), "d/b": "1"},) * 2
    + ({"a": None, "a/b": "2"}, {"a/b": b"2", "d/b": b"1"}),
    "crlf and latin-1": ({"a": b"\xe9\r\n"},) * 2 + ({"a": b"\xe9\r\nacme\r"}, {"a": b"\xe9\r\nzenith\r"}),
    "odd names": ({}, {}, {f"acme {name}": "x" for name in ODD}, {f"zenith {name}": b"x" for name in ODD}),
}
CONFLICTS = {
    "a binary file": ({"a": b"\0base"}, {"a": b"\0ours"}, {"a": b"\0theirs"}),
    "a link": ({"a": Link("b")}, {"a": Link("c")}, {"a": Link("d")}),
    "a file against a folder": ({}, {"a": "ours\n"}, {"a/b": "theirs\n"}),
    "a link against a folder": ({}, {"a": Link("..")}, {"a/b": "theirs\n"}),
    "a link against a file": ({"a": "1\n"}, {"a": "2\n"}, {"a": Link("keep")}),
    "two renames": ({"a": "text\n"}, {"b": "text\n"}, {"a": None, "c": "text\n"}),
    "a new file in a renamed folder": ({"d/a": "a\n"}, {"d/a": "a\n", "d/new": "n\n"}, {"d/a": None, "e/a": "a\n"}),
    "odd names": tuple(dict.fromkeys(ODD, text) for text in ("1\n", "2\n", "3\n")),
}


def merged(tmp_path, base, ours, theirs):
    upstream, fork = adopt(tmp_path, KEEP | base, KEEP | ours, *RENAME)
    upstream.commit(theirs)
    return fork, fork.state(), fork.syncbot("merge", "--format", "json")


@pytest.mark.parametrize(("base", "ours", "theirs", "expected"), CLEAN.values(), ids=CLEAN)
def test_clean(tmp_path, base, ours, theirs, expected):
    fork, before, run = merged(tmp_path, base, ours, theirs)

    assert (run.status, fork.files()) == (0, KEEP | expected)
    assert fork.syncbot("merge", "--abort").status == 0
    assert fork.state() == before
    assert fork.syncbot("merge", "--commit").status == 0
    assert (fork.files(), fork.git("status", "--porcelain")) == (KEEP | expected, "")


@pytest.mark.parametrize(("base", "ours", "theirs"), CONFLICTS.values(), ids=CONFLICTS)
def test_conflict(tmp_path, base, ours, theirs):
    fork, before, run = merged(tmp_path, base, ours, theirs)

    assert (run.status, "conflict" in run.statuses.values()) == (1, True)
    assert fork.git("ls-files", "--unmerged")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fork", "upstream"]
    assert fork.syncbot("merge", "--continue").status == 1
    assert fork.syncbot("merge", "--abort").status == 0
    assert fork.state() == before


def test_a_binary_conflict_leaves_the_forks_bytes(tmp_path):
    fork, _, _ = merged(tmp_path, *CONFLICTS["a binary file"])

    assert fork.files()["a"] == b"\0ours"


@pytest.mark.parametrize(
    "theirs",
    [
        {"a": Link("/etc")},
        {"a": Link("../out")},
        {"a": Link(".git/config")},
        {"a": Link(".syncbot")},
        {".syncbot/config.yaml": "taken over"},
    ],
    ids=str,
)
def test_what_leads_outside_is_held_back(tmp_path, theirs):
    fork, before, run = merged(tmp_path, {}, {}, theirs)

    assert run.statuses == dict.fromkeys(theirs, "held")
    assert (fork.files(), fork.read(".syncbot/config.yaml").encode()) == (
        KEEP,
        before[3][fork.root / ".syncbot/config.yaml"],
    )


def test_a_link_that_escapes_through_another_is_held_back(tmp_path):
    _, _, run = merged(tmp_path, {}, {}, {"d/up": Link(".."), "a": Link("d/up/../out")})

    assert run.statuses == {"a": "held", "d/up": "added"}


@pytest.mark.parametrize("name", ["..", ".git", ".GIT"])
def test_a_tree_that_git_would_not_check_out_is_held_back(tmp_path, name):
    upstream, fork = adopt(tmp_path, KEEP, KEEP)
    inner = upstream.git("rev-parse", "HEAD^{tree}")
    listing = f"{upstream.git('ls-tree', 'HEAD')}\n040000 tree {inner}\t{name}\n"
    commit = upstream.git("commit-tree", "-p", "HEAD", "-m", "Odd", upstream.git("mktree", stdin=listing.encode()))

    assert fork.syncbot("merge", commit, "--format", "json").statuses == {f"{name}/keep": "held"}


def test_a_submodule_follows_upstream(tmp_path):
    upstream, fork = adopt(tmp_path, KEEP, KEEP, *RENAME)
    for digit in "12":
        upstream.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},acme-lib")
        upstream.git("commit", "--quiet", "--message", "Pin")
        before = fork.state()
        fork.syncbot("merge")
        assert (fork.syncbot("merge", "--abort").status, fork.state()) == (0, before)

        assert fork.syncbot("merge", "--commit").status == 0
        assert fork.git("rev-parse", "HEAD:zenith-lib") == digit * 40


def test_a_fork_with_another_hash_function(tmp_path):
    Repo(tmp_path / "fork", "--object-format=sha256")

    fork, _, run = merged(tmp_path, {"a": "1\n"}, {"a": "2\n"}, {"a": "3\n", "b": "acme\n"})

    assert (run.statuses, fork.read("b")) == ({"a": "conflict", "b": "added"}, "zenith\n")


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="reads /proc")
def test_many_repositories_leave_no_child_and_no_descriptor(clean):
    _, fork = clean
    session.preview(Fork(fork.root))
    held = len(list(Path("/proc/self/fd").iterdir()))

    forks = [Fork(fork.root) for _ in range(200)]
    assert all(each.git.blobs([each.git.text("rev-parse", "HEAD:a.txt")]) for each in forks)

    assert len(list(Path("/proc/self/fd").iterdir())) <= held
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
