"""The review page: one HTML file that needs nothing else."""

import base64
import hashlib
import re
from collections import Counter
from typing import Any

from markupsafe import Markup, escape

from syncbot.audit.output.text import sentence
from syncbot.audit.parity.classes import PathClass
from syncbot.audit.patches.audit import audit_patches
from syncbot.audit.prs.report import PrReport
from syncbot.audit.prs.todo import Todo, open_todos
from syncbot.audit.whole_tree import Audit
from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.fork.templating import Templates
from syncbot.ledgers.gaps import Gaps
from syncbot.report.diffs import side_by_side
from syncbot.review.checks import check_ledgers
from syncbot.review.items import Item
from syncbot.review.pr_diff import held_diff
from syncbot.text.wording import count, printable

_WITH_A_DIFF = ("formatting-only", "accepted-divergence", "unexplained-divergence", "missing")
_CROWDED = 40
"""A top folder with more files than this is shown by its own folders."""
_MOST_DIFF_LINES = 300
_SEVERITIES = ("error", "warning", "note")


def render_page(state: ForkState, items: list[Item], prs: PrReport) -> str:
    audit = Audit(state.fork, cutoff=state.cutoff)
    tree = audit.report()
    fork, mirror = audit.context.fork, audit.context.mirror
    findings = [*tree.findings, *check_ledgers(state), *audit_patches(state).findings]
    templates = Templates(state.fork.root, _escape, {"sentence": sentence, "prose": _prose, "tally": Counter})
    script = templates.render("review/page.js")
    return templates.render(
        "review/page.html.j2",
        config=state.fork.config,
        cutoff=state.cutoff,
        items=items,
        held_diffs={todo.label: _held_lines(state, todo) for todo in open_todos(state)},
        paths=tree.paths,
        folders=_folders(tree.paths),
        gaps=list(state.ledgers.read(Gaps).walk()),
        prs=prs,
        findings=sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity)),
        diffs={
            printable(each.path): side_by_side(mirror.get(each.path), fork.get(each.path))
            for each in tree.paths
            if each.status in _WITH_A_DIFF
        },
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _held_lines(state: ForkState, todo: Todo) -> list[str]:
    try:
        lines = held_diff(state, todo).diff.removesuffix("\n").expandtabs().split("\n")
    except SyncbotError as error:
        return [str(error)]
    rest = len(lines) - _MOST_DIFF_LINES
    return [*lines[:_MOST_DIFF_LINES], f"... and {count(rest, 'more line')}"] if rest > 0 else lines


def _escape(value: Any) -> str:
    return escape(printable(str("" if value is None else value)))


def _prose(text: str) -> Markup:
    """Text in which backticks mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(_escape(text))))


def _folders(paths: list[PathClass]) -> dict[str, list[PathClass]]:
    sizes = Counter(each.path.partition("/")[0] for each in paths)
    folders: dict[str, list[PathClass]] = {}
    for each in paths:
        parents = each.path.split("/")[:-1]
        depth = 2 if parents and sizes[parents[0]] > _CROWDED else 1
        folders.setdefault("/".join(parents[:depth]) + "/", []).append(each)
    return dict(sorted(folders.items()))
