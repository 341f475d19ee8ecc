import pytest

from tests.learn.ported import PROJECT, module, page, ported
from tests.repos import Repo

STEPS = [
    PROJECT | {"notes.md": page("old")},
    {"tadpole/warm.py": module("warm")},
    {"notes.md": page("old", 6)},
    {"tadpole/load.py": module("load") + "LIMIT = TADPOLE_LIMIT\n"},
    {"blog/a.md": page("blog")},
    {"notes.md": page("old", 6) + page("later", 30)},
    {"tadpole/save.py": module("save") + "RETRIES = 3\n"},
]


def upto(step):
    return {path: text for files in STEPS[: step + 1] for path, text in files.items()}


@pytest.fixture
def history(tmp_path):
    upstream = Repo(tmp_path / "upstream")
    return upstream, [upstream.commit(files, f"Step {number}") for number, files in enumerate(STEPS)]


def init(tmp_path, upstream, files, *options):
    fork = Repo(tmp_path / "fork")
    if files:
        fork.commit(files)
    return fork, fork.syncbot("init", "--upstream", upstream.root, *options)


@pytest.mark.parametrize("step", range(len(STEPS)))
def test_each_commit_is_found_with_no_rename_given(tmp_path, history, step):
    upstream, commits = history
    fork, run = init(tmp_path, upstream, ported(upto(step)) | {"own.md": page("own")}, "--format", "json")
    assert (run.json["cutoff"], run.json["rules"]) == (commits[step], 0)
    assert run.json["fit"]["later"] == len(STEPS) - 1 - step
    assert commits[step] in fork.read(".syncbot/ledgers/history.yaml")


def test_a_small_pick_from_later_does_not_move_the_cutoff(tmp_path, history):
    upstream, commits = history
    _, run = init(tmp_path, upstream, ported(upto(3) | STEPS[6]), "--rename", "tadpole=newt", "--format", "json")
    assert run.json["cutoff"] == commits[3]


def test_commits_before_the_cutoff_that_the_fork_lacks_are_named(tmp_path, history):
    upstream, commits = history
    _, run = init(tmp_path, upstream, ported(upto(3) | STEPS[5]))
    assert f"The cutoff is {commits[5][:9]}" in run.out
    lacking = run.out.partition("seems to lack")[2]
    assert "Step 4" in lacking
    assert "Step 3" not in lacking


def test_of_equal_fits_the_earliest_is_taken(tmp_path, history):
    upstream, commits = history
    empty = upstream.commit()
    _, run = init(tmp_path, upstream, ported(upto(6)), "--format", "json")
    assert (run.json["cutoff"], run.json["fit"]["ties"]) == (commits[6], [empty])


@pytest.mark.parametrize(("files", "cause"), [({"main.c": "int x;\n"}, "resembles the fork"), ({}, "has no commit")])
def test_with_nothing_to_fit_init_asks_for_the_cutoff(tmp_path, history, files, cause):
    fork, run = init(tmp_path, history[0], files)
    assert (run.status, (fork.root / ".syncbot").exists()) == (2, False)
    assert cause in run.err
    assert "--at REV" in run.err
