"""Commands that a word swap leaves looking right, and whatever else the config knows to be wrong."""

import re
import shlex
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding, Severity
from syncbot.rewrite.record import Translation
from syncbot.rules.kinds.shell import ShellRule
from syncbot.system.cache import digest
from syncbot.system.encoding import decode, encode
from syncbot.text.patterns import find_all
from syncbot.text.source import SourceFile

REPORTS = {"bad-idiom": "A command that a `shell` rule replaces, or text that `audit.idioms` lists."}


def check(context: Context) -> Iterator[Finding]:
    files = [file for file in context.files() if file.language != "patch"]
    findings = [
        each for rule in context.lineage.rules.of(ShellRule) for each in _swapped_commands(context, rule, files)
    ]
    yield from findings
    reported = {(finding.path, finding.line) for finding in findings}
    for idiom in context.settings.idioms:
        for file in files:
            for match in find_all(idiom.pattern, file.text):
                line = file.line_at(match.start())
                if match[0] and "\n" not in match[0] and (file.path, line) not in reported:
                    message = f"`{match[0]}`: {idiom.reason}"
                    severity = _severity(file, line, idiom.severity)
                    yield Finding(
                        check="bad-idiom",
                        severity=severity,
                        path=file.path,
                        line=line,
                        message=message,
                        subject=match[0],
                        replacement=idiom.replacement,
                    )


def _swapped_commands(context: Context, rule: ShellRule, files: list[SourceFile]) -> Iterator[Finding]:
    swapped = [context.lineage.renamed("command.sh", word) for word in rule.source]
    if rule.to[: len(swapped)] == swapped:
        return
    pattern = re.compile(r"""["', \t]+""".join(map(re.escape, swapped)) + r"(?![\w.:-])")
    for file in files:
        if swapped[-1] in file.text and rule.covers(context.lineage.upstream_path(file.path), file.path):
            for match in pattern.finditer(file.text):
                line = file.line_at(match.start())
                message = f"`{match[0]}` should be `{shlex.join(rule.to)}`. {rule.reason}"
                replacement = None if rule.review else _replacement(context, file, rule, match)
                yield Finding(
                    check="bad-idiom",
                    severity=_severity(file, line, "error"),
                    path=file.path,
                    line=line,
                    message=message,
                    subject=match[0],
                    replacement=replacement,
                )


def _replacement(context: Context, file: SourceFile, rule: ShellRule, match: re.Match[str]) -> str | None:
    """Puts upstream's words back and lets the rule translate them, as it knows the quoting that the place needs."""
    start, end = match.span()
    text = file.text
    line_start, line_end = text.rfind("\n", 0, start) + 1, (text + "\n").find("\n", end)
    original = match[0]
    for word in rule.source:
        original = original.replace(context.lineage.renamed("command.sh", word), word)
    translator, data = context.lineage.translator, encode(text[:start] + original + text[end:])
    key = digest("translation", translator.rules.digest, file.path, data)
    translation = context.readings.get(key, lambda: translator.translate(file.path, data), Translation)
    line = decode(translation.data).split("\n")[translation.line_of(file.line_at(start)) - 1]
    before, after = text[line_start:start], text[end:line_end]
    if line.startswith(before) and line.endswith(after) and text[line_start:line_end].count(match[0]) == 1:
        replacement = line[len(before) : len(line) - len(after)]
        return replacement if replacement not in (match[0], original) else None
    return None


def _severity(file: SourceFile, line: int, severity: Severity) -> Severity:
    """A comment may well be a warning against the idiom."""
    if file.language != "markdown" and file.lines[line - 1].lstrip().startswith("#"):
        return "note"
    return "warning" if severity == "error" and file.language in ("markdown", "rst") else severity


CHECK = Check(check, REPORTS, fast=True)
