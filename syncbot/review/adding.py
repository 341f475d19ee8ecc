"""Adds an entry to a ledger, unless its key is taken or it names a gap that does not exist."""

from typing import Any

from syncbot.fork.state import ForkState
from syncbot.formats import editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.review.claims import EntryKey, EntryReference
from syncbot.review.entries import value_at
from syncbot.review.kind import LedgerKind, NewEntry
from syncbot.review.kinds import all_claims
from syncbot.review.references import require_gap, require_new


def add(state: ForkState, kind: LedgerKind[Any], new: NewEntry) -> None:
    alone = kind.shape(version=FORMAT_VERSION, **{new.key: [new.entry]})
    for claim in kind.claims(alone, state.ledgers.top(kind.shape)):
        if isinstance(claim, EntryKey):
            keys = (each for each in all_claims(state.ledgers) if isinstance(each, EntryKey))
            require_new(claim.name, (key.name for key in keys if key.group == claim.group))
        elif isinstance(claim, EntryReference) and claim.to == "gap":
            require_gap(state, claim.name)
    *holder, key = new.within or (new.key,)
    state.ledgers.edit(
        kind.shape, lambda content: editing.append(value_at(content, tuple(holder)), str(key), new.entry)
    )
