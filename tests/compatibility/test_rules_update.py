"""A fork that a release adopted, or started on the runtime, gets today's packs from `rules update`."""

import shutil

import pytest

from syncbot.fork import Fork
from syncbot.rules.packs import earlier_editions
from tests.compatibility.releases import RELEASES
from tests.repos import Repo, syncbot

PACK = ".syncbot/rules/1-sglang-vllm"
each_release = pytest.mark.parametrize("release", RELEASES)


def own_files(fork):
    """What a profile decides. The history and the config have dates and paths."""
    files = (fork.root / ".syncbot").glob("[rl]*/**/*.yaml")
    return {path.relative_to(fork.root): path.read_bytes() for path in files if path.name != "history.yaml"}


def assert_same(fork, today):
    assert own_files(fork) == own_files(today)
    assert (fork.read(".syncbot/packs.json"), Fork(fork.root).config) == (
        today.read(".syncbot/packs.json"),
        Fork(today.root).config,
    )
    assert Fork(fork.root).mirror().read() == Fork(today.root).mirror().read()


def update(fork):
    run = fork.syncbot("rules", "update", "--format", "json")
    assert (run.status, run.json["state"]) == (0, "staged"), run.out
    return run.json


@each_release
def test_the_packs_of_each_release_are_shipped(release, states_of, tmp_path):
    fork = states_of(release, "shipped").restore("adopted", tmp_path)
    packs = {name: data for name, data in Fork(fork.root).rules.files.items() if "/" in name}

    assert packs in [each.pack_files(["sglang-vllm", "slime-vime"]) for each in earlier_editions()]


@each_release
def test_an_adopted_fork_becomes_what_init_gives_today(release, states_of, tmp_path):
    fork = states_of(release, "shipped").restore("adopted", tmp_path / "old")
    today = states_of(release, "shipped").restore("ported", tmp_path / "new")
    today.syncbot("init", "--upstream", "../upstream", "--at", "v1", "--profile", "slime-vime")

    update(fork)

    assert_same(fork, today)


@each_release
def test_a_fork_on_the_runtime_becomes_what_init_gives_today(release, states_of, tmp_path):
    fork = states_of(release, "shipped").restore("started", tmp_path / "old")
    shutil.copytree(tmp_path / "old/upstream", tmp_path / "new/upstream")
    today = Repo(tmp_path / "new/fork")
    syncbot("init", "--runtime", "--upstream", "../upstream", "--at", "v1", "--profile", "slime", cwd=today.root)

    assert update(fork)["needs_the_runtime"]
    fork.commit()
    assert fork.syncbot("merge", "v1", "--commit").status == 0

    assert_same(fork, today)
    assert (fork.files(), fork.read(".syncbot/runtime.json")) == (today.files(), today.read(".syncbot/runtime.json"))


@each_release
@pytest.mark.parametrize("history", ["whole", "squashed"])
def test_edits_are_kept_even_if_they_are_in_the_first_commit(release, history, states_of, tmp_path):
    fork = states_of(release, "shipped").restore("adopted", tmp_path)
    paths, gaps = ".syncbot/rules/2-slime-vime/paths.yaml", ".syncbot/ledgers/gaps.yaml"
    if history == "squashed":
        fork.git("checkout", "--orphan", "squashed")
    edits = {
        paths: ("It builds SGLang from source.", "We have no conda."),
        f"{PACK}/flags.yaml": ("  - id: prefill-chunk\n", "  # Measure this.\n  - id: prefill-chunk\n"),
        ".syncbot/rules/local.yaml": ("disable: []", "disable: [other-hardware]"),
        gaps: ("  - id: G1\n", "  - id: G1\n    evidence: [We have seen it.]\n"),
    }
    fork.commit({path: fork.read(path).replace(*edit) for path, edit in edits.items()})

    report = update(fork)

    assert [each["id"] for each in report["kept"]] == ["conda-build", "other-hardware"]
    texts = b"".join(own_files(fork).values()).decode()
    assert [edit for _, edit in edits.values() if edit not in texts] == []
    assert Fork(fork.root).rules.get("prefill-chunk").unless
    assert "dangling-reference" not in fork.syncbot("ledger", "check", "--format", "json").out
