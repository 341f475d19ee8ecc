"""Upstream's names that are still in the fork."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.parity.pairs import Side
from syncbot.formats.finding import Finding, Severity
from syncbot.rewrite.draft import Draft
from syncbot.rewrite.record import Firing
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.kinds.protect import ProtectRule, protect
from syncbot.rules.kinds.text import TextRule
from syncbot.system.cache import digest
from syncbot.text.patterns import find_all
from syncbot.text.python.tokens import CodeMap
from syncbot.text.source import SourceFile, words
from syncbot.translate.mirror import module_names

REPORTS = {"leftover-name": "A name that only upstream uses is still in a file or a path."}

_SHARE_OF_AN_EDITED_LINE = 0.6
_SPEAKS_OF_UPSTREAM = re.compile(
    r"upstream|mirror|\bsame\b|like\b|equivalen|counterpart|analog|\bport(?:ed)? (?:of|from)|\bfork|\bvs\b|parity"
    r"|match|align|dropped|instead|\bwas\b|\bonly\b|based on|built on|derived|thank|→|->",
    re.IGNORECASE,
)
_CHANGELOG = re.compile(r"(?i)(?:^|/)(?:change(?:s|log)|history|news|release[-_]?notes)(?:\.(?:md|rst|txt))?$")
_IMPORT = re.compile(r"import |from \S+ import ")
_PROSE = ("markdown", "rst", "patch")


class _Leftover(NamedTuple):
    line: int
    name: str
    """The whole identifier, flag or dotted path that holds upstream's name."""
    renamed: str
    project: str | None
    """The fork's name for the project or engine; None when a class or the like is named."""


class _Verdict(NamedTuple):
    finding: Finding
    if_kept: Finding | None = None
    """What to say instead if the fork's code has the name several times, and never `renamed`."""
    renamed: str = ""


def check(context: Context) -> Iterator[Finding]:
    lineage = context.lineage
    any_name = lineage.names.pattern
    for path in context.fork:
        if path not in context.mirror and any_name.search(path) and (renamed := lineage.fork_path(path)) != path:
            message = f"the path `{path}` has upstream's name; the rules make it {renamed}"
            yield Finding(
                check="leftover-name", severity="warning", path=path, line=None, message=message, subject=path
            )
    for file in context.files():
        for verdict in _verdicts(context, file):
            uses = context.shared(_uses_in_code)
            is_kept = verdict.if_kept and uses(verdict.finding.subject) > 1 and not uses(verdict.renamed)
            yield verdict.if_kept if verdict.if_kept and is_kept else verdict.finding


def _verdicts(context: Context, file: SourceFile) -> list[_Verdict]:
    """The key has all that a `_Judge` reads."""
    lineage, path = context.lineage, file.path
    sides = (file.language, file.digest, context.mirror[path].digest if path in context.mirror else "")
    placement = repr((path, lineage.files.get(path), path in lineage.translations))
    key = digest("leftovers", lineage.rules.digest, context.shared(_paths_digest), placement, *sides)

    def judge() -> list[_Verdict]:
        return list(_Judge(context, file).verdicts()) if lineage.names.pattern.search(file.text) else []

    return context.readings.get(key, judge, list[_Verdict])


def _paths(context: Context) -> set[str]:
    """Upstream's and the fork's, also before a merge."""
    return {*(file.upstream_path for file in context.lineage.files.values()), *context.fork, *context.earlier}


def _paths_digest(context: Context) -> str:
    return digest(*sorted(_paths(context)))


def _modules(context: Context) -> frozenset[str]:
    return module_names(_paths(context))


def _uses_in_code(context: Context) -> Callable[[str], int]:
    return cache(lambda name: sum(file.text.count(name) for file in context.fork.written_in("python", "shell")))


