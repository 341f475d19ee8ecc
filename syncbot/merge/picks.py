"""Finds what is left in the fork of changes that it took out of turn.

A picked change that could not be put into the base of a merge is kept by git as the fork's own. That is wrong if
upstream has since reverted it, or has taken it in another form.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from syncbot.fork.merge_report import MergeReport, Notice
from syncbot.fork.repository import Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.diffs import tree_diffs
from syncbot.git.runner import SUBMODULE, TreeEntry
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History, Sync
from syncbot.merge.messages import RANGE_TRAILER
from syncbot.merge.sides import TreeEntries
from syncbot.text import lines
from syncbot.translate.mirror import Mirror

_PICKED = "A picked change to it differs from what upstream has now. Check that none of it is doubled or left over."
_OVERLAP = (
    "The range does not start at the cutoff, and the fork still has a change of the cutoff's that upstream has not."
)
_UNKNOWN = "Neither upstream nor this clone has the commits of an earlier pick, so its files could not be checked."


class FileState(NamedTuple):
    """A file in the fork's words. Both are empty if there is no such file."""

    mode: str = ""
    data: bytes = b""


PickedFiles = dict[str, tuple[FileState, FileState]]
"""Each file before and after a pick."""


class PickReviewer:
    """`before` and `after` are the fork's tree and the merged one."""

    def __init__(
        self, fork: Fork, store: BlobStore, mirrors: tuple[Mirror, Mirror], before: TreeEntries, after: TreeEntries
    ) -> None:
        self._fork = fork
        self._store = store
        self._old, self._new = mirrors
        self._before = before
        self._after = after

    def notices(self, report: MergeReport, settled: Collection[str]) -> Iterator[Notice]:
        """`settled` is the picks, by their ends, of which nothing can be left over."""
        git, syncs = self._new.upstream, self._fork.ledgers.read(History).syncs
        cutoff = syncs[-1].cutoff
        if report.cutoff == report.new and git.resolve(cutoff) not in (None, report.old):
            files = self._from_upstream(Range(report.old, cutoff))
            yield from self._review(files, report, _OVERLAP, f"{report.old[:9]}..{cutoff[:9]}")
        for index, sync in enumerate(syncs):
            if (
                sync.previous
                and sync.picked
                and sync.picked not in settled
                and not git.is_ancestor(sync.picked, cutoff)
            ):
                is_recent = all(later.picked for later in syncs[index:])
                yield from self._review_pick(sync, Range(sync.previous, sync.picked), report, is_recent)

    def _review_pick(self, sync: Sync, pick: Range, report: MergeReport, is_recent: bool) -> Iterator[Notice]:
        upstream, label = self._fork.upstream, f"{pick.old[:9]}..{pick.new[:9]}"
        files = self._from_upstream(pick) if all(map(upstream.git.resolve, pick)) else self._from_fork(sync, pick)
        if files is None:
            yield from [Notice(action="review", path=History.FILE, reason=_UNKNOWN, detail=label)] if is_recent else []
            return
        if not is_recent:  # the sync that brought upstream's own version has dealt with it
            files = {
                path: pair for path, pair in files.items() if not _has_change(self._mirrored(self._old, path), *pair)
            }
        paths = {path for commit in upstream.commits(report.old, report.new) for path in commit.paths}
        touched = {self._new.translator.place(path).path for path in paths}
        # Once upstream takes any of a pick, a file of it that upstream did not take is left over too.
        is_reached = report.cutoff == report.new and upstream.git.is_ancestor(pick.new, report.new)
        if is_reached or touched & files.keys() or self._arrives_elsewhere(files, report):
            yield from self._review(files, report, _PICKED, label)

    def _arrives_elsewhere(self, files: PickedFiles, report: MergeReport) -> bool:
        """Whether most of the lines that a pick added to one file now come to another."""
        picked = [added for pair in files.values() if (added := _changed_lines(*pair)[1] - {b""})]
        for file in report.files if picked else ():
            _, arriving = _changed_lines(*(self._stored(tree.get(file.path)) for tree in (self._before, self._after)))
            if any(2 * len(each & arriving) > len(each) for each in picked):
                return True
        return False

    def _review(self, files: PickedFiles, report: MergeReport, reason: str, label: str) -> Iterator[Notice]:
        moved = {file.renamed_from: file.path for file in report.files if file.renamed_from}
        for picked_path, (start, end) in sorted(files.items()):
            path = moved.get(picked_path, picked_path)
            before, result = self._stored(self._before.get(picked_path)), self._stored(self._after.get(path))
            if _leaves_a_trace(start, end, before, result, self._mirrored(self._new, path)):
                yield Notice(action="review", path=path, reason=reason, detail=label)

    def _from_upstream(self, span: Range) -> PickedFiles:
        start, end = self._new.at(span.old), self._new.at(span.new)
        files = start.files | end.files
        paths = [path for path in files if files[path].treatment == "carried"]
        paths = [path for path in paths if start.files.get(path) != end.files.get(path)]
        self._new.load(mirror.files[path] for mirror in (start, end) for path in paths if path in mirror.files)
        return {path: (self._mirrored(start, path), self._mirrored(end, path)) for path in paths}

    def _from_fork(self, sync: Sync, pick: Range) -> PickedFiles | None:
        """Upstream forgets the branch of a squashed pull request, but the fork has the commit that picked it."""
        git, trailer = self._fork.git, f"{RANGE_TRAILER}: {pick.old}..{pick.new}"
        found = git.attempt("rev-list", "--max-count=1", "--fixed-strings", f"--grep={trailer}", f"{sync.fork}..HEAD")
        if not sync.fork or not found.output:
            return None
        diffs = tree_diffs(git, sync.fork, found.output.decode().strip())
        diffs = [diff for diff in diffs if diff.path != History.FILE]
        return {diff.path: (self._stored(diff.old), self._stored(diff.new)) for diff in diffs}

    def _stored(self, entry: TreeEntry | None) -> FileState:
        if entry is None:
            return FileState()
        return FileState(entry.mode, entry.oid.encode() if entry.mode == SUBMODULE else self._store.read(entry))

    @staticmethod
    def _mirrored(mirror: Mirror, path: str) -> FileState:
        if path not in mirror.files:
            return FileState()
        mode, oid = mirror.files[path].source
        return FileState(mode, mirror.read([path]).get(path, oid.encode()))


