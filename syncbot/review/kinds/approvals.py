"""Proposed changes to the fork's own code, each of which waits for a decision."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument

from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.ledgers.approvals import Approval, Approvals
from syncbot.review.claims import Claim, EntryKey, EntryReference, Mention
from syncbot.review.entries import next_id, put
from syncbot.review.kind import LedgerKind, NewEntry, Question, Ruling, Topic


def _claims(ledger: Approvals, top: LedgerSpot) -> Iterator[Claim]:
    for approval, spot in top.each("approvals", ledger.approvals):
        yield EntryKey("id", approval.id, spot)
        yield EntryReference("gap", approval.gap, spot.at("gap"))
        if not approval.is_settled:
            yield Mention("path", approval.path, spot.at("place"))


def _ids(state: ForkState) -> list[str]:
    return [each.id for each in state.ledgers.read(Approvals).approvals]


def _questions(state: ForkState, _: object) -> Iterator[Question]:
    for each in state.ledgers.read(Approvals).approvals:
        if each.status == "proposed":
            why = f"it is proposed for {each.place}, and nobody has decided"
            facts = [f"it concerns the gap {each.gap}"] if each.gap else []
            yield Question(each.id, each.proposal, [why], facts=facts, files=[each.path])


def _write(state: ForkState, ruling: Ruling, content: Any) -> None:
    values = {"status": ruling.choice, **ruling.sign_off.fields("decided_by")}
    put(content, "approvals", state.ledgers.read(Approvals).approvals, lambda each: each.id == ruling.name, values)


def _add(
    state: ForkState,
    place: Annotated[str, Argument(help="Give a file or folder from the top folder, or FILE:LINE.")],
    proposal: Annotated[str, Argument(help="Describe the change that you propose.")],
    gap: str | None = None,
) -> NewEntry:
    """Propose a change to the fork's own code. That does not approve it."""
    return NewEntry("approvals", Approval(id=next_id("A", _ids(state), 2), place=place, proposal=proposal, gap=gap))


KIND = LedgerKind(
    Approvals,
    claims=_claims,
    topics=[Topic("approval", ("approved", "rejected", "deferred", "done"), _questions, _write, ids=_ids, order=10)],
    add={"approval": _add},
)
