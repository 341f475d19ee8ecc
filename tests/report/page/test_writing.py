"""Writing the page."""

import pytest

from syncbot.report.page.colours import line_colours
from syncbot.report.page.diffs import line_changes
from tests.commands.test_without_engine import engine_lines
from tests.repos import Repo, adopt

OWN = ".syncbot/templates/review"


@pytest.fixture
def fork(tmp_path_factory):
    """It has no engine."""
    upstream, fork = adopt(tmp_path_factory.mktemp("plain"), {"a.py": "A = 1\n"}, {"a.py": "A = 2\n"})
    upstream.commit({"b.py": "B = 1\n"}, "Add b (#1)")
    return fork


def test_both_commands_write_it_and_change_nothing(fork, show, tmp_path):
    state = fork.state()

    piped = fork.syncbot("ledger", "review", "--format", "html")
    written = fork.syncbot("report", "page", "--format", "json")

    assert (piped.status, written.status, fork.state()) == (0, 0, state)
    assert written.json["standing"]["behind"] == 1
    (tmp_path / "piped.html").write_text(piped.out)
    assert show(tmp_path / "piped.html").text() == show(fork.root / written.json["file"]).text()


def test_a_fork_without_an_engine_is_shown_no_word_of_one(fork, show, tmp_path):
    (tmp_path / "page.html").write_text(fork.syncbot("report", "page").out)
    tab = show(tmp_path / "page.html")

    for address in ("overview", "decisions", "findings", "files", "prs", "conflicts", "gaps", "divergence", "pr?id=1"):
        tab.go(address)
        assert engine_lines(tab.page.locator("body").inner_text()) == []
    tab.click("Record a decision")
    assert engine_lines(tab.page.get_by_label("Decision").text_content()) == []


def test_a_forks_own_style_applies_and_its_copies_of_the_earlier_page_are_named(fork, show, tmp_path):
    earlier = {f"{OWN}/page.html.j2": "{{ folders.items() }} {% include 'review/page.css' %}", f"{OWN}/page.js": "x("}
    fork.write(earlier | {f"{OWN}/style/own.css": "\ufeff/* </style> */\r\n:root { --link: rgb(1, 2, 3); }\r\n"})

    run = fork.syncbot("report", "page", "--out", tmp_path / "page.html")

    tab = show(tmp_path / "page.html")
    assert f"{OWN}/page.html.j2 is for an earlier review page" in run.err
    assert f"{OWN}/page.js is for an earlier review page" in tab.text("footer")
    assert tab.page.locator(".card-head a").first.evaluate("a => getComputedStyle(a).color") == "rgb(1, 2, 3)"


def test_it_is_written_when_upstream_no_longer_has_the_cutoff_on_its_branch(fork, show, tmp_path):
    assert fork.syncbot("merge", "--commit").status == 0
    upstream = Repo(fork.root.parent / "upstream")
    upstream.git("commit", "--quiet", "--amend", "--message", "Add b, reworded (#1)")
    assert fork.syncbot("status").status == 2

    assert fork.syncbot("report", "page", "--out", tmp_path / "page.html").status == 0

    tab = show(tmp_path / "page.html")
    assert tab.text("h1") == "It is not known what waits upstream"
    assert tab.texts(".next code")[0] == "syncbot status"


def test_the_policy_stops_a_script_that_is_not_the_pages_own(show):
    tab = show("after")

    tab.page.evaluate("document.body.append(el('script', 'window.ran = true'))")

    assert tab.page.evaluate("window.ran") is None
    assert "Content Security Policy" in tab.faults.pop()


def test_alike_lines_are_paired_and_only_their_changed_words_marked():
    old, new = ["keep", "wait(seconds=30)", "keep too"], ["keep", "# a remark", "wait(seconds=300)", "keep too"]

    assert line_changes(old, new) == [(1, 2, 1, 3, [(1, 2, [13, 15], [13, 16])])]


def test_colours_keep_their_places_in_strings_and_after_odd_characters():
    lines = ['\ufeffx = """\r', "def quoted():", '"""', "def real(): '\U0001f600'"]

    assert line_colours("python", lines) == ["5p4s", "13s", "3s", "3k1p4f4p3s"]