def _changed_lines(old: FileState, new: FileState) -> tuple[set[bytes], set[bytes]]:
    """The lines that were removed, and those that were added."""
    was, now = lines.split(old.data), lines.split(new.data)
    hunks = lines.hunks(was, now)
    removed = {line.strip() for hunk in hunks for line in was[hunk.start : hunk.end]}
    return removed, {line.strip() for hunk in hunks for line in now[hunk.new_start : hunk.new_end]}


def _has_change(file: FileState, start: FileState, end: FileState) -> bool:
    """Whether a file has what was added between two versions of it, and is without what was removed."""
    has, had, wants = (Counter(lines.split(each.data)) for each in (file, start, end))
    if had == wants or (start.mode != end.mode != file.mode):  # only the mode or the order of lines tells
        return file == end
    return all(has[line] >= wants[line] for line in wants - had) and all(
        has[line] <= wants[line] for line in had - wants
    )


def _leaves_a_trace(start: FileState, end: FileState, before: FileState, result: FileState, theirs: FileState) -> bool:
    """Whether the pick from `start` to `end` may be behind a difference between the merged file and upstream's."""
    if result == theirs:
        return False
    if not result.mode or not theirs.mode or (start.mode != end.mode and result.mode != theirs.mode):
        return True
    removed, added = _changed_lines(start, end)
    if any(removed | added):  # a blank line says nothing where there are others
        removed, added = removed - {b""}, added - {b""}
    lacking, surplus = _changed_lines(theirs, result)
    # A person may have reworded the pick, so that upstream's own lines arrive beside theirs.
    _, arriving = _changed_lines(before, result)
    return bool(removed & lacking or added & (surplus | arriving))
