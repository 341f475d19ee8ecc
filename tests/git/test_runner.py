from functools import partial

from syncbot.git.runner import Git
from syncbot.system.parallel import in_threads
from tests.repos import Repo


def test_no_thread_runs_git_in_the_repository_of_a_hook(tmp_path, monkeypatch):
    hooked, other = Repo(tmp_path / "hooked"), Repo(tmp_path / "other")
    monkeypatch.setenv("GIT_DIR", str(hooked.root / ".git"))
    ask = partial(Git(other.root).text, "rev-parse", "--absolute-git-dir")

    assert set(in_threads(*[ask] * 200)) == {str(other.root / ".git")}


def test_scratch_objects_are_gone_afterwards(tmp_path):
    git = Git(Repo(tmp_path).root)
    with git.scratch() as scratch:
        scratch.write_blobs([b"packed"])
        loose = scratch.text("hash-object", "-w", "--stdin", stdin=b"loose")
        folder = scratch.private_path("objects")
        assert scratch.missing([loose, git.blob_id(b"packed")]) == set()

    assert not folder.exists()
    assert git.missing([loose, git.blob_id(b"packed")]) == {loose, git.blob_id(b"packed")}
