"""Laws that must hold on any history. Each seed generates another."""

import random
import shutil

import pytest

from syncbot.system.cache import cache_folder
from tests.repos import Executable, Link, Repo, adopt

pytestmark = pytest.mark.parametrize("seed", range(6))
WORDS = ["acme", "Acme", "ACME_HOME", "--old-size 4", "--gone", "plain", "text", "words"]
RULES = """version: 1
rules:
  - {id: size, kind: flag, reason: r, from: --old-size, to: --size}
  - {id: gone, kind: flag, reason: r, from: --gone, takes: none, drop: true}
"""


def line(rng):
    return f"run {rng.choice(WORDS)} {rng.randrange(10**9)}\n"


def new_path(rng):
    return f"{rng.choice(['', 'acme/', 'lib/acme_io/'])}file{rng.randrange(10**6)}.{rng.choice(['sh', 'txt'])}"


def start(rng, number=6):
    return {new_path(rng): "".join(line(rng) for _ in range(12)) for _ in range(number)}


def change(rng, repo, steps):
    """Edit, add, remove, rename, link or chmod some files, and commit."""
    for _ in range(steps):
        path, data = rng.choice(sorted((name, data) for name, data in repo.files().items() if isinstance(data, bytes)))
        text = data.decode().splitlines(keepends=True)
        at = rng.randrange(len(text))
        text[at : at + rng.randrange(2)] = [line(rng)] * rng.randrange(3)
        edit = {path: "".join(text)}
        others = [start(rng, 1), {path: None} | start(rng, 1), {path: None, new_path(rng): data}]
        others += [{path: Executable(data.decode())} | start(rng, 1), {f"link{rng.randrange(99)}": Link(path)}]
        repo.write(rng.choice([edit] * 5 + others))
    return repo.commit()


def mirror(fork, revision, folder):
    assert fork.syncbot("translate", revision, "--out", folder).status == 0
    return Repo(folder).files()


@pytest.fixture
def rng(seed):
    return random.Random(seed)


@pytest.fixture
def pair(rng, tmp_path):
    """A fork that equals its mirror."""
    upstream, fork = adopt(tmp_path, start(rng), {}, "--rename", "acme=zenith", rules=RULES)
    fork.commit(mirror(fork, "HEAD", tmp_path / "first"))
    return upstream, fork


def test_with_no_rules_the_merge_is_gits_own(rng, tmp_path):
    upstream = Repo(tmp_path / "upstream")
    cutoff = upstream.commit(start(rng))
    upstream.git("clone", "--quiet", ".", tmp_path / "fork")
    fork = Repo(tmp_path / "fork")
    fork.syncbot("init", "--upstream", upstream.root, "--at", cutoff)
    change(rng, fork, 8)
    change(rng, upstream, 8)
    plain = Repo(shutil.copytree(fork.root, tmp_path / "plain", symlinks=True))
    plain.git("fetch", "--quiet")
    plain.git("-c", "alias.try=!git -c merge.conflictStyle=diff3 merge --no-commit origin/main; true", "try")

    fork.syncbot("merge", "--without", "all")

    def entries(repo):
        return [entry for entry in repo.git("ls-files", "--stage").splitlines() if ".syncbot/" not in entry]

    assert entries(fork) == entries(plain)


def test_a_fork_that_equals_its_mirror_still_does(rng, pair, tmp_path):
    upstream, fork = pair
    for turn in range(2):
        change(rng, upstream, 6)

        fork.syncbot("merge")

        assert fork.syncbot("merge", "--continue").status == 0
        assert fork.files() == mirror(fork, "HEAD", tmp_path / f"mirror{turn}")


def test_one_merge_equals_two(rng, pair, tmp_path):
    upstream, fork = pair
    for _ in range(20):  # until a history is clean both ways
        attempt = tmp_path / f"attempt{rng.random()}"
        once = Repo(shutil.copytree(fork.root, attempt / "once", symlinks=True))
        change(rng, once, 2)
        twice = Repo(shutil.copytree(once.root, attempt / "twice", symlinks=True))
        first = upstream.head
        middle, last = change(rng, upstream, 2), change(rng, upstream, 2)
        merges = ((once, last), (twice, middle), (twice, last))
        if all(
            repo.syncbot("merge", end, "--commit", "--format", "json").json["state"] == "finished"
            for repo, end in merges
        ):
            assert once.files() == twice.files()
            return
        upstream.git("reset", "--hard", first)
    pytest.fail("no clean history was generated")


def test_abort_restores_every_byte_and_a_warm_or_damaged_cache_changes_nothing(rng, pair):
    upstream, fork = pair
    change(rng, fork, 8)
    change(rng, upstream, 8)
    before, results = fork.state(), []
    shutil.rmtree(cache_folder())

    for is_damaged in (False, False, True):
        for file in cache_folder().glob("*.sqlite") if is_damaged else ():
            file.write_bytes(rng.randbytes(4096))
        results.append((fork.syncbot("merge", "--format", "json").json, fork.state()))
        assert fork.syncbot("merge", "--abort").status == 0
        assert fork.state() == before

    assert results[0] == results[1] == results[2]
