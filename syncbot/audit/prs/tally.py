"""Counts the parts of one commit's change to one file, by what the fork has of them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from syncbot.audit.prs.changes import FileChange
from syncbot.audit.prs.moved_lines import MovedLine
from syncbot.audit.prs.nesting import is_nested_alike
from syncbot.audit.prs.phrases import FileVersion, edited_form
from syncbot.audit.prs.traces import Trace, traces
from syncbot.audit.prs.versions import FilePart, Versions
from syncbot.git.runner import EXECUTABLE, SUBMODULE
from syncbot.system.encoding import encode
from syncbot.text.lines import Hunk, hunks
from syncbot.text.source import SourceFile
from syncbot.translate.mirror import MirrorFile


@dataclass
class Tally:
    """The parts of a change that survive upstream."""

    found: int = 0
    removed: int = 0
    """That the fork lacks a line proves little: it may never have had it."""
    undone: int = 0
    """What only brings the file back to how it was when the range began. Having that proves nothing."""
    file_faults: list[str] = field(default_factory=list)
    """What is wrong with the file as a whole: that it is there or not, its name, its mode, its content."""
    missing_lines: list[Trace] = field(default_factory=list)
    superseded_by: list[str] = field(default_factory=list)

    @property
    def missing(self) -> int:
        return len(self.file_faults) + len(self.missing_lines)

    def note(self, is_there: bool, otherwise: str) -> None:
        if is_there:
            self.found += 1
        else:
            self.file_faults.append(otherwise)


@dataclass
class Comparison:
    """A change, and the fork's version of its file."""

    versions: Versions
    change: FileChange
    ours: SourceFile | None
    part: FilePart
    waiting: Collection[str]
    """Commits that the fork has not taken. What one of them replaces still counts if the fork has it."""
    disregarded: Collection[str]
    """Commits that replace nothing, as far as the fork is concerned."""

    def tally(self) -> Tally:
        tally, change, ours = Tally(), self.change, self.ours
        last = self._later[-1] if self._later else change
        if (change.new is None) != (last.new is None):
            undoing = next(each for each in self._later if (each.new is None) != (change.new is None))
            tally.superseded_by.append(undoing.commit.label)
        elif self.part == "owned":
            self._tally_lines(tally)
        elif change.new is None and ours is None:
            tally.removed, tally.undone = (1, 0) if change.thread[0].old else (0, 1)
        elif change.new is None:
            tally.file_faults.append("the fork still has the file, which upstream deleted")
        else:
            self._tally_name_and_mode(tally, last)
            if all(map(self.versions.is_text, (change.old, change.new, last.new))):
                self._tally_lines(tally)
            elif change.old is None or change.old.source.oid != change.new.source.oid:
                self._tally_content(tally, last)
            if ours is None and (tally.missing or change.old is None or change.is_rename):
                tally.file_faults.insert(0, "the fork lacks the file")
        return tally

    @cached_property
    def _later(self) -> list[FileChange]:
        return [each for each in self.change.later if each.commit.id not in self.disregarded]

    def _text(self, file: MirrorFile | None) -> FileVersion:
        return self.versions.upstream(file, self.part)

    @cached_property
    def _fork(self) -> FileVersion:
        return self.versions.fork(self.ours, self.part)

    def _tally_name_and_mode(self, tally: Tally, last: FileChange) -> None:
        change, ours = self.change, self.ours
        if ours is None:
            return
        if change.old is None and not self._text(change.new).lines:
            tally.found += self.versions.is_text(change.new)
        if change.old and change.is_rename:
            later_names = {each.file.path for each in (change, *change.later)}
            is_renamed = ours.path in later_names or ours.path not in change.names
            tally.note(is_renamed, f"the file was not renamed to {change.file.path}")
        mode = change.file.source.mode
        if change.old and change.old.source.mode != mode == last.file.source.mode:
            tally.note(ours.is_executable == (mode == EXECUTABLE), f"the file's mode is not {mode}")

    def _tally_lines(self, tally: Tally) -> None:
        change = self.change
        found = traces(self._text(change.old), self._text(change.new))
        only_removes = all(trace.sign == "-" for trace in found)
        for trace in found:
            undoing = self._undoing(trace)
            if undoing and not (undoing.commit.id in self.waiting and trace.sign != "-" and self._is_ported(trace)):
                tally.superseded_by.append(undoing.commit.label)
            elif not self._is_ported(trace) or (only_removes and self._is_kept_edited(trace)):
                tally.missing_lines.append(trace)
            elif trace.shows_in(self._text(change.thread[0].old)):
                tally.undone += 1
            elif trace.sign == "-":
                tally.removed += 1
            else:
                tally.found += 1

    def _undoing(self, trace: Trace) -> FileChange | None:
        def shows_in(file: MirrorFile | None) -> bool:
            return trace.shows_in(self._text(file))

        if isinstance(trace, MovedLine):
            deleting = (it for it in self._later if trace.is_deleted(self._text(it.old), self._text(it.new)))
            if first := next(deleting, None):
                return first
        if not self._later or shows_in(self._later[-1].new):
            return None
        return next((each for each in self._later if not shows_in(each.new) and shows_in(each.old)), None)

    def _is_ported(self, trace: Trace) -> bool:
        if self.ours is None:
            return False
        if trace.shows_in(self._fork):
            return True
        if isinstance(trace, MovedLine):
            return trace.respelt(self._fork, self._own_phrases).shows_in(self._fork)
        old, new = self._text(self.change.old), self._text(self.change.new)
        return trace.is_as_spelt and is_nested_alike(trace.line, old, new, self._fork)

    @cached_property
    def _own_phrases(self) -> list[str]:
        """What the fork wrote itself."""
        upstreams = [self._text(file).stream for file in (self.change.old, self.change.new, self.change.last.new)]
        return [phrase for phrase in self._fork.code if not any(phrase in stream for stream in upstreams)]

    @cached_property
    def _edits(self) -> list[Hunk]:
        return hunks(self._text(self.change.old).code, self._fork.code)

    def _is_kept_edited(self, trace: Trace) -> bool:
        """Whether a deleted line is absent only because the fork has its own version of it in that place."""
        old = self._text(self.change.old).code
        places = (hunk for hunk in self._edits if trace.key in old[hunk.start : hunk.end])
        instead = [phrase for hunk in places for phrase in self._fork.code[hunk.new_start : hunk.new_end]]
        own = [phrase for phrase in instead if phrase in self._own_phrases]
        form = edited_form(trace.key, own)
        # It may be the fork's version of a similar line, which stays.
        stays = set(self._text(self.change.new).code).difference(self._fork.code)
        return form is not None and edited_form(form, [trace.key, *sorted(stays)]) in (trace.key, None)

    def _tally_content(self, tally: Tally, last: FileChange) -> None:
        """For a binary file, a link, a submodule, or a blob that upstream's clone lacks."""
        change, ours = self.change, self.ours
        if last.file.source.oid != change.file.source.oid:
            tally.superseded_by.append(self._later[0].commit.label)
        elif ours is not None:
            source, entry = self.versions.source(change.new), change.file.source
            if entry.mode == SUBMODULE:
                tally.note(ours.data.endswith(encode(entry.oid)), f"the submodule is not at {entry.oid[:9]}")
            elif source:
                tally.note(ours.data == source.data, "the content differs")
            else:
                is_same = self.versions.blob_id(ours) == entry.oid
                tally.note(is_same, "the content differs, and upstream's clone lacks it, so it cannot be compared")
        elif change.old is not None:
            tally.file_faults.append("the new content")
