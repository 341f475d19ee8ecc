"""`verify` passes only what it has checked, and records it against that very commit."""

import fcntl
import os
import signal
import subprocess
import sys

import pytest
import yaml

from tests.repos import adopt, syncbot

CONFIG, RUNS = ".syncbot/config.yaml", ".syncbot/ledgers/runs.yaml"


@pytest.fixture
def pair(tmp_path):
    return adopt(tmp_path, {"a.py": "A = 1\n"}, {"a.py": "A = 1\n"})


@pytest.fixture
def fork(pair):
    return pair[1]


def configure(fork, *commands, **scripts):
    section = {"commands": [*commands, *({"name": name, "run": run} for name, run in scripts.items())]}
    fork.commit({CONFIG: yaml.safe_dump(yaml.safe_load(fork.read(CONFIG)) | {"verify": section})})


def verify(fork, *options):
    run = fork.syncbot("verify", *options, "--format", "json")
    assert run.status == (run.json["result"] == "failed")
    return run.json


def recorded(fork):
    runs = yaml.load(fork.read(RUNS), yaml.BaseLoader)["runs"] if (fork.root / RUNS).exists() else []
    return [(run["result"], run["commit"]) for run in runs]


def standing(fork):
    """What `status` and the report say, which must be the same."""
    status = fork.syncbot("status", "--format", "json").json["verify"]
    checks = fork.syncbot("report", "pr", "--format", "json").json["validation"]["checks"]
    assert checks == ([] if status["status"] == "not run" else [status])
    return status["status"]


def test_a_sound_commit_passes_from_any_folder_and_is_recorded(fork, tmp_path):
    configure(fork, lint="test -f a.py && echo fine && echo loud >&2")
    assert standing(fork) == "not run"
    assert fork.syncbot("status").out.endswith("Verify: not run\nNext: syncbot verify\n")

    run = syncbot("verify", "--repo", fork.root, "--format", "json", cwd=tmp_path)

    assert (run.status, run.json["commit"], run.json["commands"][0]["output"]) == (0, fork.head, "fine\nloud\n")
    assert recorded(fork) == [("passed", fork.head)]
    assert standing(fork) == "passed"
    assert fork.syncbot("status").out.endswith(f"Verify: passed on {fork.head[:9]}\n")
    assert "| syncbot verify | passed |" in fork.syncbot("report", "pr").out


@pytest.mark.parametrize(
    ("files", "key", "check"),
    [
        ({"b.py": "print(nothing)\n"}, "findings", "undefined-name"),
        (
            {".syncbot/ledgers/approvals.yaml": "version: 1\napprovals: [{id: A, place: a.py, proposal: x, gap: G}]\n"},
            "ledger_findings",
            "dangling-reference",
        ),
    ],
)
def test_an_error_of_the_audit_or_the_ledgers_fails_it(fork, files, key, check):
    fork.commit(files)

    assert [each["check"] for each in verify(fork)[key]] == [check]
    assert standing(fork) == "failed"
    assert f"error: {check}" in fork.syncbot("verify").out


def test_every_command_runs_and_all_its_output_is_kept(fork):
    configure(fork, long="seq 5000; printf '\\033[2J\\377'; exit 7", piped="false | cat", lost="no-such-tool", last=":")

    long, *others = verify(fork)["commands"]

    assert [each["exit_status"] for each in (long, *others)] == [7, 1, 127, 0]
    assert (fork.root / long["log"]).read_bytes().startswith(b"1\n2\n")
    printed = fork.syncbot("verify").out
    assert ("| 5000\n" in printed, "| 2\n" in printed, "\033" in printed) == (True, False, False)
    assert recorded(fork) == [("failed", fork.head)]


def wait_until_released(file):
    """The command's processes share a lock on this file, so this returns only when all have ended."""
    with file.open() as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)


def holding(file):
    return f"exec 9>{file}; {sys.executable} -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'; sleep 600 & "


