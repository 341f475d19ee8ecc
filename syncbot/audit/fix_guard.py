"""Decides which replacements `--fix` may make. What the fork wrote on purpose gets none.

A name is only put right in a line of upstream's that the fork failed to translate, and then in all its uses or none.
A command is only put right where it is upstream's. Any other fault is mended in the fork's own code too, but not in
its comments, prose, messages, comparisons or fallbacks.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

import msgspec

from syncbot.audit.context import Context
from syncbot.audit.fixes import ABOUT_NAMES, replaced_lines
from syncbot.audit.name_uses import NAME, is_word, names_in, overlapping, quoted_names, used_names
from syncbot.formats.finding import Finding
from syncbot.rewrite.draft import Draft
from syncbot.rules.kinds.name.kept import Keeper
from syncbot.rules.kinds.protect import ProtectRule, protect
from syncbot.system.encoding import encode
from syncbot.text import lines
from syncbot.text.language import COMMENT_LINE, is_prose
from syncbot.text.python.tokens import CodeMap, Token, logical_lines
from syncbot.text.source import SourceFile

_REACH_OF_A_FALLBACK = 5
_PYTHON_MESSAGE = re.compile(r"\s*(?:assert|raise|case|print|\w*log\w*\.\w+|warnings\.warn|self\.assert\w+)\b", re.I)
_PYTHON_TEST_BEFORE = re.compile(r"(?:[=!]=|\bhelp=|\.(?:startswith|endswith|replace|remove|index|count)\()\s*\Z")
_PYTHON_TEST_AFTER = re.compile(r"\s*(?:[=!]=|(?:not\s+)?in\b)")
_SHELL_MESSAGE = re.compile(r"""(?:\b(?:echo|printf|grep|sed)|\[\[?)\s(?:"[^"]*+"|'[^']*+'|[^;&|"'])*+(?:["'].*)?\Z""")


def guarded(context: Context, findings: Sequence[Finding], diverging: Collection[str]) -> list[Finding]:
    """The findings, each with its replacement only if that is safe. `diverging` files differ on purpose."""
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.replacement is not None and finding.line and finding.path not in diverging:
            by_path.setdefault(finding.path, []).append(finding)
    files = {path: _File(context, path, found) for path, found in by_path.items() if path in context.fork}
    _drop_half_renames(context, files)
    safe = {finding for file in files.values() for finding in file.whole_fixes()}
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
        self._upstreams: set[int] = set()
        """The lines that the fixes turn into one of the mirror's at that place, whatever stands beside them."""
        for start, end, first, last in lines.hunks(mirror, _bare(self.lines)):
            self.differing.update(range(first, last))
            missing = set(mirror[start:end])
            self._upstreams.update(index for index in range(first, last) if self.fixed[index].rstrip() in missing)
            if _bare(self.fixed[first:last]) == mirror[start:end]:
                self.restored.update(index for index in range(first, last) if index + 1 not in self._owned)

    def renames(self, index: int) -> tuple[set[str], set[str]]:
        """The names that the fixes of names take out of a line, and those that they put into a line of code."""
        if not any(each.line == index + 1 and each.check in ABOUT_NAMES for each in self.findings):
            return set(), set()
        old, new = names_in(self.lines[index]), names_in(self.fixed[index])
        if is_prose(self.file.path, self.file.language) or COMMENT_LINE.match(self.lines[index]):
            return (old - new) & quoted_names(self.file, index), set()
        return old - new, new - old

    def in_own_lines(self, uses: dict[int, set[str]]) -> set[str]:
        """The names in lines that are not the mirror's, and will not become so."""
        return {name for index in self.differing - self.restored for name in uses.get(index, ())}

    def staying(self, uses: dict[int, set[str]]) -> set[str]:
        """The same, with the identifiers that the rules themselves keep in code."""
        if is_prose(self.file.path, self.file.language):
            return self.in_own_lines(uses)
        kept = (name for index in uses.keys() - self.differing for name in uses[index])
        return self.in_own_lines(uses) | {name for name in kept if not is_word(name)}

    def whole_fixes(self) -> list[Finding]:
        """The fixes that may be made, but for those of a name that the fork's own lines here would go on using."""
        allowed = list(filter(self.may_change, self.findings))
        if is_prose(self.file.path, self.file.language):
            return allowed
        named = {
            each: match["name"].replace("-", "_")
            for each in allowed
            if each.check not in ABOUT_NAMES and (match := NAME.fullmatch(each.subject.rpartition(".")[2]))
        }
        after = SourceFile(self.file.path, encode("\n".join(replaced_lines(self.lines, allowed)[0])))
        staying = self.in_own_lines(used_names(after, set(named.values())))
        return [each for each in allowed if named.get(each) not in staying or named[each] in _new_names(each)]

    def may_change(self, finding: Finding) -> bool:
        index = (finding.line or 0) - 1
        if index in self.restored:
            return True
        if finding.check in ABOUT_NAMES or finding.severity == "note" or finding.line in self._owned:
            return False
        near = range(index - _REACH_OF_A_FALLBACK, index + _REACH_OF_A_FALLBACK + 1)
        if finding.replacement and any(finding.replacement in self.lines[at] for at in self.differing & {*near}):
            return False
        start = sum(map(len, self.lines[:index])) + index + max(self.lines[index].find(finding.subject), 0)
        is_asked_for = any(idiom.replacement == finding.replacement for idiom in self._context.settings.idioms)
        if finding.check == "bad-idiom" and not is_asked_for and index not in self._upstreams:
            return False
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
        """In a comment, a sentence, a message or a comparison, which may well warn against it."""
        text, start = self.file.text, self._draft.line_span(position)[0]
        if self.file.language == "python":
            token = (code_map := CodeMap(text)).token_at(position)
            return token is not None and (code_map.is_commentary(token) or _is_quoted_only(text, token))
        if is_prose(self.file.path, self.file.language):
            return text.count("`", start, position) % 2 == 1 or text[start:position].lstrip()[:1].isupper()
        before = text[start:position]
        return bool(COMMENT_LINE.match(text, start) or " # " in before or _SHELL_MESSAGE.search(before))


