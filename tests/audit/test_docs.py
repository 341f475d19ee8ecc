from pathlib import Path

from syncbot.audit.checks import AUDIT_FINDINGS

DOCS = Path(__file__).parents[2] / "docs"


def test_every_check_is_documented():
    pages = "".join((DOCS / name).read_text() for name in ("audit.md", "engine-surface.md", "runtime-fork.md"))
    assert [name for name in AUDIT_FINDINGS if f"`{name}`" not in pages] == []
