"""Finds where a project declares its own version, and which versions each side has released so far."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from syncbot.git.history import Commit
from syncbot.learn.comparison import TreeComparison
from syncbot.learn.past_of_files import PastOfFiles
from syncbot.rules.kinds.release.forms import SUFFIX, VALUES
from syncbot.text.enclosing import enclosing

OF_SOMETHING_ELSE = re.compile(
    r"(?i)(?<![a-z])(?:protocol|proto|schema|api|abi|format|wire|spec|min|minimum|max|maximum|oldest|least|requires?"
    r"|required|requirements|dependencies|compatible|compat|upstream|vendor|vendored|third.?party|external)(?![a-z])"
)
"""Words near a version which say that it is not, or not only, the number of a release."""

_RECENT = 5
_VERSION = f"(?P<release>{VALUES['<version>']}){SUFFIX}"
_ASSIGNED = re.compile(
    rf"""(?i)\s*(?:(?:export|pub|const|var|static) +)*["']?_*version_*["']?(?: *: *&?\w+)?"""
    rf""" *[:=] *["']?v?(?P<value>{_VERSION})"""
)
_ALONE = re.compile(rf"v?(?P<value>{_VERSION})\s*$")
MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml", "package.json", "composer.json", "pubspec.yaml"),
    *("build.gradle", "build.gradle.kts", "gradle.properties"),
)
_OWN_TABLES = ("project", "tool.poetry", "package", "workspace.package")
_VERSION_FILE = re.compile(
    r"(?i)(?:(?:src|lib|python|internal|pkg)/)?(?:[^/]+/)?(?:_*version_*(?:\.\w+)?|__(?:init|about)__\.py)"
)


class Declaration(NamedTuple):
    path: str
    row: int
    value: str


class Releases(NamedTuple):
    """What one side has declared as its version."""

    current: str
    values: list[str]
    """Oldest first, each once."""
    commits: set[str]
    """Those that set one."""


class BothReleases(NamedTuple):
    declarations: list[Declaration]
    """Upstream's."""
    upstream: Releases
    fork: Releases


def own_releases(comparison: TreeComparison, upstream: PastOfFiles, fork: PastOfFiles) -> BothReleases | None:
    """None unless the fork numbers its releases by itself."""
    declarations = _of_the_project(comparison)
    for declared in declarations:
        path = comparison.pairs.get(declared.path, "")
        if own := _declaration(path, comparison.fork.texts.get(path, "")):
            both = BothReleases(declarations, _releases(upstream, declared), _releases(fork, own))
            early = _taken_early(_settings(upstream.later_lines, declared), _settings(fork.added_lines, own))
            return both if _goes_its_own_way(both.fork, {*both.upstream.values, *early}) else None
    return None


def _of_the_project(comparison: TreeComparison) -> list[Declaration]:
    """A bundled library declares a version too. A manifest says which is the project's, or else a renamed path does."""
    found = [each for path, text in sorted(comparison.upstream.texts.items()) if (each := _declaration(path, text))]
    in_manifests = [each for each in found if each.path in MANIFESTS]
    renamed = [each for each in found if comparison.placed(each.path) != each.path]
    for deciding in (in_manifests, renamed, found):
        if len({each.value for each in deciding}) == 1:
            return [each for each in found if each.value == deciding[0].value and (each in deciding or each in renamed)]
    return []


def _declaration(path: str, text: str) -> Declaration | None:
    if path not in MANIFESTS and (not _VERSION_FILE.fullmatch(path) or OF_SOMETHING_ELSE.search(path)):
        return None
    rows = text.split("\n")
    found = [
        Declaration(path, row, match["value"]) for row, line in enumerate(rows) if (match := _declares(path, line))
    ]
    if path.endswith(".toml"):
        found = [
            each for each in found if enclosing(path, [f"{line}\n" for line in rows[: each.row]], "") in _OWN_TABLES
        ]
    return found[0] if len(found) == 1 else None


def _declares(path: str, line: str) -> re.Match[str] | None:
    if path.endswith("__init__.py"):  # a plain VERSION there may be anything's
        return _ASSIGNED.match(line) if line.startswith("__version__") else None
    return _ASSIGNED.match(line) or (None if path in MANIFESTS else _ALONE.match(line))


def _settings(
    lines_of: Callable[[str], Iterator[tuple[Commit, str]]], declared: Declaration
) -> list[tuple[Commit, str]]:
    """Each commit that set the version, and its value."""
    path = declared.path
    return [(commit, match["value"]) for commit, line in lines_of(path) if (match := _declares(path, line))]


def _releases(past: PastOfFiles, declared: Declaration) -> Releases:
    settings = _settings(past.added_lines, declared)
    values = [value for value in dict.fromkeys(value for _, value in settings) if value != declared.value]
    return Releases(declared.value, [*values, declared.value], {commit.id for commit, _ in settings})


def _taken_early(later: list[tuple[Commit, str]], fork: list[tuple[Commit, str]]) -> set[str]:
    """Upstream's versions after the cutoff that the fork has had too. One that the fork had first is its own."""
    first_set = {value: commit.commit_date for commit, value in reversed(fork)}
    return {value for commit, value in later if commit.commit_date <= first_set.get(value, "")}


def _goes_its_own_way(fork: Releases, upstreams: set[str]) -> bool:
    """Its version may equal one of upstream's by chance, as dates do. Then most of its last ones must be its own."""
    if fork.current not in upstreams:
        return True
    numbers = (re.sub(_VERSION, r"\g<release>", value) for value in fork.values[-_RECENT:])
    are_own = [number not in upstreams for number in numbers]
    since_first = are_own[are_own.index(True) :] if True in are_own else []
    return 2 * sum(since_first) > len(since_first)
