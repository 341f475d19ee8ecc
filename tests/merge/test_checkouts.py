"""Whatever state a working copy can be in."""

import os
import subprocess
import sys

import pytest

from syncbot.git.locks import exclusive
from syncbot.git.runner import Git
from tests.repos import Repo, adopt, syncbot

MERGED = {"a.txt": b"zenith 2\n", "docs/new.txt": b"new\n"}


def test_a_linked_work_tree(clean, tmp_path):
    _, fork = clean
    fork.git("worktree", "add", "--quiet", tmp_path / "linked")
    before, linked = fork.state(), Repo(tmp_path / "linked")

    assert linked.syncbot("merge", "--commit").status == 0

    assert (linked.files(), fork.state()) == (MERGED, before)


def test_a_fork_that_is_a_submodule(clean, tmp_path):
    outer = Repo(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", clean[1].root, "inner")

    assert syncbot("--repo", "inner", "merge", "--commit", cwd=outer.root).status == 0
    assert Repo(outer.root / "inner").files() == MERGED


def test_from_a_subfolder_on_a_detached_head_with_untracked_files(clean):
    _, fork = clean
    fork.git("checkout", "--quiet", "--detach")
    fork.write({"docs/mine.txt": "mine\n"})

    assert syncbot("merge", "--commit", cwd=fork.root / "docs").status == 0

    assert fork.files() == MERGED | {"docs/mine.txt": b"mine\n"}
    assert fork.git("status", "--porcelain") == "?? docs/mine.txt"


def test_inside_a_git_hook(clean, monkeypatch):
    _, fork = clean
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(fork.root / ".git"))
        hook.setenv("GIT_INDEX_FILE", ".git/index")
        hook.setenv("GIT_WORK_TREE", ".")
        assert fork.syncbot("merge", "--commit").status == 0

    assert fork.files() == MERGED


def test_with_no_identity(clean, monkeypatch):
    _, fork = clean
    fork.git("config", "user.useConfigOnly", "true")
    for name in [name for name in os.environ if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER"))]:
        monkeypatch.delenv(name)

    assert fork.syncbot("merge", "--commit").status == 0
    assert fork.git("log", "-1", "--format=%an") == "syncbot"


@pytest.mark.parametrize(
    "setting",
    [
        "merge.conflictStyle=merge",
        "diff.noprefix=true",
        "color.ui=always",
        "core.splitIndex=true",
        "log.showSignature=true",
    ],
)
def test_a_users_git_settings_change_nothing(conflicting, setting):
    upstream, fork = conflicting
    plain = fork.syncbot("merge", "--dry-run", "--format", "json").json["files"]
    for repo in (upstream, fork):
        repo.git("config", *setting.split("="))

    assert fork.syncbot("merge", "--format", "json").json["files"] == plain
    assert fork.syncbot("merge", "--abort").status == 0


def test_autocrlf_checks_out_crlf_and_commits_lf(conflicting):
    _, fork = conflicting
    fork.git("config", "core.autocrlf", "true")
    fork.syncbot("merge")

    assert fork.read("notes.txt") == "zenith 2\r\n"
    assert fork.syncbot("merge", "--continue").status == 1
    fork.write({"zenith/a.py": "LIMIT = 4\r\n"})
    assert fork.syncbot("merge", "--continue").status == 0
    assert Git(fork.root).run("show", "HEAD:zenith/a.py") == b"LIMIT = 4\n"


def test_the_forks_merge_attributes_count(tmp_path):
    attributes = {".gitattributes": "log.txt merge=union\nwide.txt conflict-marker-size=12\n"}
    upstream, fork = adopt(
        tmp_path, {"log.txt": "0\n", "wide.txt": "0\n"}, {"log.txt": "0\n1\n", "wide.txt": "1\n"} | attributes
    )
    upstream.commit({"log.txt": "0\n2\n", "wide.txt": "2\n"})

    assert fork.syncbot("merge", "--format", "json").statuses == {"log.txt": "merged", "wide.txt": "conflict"}
    assert fork.read("log.txt") == "0\n1\n2\n"
    assert "wide.txt:1 still has conflict markers" in fork.syncbot("merge", "--continue").out


def test_a_sparse_checkout(clean):
    _, fork = clean
    fork.git("sparse-checkout", "set", ".syncbot")

    assert fork.syncbot("merge", "--commit").status == 0
    assert fork.git("show", "HEAD:docs/new.txt") == "new"


def test_an_ascii_locale(tmp_path):
    upstream, fork = adopt(tmp_path, {"中文.txt": "1\n"}, {"中文.txt": "2\n"})
    upstream.commit({"中文.txt": "3\n", "é.txt": "new\n"}, "Ändern")
    before = fork.state()
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    for options, status in ([], 1), (["--continue"], 1), (["--abort"], 0):
        command = [sys.executable, "-m", "syncbot", "merge", *options]
        done = subprocess.run(command, cwd=fork.root, env=environment, capture_output=True)
        assert (done.returncode, done.stderr) == (status, b"")
    assert fork.state() == before


def test_a_second_syncbot_is_refused(clean):
    _, fork = clean

    with exclusive(Git(fork.root)):
        run = fork.syncbot("merge")

    assert (run.status, "another syncbot" in run.err) == (2, True)


def test_gits_own_lock_is_respected(clean):
    _, fork = clean
    (fork.root / ".git/index.lock").touch()

    assert "another git command" in fork.syncbot("merge").err
    assert (fork.root / ".git/index.lock").exists()
