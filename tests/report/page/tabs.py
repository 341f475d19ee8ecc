"""A review page in a real browser, with no network."""

from pathlib import Path

INSTALLED = Path(__file__).parents[3] / ".venv-browser"
SETTLE = """async () => {
  const isShown = () => JSON.stringify(address) === JSON.stringify(readAddress());
  while (!document.querySelector("main[aria-busy=false]") || !isShown()) await new Promise((go) => setTimeout(go, 5));
}"""
EVERY_VIEW = {
    "during": ["overview", "conflicts", "conflict?id={conflict}", "file?path=zenith/settings.py", "divergence"],
    "after": [
        *("overview", "overview?q=train", "decisions", "decisions?show=made", "rule?id=vendor", "findings"),
        *("cause?id=leftover-name:acme", "files", "files?status=findings", "file?path=zenith/train.py&mode=all"),
        *("prs", "pr?id=3", "pr?id=5", "pr?id=1", "conflicts", "gaps", "gap?id=G1", "patches", "divergence"),
    ],
}


class Tab:
    def __init__(self, browser, file, address, width=1280, **options):
        self.page = browser.new_page(offline=True, viewport={"width": width, "height": 800}, **options)
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.page.on("request", lambda it: it.url.startswith(file.as_uri()) or self.faults.append(it.url))
        self.page.goto(f"{file.as_uri()}#{address}" if address else file.as_uri())
        self.settle()

    def settle(self):
        self.page.evaluate(f"() => Promise.race([({SETTLE})(), new Promise((_, fail) => setTimeout(fail, 20000))])")

    def go(self, address):
        self.page.evaluate("address => { location.hash = address; }", address)
        self.settle()

    def click(self, text, within="main"):
        self.page.locator(within).get_by_text(text).first.click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def filter(self, text):
        self.page.get_by_label("Filter").fill(text)
        self.settle()

    def back(self):
        self.page.go_back()
        self.settle()

    def text(self, selector="main"):
        return " ".join(" ".join(self.texts(selector)).split())

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def rows(self, selector=".row"):
        return [" ".join(each.split()) for each in self.texts(selector)]

    @property
    def address(self):
        return self.page.url.partition("#")[2]

    @property
    def focused(self):
        return " ".join(self.page.evaluate("document.activeElement.innerText").split())

    @property
    def counts(self):
        return dict(each.rpartition(" ")[::2] for each in self.rows("#tabs a:has(.counter)"))

    def lines(self, side, tone=""):
        """The lines of one column that are shown, by number."""
        cells = self.page.locator(f".cell{tone}[data-side={side}]")
        pairs = cells.evaluate_all("cells => cells.map((cell) => [cell.dataset.line, cell.lastChild.textContent])")
        return {int(number): text for number, text in pairs}

    def tour(self, stage):
        """Opens each view in turn, with all that is folded in it."""
        for address in EVERY_VIEW[stage]:
            self.go(address.format(conflict=self.page.evaluate("data.conflicts[0]?.id")))
            self.page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true")
            self.page.evaluate("new Promise((go) => setTimeout(go, 30))")
            assert address == "pr?id=1" or "Not on this page" not in self.text(), address
            yield address
