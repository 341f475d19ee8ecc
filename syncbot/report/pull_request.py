"""Renders a sync's pull request, and makes it fit."""

from typing import Any, NamedTuple

from markupsafe import Markup

from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.fork.templating import TEMPLATES, Templates
from syncbot.report import markdown
from syncbot.report.content import Content

GITHUB_LIMIT = 65_536

SECTIONS = (
    "window",
    "settled",
    "dropped",
    "prs",
    "files",
    "notices",
    "tree",
    "patches",
    "gaps",
    "approvals",
    "validation",
    "evidence",
)
# The order in which sections give way to a shorter form. Level 0 is whole, and the last level only points elsewhere.
_SHORTENING = (
    ("evidence", 1),
    ("tree", 1),
    ("notices", 1),
    ("files", 1),
    ("settled", 1),
    ("dropped", 1),
    ("prs", 1),
    ("prs", 2),
)
_MOVED = 3


class PullRequestText(NamedTuple):
    body: str
    details: str | None
    """The whole of each section that had to be shortened."""


def render_pull_request(fork: Fork, content: Content, details_name: str, limit: int = GITHUB_LIMIT) -> PullRequestText:
    templates = Templates(fork.root, markdown.escape, markdown.FILTERS)

    def render(name: str, **values: Any) -> str:
        shared = {"report": content, "details": details_name, "has_engine": fork.config.has_engine}
        return templates.render(f"report/{name}.md.j2", **shared, **values)

    def section(name: str, level: int) -> Markup:
        text = render("moved", section=name) if level == _MOVED else render(name, level=level)
        return Markup(text.strip())

    def fits(sections: dict[str, Markup]) -> bool:
        # Its bytes are never fewer than its characters, however those are counted.
        return len(render("pr", sections=sections).encode()) <= limit

    whole = {name: section(name, 0) for name in SECTIONS}
    sections, steps = dict(whole), iter(_SHORTENING)
    while not fits(sections):
        name, level = next(steps, (max(sections, key=lambda each: len(sections[each])), _MOVED))
        shorter = section(name, level)
        if level == _MOVED and shorter == sections[name]:
            raise SyncbotError(
                f"the report cannot be made to fit {limit} characters",
                f"Raise --limit, or shorten {TEMPLATES}/report/pr.md.j2.",
            )
        sections[name] = shorter
    for name in SECTIONS:  # a large section may have made room for small ones that went before it
        if sections[name] != whole[name] and fits(sections | {name: whole[name]}):
            sections[name] = whole[name]
    moved = [whole[name] for name in SECTIONS if sections[name] != whole[name]]
    return PullRequestText(render("pr", sections=sections), render("details", sections=moved) if moved else None)
