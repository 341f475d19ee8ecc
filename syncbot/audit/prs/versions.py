"""The versions of a file that the audit compares: upstream's, translated, and the fork's."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Literal

from syncbot.audit.lineage import Lineage
from syncbot.audit.prs.changes import FileChange
from syncbot.audit.prs.phrases import FileVersion, Tokens
from syncbot.fork.open_conflicts import open_without_markers
from syncbot.fork.state import ForkState
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import SUBMODULE, TreeEntry
from syncbot.git.trees import source_file, tree_of
from syncbot.rules.rule import Rule
from syncbot.text.conflict_blocks import markers, with_our_side
from syncbot.text.moves import LineIndex, distinct_lines
from syncbot.text.source import SourceFile
from syncbot.translate.mirror import MirrorFile, translate_versions

_SHARE_OF_A_RENAME = 0.5

FilePart = Literal["carried", "owned", "whole"]
"""Which lines of a file are compared: those outside the sections that the fork owns, those inside, or all."""


def is_carried(file: MirrorFile) -> bool:
    return file.treatment in ("carried", "theirs")


def is_held_by_a_rule(file: MirrorFile) -> bool:
    """Engine patches are not: they are judged by what they can do, and have a review of their own."""
    return file.treatment in ("owned", "excluded", "dropped")


def fork_only_files(state: ForkState) -> list[SourceFile]:
    return [file for path, file in state.files.items() if path not in state.mirror.files]


def _our_side(file: SourceFile) -> SourceFile:
    """Upstream's side of a conflict is not ported until a person has chosen it."""
    if file.conflict_line is None:
        return file
    opening = next(markers(file.text.split("\n")[file.conflict_line - 1]))
    return SourceFile(file.path, with_our_side(file.text, opening.size).encode())


class Versions:
    def __init__(self, state: ForkState, changes: Iterable[FileChange]) -> None:
        self._state = state
        self.lineage = Lineage(state.mirror.translator, state.mirror.files)
        self._tokens = Tokens()
        self._texts: dict[object, FileVersion] = {}
        judged = (change for change in changes if is_carried(change.last.file) or is_held_by_a_rule(change.last.file))
        files = {file: None for change in judged for each in change.thread for file in (each.old, each.new) if file}
        self.translations = translate_versions(
            state.mirror.upstream,
            state.mirror.translator,
            (file for file in files if file.source.mode != SUBMODULE),
            "Translating",
            [state.mirror.tree],
        )

    def source(self, file: MirrorFile | None) -> SourceFile | None:
        """None if there is no such version, or upstream's clone lacks it."""
        translation = self.translations.get(file) if file else None
        return source_file(file.path, file.source.mode, translation.data) if file and translation else None

    def is_text(self, file: MirrorFile | None) -> bool:
        """An absent file is an empty text."""
        source = self.source(file)
        return file is None or (source is not None and source.language != "binary")

    def blob_id(self, file: SourceFile) -> str:
        return self._state.fork.git.blob_id(file.data)

    def upstream(self, file: MirrorFile | None, part: FilePart) -> FileVersion:
        if (file, part) not in self._texts:
            self._texts[file, part] = self._text(self.source(file), part)
        return self._texts[file, part]

    def fork(self, file: SourceFile | None, part: FilePart) -> FileVersion:
        key = file and file.path, part
        if key not in self._texts:
            file = file and _our_side(file)
            has_no_section = part == "owned" and file and not self.sections(file)
            self._texts[key] = self._text(file, "whole" if has_no_section else part)
        return self._texts[key]

    def _text(self, file: SourceFile | None, part: FilePart) -> FileVersion:
        if file is None:
            return FileVersion([], self._tokens)
        owned = {number for _, lines in self.sections(file) for number in lines}
        others = {"carried": owned, "owned": set(range(1, len(file.lines) + 1)) - owned, "whole": set()}[part]
        records = (lines for rule, lines in self.lineage.owned_sections(file) if rule.is_bookkeeping)
        return FileVersion(self.lineage.without_stamps(file).lines, self._tokens, others.union(*records))

    def sections(self, file: SourceFile) -> list[tuple[Rule, range]]:
        """Those that the fork owns, and in which a change is work to port."""
        return [(rule, lines) for rule, lines in self.lineage.owned_sections(file) if not rule.is_bookkeeping]

    def forget(self) -> None:
        """Free the texts of a file that is done."""
        self._texts.clear()
        self._tokens = Tokens()

    def counterpart(self, change: FileChange) -> SourceFile | None:
        """The fork's file, under any name that upstream has had for it, or under one of the fork's own."""
        files = self._files
        for name in change.names:
            if name in files:
                return files[name]
        source = self.source(change.last.file)
        if source is None:
            return None
        best = self._fork_only.most_alike(distinct_lines(source.text), least_share=_SHARE_OF_A_RENAME)
        return files[best] if best else None

    def is_in_conflict(self, change: FileChange, ours: SourceFile | None) -> bool:
        names = {*change.names, *([ours.path] if ours else ())}
        return bool(ours and ours.conflict_line) or not names.isdisjoint(self._open)

    @cached_property
    def _open(self) -> dict[str, TreeEntry | None]:
        return open_without_markers(self._state.fork)

    @cached_property
    def _files(self) -> Mapping[str, SourceFile]:
        """Where a conflict has no markers, the work tree may have upstream's side, which nobody has chosen yet."""
        if not self._open:
            return self._state.files
        ours = tree_of(BlobStore(self._state.fork.git), {path: it for path, it in self._open.items() if it})
        return {path: file for path, file in self._state.files.items() if path not in self._open} | {**ours}

    @cached_property
    def _fork_only(self) -> LineIndex:
        own = (file for file in fork_only_files(self._state) if file.language != "binary" and file.path in self._files)
        return LineIndex((file.path, distinct_lines(file.text)) for file in own)
