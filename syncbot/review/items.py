"""What needs a person's decision, and why."""

from collections.abc import Iterator
from typing import Literal, get_args

import msgspec

from syncbot.audit.patches.uncovered import uncovered_patches
from syncbot.audit.prs.report import DISPOSITIONS, LACKING, PrReport
from syncbot.fork.state import ForkState
from syncbot.ledgers.gaps import GapStatus
from syncbot.review.checks.exclusions import swallowed
from syncbot.review.gap_changes import GapChanges
from syncbot.rules.model import ExcludeRule, OwnRule, PrecedenceRule, Rule
from syncbot.text.wording import listing
from syncbot.translate.paths import covers

ItemKind = Literal["approval", "gap", "pr", "patch", "divergence", "rule", "overlay"]

CHOICES: dict[ItemKind, tuple[str, ...]] = {
    "approval": ("approved", "rejected", "deferred", "done"),
    "gap": ("reviewed", *get_args(GapStatus)),
    "pr": DISPOSITIONS,
    "patch": ("not-needed",),
    "divergence": ("accepted",),
    "rule": ("accepted",),
    "overlay": ("accepted",),
}


class Item(msgspec.Struct):
    kind: ItemKind
    id: str
    """What `ledger decide` takes."""
    title: str
    why: list[str]
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.choices = CHOICES[self.kind]


def review_items(state: ForkState, prs: PrReport | None) -> list[Item]:
    """The most pressing kinds come first."""
    return [
        *_approvals(state),
        *_gaps(state),
        *_pull_requests(state, prs),
        *_upstream_patches(state),
        *_divergences(state),
        *_rules(state),
        *_overlays(state),
    ]


def needs_sign_off(rule: Rule) -> bool:
    return isinstance(rule, ExcludeRule | OwnRule) or (
        isinstance(rule, PrecedenceRule) and rule.take in ("ours", "drop")
    )


def _approvals(state: ForkState) -> Iterator[Item]:
    for each in state.ledgers.approvals.approvals:
        if each.status == "proposed":
            yield Item("approval", each.id, each.proposal, [f"it is proposed for {each.place}, and nobody has decided"])


def _gaps(state: ForkState) -> Iterator[Item]:
    news = GapChanges(state)
    for gap in state.ledgers.gaps.walk():
        if gap.is_active and (why := list(news.about(gap))):
            yield Item("gap", gap.id, gap.capability, why)


def _pull_requests(state: ForkState, report: PrReport | None) -> Iterator[Item]:
    for pr in report.prs if report else ():
        gap = state.ledgers.gaps.get(pr.decision.gap or "") if pr.decision else None
        if pr.decision is None and pr.merged and pr.computed in LACKING:
            yield Item("pr", pr.label, pr.title, [f"{pr.computed.replace('-', ' ')}: {pr.summary}"])
        elif pr.disposition == "waiting-on-gap" and gap and not gap.is_blocking:
            yield Item("pr", pr.label, pr.title, [f"it waits on {gap.id}, which is now {gap.status}"])


def _upstream_patches(state: ForkState) -> Iterator[Item]:
    for patch in uncovered_patches(state):
        why = f"it changed in {', '.join(patch.commits)}; add it to a gap's `paths`, or say why it is not needed"
        yield Item("patch", patch.path, "One of upstream's engine patches", [why])


def _divergences(state: ForkState) -> Iterator[Item]:
    for entry in state.ledgers.divergences.divergences:
        ours, theirs = state.contents(entry.path)
        if ours != theirs and (sides := entry.changed_sides(ours, theirs)):
            why = f"it changed in {' and '.join(sides)} after {entry.signed_off_by} accepted it"
            yield Item("divergence", entry.path, entry.reason, [why])


def _rules(state: ForkState) -> Iterator[Item]:
    ledger, taken_in = state.ledgers.sign_offs, swallowed(state)
    signed = {entry.rule for entry in ledger.exclusions if entry.signed_off_by}
    signed_overlays = {entry.rule for entry in ledger.overlays if entry.signed_off_by}
    for rule in filter(needs_sign_off, state.fork.rules.rules):
        why = []
        if rule.id in taken_in:
            why.append(
                f"it takes in new files with no engine code: {listing(f.upstream_path for f in taken_in[rule.id])}"
            )
        held = sum(covers(rule, file.upstream_path, file.path) for file in state.mirror.files.values())
        if held and rule.id not in signed and rule.id not in signed_overlays:
            why.append(f"nobody has signed it off; it holds back {held} of upstream's files")
        if why:
            yield Item("rule", rule.id, rule.reason, why)


def _overlays(state: ForkState) -> Iterator[Item]:
    for overlay in state.ledgers.sign_offs.overlays:
        if overlay.paths and not overlay.signed_off_by:
            yield Item("overlay", overlay.name, overlay.reason, ["nobody has signed it off"])
