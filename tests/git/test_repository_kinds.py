"""Object formats, ref formats, bare repositories, and default branches that change."""

import pytest

from tests.repos import Repo


def by_url(tmp_path, upstream_options=(), fork_options=()):
    upstream, fork = Repo(tmp_path / "upstream", *upstream_options), Repo(tmp_path / "fork", *fork_options)
    upstream.commit({"a.txt": "1\n", "b.txt": "1\n"})
    fork.commit({"a.txt": "2\n", "b.txt": "1\n"})
    run = fork.syncbot("init", "--upstream", upstream.root.as_uri(), "--at", "HEAD")
    assert run.status == 0, run.err
    fork.commit()
    return upstream, fork


def sync_with_a_conflict(upstream, fork):
    upstream.commit({"a.txt": "3\n", "b.txt": None, "c.txt": "new\n"})
    assert [fork.syncbot("merge", *options).status for options in ((), ("--abort",), ("--commit",))] == [1, 0, 1]
    fork.write({"a.txt": "3\n"})
    assert fork.syncbot("merge", "--continue").status == 0
    assert fork.files() == upstream.files()
    assert fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"] == []


@pytest.mark.parametrize("formats", [("sha256", "sha256"), ("sha256", "sha1"), ("sha1", "sha256")])
def test_any_two_object_formats(tmp_path, formats):
    sync_with_a_conflict(*by_url(tmp_path, *([f"--object-format={each}"] for each in formats)))


def test_a_submodule_cannot_cross_object_formats(tmp_path):
    upstream, fork = by_url(tmp_path, ["--object-format=sha256"])
    upstream.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 64},sub")
    upstream.git("commit", "--quiet", "--message", "Add a submodule")

    assert "the submodule sub cannot be stored" in fork.syncbot("merge").err


@pytest.fixture
def reftable(tmp_path, git_with_reftable):
    options = ["--ref-format=reftable"]
    return by_url(tmp_path, options, options)


def test_reftable(reftable):
    sync_with_a_conflict(*reftable)


def test_a_revert_in_progress_is_seen_under_reftable(reftable):
    upstream, fork = reftable
    upstream.commit({"c.txt": "1\n"})
    fork.git("update-ref", "REVERT_HEAD", "HEAD")

    assert "a git revert is in progress" in fork.syncbot("merge").err


@pytest.mark.parametrize("change", [("switch", "-c", "trunk"), ("branch", "-m", "trunk"), ("switch", "--detach")])
def test_a_new_default_branch_is_followed(tmp_path, change):
    upstream, fork = by_url(tmp_path)
    upstream.git(*change)
    upstream.commit({"c.txt": "new\n"})

    assert (fork.syncbot("merge").status, fork.read("c.txt")) == (0, "new\n")


def test_a_default_branch_that_is_gone_names_the_others(tmp_path):
    upstream, fork = by_url(tmp_path)
    upstream.git("symbolic-ref", "HEAD", "refs/heads/gone")

    assert "no default branch; its branches are: main" in fork.syncbot("merge").err


def test_only_a_bare_repository_that_came_with_a_clone_falls_under_safe_bare_repository(tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[safe]\nbareRepository = explicit\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    upstream, fork = by_url(tmp_path)
    assert fork.syncbot("status").status == 0
    for folder in (tmp_path, fork.root):
        upstream.git("clone", "--quiet", "--bare", ".", folder / "bare.git")
    fork.commit()

    for folder, status in (tmp_path, 0), (fork.root, 2):
        monkeypatch.setenv("SYNCBOT_UPSTREAM", str(folder / "bare.git"))
        assert fork.syncbot("status").status == status


@pytest.fixture
def following_main(tmp_path):
    upstream, fork = by_url(tmp_path)
    config = ".syncbot/config.yaml"
    fork.commit({config: fork.read(config).replace("upstream:\n", "upstream:\n  branch: main\n")})
    return upstream, fork


def test_a_tag_does_not_hide_the_branch_of_its_name(following_main):
    upstream, fork = following_main
    upstream.git("tag", "main")
    upstream.commit({"c.txt": "new\n"})

    assert (fork.syncbot("merge").status, fork.read("c.txt")) == (0, "new\n")


def test_a_named_branch_that_was_renamed_is_refused(following_main):
    upstream, fork = following_main
    upstream.git("branch", "-m", "trunk")

    assert "no branch main; its branches are: trunk" in fork.syncbot("merge").err
