"""Decides which replacements `--fix` may make. What the fork wrote on purpose gets none.

A name is only put right in a line of upstream's that the fork failed to translate, and then in all its uses or none.
Any other fault is mended in the fork's own code too, but not in its comments, its prose or its fallbacks.
"""

from collections.abc import Collection, Sequence
from functools import cached_property

import msgspec

from syncbot.audit.context import Context
from syncbot.audit.fixes import replaced_lines
from syncbot.formats.finding import Finding
from syncbot.rewrite.draft import Draft
from syncbot.rules.kinds.name.collisions import lines_using
from syncbot.rules.kinds.name.kept import Keeper
from syncbot.rules.kinds.protect import ProtectRule, protect
from syncbot.text import lines
from syncbot.text.language import COMMENT_LINE, is_prose
from syncbot.text.python.tokens import CodeMap
from syncbot.text.source import words

_ABOUT_NAMES = ("leftover-name", "casing-artifact", "translated-provenance")
_REACH_OF_A_FALLBACK = 5


def guarded(context: Context, findings: Sequence[Finding], diverging: Collection[str]) -> list[Finding]:
    """The findings, each with its replacement only if that is safe. `diverging` files differ on purpose."""
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.replacement is not None and finding.line and finding.path not in diverging:
            by_path.setdefault(finding.path, []).append(finding)
    files = {path: _File(context, path, found) for path, found in by_path.items() if path in context.fork}
    _drop_half_renames(context, files)
    safe = {finding for file in files.values() for finding in file.findings if file.may_change(finding)}
    return [
        each if each.replacement is None or each in safe else msgspec.structs.replace(each, replacement=None)
        for each in findings
    ]


class _File:
    """One file of the fork beside the mirror's. Lines are counted from 0."""

    def __init__(self, context: Context, path: str, findings: list[Finding]) -> None:
        self.file, self.findings, self._context = context.fork[path], findings, context
        lineage = context.lineage
        self.lines = self.file.text.split("\n")
        self.fixed = replaced_lines(self.lines, findings)[0]
        is_owned = path in context.mirror and not lineage.is_carried(path)
        self._owned = range(1, len(self.lines) + 1) if is_owned else lineage.owned_lines(self.file)
        mirror = _bare(context.mirror[path].text.split("\n")) if path in context.mirror else []
        self.differing: set[int] = set()
        self.restored: set[int] = set()
        """The lines of those differences from the mirror that the fixes remove whole."""
        for start, end, first, last in lines.hunks(mirror, _bare(self.lines)):
            self.differing.update(range(first, last))
            if _bare(self.fixed[first:last]) == mirror[start:end]:
                self.restored.update(index for index in range(first, last) if index + 1 not in self._owned)

    def renames(self, index: int) -> tuple[set[str], set[str]]:
        """The words that the fixes of names take out of a line of code, and those that they put in."""
        about_names = [each for each in self.findings if each.line == index + 1 and each.check in _ABOUT_NAMES]
        if not about_names or is_prose(self.file.path, self.file.language) or COMMENT_LINE.match(self.lines[index]):
            return set(), set()
        old, new = (set(words(text[index])) for text in (self.lines, self.fixed))
        return old - new, new - old

    def uses_on_its_own(self, names: Collection[str]) -> set[str]:
        """Which of these names stand in code that is not the mirror's, and will not become so."""
        if is_prose(self.file.path, self.file.language):
            return set()
        own = self.differing - self.restored
        return {use.name for use, at in lines_using(self.file.text, self.file.language, names).items() if at & own}

    def may_change(self, finding: Finding) -> bool:
        index = (finding.line or 0) - 1
        if index in self.restored:
            return True
        if finding.check in _ABOUT_NAMES or finding.severity == "note" or finding.line in self._owned:
            return False
        near = range(index - _REACH_OF_A_FALLBACK, index + _REACH_OF_A_FALLBACK + 1)
        if finding.replacement and any(finding.replacement in self.lines[at] for at in self.differing & {*near}):
            return False
        start = sum(map(len, self.lines[:index])) + index + max(self.lines[index].find(finding.subject), 0)
        is_asked_for = any(idiom.replacement == finding.replacement for idiom in self._context.settings.idioms)
        return not self._is_kept(start, start + len(finding.subject)) and (is_asked_for or not self._is_said(start))

    @cached_property
    def _draft(self) -> Draft:
        file, lineage = self.file, self._context.lineage
        draft, paths = Draft(file.path, file.text, file.language), (lineage.upstream_path(file.path), file.path)
        protect(draft, [rule for rule in lineage.rules.of(ProtectRule) if rule.covers(*paths)])
        return draft

    def _is_kept(self, start: int, end: int) -> bool:
        keeper = Keeper.of_file(self.file)
        return not self._draft.is_free(start, end) or keeper.kept((start, end), ["addresses"]) is not None

    def _is_said(self, position: int) -> bool:
        """In a comment or a sentence, which may well warn against it."""
        text, start = self.file.text, self._draft.line_span(position)[0]
        if self.file.language == "python":
            token = (code_map := CodeMap(text)).token_at(position)
            return token is not None and code_map.is_commentary(token)
        if is_prose(self.file.path, self.file.language):
            return text.count("`", start, position) % 2 == 1 or text[start:position].lstrip()[:1].isupper()
        return COMMENT_LINE.match(text, start) is not None or " # " in text[start:position]


def _bare(text_lines: list[str]) -> list[str]:
    """Without what an editor or a checkout may change: line endings, and the last newline."""
    bare = [line.rstrip() for line in text_lines]
    return bare[:-1] if bare and not bare[-1] else bare


def _drop_half_renames(context: Context, files: dict[str, _File]) -> None:
    """Keeps a name that the fork would go on using, and one whose new name the same file already has."""
    renames = {(file, index): file.renames(index) for file in files.values() for index in file.restored}
    names = {name for old, _ in renames.values() for name in old}
    others = (file.path for file in context.fork.written_in() if any(name in file.text for name in names))
    users = [files.get(path) or _File(context, path, []) for path in others]
    in_paths = names & {word for path in context.fork if path not in context.mirror for word in words(path)}
    while names:
        staying = in_paths.union(*(file.uses_on_its_own(names) for file in users))
        new_names = {name for _, new in renames.values() for name in new}
        taken = {file: file.uses_on_its_own(new_names) for file in files.values()}
        refused = [place for place, (old, new) in renames.items() if old & staying or new & taken[place[0]]]
        for file, index in refused:
            file.restored.remove(index)
            del renames[file, index]
        if not refused:
            break
