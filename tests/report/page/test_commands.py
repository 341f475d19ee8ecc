"""The commands that the page offers work when they are pasted into bash."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.ported_fork import AWKWARD, result
from tests.report.page.story import ODD_PATHS

REASON = f"-#2151 {AWKWARD} !! \\ it's"


def in_bash(fork, text):
    """An interactive bash, which also expands `!`, has this syncbot on its PATH."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "--norc", "--noediting", "-i"],
        input=f"{text}\n".encode(),
        cwd=fork.root,
        env=os.environ | {"PATH": path, "HISTFILE": os.devnull},
        capture_output=True,
        start_new_session=True,
    )


def paste(fork, command):
    """bash reads the words, and syncbot runs in this process, which saves starting Python."""
    words = os.fsdecode(in_bash(fork, f"syncbot() {{ printf '%s\\0' \"$@\"; }}\n{command}").stdout).split("\0")[:-1]
    run = fork.syncbot(*words)
    assert run.status in (0, 1), (command, run.err)
    return run


def entries(fork, name, key):
    return yaml.safe_load(fork.read(f".syncbot/ledgers/{name}.yaml"))[key]


def test_a_copied_decision_is_recorded_with_its_gap_and_the_reason_as_typed(show, fork_at):
    fork, tab = fork_at("after"), show("after", "pr?id=3", permissions=["clipboard-read", "clipboard-write"])
    tab.page.get_by_label("Decision").select_option("waiting-on-gap")
    tab.page.get_by_label("Reason").fill(REASON)

    tab.click("Copy")
    tab.page.get_by_role("status").get_by_text("Copied").wait_for()
    done = in_bash(fork, tab.page.evaluate("navigator.clipboard.readText()"))

    assert done.returncode == 0, done.stderr
    decision = entries(fork, "prs", "decisions")[-1]
    assert [decision[key] for key in ("pr", "disposition", "gap", "reason")] == ["#3", "waiting-on-gap", "G1", REASON]
    assert not (fork.root / "made").exists()


def test_the_commands_of_the_decisions_leave_none_to_make(show, fork_at):
    fork, commands = fork_at("after"), show("after", "decisions").texts(".command code")
    assert len(commands) == len(result(fork, "ledger", "review")["items"]) > 3

    for command in commands:
        paste(fork, command)

    assert result(fork, "ledger", "review")["items"] == []


def test_a_cause_is_accepted_under_a_gap_and_the_next_page_shows_it_there(show, fork_at):
    fork, tab = fork_at("after"), show("after", "findings?q=leftover-name")
    tab.click("Settle", within=".card-head")
    accepted = len(tab.rows())
    tab.page.get_by_label("Until this gap closes").select_option("G1")

    paste(fork, tab.text(".form code"))

    fork.syncbot("report", "page", "--no-ranking", "--out", fork.root.parent / "page.html")
    gap = show(fork.root.parent / "page.html", "gap?id=G1")
    assert (
        gap.text("section:has-text('come back when it closes')").count("Accepted by Test until G1 closes") == accepted
    )


@pytest.mark.parametrize("path", ODD_PATHS, ids=["dash", "newline-and-stray-byte"])
def test_a_finding_and_a_file_with_an_odd_name_are_accepted(show, fork_at, path):
    fork, tab = fork_at("after"), show("after", f"files?q={path[1:3]} .txt")
    tab.page.locator("a[role=treeitem]").first.click()
    tab.settle()
    tab.click("Settle it")
    tab.page.locator(".note .form").wait_for()

    finding, *file = (paste(fork, command).out for command in tab.texts(".form code"))

    assert "Accepted 1 finding" in finding
    assert ["Accepted 1 divergence" in each for each in file] == [True] * path.isascii()
    accepted = result(fork, "audit", "whole-tree")["accepted"]
    assert [(each["check"], each["path"]) for each in accepted] == [("leftover-name", path)]


def test_a_conflict_is_settled_and_the_merge_finished(show, fork_at):
    fork, tab = fork_at("during"), show("during")
    finish = tab.texts(".next code")[-1]
    tab.click("zenith/settings.py:1")
    tab.page.get_by_label("Decision").select_option("theirs")

    paste(fork, tab.text(".form code"))
    paste(fork, finish)

    assert fork.read("zenith/settings.py") == "TIMEOUT_SECONDS = 120\n"
    assert result(fork, "status")["merge"] is None


def test_a_pull_request_is_picked_and_an_edit_exported(show, fork_at):
    fork, tab = fork_at("before"), show("before", "pr?id=2")
    pick = tab.text(".command code")
    tab.go("divergence?q=train")
    tab.click("zenith/train.py:56")

    assert "+    total += epochs * 50" in paste(fork, tab.text(".note.target .command code")).out
    paste(fork, pick)
    assert "round(total)" in fork.read("zenith/__init__.py")


def test_a_gap_is_edited(show, fork_at):
    fork, tab = fork_at("after"), show("after", "gap?id=G1")
    form = tab.page.locator("section:has-text('To edit it')")
    form.get_by_label("Change").select_option("--add-flag")
    form.get_by_label("Value").fill("--pool-size")

    paste(fork, form.locator("code").inner_text())

    assert entries(fork, "gaps", "gaps")[0]["flags"] == ["--pool", "--pool-size"]
