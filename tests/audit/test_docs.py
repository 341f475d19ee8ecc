from pathlib import Path

from syncbot.audit.checks import MEANINGS

DOCS = Path(__file__).parents[2] / "docs"


def test_every_check_is_documented():
    pages = (DOCS / "audit.md").read_text() + (DOCS / "engine-surface.md", "runtime-fork.md").read_text()
    assert [name for name in MEANINGS if f"`{name}`" not in pages] == []
