"""The life of a merge: dry run, staging, the mechanical commit, continuing and aborting."""

import pytest

from syncbot.fork.repository import Fork
from tests.repos import Repo, adopt


def cutoff(fork):
    return Fork(fork.root).cutoff


def resolve(fork):
    fork.write({"zenith/a.py": "LIMIT = 4\n"})
    fork.git("add", "zenith/a.py")


def test_a_dry_run_reports_the_same_and_writes_nothing(conflicting):
    _, fork = conflicting
    before = fork.state(), fork.git("count-objects", "-v")

    dry = fork.syncbot("merge", "--dry-run", "--format", "json")

    assert dry.status == 1
    assert (fork.state(), fork.git("count-objects", "-v")) == before
    assert dry.json["files"] == fork.syncbot("merge", "--format", "json").json["files"]


def test_conflicts_are_in_the_index_with_translated_sides_and_readable_labels(conflicting):
    upstream, fork = conflicting

    fork.syncbot("merge")

    assert [fork.git("show", f":{stage}:zenith/a.py") for stage in (1, 2, 3)] == ["LIMIT = 1", "LIMIT = 2", "LIMIT = 3"]
    assert f">>>>>>> upstream {upstream.head[:9]} (theirs)\n" in fork.read("zenith/a.py")


def test_continue_refuses_markers_even_when_staged_then_advances_the_cutoff(conflicting):
    upstream, fork = conflicting
    old, start = cutoff(fork), fork.head
    fork.syncbot("merge")
    fork.git("add", "zenith/a.py")

    refused = fork.syncbot("merge", "--continue")

    assert (refused.status, cutoff(fork), fork.head) == (1, old, start)
    assert "zenith/a.py:1 still has conflict markers" in refused.out
    resolve(fork)
    assert fork.syncbot("merge", "--continue").status == 0
    assert cutoff(fork) == upstream.head
    assert fork.git("log", "-1", "--format=%(trailers:key=Syncbot-Cutoff,valueonly)") == upstream.head
    assert fork.git("status", "--porcelain") == ""
    assert fork.syncbot("merge", "--format", "json").json["state"] == "up-to-date"


def test_continue_refuses_a_resolution_that_does_not_parse(conflicting):
    _, fork = conflicting
    fork.syncbot("merge")
    fork.write({"zenith/a.py": "LIMIT = (2\nLIMIT = 3\n"})

    assert "does not parse" in fork.syncbot("merge", "--continue").out


def test_continue_refuses_to_leave_an_unstaged_edit_out(clean):
    _, fork = clean
    fork.syncbot("merge")
    fork.write({"a.txt": "edited\n"})

    run = fork.syncbot("merge", "--continue")

    assert (run.status, "a.txt has changes that are not staged" in run.out) == (1, True)


def test_the_mechanical_commit_has_markers_and_can_be_finished_in_another_clone(conflicting, tmp_path):
    upstream, fork = conflicting
    old = cutoff(fork)

    assert fork.syncbot("merge", "--commit").status == 1

    assert "<<<<<<<" in fork.git("show", "HEAD:zenith/a.py")
    assert (cutoff(fork), fork.git("status", "--porcelain")) == (old, "")
    fork.git("clone", "--quiet", ".", tmp_path / "other")
    other = Repo(tmp_path / "other")
    assert other.syncbot("merge", "--continue").status == 1
    resolve(other)
    assert other.syncbot("merge", "--continue").status == 0
    assert cutoff(other) == upstream.head
    assert not (other.root / ".syncbot/merge.json").exists()


