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

ABOUT_NAMES = ("leftover-name", "casing-artifact", "translated-provenance")
"""The checks whose fixes rename something, so that they depend on each other."""


class Fix(msgspec.Struct, frozen=True):
    path: str
    findings: int
    """How many findings it settles."""
    diff: str


def fix(root: Path, fork: SourceTree, findings: Iterable[Finding], *, write: bool = True) -> list[Fix]:
    """Only the named text changes; every other byte stays. A change that would break a Python file is not made.

    Where a file cannot take its new names, no other file gets any.
    """
    fixable = [each for each in findings if each.replacement is not None and each.subject and each.line]
    changed, refused = _changed_files(root, fork, fixable)
    if any(each.check in ABOUT_NAMES and each.path in refused for each in fixable):
        changed, _ = _changed_files(root, fork, [each for each in fixable if each.check not in ABOUT_NAMES])
    for path, (data, _) in changed.items() if write else ():
        write_atomically(root / path, data)
    return [Fix(path, settled, _diff(path, fork[path].data, data)) for path, (data, settled) in changed.items()]


def _changed_files(
    root: Path, fork: SourceTree, findings: list[Finding]
) -> tuple[dict[str, tuple[bytes, int]], set[str]]:
    """Each file's new content and how many findings that settles; and the files that must not change."""
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        by_path.setdefault(finding.path, []).append(finding)
    changed, refused = {}, set()
    for path, fixable in by_path.items():
        before = fork[path]
        lines, settled = replaced_lines(decode(before.data).split("\n"), fixable)
        data = encode("\n".join(lines))
        if (before.syntax and not SourceFile(path, data).syntax) or _leaves_the_tree(root, path):
            refused.add(path)
        elif settled:
            changed[path] = data, settled
    return changed, refused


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
