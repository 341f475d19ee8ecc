"""Accepted divergences, which come up again when either side changes."""

from collections.abc import Iterator
from typing import Any

from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.divergences import Divergences, content_digest
from syncbot.review.entries import put
from syncbot.review.kind import LedgerKind, Question, Ruling, Topic
from syncbot.review.matches import matches_nothing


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
    for finding, spot in top.each("findings", ledger.findings):
        if finding.path not in state.files and finding.path not in state.mirror.files:
            yield matches_nothing(spot, message=f"neither side has `{finding.path}`; {fix}", subject=finding.path)


def _paths(state: ForkState) -> list[str]:
    return [each.path for each in state.ledgers.read(Divergences).divergences]


def _questions(state: ForkState, _: object) -> Iterator[Question]:
    for entry in state.ledgers.read(Divergences).divergences:
        ours, theirs = state.contents(entry.path)
        if ours != theirs and (sides := entry.changed_sides(ours, theirs)):
            why = f"it changed in {' and '.join(sides)} after {entry.signed_off_by} accepted it"
            yield Question(entry.path, entry.reason, [why])


def _write(state: ForkState, ruling: Ruling, content: Any) -> None:
    ours, theirs = map(content_digest, state.contents(ruling.name))
    values = ruling.sign_off.fields() | {"fork": ours, "mirror": theirs}
    entries = state.ledgers.read(Divergences).divergences
    put(content, "divergences", entries, lambda each: each.path == ruling.name, values)


KIND = LedgerKind(
    Divergences, check=_check, topics=[Topic("divergence", ("accepted",), _questions, _write, ids=_paths, order=50)]
)
