"""Joins the frame, the style, the script and the content into one HTML file."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from syncbot.audit.prs.report import PrReport
from syncbot.fork.state import ForkState
from syncbot.fork.templating import TEMPLATES, Templates
from syncbot.report.page.content import gather
from syncbot.report.page.standing import ForkStanding
from syncbot.report.page.texts import TextStore, packed, to_json
from syncbot.review.items import Item
from syncbot.system.shipped import shipped
from syncbot.text.wording import printable

_EARLIER_TEMPLATES = ("page.html.j2", "page.css", "page.js")


class ReviewPage(NamedTuple):
    html: str
    standing: ForkStanding
    notes: list[str]


def render_page(state: ForkState, items: Sequence[Item], prs: PrReport) -> str:
    return make_page(state, items, prs).html


def make_page(state: ForkState, items: Sequence[Item], prs: PrReport, ranks: bool = True) -> ReviewPage:
    store, own = TextStore(), state.fork.root / TEMPLATES / "review"
    content = gather(state, items, prs, store, ranks)
    chunks, content.chunk_starts = store.chunks()
    script = f'"use strict";\n{_joined(shipped("templates", "review", "script"), "*.js")}\nstart();\n'
    style = _joined(shipped("templates", "review", "style"), "*.css") + _joined(own / "style", "*.css")
    style = style.replace("</", "<\\/")
    notes = [
        f"{TEMPLATES}/review/{name} is for an earlier review page, and is not used. Styles now go in review/style/."
        for name in _EARLIER_TEMPLATES
        if (own / name).is_file()
    ]
    html = Templates(state.fork.root, _escape).render(
        "review/frame.html.j2",
        standing=content.standing,
        notes=notes,
        policy=f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'; "
        "form-action 'none'",
        script=Markup(script),
        style=Markup(style),
        content=Markup(packed(to_json(content))),
        chunks=list(map(Markup, chunks)),
    )
    return ReviewPage(html, content.standing, notes)


def _joined(folder: Path, pattern: str) -> str:
    """In the order of their names. No script runs anything of another's before `start`."""
    return "".join(f"\n{file.read_text('utf-8-sig', 'replace')}" for file in sorted(folder.glob(pattern)))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _escape(value: Any) -> str:
    return escape(printable(str("" if value is None else value)))
