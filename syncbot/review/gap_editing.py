"""Changes the fields of a gap. That is no review of it: what `ledger review` asks about it stays."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.review.entries import value_at
from syncbot.review.gap_ties import Freed, freed_by
from syncbot.review.kinds.gaps import gap_location
from syncbot.text.wording import listing, suggestion


class ListEdit(NamedTuple):
    add: Sequence[str]
    remove: Sequence[str]


class EditedGap(msgspec.Struct, kw_only=True):
    ledger: str = Gaps.FILE
    entry: Gap
    changed: list[str]
    """The keys that have another value now."""
    back: Freed


def edit_gap(state: ForkState, gap_id: str, texts: Mapping[str, str], lists: Mapping[str, ListEdit]) -> EditedGap:
    """Both mappings go by the ledger's keys. An empty text removes its key."""
    location, gap = gap_location(state, gap_id), state.ledgers.read(Gaps).get(gap_id)
    assert gap is not None
    values: dict[str, Any] = {key: text.strip() or None for key, text in texts.items()}
    if values.get("capability", gap.capability) is None:
        raise SyncbotError(f"{gap_id} would have no title", "Say what upstream can do and the fork cannot.")
    values |= {key: _edited_list(gap, key, edit) for key, edit in lists.items()}
    changed = {key: value for key, value in values.items() if value != getattr(gap, key)}
    after = Gap(**msgspec.structs.asdict(gap) | changed)
    back = freed_by(state, gap, after.status)

    def change(content: Any) -> None:
        value_at(content, location).update({key: value or None for key, value in changed.items()})

    if changed:
        state.ledgers.edit(Gaps, change)
    return EditedGap(entry=after, changed=list(changed), back=back)


def _edited_list(gap: Gap, key: str, edit: ListEdit) -> list[str]:
    present: list[str] = getattr(gap, key)
    if not all(each.strip() for each in edit.add):
        raise SyncbotError(f"a value for `{key}` is empty", "Give a value, or leave the option out.")
    for each in edit.remove:
        if each in edit.add:
            raise SyncbotError(f"`{each}` is both added to and removed from `{key}`", "Give one of the two.")
        if each not in present:
            cause = f"{gap.id} has no `{each}` under `{key}`{suggestion(each, present)}"
            raise SyncbotError(cause, f"Name one of: {listing(present)}." if present else "Leave the option out.")
    kept = [each for each in present if each not in edit.remove]
    return kept + [each for each in dict.fromkeys(edit.add) if each not in kept]
