"""The filter, the address and the keyboard, in a real browser."""

import pytest
from playwright.sync_api import expect


def test_the_address_has_the_filter_the_file_and_the_line_and_back_works(show):
    tab = show("after")
    tab.click("Files", within="#tabs")
    tab.page.get_by_label("Filter").press_sequentially("train")
    tab.settle()
    tab.click("train.py")
    tab.page.locator("[data-side=mirror][data-line='54'] .number").click()
    assert tab.address == "file?q=train&path=zenith/train.py&line=54&side=mirror"

    sent = show("after", tab.address)
    tab.page.reload()
    tab.settle()

    assert sent.text() == tab.text()
    assert sent.text(".line.current .number") == "54 54 54"
    assert sent.page.get_by_label("Filter").input_value() == "train"
    for address, heading in (("files?q=train", "Files"), ("files", "Files"), ("", "Overview")):
        tab.back()
        assert (tab.address, tab.text("h2")) == (address, heading)


def test_back_finds_the_tree_as_it_was_left(show):
    tab = show("after", "files?open=/")
    tab.click("vendor/")
    tab.click("old.py")

    tab.back()

    assert tab.focused == "old.py excluded"
    assert tab.texts("[aria-expanded=true] .name") == ["vendor/"]


@pytest.mark.parametrize("name", ["zenith/train.py", "acme/train.py", "undefined-name"])
def test_a_filter_gives_named_results_and_counts_that_follow(show, name):
    tab = show("after")

    tab.filter(name)

    assert tab.texts(".row .title")[:2] == ["zenith/train.py", "zenith/train.py:56"]
    assert (tab.counts["Files"], tab.counts["Gaps"]) == ("1", "0")
    assert tab.counts["Findings"] == str(len(tab.rows("section:has(h3:has-text('Findings')) .row")))
    assert tab.page.locator("main section:not(:has(.row))").count() == 0


def test_a_filter_for_a_pull_request_that_is_absent_says_why(show, fork_at):
    tab = show("after", "prs")

    tab.filter("#1")
    assert "#1 Start early It lies outside the range of this page" in tab.text()
    command = tab.text(".command code").split()
    tab.filter("#99")
    assert "had no pull request #99" in tab.text()

    fork = fork_at("after")
    fork.syncbot(*command[1:], "--no-ranking", "--out", fork.root / "page.html")
    assert show(fork.root / "page.html", "pr?id=1").lines("after") == {1: "EARLY = True"}


@pytest.mark.parametrize("address", ["nonesuch", "file", "file?path=%", "pr", "gap?id=x", "constructor", "cause"])
def test_a_wrong_address_still_shows_a_view(show, address):
    assert show("after", address).text("h2") in ("Overview", "Not on this page")


def test_the_keyboard_alone_leads_from_the_filter_to_a_line_and_its_rule(show):
    tab = show("after", "files?open=/")
    assert tab.page.locator("[role=treeitem]:not([tabindex='-1'])").count() == 1

    tab.press("/", "ArrowDown")
    assert tab.focused.startswith(".syncbot/") or tab.focused.startswith("patches/")
    while not tab.focused.startswith("zenith/"):
        tab.press("ArrowDown")
    tab.press("ArrowRight", "ArrowRight", "ArrowLeft")
    assert tab.focused.startswith("zenith/")
    while not tab.focused.startswith("train.py"):
        tab.press("ArrowDown")
    tab.press("Enter", "n")
    assert tab.address == "file?path=zenith/train.py&line=56"
    tab.press("ArrowUp", "Space")
    assert tab.address.endswith("line=55")

    tab.press("Tab", "Enter", "ArrowDown", "ArrowUp")
    assert tab.address.endswith("line=1")
    tab.press("Enter")
    expect(tab.page.locator(".line.current + .note")).to_contain_text("The rule")


def test_an_address_whose_kind_has_run_out_does_not_say_that_there_is_nothing_at_all(show):
    tab = show("after", "gaps?show=partial")
    assert "There is no gap of the chosen kind." in tab.text()

    tab.click("Show the whole view")

    assert "Pooled workers" in tab.text()
