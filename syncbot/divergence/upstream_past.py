"""Follows the place of an edit through upstream's commits: how often it changed, and what stood there before."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from syncbot.divergence.differences import DivergingFile
from syncbot.divergence.file_lines import FileLines
from syncbot.fork.state import ForkState
from syncbot.git.history import Commit, read_commits
from syncbot.git.line_history import COMMITS_READ
from syncbot.git.renames import FileEvent, follow_files
from syncbot.system.cache import Cache
from syncbot.text import lines
from syncbot.text.lines import Hunk, spliced
from syncbot.text.spans import Span


class EarlierText(NamedTuple):
    """What stood at a place before a commit changed it."""

    event: FileEvent
    lines: list[str]
    since: list[FileEvent]
    """What happened to the file afterwards, up to the cutoff."""


class UpstreamPast:
    """The commits up to the cutoff, and those that wait from there up to `end`."""

    def __init__(self, state: ForkState, files: Sequence[DivergingFile], end: str) -> None:
        self._state = state
        self._end = end
        sources = [file.source for file in files if file.source]
        at_cutoff = state.fork.upstream.git.tree(state.cutoff)
        self._published = {each.upstream_path: at_cutoff.get(each.upstream_path, each.source).oid for each in sources}
        oids = [*(file.source.source.oid for file in files if file.source and file.is_text), *self._published.values()]
        self._blobs = state.mirror.upstream.blobs(oids)

    def _read(self, revision: str, limit: int | None = None) -> list[Commit]:
        git, cache = self._state.fork.upstream.git, Cache("history")
        return read_commits(git, revision, detail="lines", limit=limit, follow_renames=True, cache=cache)

    @cached_property
    def _earlier(self) -> dict[str, list[FileEvent]]:
        """Newest first, by the path at the cutoff."""
        threads = follow_files(self._read(self._state.cutoff, COMMITS_READ))
        return {path: thread[0][::-1] for path, thread in threads.items()}

    @cached_property
    def _later(self) -> dict[str, list[FileEvent]]:
        """Oldest first, by the path at the cutoff."""
        threads = follow_files(self._read(f"{self._state.cutoff}..{self._end}"))
        found: dict[str, list[FileEvent]] = defaultdict(list)
        for thread in (thread for joined in threads.values() for thread in joined):
            if thread[0].diff.old:
                found[thread[0].diff.old_path] = thread
        return found

    def source_lines(self, file: DivergingFile) -> list[str]:
        """Upstream's own text of a file, with the fork's picks."""
        return FileLines(self._blobs.get(file.source.source.oid, b"") if file.source else b"").lines

    def names(self, file: DivergingFile) -> set[str]:
        """Every path that the file had or will have, in the fork's terms."""
        path = file.source.upstream_path if file.source else ""
        diffs = (diff for _, diff in (*self._earlier.get(path, ()), *self._later[path]) if diff.is_rename)
        paths = {path, *(name for diff in diffs for name in (diff.old_path, diff.path))} - {""}
        return {file.path, *map(self._state.mirror.translator.paths.translate, paths)}

    def of(self, file: DivergingFile) -> "FilePast":
        path = file.source.upstream_path if file.source else ""
        published = FileLines(self._blobs.get(self._published.get(path, ""), b"") if file.is_text else b"").lines
        picks = lines.hunks(self.source_lines(file), published) if file.is_text else []
        return FilePast(published, picks, self._earlier.get(path, []), self._later[path])


class FilePast:
    """Spans are of upstream's lines as the fork has taken them. `picks` leads from those to the cutoff's."""

    def __init__(
        self, published: list[str], picks: list[Hunk], earlier: Sequence[FileEvent], later: Sequence[FileEvent]
    ) -> None:
        self._published = published
        self._picks = picks
        self._backwards: list[tuple[FileEvent, list[Hunk]]] = []
        for event in earlier:
            if event.diff.old is None:
                break
            self._backwards.append((event, [Hunk(*each[2:], *each[:2]) for each in event.diff.ranges]))
        self._forwards = [(event, event.diff.ranges) for event in later]

    def touches(self, spans: Sequence[Span] | None) -> int:
        """Without spans, the commits that changed the file at all."""
        if spans is None:
            return len(self._backwards) + len(self._forwards)
        commits = set()
        for steps in (self._backwards, self._forwards):
            moving = [_moved(span, self._picks) for span in spans]
            for event, hunks in steps:
                if event.diff.new is None or any(_is_touched(span, hunks) for span in moving):
                    commits.add(event.commit.id)
                moving = [_moved(span, hunks) for span in moving]
        return len(commits)

    def earlier_texts(self, span: Span) -> Iterator[EarlierText]:
        span = _moved(span, self._picks)
        since: list[FileEvent] = []
        for (event, hunks), version in zip(self._backwards, self._versions, strict=False):
            is_touched, span = _is_touched(span, hunks), _moved(span, hunks)
            if is_touched:
                yield EarlierText(event, version[span[0] : span[1]], since.copy())
            since.append(event)

    @cached_property
    def _versions(self) -> list[list[str]]:
        """The file before each commit, as far back as the clone has the commits' lines."""
        versions = [self._published]
        for (_, diff), hunks in self._backwards:
            if not hunks and diff.old and diff.new and diff.old.oid != diff.new.oid:
                break
            removed = iter(diff.removed)
            old = [(*hunk[:2], [f"{next(removed, '')}\n" for _ in range(*hunk[2:])]) for hunk in hunks]
            versions.append(spliced(versions[-1], old))
        return versions[1:]


def _is_touched(span: Span, hunks: Sequence[Hunk]) -> bool:
    """For git, a change of the next line is a conflict too."""
    return any(hunk.start <= span[1] and span[0] <= hunk.end for hunk in hunks)


def _moved(span: Span, hunks: Sequence[Hunk]) -> Span:
    """Where some lines are after a change. They take in each hunk that they overlap."""
    start, end = span
    for hunk in hunks:
        if hunk.start > span[1]:
            break
        if hunk.end <= span[0]:
            start = span[0] + hunk.new_end - hunk.end
        elif hunk.start <= span[0]:
            start = hunk.new_start
        if hunk.start < span[1]:
            end = hunk.new_end + max(span[1] - hunk.end, 0)
    return min(start, end), max(start, end)
