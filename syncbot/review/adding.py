"""Adds entries to the ledgers, refusing those that would dangle or repeat."""

import re
from collections.abc import Iterable
from typing import Any

from syncbot.errors import SyncbotError
from syncbot.fork.ledgers import SHAPES
from syncbot.fork.state import ForkState
from syncbot.formats import editing
from syncbot.ledgers.approvals import APPROVALS, Approval
from syncbot.ledgers.gaps import GAPS, Gap
from syncbot.ledgers.patches import PATCHES, Patch
from syncbot.ledgers.runs import RUNS, Run
from syncbot.ledgers.sign_offs import SIGN_OFFS, Overlay
from syncbot.ledgers.suites import SUITES, Addition, Override
from syncbot.review.deciding import gap_entry, require_gaps

NewEntry = Gap | Approval | Patch | Overlay | Addition | Override | Run

_LISTS: dict[type, tuple[str, str]] = {
    Gap: (GAPS, "gaps"),
    Approval: (APPROVALS, "approvals"),
    Patch: (PATCHES, "patches"),
    Overlay: (SIGN_OFFS, "overlays"),
    Addition: (SUITES, "additions"),
    Override: (SUITES, "overrides"),
    Run: (RUNS, "runs"),
}


def add(state: ForkState, entry: NewEntry, parent: str | None = None) -> str:
    """Returns the ledger that changed. `parent` is the gap of which a gap is a sub-item."""
    _check(state, entry)
    require_gaps(state, [parent] if parent else [])
    ledger, key = _LISTS[type(entry)]

    def change(content: Any) -> None:
        if parent:
            editing.append(gap_entry(state, content, parent), "items", entry)
        else:
            editing.append(content, key, entry)

    state.fork.edit_ledger(ledger, SHAPES[ledger], change)
    return ledger


def _check(state: ForkState, entry: NewEntry) -> None:
    ledgers = state.ledgers
    if isinstance(entry, Gap | Approval):
        taken = [*(gap.id for gap in ledgers.gaps.walk()), *(each.id for each in ledgers.approvals.approvals)]
        _require_new(entry.id, taken)
    if isinstance(entry, Approval | Override) and entry.gap:
        require_gaps(state, [entry.gap])
    if isinstance(entry, Overlay):
        _require_new(entry.name, (each.name for each in ledgers.sign_offs.overlays))
    if isinstance(entry, Patch):
        _require_new(entry.path, (each.path for each in ledgers.patches.patches))
        require_gaps(state, entry.gaps)
        if not (state.fork.root / entry.path).is_file():
            raise SyncbotError(f"the fork has no file {entry.path}", "Give the patch's path from the top folder.")


def _require_new(name: str, taken: Iterable[str]) -> None:
    if name in taken:
        raise SyncbotError(f"`{name}` has an entry already", "Edit that one, or use `syncbot ledger decide`.")


def next_id(letter: str, taken: Iterable[str], width: int = 1) -> str:
    """The id after the highest that is in use, such as A03. Ids are never reused, so holes stay."""
    numbers = [int(match[1]) for each in taken if (match := re.fullmatch(rf"{re.escape(letter)}(\d+)", each))]
    return f"{letter}{max(numbers, default=0) + 1:0{width}}"
