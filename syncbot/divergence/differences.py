"""Pairs the files of the fork's HEAD with those of the mirror, and finds the lines in which they differ."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from syncbot.audit.loading import load_context
from syncbot.divergence.edit import Judgement
from syncbot.divergence.file_lines import FileLines
from syncbot.fork.state import ForkState
from syncbot.git.blob_store import BlobStore
from syncbot.git.renames import renames_between
from syncbot.git.runner import EXECUTABLE, FILE
from syncbot.git.trees import stored_tree
from syncbot.rewrite.record import Translation
from syncbot.text import lines
from syncbot.text.enclosing import enclosing
from syncbot.text.lines import Hunk, LineSplice, spliced
from syncbot.text.markdown import headings
from syncbot.text.source import SourceFile
from syncbot.translate.mirror import MirrorFile


@dataclass
class DivergingFile:
    """In its hunks, the old lines are the mirror's and the new ones the fork's."""

    path: str
    fork: SourceFile | None
    mirror: SourceFile | None
    source: MirrorFile | None
    translation: Translation = field(default_factory=lambda: Translation(b""))

    @property
    def is_text(self) -> bool:
        return all(side and side.language != "binary" for side in (self.fork, self.mirror))

    @cached_property
    def ours(self) -> FileLines:
        return FileLines(self.fork.data if self.fork and self.is_text else b"")

    @cached_property
    def theirs(self) -> FileLines:
        return FileLines(self.mirror.data if self.mirror and self.is_text else b"")

    @cached_property
    def hunks(self) -> list[Hunk]:
        return lines.hunks(self.theirs.lines, self.ours.lines)

    def fork_lines(self, hunks: Iterable[Hunk]) -> list[str]:
        return [line for hunk in hunks for line in self.ours.lines[hunk.new_start : hunk.new_end]]

    def mirror_lines(self, hunks: Iterable[Hunk]) -> list[str]:
        return [line for hunk in hunks for line in self.theirs.lines[hunk.start : hunk.end]]

    def undoing(self, hunks: Iterable[Hunk]) -> list[LineSplice]:
        return [(hunk.new_start, hunk.new_end, self.mirror_lines([hunk])) for hunk in hunks]

    def text_without(self, hunks: Iterable[Hunk]) -> str:
        """The fork's text once these are taken back."""
        return "".join(spliced(self.ours.lines, self.undoing(hunks)))

    def upstream_span(self, hunk: Hunk) -> tuple[int, int]:
        """Upstream's lines behind a hunk, counted from 0."""
        origin = self.translation.upstream_line
        if hunk.start == hunk.end:
            return (origin(hunk.start),) * 2 if hunk.start else (0, 0)
        origins = [origin(number) for number in range(hunk.start + 1, hunk.end + 1)]
        return min(origins) - 1, max(origins)

    def place(self, hunk: Hunk) -> str | None:
        if self.fork and self.fork.language == "markdown":  # `enclosing` would read the page again for each hunk
            above = [heading.title for heading in headings(self.fork.text) if heading.line <= hunk.new_start]
            return above[-1] if above else None
        first = next(filter(str.strip, [*self.fork_lines([hunk]), *self.mirror_lines([hunk])]), "")
        return enclosing(self.path, self.ours.lines[: hunk.new_start], first)

    def whole_file_edits(self) -> Iterator[Judgement]:
        if self.fork is None or self.mirror is None:
            yield Judgement("added" if self.fork else "missing")
            return
        if self.mirror.path != self.path:
            yield Judgement("moved", remark=f"The rules put it at {self.mirror.path}. A `path` rule would move it.")
        if self.fork.is_executable != self.mirror.is_executable:
            yield Judgement("mode")
        if not self.is_text:
            if (self.fork.data, self.fork.is_link) != (self.mirror.data, self.mirror.is_link):
                yield Judgement("binary")
        elif self.ours.form != self.theirs.form and self.ours.lines and self.theirs.lines:
            yield Judgement("line-ends", remark="The line ends, the last newline or the byte order mark differ.")


class Differences:
    """Files that a rule keeps out of the merge are no part of it."""

    def __init__(self, state: ForkState) -> None:
        git, mirror = state.fork.git, state.mirror
        self.head = git.text("rev-parse", "HEAD")
        followed = {path for path, file in mirror.files.items() if file.treatment == "carried"}
        self.context = context = load_context(state.fork, stored_tree(git, self.head), mirror, followed)
        added = {path for path in context.fork.keys() - mirror.files.keys() if context.lineage.is_carried(path)}
        moves = self._moves(state, followed - context.fork.keys(), added)
        pairs = {path: path for path in followed - {*moves.values()}} | moves
        files = [DivergingFile(path, context.fork[path], None, None) for path in added - moves.keys()]
        for path, was in pairs.items():
            ours, theirs = context.fork.get(path), context.mirror[was]
            if ours is None or path != was or _entry(ours) != _entry(theirs):
                translation = context.lineage.translations.get(was, Translation(b""))
                files.append(DivergingFile(path, ours, theirs, mirror.files[was], translation))
        self.files = sorted(files, key=lambda file: file.path)

    def _moves(self, state: ForkState, missing: set[str], added: set[str]) -> dict[str, str]:
        with state.fork.git.scratch() as git:
            store, entries = BlobStore(git), git.tree(self.head)
            gone = (self.context.mirror[path] for path in missing)
            old = {file.path: store.add(EXECUTABLE if file.is_executable else FILE, file.data) for file in gone}
            return renames_between(store, old, {path: entries[path] for path in added})


def _entry(file: SourceFile) -> tuple[bytes, bool, bool]:
    return file.data, file.is_link, file.is_executable
