"""Writes a finished merge into the history. All commits of one `merge --each` share an entry, which grows."""

import datetime
from collections.abc import Sequence
from typing import Any

import msgspec

from syncbot.audit.past import lost_names
from syncbot.fork.pending_merge import PendingMerge
from syncbot.fork.repository import Fork
from syncbot.formats import editing
from syncbot.formats.finding import Finding
from syncbot.ledgers.history import Doubt, DroppedChanges, History, LostNames, Settlement, Sync
from syncbot.merge.doubts import brought_findings


def record_sync(
    fork: Fork,
    pending: PendingMerge,
    settled: list[Settlement],
    dropped: list[DroppedChanges],
    findings: Sequence[Finding],
    doubts: list[Doubt],
) -> None:
    """It may have been done already, before an interruption."""
    sync, last = pending.as_sync(), fork.ledgers.read(History).syncs[-1]
    sync.dropped, sync.lost, sync.date = dropped, lost_names(findings), datetime.date.today().isoformat()
    sync.settled, sync.doubts, sync.brought = settled, doubts, brought_findings(findings)
    if pending.series and pending.command == "merge" and pending.series.start == last.fork:
        if last.cutoff != sync.cutoff:
            fork.ledgers.edit(History, lambda content: _extend(content["syncs"][-1], last, sync))
    elif (last.fork, last.previous) != (sync.fork, sync.previous):
        fork.ledgers.edit(History, lambda content: editing.append(content, "syncs", _entry(sync)))


def _entry(sync: Sync) -> dict[str, Any]:
    """Two picks on two branches conflict. With their keys in this order git makes one block of it, to keep whole."""
    entry: dict[str, Any] = msgspec.to_builtins(sync)
    if not sync.change:
        return entry
    first = {key: entry.pop(key) for key in ("picked", "cutoff", "date", "previous", "pr") if key in entry}
    last = {"change": entry.pop("change")}
    return first | entry | last


def _extend(entry: Any, last: Sync, step: Sync) -> None:
    step.previous, step.fork, step.lost = last.previous, last.fork, _joined(last.lost, step.lost)
    step.dropped, step.landed = last.dropped + step.dropped, last.landed + step.landed
    step.left_out, step.settled = last.left_out + step.left_out, last.settled + step.settled
    step.doubts = list(dict.fromkeys(last.doubts + step.doubts))
    step.brought = list(dict.fromkeys(last.brought + step.brought))
    entry.update(msgspec.to_builtins(step))


def _joined(first: LostNames | None, second: LostNames | None) -> LostNames | None:
    if first is None or second is None:
        return first or second
    unread = {
        path: sorted({*first.unread.get(path, ()), *second.unread.get(path, ())})
        for path in first.unread | second.unread
    }
    return LostNames(
        options=sorted({*first.options, *second.options}),
        attributes=sorted({*first.attributes, *second.attributes}),
        methods=sorted({*first.methods, *second.methods}),
        modules=sorted({*first.modules, *second.modules}),
        unread=unread,
    )
