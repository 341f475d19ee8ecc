"""The gaps and rules, each with the files that it concerns, and the decisions that were made."""

from collections.abc import Iterator, Sequence

import msgspec

from syncbot.fork.state import ForkState
from syncbot.ledgers.approvals import Approvals
from syncbot.ledgers.dispositions import Dispositions
from syncbot.ledgers.divergences import Divergences
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.ledgers.patches import Patches
from syncbot.report.page.files import PageFile
from syncbot.review.kinds.sign_offs import Exclusion, Overlay, SignOffs
from syncbot.rules.scope import in_scope


class PageGap(msgspec.Struct):
    gap: Gap
    """Without its sub-items, which follow it."""
    parent: str | None
    is_blocking: bool
    files: list[str]


class PageRule(msgspec.Struct, kw_only=True):
    id: str
    kind: str
    reason: str
    gap: str | None
    written_at: str
    holds: list[str]
    """The files that it keeps out of merges, in whole or in part."""


class MadeDecision(msgspec.Struct):
    """`kind` and `id` are those of the review's items."""

    kind: str
    id: str
    choice: str
    reason: str | None
    who: str | None
    date: str | None


def page_gaps(state: ForkState, files: Sequence[PageFile]) -> list[PageGap]:
    gaps = list(state.ledgers.read(Gaps).walk())
    parents = {item.id: gap.id for gap in gaps for item in gap.items}
    return [
        PageGap(
            msgspec.structs.replace(gap, items=[]),
            parents.get(gap.id),
            gap.is_blocking,
            [
                it.path
                for it in files
                if (gap.paths or gap.tests) and gap.concerns(it.path, it.upstream_path or it.path)
            ],
        )
        for gap in gaps
    ]


def page_rules(state: ForkState) -> list[PageRule]:
    rules, files = state.fork.rules, state.mirror.files.values()
    return [
        PageRule(
            id=rule.id,
            kind=rule.kind,
            reason=rule.reason,
            gap=rule.gap,
            written_at=str(rules.origins[rule.id]),
            holds=[it.path for it in files if rule.covers(it.upstream_path, it.path)] if rule.sign_off() else [],
        )
        for rule in rules.rules
    ]


def overlay_files(state: ForkState) -> dict[str, list[str]]:
    overlays = (each for each in state.ledgers.read(SignOffs).overlays if each.paths)
    return {each.name: [path for path in state.files if in_scope(each.paths, path)] for each in overlays}


def made_decisions(state: ForkState) -> list[MadeDecision]:
    """The newest first."""
    return sorted((each for each in _entries(state) if each.who), key=lambda each: each.date or "", reverse=True)


def _entries(state: ForkState) -> Iterator[MadeDecision]:
    read = state.ledgers.read
    for pr in read(Dispositions).decisions:
        yield MadeDecision("pr", pr.pr, pr.disposition, pr.reason, pr.decided_by, pr.date)
    for it in read(Approvals).approvals:
        yield MadeDecision("approval", it.id, it.status, it.reason, it.decided_by, it.date)
    for gap in read(Gaps).walk():
        if gap.reviewed:
            yield MadeDecision("gap", gap.id, gap.status, gap.reviewed.reason, gap.reviewed.by, gap.reviewed.date)
    for patch in read(Patches).judged:
        yield MadeDecision("patch", patch.path, "not-needed", patch.reason, patch.decided_by, patch.date)
    for file in read(Divergences).divergences:
        yield MadeDecision("divergence", file.path, "accepted", file.reason, file.signed_off_by, file.date)
    signed: list[Exclusion | Overlay] = [*read(SignOffs).exclusions, *read(SignOffs).overlays]
    for each in signed:
        name = each.name if isinstance(each, Overlay) else each.rule
        yield MadeDecision(
            "rule" if each.rule else "overlay", name, "accepted", each.reason, each.signed_off_by, each.date
        )
