"""The versions of a file that the audit compares: upstream's, translated, and the fork's."""

from collections.abc import Iterable
from functools import cached_property

from syncbot.audit.lineage import Lineage
from syncbot.audit.prs.changes import FileChange
from syncbot.audit.prs.traces import FileVersion, Tokens
from syncbot.fork.state import ForkState
from syncbot.git.runner import SUBMODULE
from syncbot.git.trees import source_file
from syncbot.text.conflict_blocks import markers, with_our_side
from syncbot.text.moves import LineIndex, distinct_lines
from syncbot.text.source import SourceFile
from syncbot.translate.mirror import MirrorFile, translate_files

_SHARE_OF_A_RENAME = 0.5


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
        carried = (change for change in changes if change.last.file.treatment in ("carried", "theirs"))
        files = {file: None for change in carried for each in change.thread for file in (each.old, each.new) if file}
        self.translations = translate_files(
            state.mirror.upstream,
            state.mirror.translator,
            (file for file in files if file.source.mode != SUBMODULE),
            "Translating",
        )

    def source(self, file: MirrorFile | None) -> SourceFile | None:
        """None if there is no such version, or upstream's clone lacks it."""
        translation = self.translations.get(file) if file else None
        return source_file(file.path, file.source.mode, translation.data) if file and translation else None

    def is_text(self, file: MirrorFile | None) -> bool:
        """An absent file is an empty text."""
        source = self.source(file)
        return file is None or (source is not None and source.language != "binary")

    def upstream(self, file: MirrorFile | None) -> FileVersion:
        if file not in self._texts:
            self._texts[file] = self._text(self.source(file))
        return self._texts[file]

    def fork(self, file: SourceFile) -> FileVersion:
        if file.path not in self._texts:
            self._texts[file.path] = self._text(_our_side(file))
        return self._texts[file.path]

    def _text(self, file: SourceFile | None) -> FileVersion:
        if file is None:
            return FileVersion([], self._tokens)
        return FileVersion(self.lineage.without_stamps(file).lines, self._tokens, self.lineage.owned_lines(file))

    def forget(self) -> None:
        """Free the texts of a file that is done."""
        self._texts.clear()
        self._tokens = Tokens()

    def counterpart(self, change: FileChange) -> SourceFile | None:
        """The fork's file, under any name that upstream has had for it, or under one of the fork's own."""
        files = self._state.files
        for name in change.names:
            if name in files:
                return files[name]
        source = self.source(change.last.new)
        if source is None:
            return None
        best = self._fork_only.most_alike(distinct_lines(source.text), least_share=_SHARE_OF_A_RENAME)
        return files[best] if best else None

    @cached_property
    def _fork_only(self) -> LineIndex:
        own = (file for file in self._state.files.written_in() if file.path not in self._state.mirror.files)
        return LineIndex((file.path, distinct_lines(file.text)) for file in own)
