"""Decisions about upstream's pull requests."""

from collections.abc import Iterator
from typing import Any, cast

from syncbot.audit.prs.report import DISPOSITIONS, LACKING, PrReport
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.dispositions import PR_OR_COMMIT, Decision, Disposition, Dispositions, is_named
from syncbot.ledgers.gaps import Gaps
from syncbot.review.claims import Claim, EntryKey, EntryReference
from syncbot.review.entries import put
from syncbot.review.kind import LedgerKind, Question, Ruling, Topic


def _claims(ledger: Dispositions, top: LedgerSpot) -> Iterator[Claim]:
    for decision, spot in top.each("decisions", ledger.decisions):
        yield EntryKey("pull request", decision.pr.removeprefix("#"), spot)
        yield EntryReference("pull request", decision.pr, spot)
        yield EntryReference("gap", decision.gap, spot.at("gap"))


def _check(state: ForkState, ledger: Dispositions, top: LedgerSpot) -> Iterator[Finding]:
    closed = state.ledgers.read(Gaps).closed_ids()
    for decision, spot in top.each("decisions", ledger.decisions):
        if decision.gap in closed and decision.disposition == "waiting-on-gap":
            message = f"{decision.gap} is closed, so `{decision.pr}` can be ported and decided again"
            yield spot.finding("closed-gap-in-use", severity="warning", message=message, subject=decision.pr)


def _is_upstreams(state: ForkState, name: str) -> bool:
    return bool(PR_OR_COMMIT.fullmatch(name) and state.find_commit(name))


def _questions(state: ForkState, report: PrReport | None) -> Iterator[Question]:
    for pr in report.prs if report else ():
        gap = state.ledgers.read(Gaps).get(pr.decision.gap or "") if pr.decision else None
        if pr.decision is None and pr.merged and pr.computed in LACKING:
            yield Question(pr.label, pr.title, [f"{pr.computed.replace('-', ' ')}: {pr.summary}"])
        elif pr.disposition == "waiting-on-gap" and gap and not gap.is_blocking:
            yield Question(pr.label, pr.title, [f"it waits on {gap.id}, which is now {gap.status}"])


def _write(state: ForkState, ruling: Ruling, content: Any) -> None:
    commit = state.find_commit(ruling.name)
    assert commit is not None
    disposition, pr = cast(Disposition, ruling.choice), commit.label if commit.pr else commit.id
    decision = Decision(pr=pr, disposition=disposition, gap=ruling.gap, **ruling.sign_off.fields("decided_by"))
    decisions = state.ledgers.read(Dispositions).decisions
    entry = put(content, "decisions", decisions, lambda each: is_named(commit, each.pr), decision)
    if not ruling.gap:
        entry.pop("gap", None)


KIND = LedgerKind(
    Dispositions,
    claims=_claims,
    check=_check,
    topics=[Topic("pr", DISPOSITIONS, _questions, _write, has_id=_is_upstreams, takes_gap=True, order=30)],
)