class _Judge:
    """A fork may speak of upstream on purpose, so a name counts for more in code, and in lines that are upstream's."""

    def __init__(self, context: Context, file: SourceFile) -> None:
        self.lineage = lineage = context.lineage
        self.file = file
        self.paths = lineage.upstream_path(file.path), file.path
        rules = [rule for rule in lineage.rules.rules if rule.covers(*self.paths)]
        self.names = Names.among(rules)
        self.plain_names = Names([rule.unguarded() for rule in NameRule.among(rules)])
        self.replacements = TextRule.among(rules)
        self.modules = context.shared(_modules)
        original = lineage.originals.get(self.paths[0]) if file.path in lineage.translations else None
        self.clashes = self.names.clashes(original.text, original.language) if original else {}
        self.protections = [rule for rule in lineage.rules.of(ProtectRule) if rule.covers(*self.paths)]
        self.mirror = context.mirror.get(file.path, SourceFile(file.path, b""))
        self.mirror_lines = {line.strip() for line in self.mirror.lines}
        self.code = {} if file.language in _PROSE else Side(context, file).code
        self.owned = lineage.owned_lines(file)

    def verdicts(self) -> Iterator[_Verdict]:
        leftovers = dict.fromkeys(self._leftovers([rule for rule in self.protections if not rule.review]))
        unprotected = set(self._leftovers(self.protections)) if leftovers else set()
        for leftover in leftovers:
            start, renamed = f"`{leftover.name}` is upstream's name", leftover.renamed
            if _CHANGELOG.search(self.file.path):
                yield _Verdict(self._finding(leftover, "note", f"{start}, in the record of its releases"))
            elif self._is_certain(leftover):
                severity: Severity = "error" if self._is_run(leftover) else "warning"
                advice = f"If `{renamed}` would be wrong, add a `protect` rule, or the next merge may bring it"
                if_kept = self._finding(leftover, "warning", f"{start}, and the fork has no other. {advice}")
                finding = self._finding(leftover, severity, f"{start}; here it is `{renamed}`", renamed)
                yield _Verdict(finding, if_kept if self._may_be_kept(leftover) else None, renamed)
            else:
                severity = self._severity(leftover, is_address=leftover not in unprotected)
                yield _Verdict(self._finding(leftover, severity, start))

    def _finding(
        self, leftover: _Leftover, severity: Severity, message: str, replacement: str | None = None
    ) -> Finding:
        return Finding(
            check="leftover-name",
            severity=severity,
            path=self.file.path,
            line=leftover.line,
            message=message,
            subject=leftover.name,
            replacement=replacement,
        )

    def _may_be_kept(self, leftover: _Leftover) -> bool:
        """If all its uses agree, it may be another program's name, such as a function of a server's scripts."""
        if (
            self.names.pattern.fullmatch(leftover.name)
            or leftover.name.startswith("-")
            or _IMPORT.match(self._text(leftover))
        ):
            return False
        language = self.file.language
        return language != "shell" and not (language == "python" and self._is_identifier(leftover.name))

    def _is_identifier(self, name: str) -> bool:
        code = CodeMap(self.file.text)
        return any(code.is_code(match.start()) for match in re.finditer(re.escape(name), self.file.text))

    def _leftovers(self, protections: list[ProtectRule]) -> Iterator[_Leftover]:
        """Text that the name rules keep is no leftover, unless another rule has the fork's text for that line."""
        firings = self._firings(self.names, protections)
        kept = [firing for firing in firings if firing.action in ("kept", "held")]
        if replaced := {firing.line for firing in kept if self._is_replaced(firing.line)}:
            firings += [firing for firing in self._firings(self.plain_names, protections) if firing.line in replaced]
        for firing in firings:
            rule = self.lineage.rules.get(firing.rule)
            if not isinstance(rule, NameRule) or firing.action != "changed":
                continue
            spelt = re.escape(firing.before)
            whole = rf"--[\w-]*{spelt}[\w-]*|\b(?:\w+\.)*\w*{spelt}\w*(?:\.[A-Za-z_]\w*)*"
            is_name = self.names.pattern.fullmatch(firing.before)  # and not the article before it
            line = self.file.lines[firing.line - 1]
            for each in kept if firing.line not in replaced else ():
                line = line.replace(each.before, " ") if each.line == firing.line else line
            for name in re.findall(whole, line, re.ASCII) if is_name else ():
                renamed = firing.after if name == firing.before else self.names.in_identifier(name)
                if renamed != name:
                    yield _Leftover(firing.line, name, renamed, None if rule.match == "word" else rule.to)

    def _firings(
        self, names: Names, protections: list[ProtectRule], foreign: frozenset[str] = frozenset()
    ) -> list[Firing]:
        draft = Draft(self.file.path, self.file.text, self.file.language, foreign)
        protect(draft, protections)
        start = len(draft.firings)
        names.apply(draft, self.clashes)
        unknown = frozenset(draft.packages - self.modules)
        return self._firings(names, protections, unknown) if unknown and not foreign else draft.firings[start:]

    def _is_replaced(self, line: int) -> bool:
        text = self.file.lines[line - 1]
        if text.strip() in self.mirror_lines:
            return False
        return any(rule.to in text or any(find_all(rule.pattern, text)) for rule in self.replacements if rule.to)

    def _text(self, leftover: _Leftover) -> str:
        return self.file.lines[leftover.line - 1].strip()

    def _is_run(self, leftover: _Leftover) -> bool:
        """In code, as an identifier, a flag or an import, and not as a word of a message."""
        code = self.code.get(leftover.line, "")
        is_import = re.match(rf"(?:import|from) {re.escape(leftover.name)}\b", code)
        is_compound = re.search(r"\w[_.-]\w", self.names.pattern.sub("name", leftover.name))  # beyond its own hyphens
        return leftover.name in code and bool(is_import or is_compound)

    def _follows_upstream(self, leftover: _Leftover) -> bool:
        return self.lineage.is_carried(self.file.path) and leftover.line not in self.owned

    def _is_certain(self, leftover: _Leftover) -> bool:
        """The mirror has the renamed line, or the renamed identifier, in the same file."""
        text, name = self._text(leftover), leftover.name
        if not self._follows_upstream(leftover) or text in self.mirror_lines:
            return False
        if self._stands_beside_the_new_name(leftover):
            return False
        if self.lineage.renamed(self.file.path, text) in self.mirror_lines:
            return any(leftover.renamed in line for line in self.mirror_lines)
        is_translated = leftover.renamed in self.mirror.words and name not in self.mirror.words
        return is_translated and self._is_run(leftover) and leftover.renamed not in text

    def _stands_beside_the_new_name(self, leftover: _Leftover) -> bool:
        """As a fallback or an alias does: the fork has the translated line, and this one as well."""
        translated = self.lineage.renamed(self.file.path, self._text(leftover))
        ours, theirs = (sum(line.strip() == translated for line in file.lines) for file in (self.file, self.mirror))
        return 0 < theirs <= ours

    def _severity(self, leftover: _Leftover, *, is_address: bool) -> Severity:
        """An address that the rules hold for review is as likely a citation as a leftover, unless code uses it."""
        in_code = leftover.name in self.code.get(leftover.line, "")
        if in_code and _IMPORT.match(self._text(leftover)):
            return "error"
        if self._is_run(leftover) and not self._speaks_of_upstream(leftover, reach=0):
            return "warning"
        is_setting = leftover.name.startswith("--") or (leftover.name.isupper() and "_" in leftover.name)
        if is_address or not (in_code or is_setting or self._follows_upstream(leftover)):
            return "warning" if in_code else "note"
        if self._is_upstreams_line(leftover) and not _names_both(leftover, self._text(leftover)):
            return "warning"
        return "note" if self._speaks_of_upstream(leftover, reach=0 if in_code else 1) else "warning"

    def _is_upstreams_line(self, leftover: _Leftover) -> bool:
        original = self.lineage.originals.get(self.paths[0])
        ours = set(words(self._text(leftover)))
        theirs = (set(words(line)) for line in (original.lines if original else ()) if leftover.name in line)
        return any(len(ours & each) >= _SHARE_OF_AN_EDITED_LINE * len(ours | each) for each in theirs)

    def _speaks_of_upstream(self, leftover: _Leftover, reach: int) -> bool:
        """The text around it compares, credits or names both sides. A class needs its project's name beside it."""
        around = " ".join(self.file.lines[max(leftover.line - 1 - reach, 0) : leftover.line + reach])
        if leftover.project is None:
            return self.names.pattern.search(around.replace(leftover.name, "")) is not None
        return (reach > 0 and _names_both(leftover, around)) or _SPEAKS_OF_UPSTREAM.search(around) is not None


def _names_both(leftover: _Leftover, text: str) -> bool:
    """Whether the fork's name for the same project stands in the text as a word."""
    if leftover.project is None:
        return False
    return re.search(rf"(?<![\w/-]){re.escape(leftover.project)}\b(?![./_-])", text, re.IGNORECASE) is not None


CHECK = Check(check, REPORTS, fast=True)