def test_a_command_past_its_limit_is_ended_with_its_children_and_no_other_process(fork, tmp_path):
    slow = {"name": "slow", "run": f"echo begun; {holding(tmp_path / 'slow')} wait", "timeout_seconds": 1}
    configure(fork, slow, untidy=f"trap '' TERM; {holding(tmp_path / 'untidy')}")

    with subprocess.Popen(["sleep", "600"]) as bystander:
        commands = verify(fork)["commands"]
        is_alive = bystander.poll() is None
        bystander.kill()

    assert [(each["result"], each["output"]) for each in commands] == [("failed", "begun\n"), ("passed", "")]
    assert (commands[0]["why"], is_alive) == ("it was stopped at its limit of 1 second", True)
    wait_until_released(tmp_path / "slow")
    wait_until_released(tmp_path / "untidy")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_cancelled_run_ends_its_command_and_records_nothing(fork, tmp_path, number):
    os.mkfifo(tmp_path / "begun")
    configure(fork, slow=f"{holding(tmp_path / 'slow')} echo > {tmp_path / 'begun'}; wait")

    command = [sys.executable, "-m", "syncbot", "verify", "--repo", fork.root]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as child:
        (tmp_path / "begun").read_text()
        child.send_signal(number)

    wait_until_released(tmp_path / "slow")
    assert (child.returncode, recorded(fork)) == (128 + number, [])


def test_commands_get_neither_a_token_nor_a_hooks_repository(fork, monkeypatch):
    configure(fork, show='echo "$GH_TOKEN$GITHUB_TOKEN$GIT_INDEX_FILE$OTHER"')
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "GIT_INDEX_FILE", "OTHER"):
        monkeypatch.setenv(name, name)

    assert verify(fork)["commands"][0]["output"] == "OTHER\n"


@pytest.mark.parametrize("how", ["edited", "staged", "untracked", "--assume-unchanged", "--skip-worktree"])
def test_a_work_tree_that_is_no_commit_is_checked_but_not_recorded(fork, how):
    fork.commit({"b.py": "from c import C\n\nprint(C)\n", "c.py": ""})
    path = "c/__init__.py" if how == "untracked" else "c.py"
    fork.write({path: "C = 1\n"})
    if how not in ("edited", "untracked"):
        fork.git("update-index", *([] if how == "staged" else [how]), path)

    outcome = verify(fork)

    assert (outcome["commit"], outcome["uncommitted"], recorded(fork)) == (None, [path], [])
    assert outcome["result"] == "passed"  # The audit reads what the commands read.
    assert "No run is recorded" in fork.syncbot("verify").out


@pytest.mark.parametrize("how", ["sparse", "sparse index", "marked", "by the command"])
def test_commands_that_saw_only_a_part_of_the_commit_give_no_pass(fork, how):
    fork.commit({"suite/broken.sh": "exit 1\n"})
    hide = "git sparse-checkout set .syncbot; " if how == "by the command" else ""
    configure(fork, tests=f"{hide}find . -name broken.sh -print0 | xargs -0 -n1 bash")
    if how == "marked":
        fork.git("update-index", "--skip-worktree", "suite/broken.sh")
        fork.write({"suite/broken.sh": None})
    elif not hide:
        fork.git("sparse-checkout", "set", *["--sparse-index"] * (how == "sparse index"), ".syncbot")

    outcome = verify(fork)

    assert (outcome["result"], outcome["commit"], outcome["not_checked_out"]) == ("pending", None, ["suite/broken.sh"])
    assert (recorded(fork), standing(fork)) == ([], "not run")
    assert "Not checked out: suite/broken.sh\nNext: " in fork.syncbot("verify").out


def test_the_audit_alone_sees_all_of_a_sparse_checkout(fork):
    fork.commit({"deep/b.py": "print(nothing)\n"})
    fork.git("sparse-checkout", "set", ".syncbot")

    assert (verify(fork)["not_checked_out"], recorded(fork)) == ([], [("failed", fork.head)])


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_marked_file_counts_as_edited_only_if_its_content_mode_or_target_differs(fork, mark):
    link = fork.root / "link"
    link.symlink_to("a.py")
    fork.commit({"b.txt": "a.py"})
    fork.git("update-index", mark, "a.py", "b.txt", "link")
    assert verify(fork)["commit"] == fork.head

    (fork.root / "a.py").chmod(0o755)
    for path, target in ((link, "b.txt"), (fork.root / "b.txt", "a.py")):
        path.unlink()
        path.symlink_to(target)

    assert verify(fork)["uncommitted"] == ["a.py", "b.txt", "link"]


