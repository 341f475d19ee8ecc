"""The page and the pull request's report tell one story of a sync."""

import re

from tests.merge.pull_requests import forked, land, rows
from tests.ported_fork import ported, result, sync
from tests.report.page.story import HOSTILE

TURBO = "  - {id: turbo, kind: flag, reason: It has none., from: --turbo, takes: none, drop: true}\n"


def test_both_have_the_same_choices_and_losses_during_a_merge_and_after_it(show, tmp_path):
    def files(value, comment, command="serve --fast"):
        return {"z.py": f"Z = {value}\n", "c.py": f"# {comment}\nC = 1\n", "run.sh": f"{command}\n"}

    upstream, fork = ported(tmp_path, files(1, "One."), files(2, "Ours."), rules=TURBO)
    upstream.commit(files(3, "", "serve --turbo --safe") | {"c.py": "# Theirs.\nC = 2\n"}, "Change (#1)")
    fork.syncbot("merge")
    result(fork, "resolve", "z.py", "--take", "ours", "--reason", "Two is right.")

    for stage in ("during", "after"):
        fork.syncbot("report", "page", "--no-ranking", "--out", tmp_path / f"{stage}.html")
        tab, report = show(tmp_path / f"{stage}.html", "conflicts"), result(fork, "report", "pr")

        for title, key in (("By judgement", "judged"), ("result is without", "dropped")):
            shown = [row.split()[0] for row in tab.rows(f"section:has-text('{title}') .row")]
            assert shown == [each["path"] for each in report[key]] == ["z.py", "c.py"], (stage, key)
        assert "run.sh:1 --turbo" in tab.text("section:has-text('What the rules dropped')")
        assert tab.page.evaluate("data.trend.map((it) => it.by_judgement)")[1] == 2
        tab.go("file?path=z.py")
        assert "1 line of upstream, dropped by a person: Two is right." in tab.text()
        fork.syncbot("merge", "--continue")


def test_a_file_in_conflict_is_not_offered_as_a_divergence(show):
    assert "accept-divergence" not in show("during", "file?path=zenith/settings.py").text()
    assert "accept-divergence" in show("after", "file?path=zenith/settings.py").text()


def test_the_files_of_a_pull_request_that_was_left_out_do_not_wait_for_a_sync(show):
    assert show("after", "pr?id=7").texts("summary .badge") == ["waiting on gap"]


def test_what_a_rule_kept_out_is_shown_as_a_diff_and_stays_text(show, tmp_path):
    rule = "  - {id: own-folder, kind: own, reason: Ours., scope: /own/}\n"
    upstream, fork = ported(tmp_path, {"own/old.py": "A = 1\n"}, rules=rule)
    upstream.commit({"own/new.py": f"# {HOSTILE}\n"}, "New (#1)")
    sync(fork)
    (tmp_path / "page.html").write_text(fork.syncbot("ledger", "review", "--format", "html").out, "utf-8")

    tab = show(tmp_path / "page.html", "pr?id=1")

    assert tab.lines("after", ".new") == {1: f"# {HOSTILE}"}


def test_a_pull_request_in_conflict_has_no_ready_command_that_would_call_it_omitted(show):
    for address in ("pr?id=3", "decisions"):
        assert "decide pr:3 " not in show("during", address).text()
        assert "decide pr:3 omitted" in show("after", address).text()


def test_the_doubts_and_findings_of_a_finished_sync_stay_on_the_page(show, tmp_path):
    ours = {"moved.txt": rows(), "a.txt": None, "own.md": "See [it](guide.md).\n", "old.md": "See [it](no.md).\n"}
    upstream, fork = forked(tmp_path, {"a.txt": rows(), "guide.md": "Text.\n"}, ours)
    land(upstream, 1, {"a.txt": rows(n1="one"), "guide.md": None})
    fork.git("switch", "--quiet", "--create", "sync")
    sync(fork)
    land(upstream, 2, {"new.txt": "New.\n"})
    sync(fork)
    fork.syncbot("report", "page", "--no-ranking", "--out", tmp_path / "page.html")

    tab = show(tmp_path / "page.html", "conflicts")

    assert "Git took it for a renamed one" in tab.text()
    tab.go("findings?show=new")
    assert "own.md" in tab.text() and "old.md" not in tab.text()


def test_the_overview_counts_the_causes_that_the_findings_have(show):
    for stage in ("before", "during", "after"):
        tab = show(stage)
        counted = re.search(r"All (\d+)", tab.text("section:has-text('Causes of findings')"))[1]
        tab.go("findings")
        assert f" with {counted} cause" in tab.text()
