"""Every view can be read: in a narrow window, in the dark, and with a screen reader."""

import pytest

from tests.report.page.tabs import INSTALLED

AXE = INSTALLED / "node_modules/axe-core/axe.min.js"
VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
  .filter((each) => ["serious", "critical"].includes(each.impact))
  .map((each) => [each.id, each.nodes[0].html, each.nodes[0].failureSummary])"""
OUT_OF_SIGHT = """() => [...document.querySelectorAll("body *")].filter((node) => {
  const box = node.getBoundingClientRect();
  return box.width > 1 && !node.closest(".brief") && (box.left < 0 || box.right > innerWidth);
}).map((node) => node.outerHTML.slice(0, 200))"""
IS_COVERED = """() => {
  const heading = document.querySelector("main h2:not(.unseen), main h3");
  heading.scrollIntoView();
  const box = heading.getBoundingClientRect();
  return !heading.contains(document.elementFromPoint(box.left + 2, box.top + box.height / 2));
}"""


@pytest.mark.parametrize("stage", ["during", "after"])
def test_in_a_narrow_window_nothing_leaves_the_screen_or_is_covered(show, stage):
    tab = show(stage)

    for address in tab.tour(stage):
        for width in (640, 500, 400):
            tab.page.set_viewport_size({"width": width, "height": 800})
            assert tab.page.evaluate(OUT_OF_SIGHT) == [], (address, width)
            assert not tab.page.evaluate(IS_COVERED), (address, width)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 400)])
@pytest.mark.parametrize("stage", ["during", "after"])
def test_axe_finds_nothing_serious(show, stage, scheme, width):
    assert AXE.is_file(), "there is no axe-core; run scripts/setup dev"
    tab = show(stage, color_scheme=scheme, width=width)
    tab.page.evaluate(AXE.read_text())

    found = {address: violations for address in tab.tour(stage) if (violations := tab.page.evaluate(VIOLATIONS))}

    assert found == {}
    red = tab.page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")
    assert (red < 128) == (scheme == "dark")
