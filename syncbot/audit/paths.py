"""Whether a path that a file names is in the fork, and if not, why."""

import posixpath
import re
from pathlib import PurePosixPath

from syncbot.audit.context import Context
from syncbot.rules.scope import any_pattern, in_scope
from syncbot.text.source import SourceFile

PAGE_SUFFIXES = ("", ".md", ".mdx", ".rst", ".ipynb")


def beside(file: SourceFile, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file.path), path))


def may_exist(context: Context, path: str) -> bool:
    """A path that leaves the repository, passes through a link or submodule, or is ignored by git may exist."""
    if path.startswith("..") or path == "." or path in context.fork or path in context.fork.folders:
        return True
    if any(str(parent) in context.fork for parent in PurePosixPath(path).parents):
        return True
    return is_ignored(context, path)


def is_ignored(context: Context, path: str) -> bool:
    """Whether git ignores a path that upstream does not track either."""
    return path not in context.mirror and in_scope(context.shared(_ignored), path)


def _ignored(context: Context) -> tuple[str, ...]:
    file = context.fork.get(".gitignore")
    patterns = tuple(file.lines if file else ())
    try:
        any_pattern(patterns)
    except (ValueError, re.error):
        return ()
    return patterns


def why_absent(context: Context, path: str) -> str:
    candidates = [path + suffix for suffix in PAGE_SUFFIXES]
    if path in context.mirror.folders:
        candidates = [each for each in context.mirror if each.startswith(f"{path}/")]
    if upstreams := next((each for each in candidates if each in context.mirror), None):
        return "is excluded from the fork" if context.lineage.is_excluded(upstreams) else "exists only upstream"
    namesakes = context.shared(_by_name).get(posixpath.basename(path), [])
    closest = max(namesakes, key=lambda each: len(posixpath.commonprefix([each, path])), default=None)
    return f"does not exist; did you mean {closest}?" if closest and len(namesakes) <= 2 else "does not exist"


def _by_name(context: Context) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in context.fork:
        found.setdefault(posixpath.basename(path), []).append(path)
    return found
