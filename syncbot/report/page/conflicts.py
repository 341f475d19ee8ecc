"""The conflicts that are open, and how those of each sync were settled."""

import msgspec

from syncbot.conflicts.listing import ConflictList, OpenConflict
from syncbot.fork.state import ForkState
from syncbot.formats.finding import commit_label
from syncbot.ledgers.history import DroppedChanges, History, Settlement, Sync
from syncbot.merge.settlements import dropped_so_far, settled_so_far
from syncbot.report.judgement import in_reading_order, judged
from syncbot.report.page.texts import TextStore
from syncbot.system.encoding import encode
from syncbot.text.source import SourceFile


class PageConflict(msgspec.Struct, kw_only=True):
    conflict: OpenConflict
    """Without its texts, which are on the shelf."""
    shelf: int
    ours: int | None
    base: int | None
    theirs: int | None
    suggestion: int | None
    upstream: tuple[int | None, int | None]


class SettledSync(msgspec.Struct):
    title: str
    date: str | None
    settled: list[Settlement]
    dropped: list[DroppedChanges]
    judged: list[bool]
    """For each of `settled`, whether a choice was made between the sides."""
    is_in_progress: bool = False


def open_conflicts(listed: ConflictList, store: TextStore) -> list[PageConflict]:
    return [_shelved(each, store) for each in listed.conflicts]


def settled_syncs(state: ForkState) -> list[SettledSync]:
    """The newest first."""
    syncs = reversed(state.ledgers.read(History).syncs)
    found = [_settled_sync(state, _title(it), it.date, it.settled, it.dropped) for it in syncs]
    if state.merge:
        so_far = _settled_sync(state, "Settled so far", None, settled_so_far(state.fork), dropped_so_far(state.fork))
        found.insert(0, msgspec.structs.replace(so_far, is_in_progress=True))
    return [each for each in found if each.settled or each.dropped]


def _settled_sync(
    state: ForkState, title: str, date: str | None, settled: list[Settlement], dropped: list[DroppedChanges]
) -> SettledSync:
    settled, chosen = in_reading_order(state, settled), judged(settled, dropped)
    return SettledSync(title, date, settled, in_reading_order(state, dropped), [each in chosen for each in settled])


def _title(sync: Sync) -> str:
    if sync.change and sync.picked:
        return f"Pick of {commit_label(sync.picked, sync.pr)}"
    return f"Sync of {(sync.previous or '')[:9]}..{(sync.picked or sync.cutoff)[:9]}"


def _shelved(conflict: OpenConflict, store: TextStore) -> PageConflict:
    shelf, original = store.shelf(conflict.path), conflict.upstream

    def add(text: str | None) -> int | None:
        return None if text is None else shelf.add(SourceFile(conflict.path, encode(text)))

    ours, base, theirs = add(conflict.ours), add(conflict.base), add(conflict.theirs)
    upstream = (add(original.base), add(original.theirs)) if original else (None, None)
    for pair in ((ours, base), (base, theirs), (ours, theirs), upstream):
        shelf.compare(*pair)
    return PageConflict(
        conflict=msgspec.structs.replace(conflict, ours=None, base=None, theirs=None, suggestion=None, upstream=None),
        shelf=shelf.number,
        ours=ours,
        base=base,
        theirs=theirs,
        suggestion=add(conflict.suggestion),
        upstream=upstream,
    )
