"""What was accepted. A divergence comes up again when either side changes, and a finding when its gap ends."""

from collections.abc import Iterator
from typing import Any

from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.divergences import Divergences, content_digest
from syncbot.ledgers.gaps import Gaps
from syncbot.review.entries import put, update
from syncbot.review.gap_findings import returned_findings
from syncbot.review.kind import LedgerKind, Question, Ruling, Topic
from syncbot.review.matches import matches_nothing
from syncbot.review.references import require_active_gap
from syncbot.review.sign_off import signed
from syncbot.text.wording import printable


def _check(state: ForkState, ledger: Divergences, top: LedgerSpot) -> Iterator[Finding]:
    fix = "`syncbot audit prune` drops the entry"
    for entry, spot in top.each("divergences", ledger.divergences):
        ours, theirs = state.contents(entry.path)
        if ours == theirs:
            fact = "neither side has" if ours is None else "nothing differs in"
            yield matches_nothing(spot, message=f"{fact} `{entry.path}`; {fix}", subject=entry.path)
        elif sides := entry.changed_sides(ours, theirs):
            message = f"`{entry.path}` changed in {' and '.join(sides)} after {entry.signed_off_by} accepted it"
            yield spot.finding("changed-divergence", severity="error", message=message, subject=entry.path)
    known = set(map(printable, (*state.files, *state.mirror.files))) if ledger.findings else set()
    for finding, spot in top.each("findings", ledger.findings):
        if printable(finding.path) not in known:
            yield matches_nothing(spot, message=f"neither side has `{finding.path}`; {fix}", subject=finding.path)
    yield from _under_ended_gaps(state, ledger, top)


def _under_ended_gaps(state: ForkState, ledger: Divergences, top: LedgerSpot) -> Iterator[Finding]:
    """One finding for each gap, at the first entry that names it."""
    for back in returned_findings(state):
        spot = next(spot.at("gap") for entry, spot in top.each("findings", ledger.findings) if entry.gap == back.gap)
        message = (
            f"{back.sentence}; mend or accept each again"
            if back.findings
            else f"{back.gap} {back.why}, and its findings are gone; `syncbot audit prune` drops their entries"
        )
        if state.ledgers.read(Gaps).get(back.gap):
            yield spot.finding("closed-gap-in-use", severity="warning", message=message, subject=back.gap)
        else:
            yield spot.finding("dangling-reference", severity="error", message=message, subject=back.gap)


def _paths(state: ForkState) -> list[str]:
    return [each.path for each in state.ledgers.read(Divergences).divergences]


def _questions(state: ForkState, _: object) -> Iterator[Question]:
    for entry in state.ledgers.read(Divergences).divergences:
        ours, theirs = state.contents(entry.path)
        if ours != theirs and (sides := entry.changed_sides(ours, theirs)):
            why = f"it changed in {' and '.join(sides)} after {entry.signed_off_by} accepted it"
            facts = [signed("accepted", entry.signed_off_by, entry.date, None)]
            yield Question(entry.path, entry.reason, [why], facts=facts, files=[entry.path])


def _write(state: ForkState, ruling: Ruling, content: Any) -> None:
    ours, theirs = map(content_digest, state.contents(ruling.name))
    values = ruling.sign_off.fields() | {"fork": ours, "mirror": theirs}
    entries = state.ledgers.read(Divergences).divergences
    put(content, "divergences", entries, lambda each: each.path == ruling.name, values)


def _group_name(gap: str) -> str:
    """The findings under a gap go by another name than the gap, since both can be decided."""
    return f"under-{gap}"


def _groups(state: ForkState) -> list[str]:
    return [_group_name(each.gap) for each in state.ledgers.read(Divergences).findings if each.gap]


def _group_questions(state: ForkState, _: object) -> Iterator[Question]:
    entries = state.ledgers.read(Divergences).findings
    for back in (each for each in returned_findings(state) if each.findings):
        facts = (signed("accepted", it.signed_off_by, it.date, it.reason) for it in entries if it.gap == back.gap)
        yield Question(
            _group_name(back.gap),
            f"What was accepted under the gap {back.gap}",
            [back.sentence, "mend each, or accept them for good, or with --gap under another gap"],
            facts=list(dict.fromkeys(facts)),
            files=list(dict.fromkeys(each.path for each in back.findings)),
        )


def _write_group(state: ForkState, ruling: Ruling, content: Any) -> None:
    require_active_gap(state, ruling.gap)
    for entry, written in zip(state.ledgers.read(Divergences).findings, content["findings"], strict=True):
        if entry.gap and _group_name(entry.gap) == ruling.name:
            update(written, ruling.sign_off.fields() | {"gap": ruling.gap or None})


KIND = LedgerKind(
    Divergences,
    check=_check,
    topics=[
        Topic("findings", ("accepted",), _group_questions, _write_group, ids=_groups, takes_gap=True, order=25),
        Topic("divergence", ("accepted",), _questions, _write, ids=_paths, order=50),
    ],
)
