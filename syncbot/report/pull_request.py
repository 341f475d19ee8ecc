"""Renders a sync's pull request, and makes it fit."""

from functools import cache
from typing import Any, NamedTuple

from markupsafe import Markup

from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.fork.templating import TEMPLATES, Templates
from syncbot.report import markdown
from syncbot.report.content import Content

GITHUB_LIMIT = 65_536

SECTIONS = (
    *("summary", "settled", "dropped", "errors"),
    *("prs", "unresolved", "gaps", "notices", "evidence", "resolved", "window", "files"),
    *("tree", "patches", "approvals", "validation"),
)


class _Form(NamedTuple):
    """How short a section is."""

    level: int = 0
    """0 is whole."""
    rows: int | None = None
    """How many rows each of its tables may have."""


_WHOLE, _LEFT_OUT = _Form(), _Form(3)
_MUST_READ = ("dropped", "settled", "errors")
# The order in which sections give way. A fork's copy of a template knows only its levels, so those keep their meaning.
_SHORTENING = (
    *((name, _Form(1)) for name in ("tree", "files", "resolved", "evidence", "notices", "dropped", "prs")),
    *((name, _LEFT_OUT) for name in ("approvals", "patches", "validation")),
    *(("dropped", _Form(2)), ("prs", _Form(2)), ("settled", _Form(1)), ("errors", _Form(1))),
    *(
        (name, _LEFT_OUT)
        for name in ("tree", "files", "resolved", "evidence", "notices", "gaps", "window", "unresolved")
    ),
    *((name, _Form(2, rows)) for rows in (200, 100) for name in _MUST_READ),
    ("prs", _LEFT_OUT),
    *((name, _Form(2, rows)) for rows in (50, 20, 5) for name in _MUST_READ),
    *((name, _LEFT_OUT) for name in _MUST_READ),
)


class PullRequestText(NamedTuple):
    body: str
    details: str | None
    """The whole of each section that had to be shortened."""


def render_pull_request(fork: Fork, content: Content, details_name: str, limit: int = GITHUB_LIMIT) -> PullRequestText:
    templates = Templates(fork.root, markdown.escape, markdown.FILTERS)

    def render(name: str, **values: Any) -> str:
        shared = {"report": content, "details": details_name, "has_engine": fork.config.has_engine}
        return templates.render(f"report/{name}.md.j2", **shared, **values)

    @cache
    def section(name: str, form: _Form) -> Markup:
        return Markup("" if form == _LEFT_OUT else render(name, **form._asdict()).strip())

    def cut(forms: dict[str, _Form]) -> list[str]:
        return [name for name, form in forms.items() if section(name, form) != section(name, _WHOLE)]

    def body(forms: dict[str, _Form]) -> str:
        sections = {name: section(name, form) for name, form in forms.items()}
        headings = [(_heading(section(name, _WHOLE)) or name, bool(sections[name])) for name in cut(forms)]
        return render("pr", sections=sections | {"cut": Markup(render("cut", sections=headings, limit=limit).strip())})

    def fits(forms: dict[str, _Form]) -> bool:
        # Its bytes are never fewer than its characters, however those are counted.
        return len(body(forms).encode()) <= limit

    forms, steps, taken = dict.fromkeys(SECTIONS, _WHOLE), iter(_SHORTENING), []
    while not fits(forms):
        if (step := next(steps, None)) is None:
            raise SyncbotError(
                f"the report cannot be made to fit {limit} characters",
                f"Raise --limit, or shorten pr.md.j2 or summary.md.j2 in {TEMPLATES}/report/.",
            )
        name, form = step
        taken.append((name, forms[name]))
        forms[name] = form
    for name, longer in reversed(taken):  # a large section may have made room for small ones that went before it
        if fits(forms | {name: longer}):
            forms[name] = longer
    moved = [section(name, _WHOLE) for name in cut(forms)]
    return PullRequestText(body(forms), render("details", sections=moved) if moved else None)


def _heading(section: Markup) -> Markup:
    """Empty if the section starts without one."""
    first = str(section).partition("\n")[0]
    return Markup(first.lstrip("# ") if first.startswith("#") else "")