def test_it_says_why_it_may_count_more_errors_than_a_merge(pair):
    upstream, fork = pair
    fork.commit({"old.py": "print(nothing)\n"})
    upstream.commit({"b.py": ""})
    fork.syncbot("merge")

    assert "error" not in fork.syncbot("merge", "--continue").out
    assert "`merge` counts only the new errors that its fast checks find" in fork.syncbot("verify").out


@pytest.mark.parametrize(
    ("script", "changed"), [("echo 'B = 2' >> a.py", "a.py"), ("git commit -qm Moved --allow-empty", "HEAD")]
)
def test_a_command_that_changes_the_checkout_fails(fork, script, changed):
    configure(fork, fix=script)

    for _ in range(2):  # The second time, the file is edited already.
        assert verify(fork)["commands"][0]["why"] == f"{changed} changed while it ran"
    assert recorded(fork) == []


@pytest.mark.parametrize("options", [[], ["--commit"]])
def test_nothing_passes_during_a_merge(pair, options):
    upstream, fork = pair
    fork.commit({"a.py": "A = 2\n"})
    upstream.commit({"a.py": "A = 3\n"})
    fork.syncbot("merge", *options)
    (fork.commit if options else fork.write)({"a.py": "A = 3\n"})

    outcome = verify(fork)

    assert (outcome["result"], outcome["merge_in_progress"], outcome["findings"]) == ("failed", True, [])
    assert fork.syncbot("verify", "--repo=../fork").out.endswith("Next: syncbot merge --continue --repo=../fork\n")
    assert fork.syncbot("merge", "--continue").status == 0
    assert verify(fork)["commit"] == fork.head
    assert standing(fork) == "passed"


def test_a_run_outlives_the_commit_of_its_record_but_no_change_of_code(fork):
    verify(fork)
    fork.commit()
    assert standing(fork) == "passed"
    verify(fork)
    assert fork.git("status", "--porcelain") == ""

    fork.write({"notes.md": "Mine.\n"})
    assert standing(fork) == "passed"
    for change in ({"b.py": ""}, {".syncbot/ledgers/prs.yaml": "version: 1\n"}, {"b.py": None, "a.py": "A = 5\n"}):
        fork.write(change)
        assert standing(fork) == "stale"
        fork.git("stash", "--include-untracked")
    fork.commit({"a.py": "A = 5\n"})
    assert "Verify: stale, as it ran on another commit\n" in fork.syncbot("status").out


def test_a_later_failure_on_the_same_commit_takes_the_place_of_a_pass(fork, monkeypatch):
    configure(fork, flaky='test -z "$BREAK"')
    verify(fork)
    monkeypatch.setenv("BREAK", "1")
    verify(fork)

    assert standing(fork) == "failed"


@pytest.mark.parametrize("is_tracked", [False, True])
def test_an_uncommitted_record_stops_no_merge_and_is_not_lost(pair, is_tracked):
    upstream, fork = pair
    if is_tracked:
        fork.commit({RUNS: "version: 1\n"})
    verify(fork)
    before = recorded(fork)
    upstream.commit({"b.py": ""})

    assert [fork.syncbot("merge", *options).status for options in ([], ["--abort"], ["--commit"])] == [0, 0, 0]
    assert (recorded(fork), standing(fork)) == (before, "stale")


def test_without_its_commands_a_run_is_only_pending(fork, tmp_path):
    assert verify(fork, "--no-commands")["result"] == "passed"
    configure(fork, tests=f"touch {tmp_path / 'ran'}")

    assert verify(fork, "--no-commands")["result"] == standing(fork) == "pending"
    assert not (tmp_path / "ran").exists()
    verify(fork)
    verify(fork, "--no-commands")
    assert standing(fork) == "passed"


@pytest.mark.parametrize(
    "commands",
    [
        [{"name": "../up", "run": ":"}],
        [{"name": "a", "run": " "}],
        [{"name": "a", "run": ":", "timeout_seconds": 0}],
        [{"name": "a", "run": ":"}, {"name": "A", "run": ":"}],
        ["pytest"],
    ],
)
def test_a_bad_command_is_bad_input(fork, commands):
    configure(fork, *commands)

    run = fork.syncbot("verify", "--format", "json")

    assert (run.status, run.json["error"]["file"], recorded(fork)) == (2, CONFIG, [])


def test_a_file_that_left_the_index_is_named_once(fork):
    fork.git("rm", "--quiet", "--cached", "a.py")

    assert verify(fork)["uncommitted"] == ["a.py"]
