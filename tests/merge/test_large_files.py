"""Git LFS. The fork's LFS server is a folder that does not exist, so any download would fail the checkout."""

import shutil

import pytest

from tests.merge.test_rule_changes import RULES, rules
from tests.repos import adopt

pytestmark = pytest.mark.usefixtures("git_with_lfs")

TRACKED = {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"}


@pytest.fixture
def pair(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": "1\n"}, {"a.txt": "1\n"}, "--rename", "size=length")
    for repo in (upstream, fork):
        repo.git("lfs", "install", "--local", "--skip-repo")
    fork.git("config", "lfs.url", (tmp_path / "nowhere").as_uri())
    upstream.commit(TRACKED | {"model.bin": b"\0one"})
    return upstream, fork


def reasons(fork):
    run = fork.syncbot("merge", "--commit", "--format", "json")
    assert run.status == 0, run.err
    return [f"{notice['path']}: {notice['reason']}" for notice in run.json["notices"]]


def test_the_pointer_is_not_translated_and_its_content_comes_along(pair):
    upstream, fork = pair

    assert reasons(fork) == []

    assert fork.git("show", "HEAD:model.bin") == upstream.git("show", "HEAD:model.bin")
    assert (fork.read("model.bin"), fork.git("status", "--porcelain")) == ("\0one", "")
    assert fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"] == []


def test_content_that_upstreams_clone_lacks_is_named(pair):
    upstream, fork = pair
    shutil.rmtree(upstream.root / ".git/lfs/objects")

    [reason] = reasons(fork)

    assert reason.startswith("model.bin: Only its LFS pointer")
    assert fork.git("status", "--porcelain") == ""


def test_a_pointer_that_the_fork_does_not_track_is_named(pair):
    _, fork = pair
    fork.commit({RULES: rules("kind: own, scope: .gitattributes")})

    [reason] = reasons(fork)

    assert "git lfs track" in reason


def test_both_sides_of_a_conflict_are_at_hand_and_abort_restores_the_content(pair):
    upstream, fork = pair
    fork.syncbot("merge", "--commit")
    fork.commit({"model.bin": b"\0ours"})
    upstream.commit({"model.bin": b"\0theirs"})

    assert fork.syncbot("merge").status == 1
    fork.git("checkout", "--theirs", "model.bin")
    assert fork.read("model.bin") == "\0theirs"
    fork.syncbot("merge", "--abort")
    assert (fork.read("model.bin"), fork.git("status", "--porcelain")) == ("\0ours", "")
