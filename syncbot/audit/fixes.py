"""Applies the replacements that findings are certain of."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from syncbot.formats.editing import write_atomically
from syncbot.formats.finding import Finding
from syncbot.system.encoding import decode, encode
from syncbot.text.source import SourceFile, SourceTree


class Fix(msgspec.Struct, frozen=True):
    path: str
    findings: int
    """How many findings it settles."""
    diff: str


def fix(root: Path, fork: SourceTree, findings: Iterable[Finding], *, write: bool = True) -> list[Fix]:
    """Only the named text changes; every other byte stays. A change that would break a Python file is not made."""
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.replacement is not None and finding.subject and finding.line:
            by_path.setdefault(finding.path, []).append(finding)
    fixes = []
    for path, fixable in by_path.items():
        before = fork[path]
        lines, settled = replaced_lines(decode(before.data).split("\n"), fixable)
        data = encode("\n".join(lines))
        if not settled or (before.syntax and not SourceFile(path, data).syntax) or _leaves_the_tree(root, path):
            continue
        if write:
            write_atomically(root / path, data)
        fixes.append(Fix(path, settled, _diff(path, before.data, data)))
    return fixes


def _leaves_the_tree(root: Path, path: str) -> bool:
    """Nothing is written through a link, nor to a file that a sparse checkout leaves out."""
    return (root / path).resolve() != root.resolve() / path or not (root / path).is_file()


def replaced_lines(text_lines: list[str], findings: list[Finding]) -> tuple[list[str], int]:
    """The lines with the replacements made, and how many findings that settles."""
    lines, settled = list(text_lines), 0
    for finding in sorted(findings, key=lambda each: -len(each.subject)):
        index = (finding.line or 0) - 1
        parts = _whole(finding.subject).split(lines[index]) if finding.subject else [lines[index]]
        lines[index] = (finding.replacement or "").join(parts)
        settled += len(parts) > 1
    return lines, settled


def _whole(subject: str) -> re.Pattern[str]:
    """The subject, but not as part of a longer name or flag."""
    joins = r"[\w-]" if subject.startswith("-") else r"\w"
    before = f"(?<!{joins})" if re.match(r"[\w-]", subject) else ""
    after = f"(?!{joins})" if re.search(r"\w$", subject) else ""
    return re.compile(before + re.escape(subject) + after, re.ASCII)


def _diff(path: str, before: bytes, after: bytes) -> str:
    old, new = (decode(data).removesuffix("\n").split("\n") for data in (before, after))
    return "\n".join(difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm=""))