def _is_quoted_only(text: str, string: Token) -> bool:
    """Whether Python code shows this string, or looks for it, rather than passing it on."""
    statement = next(start for start, end in logical_lines(text) if end >= string.end)
    return bool(
        _PYTHON_MESSAGE.match(text, statement)
        or _PYTHON_TEST_BEFORE.search(text, statement, string.start)
        or _PYTHON_TEST_AFTER.match(text, string.end)
    )


def _bare(text_lines: list[str]) -> list[str]:
    """Without what an editor or a checkout may change: line endings, and the last newline."""
    bare = [line.rstrip() for line in text_lines]
    return bare[:-1] if bare and not bare[-1] else bare


def _new_names(finding: Finding) -> set[str]:
    return names_in(finding.replacement or "")


def _drop_half_renames(context: Context, files: dict[str, _File]) -> None:
    """Keeps a name that the fork would go on using anywhere, and one whose new name the same file already has."""
    renames = {(file, index): file.renames(index) for file in files.values() for index in file.restored}
    old_names = {name for old, _ in renames.values() for name in old}
    new_names = {name for _, new in renames.values() for name in new}
    old_uses = {
        files.get(file.path) or _File(context, file.path, []): uses
        for file in context.fork.written_in()
        if (uses := used_names(file, old_names))
    }
    new_uses = {file: used_names(file.file, new_names) for file in files.values()}
    in_paths = old_names & {name for path in context.fork if path not in context.mirror for name in names_in(path)}
    while True:
        staying = overlapping(old_names, in_paths.union(*(file.staying(uses) for file, uses in old_uses.items())))
        taken = {file: file.in_own_lines(uses) for file, uses in new_uses.items()}
        refused = [place for place, (old, new) in renames.items() if old & staying or new & taken[place[0]]]
        for file, index in refused:
            file.restored.remove(index)
            del renames[file, index]
        if not refused:
            break
