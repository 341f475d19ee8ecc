"""Files that git is told not to look at, or that the file system cannot show as they are."""

import pytest

from tests.repos import Executable, Link, Repo, adopt

LAYOUTS = [(".syncbot",), ("--sparse-index", ".syncbot"), ("--no-cone", "/.syncbot/*.yaml", "/.syncbot/*/")]


@pytest.fixture
def waiting(tmp_path):
    base = {"lib/limit.txt": "1\n", "lib/clean.txt": "1\n", "lib/gone.txt": "gone\n", "top.txt": "top\n"}
    upstream, fork = adopt(tmp_path, base, base | {"lib/limit.txt": "2\n"})
    upstream.commit({"lib/limit.txt": "3\n", "lib/clean.txt": "2\n", "lib/gone.txt": None, "new/file.txt": "new\n"})
    return fork


def committed(fork):
    paths = fork.git("ls-tree", "-r", "--name-only", "HEAD").split()
    return {path: fork.git("show", f"HEAD:{path}") for path in paths if not path.startswith(".syncbot/")}


RESOLVED = {"lib/limit.txt": "2\n3", "lib/clean.txt": "2", "new/file.txt": "new", "top.txt": "top"}


@pytest.mark.parametrize("options", [(), ("--commit",)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_conflict_outside_a_sparse_checkout_is_written_and_must_be_resolved(waiting, layout, options):
    waiting.git("sparse-checkout", "set", *layout)

    assert waiting.syncbot("merge", *options).status == 1
    assert "<<<<<<<" in waiting.read("lib/limit.txt")
    assert waiting.syncbot("merge", "--continue").status == 1
    waiting.write({"lib/limit.txt": "2\n3\n"})
    run = waiting.syncbot("merge", "--continue", "--format", "json")

    assert (run.status, run.json["dropped"], committed(waiting)) == (0, [], RESOLVED)


@pytest.mark.parametrize("options", [(), ("--commit",)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_abort_leaves_a_sparse_checkout_as_it_was(waiting, layout, options):
    waiting.git("sparse-checkout", "set", *layout)
    before = waiting.state(), waiting.git("ls-files", "-t")
    waiting.syncbot("merge", *options)

    assert waiting.syncbot("merge", "--abort").status == 0

    assert (waiting.state(), waiting.git("ls-files", "-t")) == before
    assert waiting.git("show", "refs/syncbot/aborted:lib/clean.txt") == "2"


def test_markers_that_a_sparse_clone_does_not_show_still_block(waiting, tmp_path):
    waiting.syncbot("merge", "--commit")
    waiting.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("sparse-checkout", "set", ".syncbot")

    assert "add it to the sparse checkout" in clone.syncbot("merge", "--continue").out


@pytest.mark.parametrize("folder", [".syncbot/ledgers", "lib"])
def test_rules_outside_the_sparse_checkout_are_refused(waiting, folder):
    waiting.git("sparse-checkout", "set", folder)

    for command in ["merge"], ["audit", "whole-tree"], ["init", "--upstream", "../upstream", "--at", "HEAD"]:
        assert "git sparse-checkout add .syncbot" in waiting.syncbot(*command).err


def test_a_conflicted_file_that_vanished_is_not_taken_for_an_answer(waiting):
    waiting.syncbot("merge")
    waiting.write({"lib/limit.txt": None})

    assert "lib/limit.txt is missing" in waiting.syncbot("merge", "--continue").out


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
class TestMarkedFiles:
    def test_they_are_merged_and_committed(self, waiting, mark):
        waiting.git("update-index", mark, "lib/limit.txt", "lib/clean.txt", ".syncbot/ledgers/history.yaml")
        waiting.syncbot("merge", "--commit")
        waiting.git("update-index", mark, "lib/limit.txt")
        waiting.write({"lib/limit.txt": "2\n3\n"})

        run = waiting.syncbot("merge", "--continue", "--format", "json")

        assert committed(waiting) == RESOLVED
        assert run.json["new"] in waiting.git("show", "HEAD:.syncbot/ledgers/history.yaml")

    @pytest.mark.parametrize("path", ["lib/clean.txt", "lib/gone.txt", ".syncbot/rules/local.yaml"])
    def test_a_hidden_edit_is_refused(self, waiting, mark, path):
        waiting.git("update-index", mark, path)
        waiting.write({path: waiting.read(path) + "# mine\n"})
        before = waiting.state()

        assert (waiting.syncbot("merge").status, waiting.state()) == (2, before)

    def test_a_hidden_edit_of_a_merged_file_blocks(self, waiting, mark):
        waiting.syncbot("merge")
        waiting.git("update-index", mark, "lib/clean.txt")
        waiting.write({"lib/limit.txt": "2\n3\n", "lib/clean.txt": "mine\n"})

        assert "lib/clean.txt has changes that are not staged" in waiting.syncbot("merge", "--continue").out


def test_a_resolved_file_keeps_its_mode_where_modes_are_not_trusted(tmp_path):
    base = {"was.sh": Executable("1\n"), "becomes.sh": "1\n"}
    upstream, fork = adopt(tmp_path, base, {"was.sh": Executable("2\n"), "becomes.sh": "2\n"})
    upstream.commit({"was.sh": Executable("3\n"), "becomes.sh": Executable("3\n")})
    fork.git("config", "core.fileMode", "false")
    fork.syncbot("merge")
    fork.write({"was.sh": "4\n", "becomes.sh": "4\n"})

    assert fork.syncbot("merge", "--continue").status == 0
    assert fork.git("ls-tree", "--format=%(objectmode)", "HEAD", "was.sh", "becomes.sh").split() == ["100755"] * 2


def test_a_link_stays_a_link_where_the_file_system_has_none(tmp_path):
    upstream, fork = adopt(tmp_path, {"link": Link("a")}, {"link": Link("b")})
    upstream.commit({"link": Link("c")})
    fork.git("config", "core.symlinks", "false")
    fork.write({"link": None})
    fork.git("checkout", "--", "link")
    fork.syncbot("merge")

    assert fork.syncbot("merge", "--continue", "--keep", "link").status == 0
    assert fork.git("ls-tree", "--format=%(objectmode)", "HEAD", "link") == "120000"


def test_a_submodule_that_is_kept_stays(tmp_path):
    def point(repo, digit):
        (repo.root / "sub").mkdir(exist_ok=True)
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},sub")
        repo.git("commit", "--quiet", "--message", "Point")

    upstream, fork = adopt(tmp_path, {"a": "1\n"}, {"a": "1\n"})
    point(upstream, "1")
    fork.syncbot("merge", "--commit")
    point(upstream, "2")
    point(fork, "3")
    fork.syncbot("merge")

    assert fork.syncbot("merge", "--continue", "--keep", "sub").status == 0
    assert fork.git("rev-parse", "HEAD:sub") == "3" * 40


def test_a_line_outside_the_sparse_checkout_is_explained(waiting):
    waiting.git("sparse-checkout", "set", ".syncbot")

    assert waiting.syncbot("explain", "lib/limit.txt:1", "--format", "json").json["text"] == "2"
