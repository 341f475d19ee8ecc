"""How far the fork stood from the mirror after each recorded sync, and how many conflicts that sync had.

The history has the conflicts. The distance is worked out from the commit that recorded the sync, under today's rules.
"""

import json
from collections.abc import Sequence

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.fork.taken import TakenCommits
from syncbot.formats import documents
from syncbot.git.trees import source_file, stored_tree
from syncbot.ledgers.history import DroppedChanges, History, Settlement, Sync
from syncbot.report.judgement import judged
from syncbot.report.page.files import changed_lines
from syncbot.system.cache import Cache, digest
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror

_MOST_SYNCS = 12


class TrendPoint(msgspec.Struct, kw_only=True):
    label: str
    date: str | None = None
    lines: int | None
    """Those that differ in the files that merges carry. Absent if this clone lacks the commits."""
    files: int | None
    by_resolvers: int
    by_judgement: int
    open: int = 0


def trend(
    state: ForkState, settled_now: Sequence[Settlement], dropped_now: Sequence[DroppedChanges], open_now: int
) -> list[TrendPoint]:
    """The last syncs, and then the work tree. The conflicts of a pick count with the next point."""
    syncs = state.ledgers.read(History).syncs
    shown = [at for at, sync in enumerate(syncs) if not sync.picked][-_MOST_SYNCS:]
    points, settled, chosen = [], list[Settlement](), list[Settlement]()
    for at, sync in enumerate(syncs):
        settled += sync.settled
        chosen += judged(sync.settled, sync.dropped)
        if at in shown:
            label = sync.cutoff[:9] if at else "Adopted"
            points.append(_point(label, sync.date, _distance_after(state, syncs[: at + 1]), settled, chosen))
        if not sync.picked:
            settled, chosen = [], []
    chosen += judged(settled_now, dropped_now)
    now = _point("Now", None, _distance(state.mirror, state.files), [*settled, *settled_now], chosen)
    return [*points, msgspec.structs.replace(now, open=open_now)]


def _point(
    label: str, date: str | None, distance: Sequence[int] | None, settled: list[Settlement], chosen: list[Settlement]
) -> TrendPoint:
    lines, files = distance or (None, None)
    choices = sum(each.blocks for each in chosen)
    rest = sum(each.blocks for each in settled) - choices
    return TrendPoint(label=label, date=date, lines=lines, files=files, by_resolvers=rest, by_judgement=choices)


def _distance_after(state: ForkState, syncs: Sequence[Sync]) -> list[int] | None:
    fork = state.fork

    def measure(commit: str) -> str:
        return json.dumps(_distance(TakenCommits(fork, syncs).mirror(), stored_tree(fork.git, commit, state.files)))

    try:
        if commit := _recording_commit(state, syncs):
            key = digest("distance", commit, fork.rules.digest)
            return list(json.loads(Cache("review-page").text_of(key, lambda: measure(commit))))
    except SyncbotError:  # upstream no longer has that cutoff, or today's rules cannot translate it
        pass
    return None


def _recording_commit(state: ForkState, syncs: Sequence[Sync]) -> str | None:
    """The first commit whose history ends with these syncs. A shallow clone or a squash may have lost it."""
    git, last = state.fork.git, syncs[-1]
    has_moved = len(syncs) == 1 or last.cutoff != syncs[-2].cutoff
    mark = last.cutoff if has_moved else last.fork or last.cutoff
    found = git.attempt("log", "--reverse", "--format=%H", "--no-patch", f"-S{mark}", "--", History.FILE)
    for commit in found.output.decode().split():
        stored = git.attempt("cat-file", "blob", f"{commit}:{History.FILE}")
        if stored.status == 0:
            then = documents.parse(stored.output, f"{commit[:9]}:{History.FILE}").convert(History).syncs[-1]
            if (then.cutoff, then.fork) == (last.cutoff, last.fork):
                return commit
    return None


def _distance(mirror: Mirror, files: SourceTree) -> tuple[int, int]:
    contents = mirror.read(path for path, file in mirror.files.items() if file.treatment == "carried")
    differing = [
        sum(changed_lines(source_file(path, mirror.files[path].source.mode, data), files.get(path)))
        for path, data in contents.items()
        if path not in files or files[path].data != data
    ]
    return sum(differing), len(differing)
