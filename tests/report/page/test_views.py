"""What each view says, in a real browser."""

import re

from tests.ported_fork import result
from tests.report.page.story import HOSTILE, HOSTILE_PATH


def test_the_top_says_where_the_fork_stands_and_what_to_do_next(show, fork_at):
    fork, tab = fork_at("before"), show("before")
    status, decisions = result(fork, "status"), result(fork, "ledger", "review")["items"]
    commands = (("audit", "whole-tree"), ("ledger", "check"), ("audit", "patches"))
    errors = [it for each in commands for it in result(fork, *each)["findings"] if it["severity"] == "error"]

    assert tab.text("h1") == "The fork is 7 commits behind upstream"
    assert re.match(r"Made \d{4}-\d\d-\d\d \d\d:\d\d UTC from fork", tab.text(".provenance"))
    assert tab.texts(".provenance code") == [fork.head[:9], status["cutoff"][:9], status["tip"][:9]]
    assert tab.texts(".next code")[0] == "syncbot merge --dry-run"
    assert tab.texts(".tile strong")[:3] == ["7", str(len(errors)), str(len(decisions))]
    assert errors and decisions


def test_pull_requests_that_no_sync_has_reached_are_waiting(show):
    tab = show("before", "prs")

    assert tab.texts(".row .badge") == ["waiting"] * 3 + ["ported"] + ["waiting"] * 2 + ["waiting on gap"]
    assert "can be picked cleanly" in tab.rows()[1]
    assert "meets the fork's edits in 1 file" in tab.rows()[2]


def test_during_a_merge_it_says_so_and_shows_each_side_of_a_conflict(show):
    tab = show("during")
    assert tab.text("h1") == "A merge of 6 commits from upstream is in progress, with 1 conflict left"
    assert tab.texts(".next code") == ["syncbot conflicts", "syncbot merge --continue"]

    tab.click("zenith/settings.py:1")

    sides = [tab.lines(side) for side in ("ours", "base", "theirs")]
    assert sides == [{1: f"TIMEOUT_SECONDS = {value}"} for value in (300, 30, 120)]
    tab.click("#3")
    assert "zenith/settings.py:1" in tab.text("section:has-text('Open conflicts')")


def test_after_a_merge_it_says_who_settled_each_conflict_and_what_that_dropped(show):
    tab = show("after", "conflicts")
    tab.click("The lines")

    assert tab.rows("section:has-text('By judgement') .row") == [
        "zenith/settings.py We wait longer still. 1 conflict Test"
    ]
    assert "+ TIMEOUT_SECONDS = 120" in tab.page.locator("pre").inner_text()


def test_a_file_under_a_pull_request_shows_that_pull_requests_change(show):
    tab = show("before", "pr?id=2")

    assert tab.lines("before", ".old") == {2: "    return total"}
    assert tab.lines("after", ".new") == {2: "    return round(total)"}
    tab.click("The file today")
    assert tab.texts(".heading .badge") == ["identical"]


def test_an_omitted_pull_request_marks_the_line_that_the_fork_lacks(show):
    tab = show("after", "pr?id=3")

    assert tab.texts(".heading .badge") == ["omitted"]
    assert "The fork lacks this line: TIMEOUT_SECONDS = 120" in tab.rows(".line ~ .note")
    tab.click("Beside the fork")
    assert tab.lines("fork") == {1: "TIMEOUT_SECONDS = 300"}


def test_a_line_that_both_sides_moved_out_of_an_if_is_ported(show):
    tab = show("after", "pr?id=4")

    assert tab.texts("main .badge") == ["ported", "ported"]
    assert tab.lines("after", ".new") == {4: "    queue.notify_all(reason='drained')"}
    assert tab.texts(".note") == []


def test_a_decision_has_the_files_that_a_rule_holds_and_its_reason_and_signer(show):
    tab = show("after", "decisions?show=rule")
    tab.click("1 file that it holds")
    assert "vendor/old.py" in tab.page.locator(".row").inner_text()
    assert "Written for oldmotor." in tab.text()

    tab.click("Made earlier")
    tab.click("own-readme")

    assert re.search(r"Signed off by Ada · [\d-]+ · We write our own\.", tab.text())
    assert tab.texts(".row .title") == ["README.md"]


def test_a_gap_lists_what_waits_on_it_and_a_carried_one_blocks_nothing(show):
    tab = show("after", "gaps")
    assert "Blocks 1 pull request, 1 file, 1 flag" in tab.rows()[0]
    assert "Blocks" not in tab.rows()[1]

    tab.click("Pooled workers")
    assert "decided by Ada: No pools yet." in tab.text("section:has-text('Pull requests that wait on it')")
    tab.click("Grow the pool")
    assert tab.texts(".facts a") == ["G1"]

    tab.go("patches")
    tab.click("G2")
    assert "Blocks" not in tab.text()
    assert "patches/motor-stats.patch" in tab.text("section:has-text('Patches that provide it')")


def test_the_plot_has_the_divergence_and_the_conflicts_of_each_sync(show):
    tab = show("after", "divergence")
    tab.click("The numbers")
    tab.page.locator("tbody").wait_for()

    adopted, first, second, now = (
        [int(cell.replace(",", "")) for cell in row.split()[1:]] for row in tab.rows("tbody tr")
    )

    # The fork had #4 early, which is one line gone and one new; and without #7 its pool is still the mirror's.
    assert adopted == first
    assert second == [adopted[0] - 2, adopted[1] - 1, 0, 1, 0]
    assert now == [*second[:2], 0, 0, 0]
    assert tab.page.locator("svg circle").count() == 4


def test_the_costliest_edit_comes_first_and_leads_to_its_line(show):
    tab = show("before", "divergence")
    assert tab.rows()[0].startswith("zenith/settings.py:1 1 waiting conflict")

    tab.click("zenith/settings.py:1")

    assert "1 waiting conflict" in tab.text(".line.current ~ .note.target")


def test_text_from_upstream_stays_text_in_every_view(show):
    tab = show("after")

    for address in tab.tour("after"):
        assert tab.page.locator("main :is(script, img, a[href^=javascript])").count() == 0, address
    tab.go("pr?id=5")

    assert HOSTILE in tab.text("h2")
    assert tab.text("summary .path") == HOSTILE_PATH
    assert tab.lines("after") == {1: HOSTILE, 2: "\\u202eevil"}
    tab.click("The file today")
    assert tab.text("h2") == HOSTILE_PATH
