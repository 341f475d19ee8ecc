"""Comparing upstream, the mirror and the fork, in a real browser."""

from playwright.sync_api import expect

from tests.report.page.story import LONG

LINE_ABOVE = """(note) => {
  while (note && !note.matches(".line")) note = note.previousElementSibling;
  return note?.lastChild.dataset.line ?? null;
}"""


def test_every_finding_reaches_its_line_or_says_why_it_has_none(show):
    tab = show("after", "findings")
    while (more := tab.page.locator(".more:visible")).count():
        more.first.click()
    links = tab.page.locator(".row a.title").evaluate_all("all => all.map((a) => [a.textContent, a.hash])")
    assert len(links) == int(tab.counts["Findings"])
    reached = {}

    for place, address in links:
        tab.go(address)
        note = tab.page.locator(".note.target")
        expect(note).to_be_in_viewport()
        reached[place] = note.evaluate(LINE_ABOVE) or note.locator(".no-line").inner_text()

    assert all(place.endswith(f":{found}") or found.startswith("No line: ") for place, found in reached.items())
    assert reached["zenith/train.py:56"] == "56"
    assert reached["zenith/gone.py"] == "No line: The fork does not have this file."
    assert reached["patches/motor.patch"] == "No line: The fork does not have this file."
    assert any(place.startswith(".syncbot/ledgers/gaps.yaml:") for place in reached)


def test_a_file_has_its_findings_at_their_lines_and_folds_that_open(show):
    tab = show("after", "file?path=zenith/train.py&mode=fork")
    assert list(tab.lines("fork")) == list(range(53, 60))
    assert "epochs" in tab.text(".line:has([data-line='56']) + .note")

    tab.click("↑ Last 20")
    assert min(tab.lines("fork")) == 33
    tab.click("Show 32 lines")
    tab.click("Show 47 lines")

    assert list(tab.lines("fork")) == list(range(1, 107))


def test_no_row_of_a_long_file_is_cut_off(show):
    tab = show("after", "file?path=long.txt")

    tab.page.locator(".fold button").first.click()

    assert list(tab.lines("fork")) == list(range(1, LONG + 1))
    assert tab.lines("fork")[LONG] == f"line {LONG - 1} edited"


def test_three_versions_have_colours_changed_words_and_the_rule_behind_a_line(show):
    tab = show("after", "file?path=acme/train.py&line=1")
    assert [tab.lines(side)[1] for side in ("upstream", "mirror", "fork")] == ["import acme", *["import zenith"] * 2]
    assert (tab.texts("mark"), tab.texts("del"), tab.texts("ins")) == (["acme", "zenith"], ["steps"], ["epochs"])
    keyword, plain = (tab.page.locator(each).first for each in (".syntax-k", ".cell code"))
    assert keyword.inner_text() == "import"
    assert len({each.evaluate("node => getComputedStyle(node).color") for each in (keyword, plain)}) == 2

    tab.page.locator(".gutter button").first.click()

    assert " changed acme to zenith" in tab.text(".note.info")
    tab.page.locator(".note.info a").click()
    tab.settle()
    assert "zenith/train.py" in tab.text("section:has-text('Files that it translates')")


def test_a_settings_file_is_shown_without_the_password_of_an_address(show):
    tab = show("after", "file?path=.syncbot/ledgers/gaps.yaml")

    assert "example.invalid/up.git" in tab.text()
    assert "secret" not in tab.text()


def test_a_file_without_lines_says_how_it_differs(show):
    tab = show("after", "file?path=logo.bin")

    assert tab.text(".remark") == "It is binary, too large or kept in LFS, so it has no lines to show. It differs."
