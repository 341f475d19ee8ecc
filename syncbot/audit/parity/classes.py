"""Puts every path of the fork and the mirror in one class."""

from collections.abc import Mapping
from itertools import chain, groupby
from typing import Literal, get_args

import msgspec

from syncbot.audit.context import Context
from syncbot.audit.parity.outline import dependencies
from syncbot.audit.parity.pairs import Side
from syncbot.system.cache import digest
from syncbot.text.python.parsing import statement_shapes
from syncbot.text.python.syntax import ImportNode
from syncbot.text.source import SourceFile

PathStatus = Literal[
    "identical", "formatting-only", "accepted-divergence", "unexplained-divergence", "fork-only", "excluded", "missing"
]
STATUSES: tuple[PathStatus, ...] = get_args(PathStatus)


class PathClass(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str
    status: PathStatus
    reason: str | None = None
    """From the rule or ledger entry that explains it."""


def classify(context: Context, accepted: Mapping[str, str]) -> list[PathClass]:
    """`accepted` has the reason of each divergence whose ledger entry still holds."""
    paths = sorted(path for path in {*context.fork, *context.mirror} if context.covers(path))
    return [_classify(context, path, accepted.get(path)) for path in paths]


def _classify(context: Context, path: str, accepted: str | None) -> PathClass:
    ours, theirs = context.fork.get(path), context.mirror.get(path)
    if ours and theirs and (ours.is_link, ours.is_executable) == (theirs.is_link, theirs.is_executable):
        if ours.data == theirs.data:
            return PathClass(path, "identical")
        if _differs_in_formatting_only(context, ours, theirs):
            return PathClass(path, "formatting-only")
    if theirs is None:
        return PathClass(path, "fork-only", accepted)
    if not context.lineage.is_carried(path):
        return PathClass(path, "accepted-divergence" if ours else "excluded", context.lineage.reason(path))
    if accepted:
        return PathClass(path, "accepted-divergence", accepted)
    if ours and (reason := _owned_sections(context, ours, theirs)):
        return PathClass(path, "accepted-divergence", reason)
    return PathClass(path, "unexplained-divergence" if ours else "missing")


def _owned_sections(context: Context, ours: SourceFile, theirs: SourceFile) -> str | None:
    """The reason for the sections that the fork owns, if the files are equal outside them."""
    rule = next((rule for rule, _ in context.lineage.owned_sections(theirs)), None)
    if rule is None:
        return None
    rests = []
    for file in (ours, theirs):
        owned = context.lineage.owned_lines(file)
        rests.append([line for number, line in enumerate(file.lines, 1) if number not in owned and line.strip()])
    return f"{rule.reason} (rule {rule.id})" if rests[0] == rests[1] else None


def _differs_in_formatting_only(context: Context, ours: SourceFile, theirs: SourceFile) -> bool:
    """Shorter or longer names make formatters wrap lines anew, and sort imports and requirements differently."""
    if "binary" in (ours.language, theirs.language):
        return False
    if Side(context, ours).words.keys() != Side(context, theirs).words.keys() or ours.words != theirs.words:
        return False
    if ours.language == "python":
        shape = context.cached(ours, python_shape, str)
        return bool(shape) and shape == context.cached(theirs, python_shape, str)
    if dependencies(ours):
        return sorted(_spaced_lines(ours)) == sorted(_spaced_lines(theirs))
    if ours.language in ("markdown", "json"):
        return ours.text.split() == theirs.text.split()
    return _spaced_lines(ours) == _spaced_lines(theirs)


def _spaced_lines(file: SourceFile) -> list[str]:
    """Indentation is kept except where it is known to mean nothing."""
    trim = str.strip if file.language in ("shell", "docker", "toml") else str.rstrip
    return [trim(line) for line in file.lines if line.strip()]


def python_shape(file: SourceFile) -> str:
    """The syntax tree with each run of imports sorted; empty for a file that does not parse."""
    shapes = statement_shapes(file.syntax)
    if file.syntax is None or shapes is None:
        return ""
    are_imports = {shape: isinstance(node, ImportNode) for shape, node in zip(shapes, file.syntax.body, strict=True)}
    runs = (sorted(run) if is_import else run for is_import, run in groupby(shapes, key=are_imports.get))
    return digest(*chain.from_iterable(runs))