def test_a_conflict_without_markers_outlives_the_mechanical_commit(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": "a\n", "b.txt": "b\n"}, {"a.txt": "ours\n", "b.txt": "b\n"})
    upstream.commit({"a.txt": None})
    fork.syncbot("merge", "--commit")
    fork.git("clone", "--quiet", ".", tmp_path / "other")
    other = Repo(tmp_path / "other")

    assert "a.txt is still in conflict" in fork.syncbot("merge", "--continue").out
    assert "--keep a.txt" in other.syncbot("merge", "--continue").out
    assert other.syncbot("merge", "--continue", "--keep", "a.txt").status == 0
    fork.git("rm", "--quiet", "a.txt")
    assert fork.syncbot("merge", "--continue").status == 0


def test_commit_finishes_a_clean_merge_in_one_commit(clean):
    upstream, fork = clean
    start = fork.head

    assert fork.syncbot("merge", "--commit").status == 0

    assert (cutoff(fork), fork.git("rev-parse", "HEAD^")) == (upstream.head, start)


@pytest.mark.parametrize("options", [(), ("--commit",)])
def test_abort_restores_the_fork_keeps_other_edits_and_saves_the_work(conflicting, options):
    _, fork = conflicting
    before = fork.state()
    fork.syncbot("merge", *options)
    fork.write({"zenith/a.py": "HALF DONE\n", "still.txt": "unrelated\n"})

    assert fork.syncbot("merge", "--abort").status == 0

    assert fork.read("still.txt") == "unrelated\n"
    fork.write({"still.txt": "still\n"})
    assert fork.state() == before
    assert not (fork.root / "docs").exists()
    assert fork.git("show", "refs/syncbot/aborted:zenith/a.py") == "HALF DONE"


def test_abort_refuses_to_drop_later_commits(conflicting):
    _, fork = conflicting
    fork.syncbot("merge", "--commit")
    head = fork.commit({"mine.txt": "mine\n"})

    run = fork.syncbot("merge", "--abort")

    assert (run.status, fork.head) == (2, head)


def test_a_merge_that_git_threw_away_cannot_be_continued(clean):
    _, fork = clean
    old = cutoff(fork)
    fork.syncbot("merge")
    fork.git("reset", "--hard")

    run = fork.syncbot("merge", "--continue")

    assert (run.status, "no merge is in progress" in run.err, cutoff(fork)) == (2, True, old)


def test_a_range_that_skips_commits_leaves_the_cutoff_and_they_come_later(clean):
    upstream, fork = clean
    old, skipped = cutoff(fork), upstream.head
    upstream.commit({"b.txt": "b\n"})

    fork.syncbot("merge", f"{skipped}..HEAD", "--commit")

    assert (cutoff(fork), fork.read("a.txt"), fork.read("b.txt")) == (old, "zenith\n", "b\n")
    assert fork.syncbot("merge", "upstream-range", "--commit").status == 0
    assert (cutoff(fork), fork.read("a.txt")) == (upstream.head, "zenith 2\n")


def test_a_hook_that_refuses_leaves_the_merge_in_progress(clean):
    _, fork = clean
    old, hook = cutoff(fork), fork.root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho not today >&2\nexit 1\n")
    hook.chmod(0o755)
    fork.syncbot("merge")
    staged = fork.state()

    run = fork.syncbot("merge", "--continue")

    assert (run.status, "not today" in run.err, cutoff(fork)) == (2, True, old)
    assert fork.state() == staged
    hook.unlink()
    assert fork.syncbot("merge", "--continue").status == 0


def test_status_follows_a_merge(conflicting):
    upstream, fork = conflicting

    waiting = fork.syncbot("status", "--format", "json").json
    fork.syncbot("merge")
    during = fork.syncbot("status", "--format", "json").json

    assert [(each["pr"], each["title"]) for each in waiting["waiting"]] == [(7, "Raise it")]
    assert waiting["merge"] is None
    assert during["merge"]["new"] == upstream.head
    assert len(during["merge"]["blockers"]) == 1


@pytest.fixture
def conflicting_text(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.md": "one\n"}, {"a.md": "ours\n"})
    upstream.commit({"a.md": "theirs\n"})
    fork.syncbot("merge")
    return fork


def test_continue_refuses_markers_that_git_wrote_again_with_its_own_labels(conflicting_text):
    conflicting_text.git("checkout", "--merge", "a.md")

    assert "a.md:1 still has conflict markers" in conflicting_text.syncbot("merge", "--continue").out


def test_continue_refuses_a_middle_marker_unless_it_is_meant(conflicting_text):
    conflicting_text.write({"a.md": "ours\n=======\ntheirs\n"})

    assert "a.md:2 still has conflict markers" in conflicting_text.syncbot("merge", "--continue").out
    assert conflicting_text.syncbot("merge", "--continue", "--keep", "a.md").status == 0


def test_a_merge_that_was_unstaged_and_undone_cannot_be_continued(conflicting):
    _, fork = conflicting
    old = cutoff(fork)
    fork.syncbot("merge")
    fork.git("reset")
    fork.git("checkout", ".")
    fork.write({"docs/new.txt": None})

    assert (fork.syncbot("merge", "--continue").status, cutoff(fork)) == (1, old)
    assert fork.syncbot("merge", "--abort").status == 0
    assert fork.syncbot("merge", "--format", "json").statuses["zenith/a.py"] == "conflict"


def test_continue_refuses_to_leave_a_new_file_untracked(clean):
    _, fork = clean
    fork.syncbot("merge")
    fork.git("reset", "--", "docs/new.txt")

    assert "docs/new.txt has changes that are not staged" in fork.syncbot("merge", "--continue").out


def test_abort_leaves_a_commit_that_is_not_the_merges(clean):
    _, fork = clean
    fork.syncbot("merge")
    fork.write({"mine.txt": "mine\n"})
    fork.git("add", "mine.txt")
    fork.git("commit", "--message", "Mine", "--", "mine.txt")
    head = fork.head

    assert fork.syncbot("merge", "--abort").status == 0

    assert (fork.head, fork.files()) == (head, {"a.txt": b"zenith\n", "mine.txt": b"mine\n"})
    assert fork.git("status", "--porcelain") == ""


def test_abort_saves_edits_to_a_file_that_was_amended_into_the_merge(conflicting):
    _, fork = conflicting
    fork.syncbot("merge", "--commit")
    fork.write({"still.txt": "amended\n"})
    fork.git("commit", "--all", "--amend", "--no-edit")
    fork.write({"still.txt": "edited since\n"})

    fork.syncbot("merge", "--abort")

    assert fork.git("show", "refs/syncbot/aborted:still.txt") == "edited since"


def test_a_range_from_a_merged_branch_does_not_take_the_cutoff_past_that_branch(clean):
    upstream, fork = clean
    upstream.git("checkout", "--quiet", "-b", "side", "HEAD^")
    side = upstream.commit({"side.txt": "side\n"})
    upstream.git("checkout", "--quiet", "main")
    fork.syncbot("merge", "--commit")
    upstream.git("merge", "--quiet", "--no-edit", "side")

    fork.syncbot("merge", f"{side}..main", "--commit")
    fork.syncbot("merge", "--commit")

    assert "side.txt" in fork.files()


def test_picking_an_unmerged_branch_leaves_the_cutoff(clean):
    upstream, fork = clean
    fork.syncbot("merge", "--commit")
    old = cutoff(fork)
    upstream.git("checkout", "--quiet", "-b", "proposal", "HEAD^")
    upstream.commit({"fix.txt": "fix\n"})
    upstream.git("checkout", "--quiet", "main")

    fork.syncbot("merge", "proposal^..proposal", "--commit")

    assert (cutoff(fork), fork.read("fix.txt")) == (old, "fix\n")


def test_a_picked_change_that_upstream_reverted_is_taken_out(clean):
    upstream, fork = clean
    upstream.commit({"b.txt": "b\n"})
    fork.syncbot("merge", "HEAD^..HEAD", "--commit")
    upstream.commit({"b.txt": None})

    files = fork.syncbot("merge", "--format", "json").json["files"]

    assert [file["path"] for file in files if file["status"] == "deleted"] == ["b.txt"]
