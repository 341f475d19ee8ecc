"""The conflicts of a merge in progress that are open, although no marker shows it."""

from syncbot.fork.pending_merge import MergeRecords, PendingMerge
from syncbot.fork.repository import Fork
from syncbot.git.index import unmerged
from syncbot.git.ort import OURS
from syncbot.git.runner import TreeEntry


def with_markers(pending: PendingMerge) -> set[str]:
    """The paths at which the merge left only conflicts with markers, which an edit settles."""
    files = pending.report.having("conflict")
    return {file.path for file in files if file.conflicts and all(each.line is not None for each in file.conflicts)}


def is_unseen(fork: Fork, pending: PendingMerge, path: str, was_staged_here: bool) -> bool:
    """Whether this clone's index never had a conflict of the merge, and nobody has answered it or changed its file."""
    if (was_staged_here and pending.stages[path]) or any(each.path == path for each in pending.answers):
        return False
    commits = (
        fork.git.text("rev-list", "--first-parent", f"{pending.start}..HEAD").split()
        if fork.git.resolve(pending.start)
        else []
    )
    return not commits or fork.git.attempt("diff", "--cached", "--quiet", commits[-1], "--", path).status == 0


def open_without_markers(fork: Fork) -> dict[str, TreeEntry | None]:
    """Each with the fork's side, or None where the fork has no such file."""
    records = MergeRecords(fork)
    pending = records.pending()
    if pending is None:
        return {}
    in_index, was_staged_here = unmerged(fork.git), records.was_staged_here(pending)
    return {
        path: pending.stages[path].get(OURS)
        for path in pending.stages.keys() - with_markers(pending)
        if path in in_index or is_unseen(fork, pending, path, was_staged_here)
    }
