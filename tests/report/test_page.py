import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from syncbot.report.diffs import side_by_side
from syncbot.text.source import SourceFile
from tests.ported_fork import AWKWARD, ledger, ported, sync

PATH = "\"><img src=x>'.txt"
BROWSER = shutil.which("chromium")
OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def page(tmp_path):
    upstream, fork = ported(tmp_path, {PATH: "one\n"})
    upstream.commit({PATH: "</script><script>alert(1)</script>\n"}, f"{AWKWARD} (#1)")
    sync(fork)
    fork.commit({PATH: "<!-- ours\n"})
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": AWKWARD}])
    assert fork.syncbot("ledger", "review", "--format", "html", "--out", tmp_path / "page.html").status == 0
    return tmp_path / "page.html"


def test_the_page_is_self_contained_and_its_content_stays_text(page):
    parsed = Page(page.read_text())
    diffs = json.loads(re.search(r'application/json">(.*?)</script>', page.read_text())[1])

    assert [tag for tag, _ in parsed.tags if tag in ("script", "img", "link")] == ["script", "script"]
    assert not any("src" in attributes for _, attributes in parsed.tags)
    assert parsed.text.count(AWKWARD) >= 2
    assert [each["data-path"] for _, each in parsed.tags if each.get("data-row") == "unexplained-divergence"] == [PATH]
    assert diffs == {PATH: [["changed", 1, "</script><script>alert(1)</script>", 1, "<!-- ours"]]}


@pytest.mark.skipif(BROWSER is None, reason="needs chromium on PATH")
def test_a_browser_runs_its_script_under_the_pages_own_policy(page, tmp_path):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    options = ["--headless", *OFFLINE.split(), "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}", *as_root]

    shown = subprocess.run(
        [BROWSER, *options, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120
    )

    assert '<p class="empty" hidden="">' in shown.stdout


def test_a_comparison_shows_each_change_with_its_context():
    old = "".join(f"{number}\n" for number in range(1, 21))
    new = old.replace("\n10\n", "\nten\nmore\n").replace("\n12\n", "\n")

    rows = side_by_side(SourceFile("a", old.encode()), SourceFile("a", new.encode()))

    assert rows[0] == ("gap", None, "6 equal lines", None, "")
    assert [(kind, left, right) for kind, left, _, right, _ in rows[3:9]] == [
        *(("same", 9, 9), ("changed", 10, 10), ("changed", None, 11)),
        *(("same", 11, 12), ("changed", 12, None), ("same", 13, 13)),
    ]
    assert rows[-1] == ("same", 15, "15", 15, "15")
