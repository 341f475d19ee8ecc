"""Measures the review page of vime before, during and after the June sync, and that of the tenfold tree.

    python benchmarks/review_page.py SLIME_CLONE VIME_CLONE SCORE_SYNC_PY [--copies N] [--keep FOLDER]
    python benchmarks/review_page.py --pages FILE...

A page is usable once it has drawn its overview and takes input. That is timed from the start of the navigation, in a
new tab of headless Chromium, as the median of five loads. Then every finding is opened, to see what it reaches.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from harness import adopted, git, load_scorer, syncbot
from playwright.sync_api import Browser, Page, sync_playwright
from speed import PROFILE, large_fork

LOADS = 5
MOST_FOLLOWED = 1000
USABLE = "performance.getEntriesByName('usable')[0]?.startTime"
FOLLOW = """async (id) => {
  const finding = data.findings[id];
  history.replaceState(null, "", findingHref(finding));
  const started = performance.now();
  await render();
  const note = document.querySelector(`[data-finding="${id}"]`);
  const box = (document.querySelector(".line.target") ?? note)?.getBoundingClientRect();
  const time = performance.now() - started;
  if (!note || box.bottom < 0 || box.top > innerHeight) return ["NOT SHOWN", time];
  if (note.querySelector(".no-line")) return [note.querySelector(".no-line").textContent, time];
  let row = note;
  while (row && !row.matches(".line")) row = row.previousElementSibling;
  if (row?.querySelector(`[data-side=${finding.side}][data-line="${finding.reported}"]`)) return ["at its line", time];
  return [row && finding.line < finding.reported ? "after the last line" : "LOST", time];
}"""


def written(checkout: Path, cache: Path, page: Path) -> Path:
    first, again = (syncbot(checkout, cache, "report", "page", "--out", page) for _ in range(2))
    print(f"{page.stem}: written in {first.seconds:.0f} s at first, {again.seconds:.0f} s again")
    return page


def june_pages(slime: Path, vime: Path, scorer: ModuleType, folder: Path) -> Iterator[Path]:
    """Each conflict is settled with the file that the maintainers' own sync has."""
    june, upstream, cache = scorer.JUNE, folder / "slime", folder / "cache"
    git(Path(), "clone", "--quiet", "--shared", "--bare", slime, upstream)
    git(upstream, "update-ref", "HEAD", git(upstream, "rev-parse", june.new).decode().strip())
    fork = adopted(vime, june.ours, upstream, june.old, folder / "vime", *PROFILE)
    for key, value in (("user.name", "benchmark"), ("user.email", "benchmark@localhost")):
        git(fork, "config", key, value)
    yield written(fork, cache, folder / "before.html")
    files = syncbot(fork, cache, "merge").result["files"]
    yield written(fork, cache, folder / "during.html")
    truth = scorer.tree(vime, june.truth)
    for path in (file["path"] for file in files if file["status"] == "conflict"):
        git(fork, *(("checkout", june.truth) if path in truth else ("rm", "--quiet", "--force")), "--", path)
    syncbot(fork, cache, "merge", "--continue")
    yield written(fork, cache, folder / "after.html")


def large_checkout(slime: Path, vime: Path, scorer: ModuleType, folder: Path, copies: int) -> Path:
    june = scorer.JUNE
    first = git(slime, "rev-list", "--first-parent", f"{june.old}..{june.new}").split()[-1].decode()
    ours, ends = scorer.tree(vime, june.ours), (june.old, first, june.new)
    return large_fork(folder / "large", lambda revision: scorer.tree(slime, revision), ours, ends, copies)


def loaded(browser: Browser, file: Path) -> tuple[Page, float]:
    tab = browser.new_page(offline=True)
    tab.goto(file.resolve().as_uri(), timeout=0)
    return tab, tab.wait_for_function(f"() => {USABLE}").json_value() / 1000


def processor_seconds(tab: Page) -> float:
    """Of the tab's process, until the whole file is read. Other work on the machine changes it little."""
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable")
    return next(it["value"] for it in session.send("Performance.getMetrics")["metrics"] if it["name"] == "ProcessTime")


def measure(browser: Browser, file: Path) -> None:
    times = []
    for _ in range(LOADS):
        tab, seconds = loaded(browser, file)
        times.append((seconds, processor_seconds(tab)))
        tab.close()
    usable, spent = map(statistics.median, zip(*times, strict=True))
    print(f"{file.stem}: {file.stat().st_size / 1e6:.1f} MB, usable in {usable:.2f} s, {spent:.2f} s of processor time")
    tab, _ = loaded(browser, file)
    findings = tab.evaluate("data.findings.length")
    followed = [tab.evaluate(FOLLOW, at) for at in range(0, findings, 1 if findings <= MOST_FOLLOWED else 50)]
    if followed:
        median = statistics.median(time for _, time in followed)
        print(
            f"  {len(followed)} of {findings} findings, opened in {median:.0f} ms:",
            dict(Counter(each for each, _ in followed)),
        )
    tab.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path, nargs="*", metavar="SLIME_CLONE VIME_CLONE SCORE_SYNC_PY")
    parser.add_argument("--copies", type=int, default=10, help="0 leaves the large tree out")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave the pages there")
    parser.add_argument("--pages", type=Path, nargs="+", default=[], help="measure these pages instead")
    options = parser.parse_args()
    if len(options.sources) != (0 if options.pages else 3):
        parser.error("give either the two clones and the scorer, or --pages")
    with tempfile.TemporaryDirectory() as name:
        folder, pages = (options.keep or Path(name)).resolve(), options.pages
        if not pages:
            slime, vime, scorer = *options.sources[:2], load_scorer(options.sources[2])
            pages = list(june_pages(slime, vime, scorer, folder))
            if options.copies:
                checkout = large_checkout(slime, vime, scorer, folder, options.copies)
                pages.append(written(checkout, folder / "cache", folder / f"{options.copies}-copies.html"))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")))
            for page in pages:
                measure(browser, page)


if __name__ == "__main__":
    main()
