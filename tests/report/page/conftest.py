"""One browser for each module, and the pages of one made-up fork for the whole run."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import isolated_from_the_machine
from tests.report.page.story import tell_story
from tests.report.page.tabs import INSTALLED, Tab
from tests.repos import Repo


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """A folder with the fork and its page `before`, `during` and `after` a sync."""
    folder = tmp_path_factory.mktemp("story")
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolated_from_the_machine.__wrapped__(monkeypatch, tmp_path_factory)
        tell_story(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop while it runs, so it must not outlast these tests."""
    names = (os.environ.get("CHROMIUM"), INSTALLED / "chromium", "chromium")
    program = next(filter(None, (shutil.which(name) for name in names if name)), None)
    if program is None:
        pytest.fail("there is no Chromium; run scripts/setup dev, or name one in $CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, story):
    """Opens a page of the story, or a file. No test passes if a page fails, breaks its policy or loads anything."""
    tabs = []

    def open_page(page, address="", **options):
        tabs.append(Tab(browser, page if isinstance(page, Path) else story / f"{page}.html", address, **options))
        return tabs[-1]

    yield open_page
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def fork_at(story, tmp_path):
    """A copy of the fork as it was when a page was made."""
    return lambda stage: Repo(shutil.copytree(story / stage, tmp_path / stage, symlinks=True))
