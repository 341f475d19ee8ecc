"""The places in the fork that a finding stands for, as digests that outlast edits elsewhere in the file."""

import re

from syncbot.audit.context import Context
from syncbot.formats.finding import Finding
from syncbot.ledgers.divergences import content_digest
from syncbot.text.code_lines import code_lines
from syncbot.text.enclosing import enclosing
from syncbot.text.python.outline import statements
from syncbot.text.python.syntax import DefinitionNode
from syncbot.text.source import SourceFile, SourceTree

ONCE_A_FILE = frozenset(
    {
        *("undefined-name", "undefined-args-attribute", "deleted-name", "missing-name"),
        *("dead-path", "dead-dotted-path", "unread-variable", "unknown-engine-variable", "unused-engine-variable"),
    }
)
"""Only the first use is reported, and it stands for the others."""
ABOUT_A_WHOLE_FILE = frozenset({"syntax-error", "kept-deleted-file"})
"""A parser stops at the first fault, so any edit may have brought another."""


def has_own_line(finding: Finding) -> bool:
    """Otherwise its line only shows where missing text would go."""
    return finding.upstream_text is None or finding.check == "changed-value"


def occurrences(finding: Finding, context: Context) -> dict[int, str]:
    """For each of its lines, a digest of the text and of the function or section around it. Line 0 is the file."""
    file = context.fork.get(finding.path)
    if file and finding.check in ABOUT_A_WHOLE_FILE:
        return {0: content_digest(file.data)}
    if not (file and finding.line and has_own_line(finding)):
        return {}
    numbers = {finding.line, *finding.more_lines}
    if finding.check in ONCE_A_FILE:
        before = r"\." if finding.check == "missing-name" else r"(?<!\w)"  # Each import has a finding of its own.
        use = re.compile(rf"{before}{re.escape(finding.subject.removeprefix('args.'))}(?!\w)")
        numbers.update(number for number, line in enumerate(code_lines(file), 1) if use.search(line))
    return {number: _occurrence(context, file, number) for number in sorted(numbers) if number <= len(file.lines)}


def _occurrence(context: Context, file: SourceFile, number: int) -> str:
    line = file.lines[number - 1]
    if file.language == "python":  # `enclosing` would read a long file again for each line.
        spans = context.cached(file, _definitions, list[tuple[str, int, int]])
        around = ".".join(name for name, first, last in spans if first <= number <= last)
    else:
        around = enclosing(file.path, [f"{each}\n" for each in file.lines[: number - 1]], line) or ""
    return content_digest(f"{around}\n{line.strip()}")


def _definitions(file: SourceFile) -> list[tuple[str, int, int]]:
    """The name, first line and last line of each class and function, outer ones first."""
    found = (each for each, _ in statements(file.syntax) if isinstance(each, DefinitionNode))
    return [(each.name, each.lineno, each.end_lineno or each.lineno) for each in found]


def neighbours(finding: Finding, fork: SourceTree) -> list[str]:
    """Digests of the nearest text above and below its line, which tell it from an equal finding."""
    if finding.path not in fork or not finding.line:
        return []
    lines = fork[finding.path].lines
    sides = {"above": reversed(lines[: finding.line - 1]), "below": iter(lines[finding.line :])}
    return [content_digest(side + next(filter(None, map(str.strip, each)), "")) for side, each in sides.items()]
