"""A real syncbot process is killed at each step that changes the fork, or runs out of room, and is then recovered."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.git.runner import Git
from syncbot.ledgers.history import History
from tests.repos import Repo

# Stands in for git. It counts the moments before and after each command that writes, and at the chosen one kills
# the process group, which holds only the syncbot that the test started.
SHIM = """#!/bin/bash
moment() { echo >>"$MOMENTS"; if [ "$(wc -l <"$MOMENTS")" -eq "$KILL_AT" ]; then kill -9 0; fi; }
case " $* " in
  *" read-tree -m"* | *" --dry-run "* | *" commit "* | *" update-ref "* | *" checkout-index "* | *" --index-info "*)
    if [[ ${GIT_INDEX_FILE:-$PWD/.git/} == */.git/* ]]; then
      moment; {git} "$@"; status=$?; moment; exit $status
    fi ;;
esac
exec {git} "$@"
"""


def run(fork, *args, environment=None, **options):
    command = [sys.executable, "-m", "syncbot", "merge", *args]
    env = os.environ | (environment or {})
    return subprocess.run(command, cwd=fork.root, env=env, capture_output=True, start_new_session=True, **options)


def killed_copies(fork, tmp_path, *args):
    """Copies of the fork, in each of which the command was killed one moment later."""
    shim = tmp_path / "bin" / "git"
    shim.parent.mkdir()
    shim.write_text(SHIM.replace("{git}", shutil.which("git")))
    shim.chmod(0o755)
    for moment in itertools.count(1):
        copy = Repo(shutil.copytree(fork.root, tmp_path / f"copy-{moment}", symlinks=True))
        environment = {"KILL_AT": str(moment), "MOMENTS": str(tmp_path / f"moments-{moment}")}
        done = run(copy, *args, environment=environment | {"PATH": f"{shim.parent}{os.pathsep}{os.environ['PATH']}"})
        if done.returncode != -signal.SIGKILL:
            assert moment > 4, done.stderr
            return
        yield copy


def twin(repo):
    return Repo(shutil.copytree(repo.root, f"{repo.root}-twin", symlinks=True))


def assert_as_before(repo, start, files):
    assert (repo.head, repo.files(), repo.git("status", "--porcelain")) == (start, files, "")
    assert not (repo.root / ".git/index.lock").exists()


def finish(repo):
    """As a person would: go on, resolve the conflict, go on."""
    if repo.syncbot("merge", "--continue").status == 2:
        repo.syncbot("merge")
    repo.write({"zenith/a.py": "LIMIT = 4\n"})
    return repo.syncbot("merge", "--continue").status


def assert_finished(repo, upstream):
    assert repo.files() == {
        "zenith/a.py": b"LIMIT = 4\n",
        "notes.txt": b"zenith 2\n",
        "still.txt": b"still\n",
        "docs/new.txt": b"new\n",
    }
    assert [sync.cutoff for sync in Fork(repo.root).ledgers.read(History).syncs[1:]] == [upstream.head]
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("options", [(), ("--commit",)], ids=["staged", "committed"])
def test_killed_while_merging(conflicting, tmp_path, options):
    upstream, fork = conflicting
    for copy in killed_copies(fork, tmp_path, *options):
        other = twin(copy)
        copy.syncbot("merge", "--abort")
        assert_as_before(copy, fork.head, fork.files())
        assert finish(other) == 0
        assert_finished(other, upstream)


@pytest.mark.parametrize("options", [(), ("--commit",)], ids=["staged", "committed"])
def test_killed_while_finishing(conflicting, tmp_path, options):
    upstream, fork = conflicting
    start, files = fork.head, fork.files()
    fork.syncbot("merge", *options)
    fork.write({"zenith/a.py": "LIMIT = 4\n"})
    for copy in killed_copies(fork, tmp_path, "--continue"):
        other = twin(copy)
        assert copy.syncbot("merge", "--continue").status == 0
        assert_finished(copy, upstream)
        assert other.syncbot("merge", "--abort").status == 0
        assert_as_before(other, start, files)


def test_killed_while_aborting(conflicting, tmp_path):
    _, fork = conflicting
    start, files = fork.head, fork.files()
    fork.syncbot("merge", "--commit")
    fork.write({"zenith/a.py": "MY WORK\n"})
    for copy in killed_copies(fork, tmp_path, "--abort"):
        assert copy.syncbot("merge", "--abort").status == 0
        assert_as_before(copy, start, files)
        assert copy.git("show", "refs/syncbot/aborted:zenith/a.py") == "MY WORK"


def test_killed_between_two_files_of_the_checkout(conflicting):
    _, fork = conflicting
    start, files = fork.commit({".gitattributes": "notes.txt filter=fatal\n"}), fork.files()
    killer = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "filter.fatal.smudge", "GIT_CONFIG_VALUE_0": "kill -9 0"}

    assert run(fork, environment=killer).returncode == -signal.SIGKILL

    assert "docs/new.txt" in fork.files()
    assert "interrupted" in fork.syncbot("status").out
    assert fork.syncbot("merge", "--abort").status == 0
    assert_as_before(fork, start, files)


@pytest.mark.parametrize("room", [0, 300, 2_000, 100_000])
def test_out_of_room(conflicting, room):
    upstream, fork = conflicting
    upstream.commit({"large.txt": "x\n" * 200_000})
    start, files = fork.head, fork.files()

    done = run(fork, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))

    assert (done.returncode, b"Traceback" in done.stderr, b"\nfix: " in done.stderr) == (2, False, True)
    fork.syncbot("merge", "--abort")
    assert_as_before(fork, start, files)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(("commit", "is_full"), [("HEAD", True), ("no-such-commit", False)])
def test_a_full_disk_is_named_in_the_fix(conflicting, commit, is_full):
    _, fork = conflicting
    with pytest.raises(SyncbotError) as raised:
        Git(fork.root).run("archive", "--output=/dev/full", commit)
    assert ("disk space" in raised.value.fix) == is_full
