"""An upstream may be a URL, or a local repository that is bare, read-only or incomplete."""

import pytest

from syncbot.git.runner import without_credentials
from syncbot.git.upstream import Upstream
from syncbot.system.cache import cache_folder
from tests.repos import Repo, adopt


def test_a_url_is_cached_and_fetched_again_for_a_merge(tmp_path):
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    upstream.git("checkout", "--quiet", "-b", "trunk")
    upstream.commit({"a.txt": "1\n"})
    fork.commit({"a.txt": "1\n"})
    fork.syncbot("init", "--upstream", upstream.root.as_uri(), "--at", "trunk")
    fork.commit()
    upstream.commit({"a.txt": "2\n"})

    assert fork.syncbot("merge", "--commit").status == 0

    assert fork.read("a.txt") == "2\n"
    upstream.root.rename(tmp_path / "gone")
    assert fork.syncbot("explain", "a.txt").status == 0  # the cutoff needs no network
    assert "cannot fetch" in fork.syncbot("merge").err


def test_a_bare_upstream_is_never_written_to_and_may_lack_blobs_that_are_not_needed(tmp_path, monkeypatch):
    base = {"a.txt": "1\n", "big.bin": b"\0big", "old.bin": b"\0old"}
    upstream, fork = adopt(tmp_path, base, {"a.txt": "1\n", "old.bin": b"\0old"})
    oids = [upstream.git("rev-parse", f"HEAD:{name}") for name in ("big.bin", "old.bin")]
    upstream.commit({"a.txt": "2\n", "old.bin": None})
    bare = tmp_path / "bare.git"
    upstream.git("clone", "--quiet", "--bare", "--no-hardlinks", ".", bare)
    for oid in oids:
        (bare / "objects" / oid[:2] / oid[2:]).unlink()
    stamps = {path: path.stat().st_mtime_ns for path in bare.rglob("*")}
    monkeypatch.setenv("SYNCBOT_UPSTREAM", str(bare))

    assert fork.syncbot("merge", "--commit").status == 0

    assert fork.files() == {"a.txt": b"2\n"}
    assert {path: path.stat().st_mtime_ns for path in bare.rglob("*")} == stamps


def test_credentials_reach_no_file_and_no_message(tmp_path, monkeypatch):
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    upstream.commit({"a.txt": "1\n"})
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    for index, prefix in enumerate(["https://me:hunter2@localhost/", "https://localhost/"]):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{index}", f"url.{tmp_path.as_uri()}/.insteadOf")
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{index}", prefix)

    runs = [
        fork.syncbot("init", "--upstream", f"https://me:hunter2@localhost/{name}", "--at", "main")
        for name in ("nonesuch", "upstream")
    ]

    assert [run.status for run in runs] == [2, 0]
    assert "hunter2" not in "".join(run.out + run.err for run in runs)
    stored = [path for root in (fork.root, cache_folder()) for path in root.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"hunter2" in path.read_bytes()]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://token@host/a", "https://host/a"),
        ("https://me:p@ss@host/a@b", "https://host/a@b"),
        ("ssh://git:secret@host/a", "ssh://git@host/a"),
        ("git@host:a/b.git", "git@host:a/b.git"),
    ],
)
def test_without_credentials(url, shown):
    assert without_credentials(url) == shown


def test_squashed_and_merged_prs_and_direct_commits(tmp_path):
    repo = Repo(tmp_path)
    start = repo.commit({"a": "1"})
    repo.commit({"a": "2"}, "Mend #3 (#4)")
    repo.git("checkout", "--quiet", "-b", "topic")
    repo.commit({"b c": "1"}, "Inside the branch")
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #5 from x/topic\n\nAdd b", "topic")
    repo.commit({}, "Nothing")

    commits = Upstream(str(tmp_path), tmp_path).commits(start, repo.head)

    assert [(commit.pr, commit.title, commit.paths) for commit in commits] == [
        (4, "Mend #3", ("a",)),
        (5, "Add b", ("b c",)),
        (None, "Nothing", ()),
    ]
