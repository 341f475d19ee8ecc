"""Tests that CI lists but the fork lacks, and tests that only upstream's CI runs."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.ci.upstream_list import read_list
from syncbot.errors import SyncbotError
from syncbot.formats.finding import Finding
from syncbot.rewrite.arguments.scan import scan_text
from syncbot.rules.scope import in_scope
from syncbot.text.shell.scripts import without_comments
from syncbot.text.source import SourceFile, SourceTree

REPORTS = {
    "listed-test-gone": "CI names a test file that does not exist.",
    "unregistered-test": "Upstream's CI runs a test that the fork carries, and the fork's CI does not.",
    "unreadable-ci-list": "Upstream's list of tests cannot be read, so the names in its pipelines are used.",
}

_FILE = re.compile(r"(?<![\w./*${}-])[\w.][\w./-]*\.(?:py|sh)\b")
_RUNNER = re.compile(r"\bpytest\b")
_YAML_COMMENT = re.compile(r"(?m)(?<!\S)#.*")
_RUNS_NOTHING = {"install", "name:", "label:"}


class _Mention(NamedTuple):
    pipeline: str
    line: int
    name: str
    path: str | None
    """The file that it names, if there is one."""


def check(context: Context) -> Iterator[Finding]:
    pipelines = _pipelines(context, context.fork)
    mentions = list(_mentions(context, context.fork, pipelines))
    for mention in mentions:
        if mention.path is None and context.fork[mention.pipeline].conflict_line is None:
            message = f"lists the test `{mention.name}`, which does not exist"
            yield Finding(
                check="listed-test-gone",
                severity="error",
                path=mention.pipeline,
                line=mention.line,
                message=message,
                subject=mention.name,
            )
    if not pipelines:
        return
    try:
        upstream_runs = _listed_upstream(context)
    except SyncbotError as error:
        yield Finding(
            check="unreadable-ci-list",
            severity="warning",
            path=".syncbot/config.yaml",
            line=None,
            message=f"{error.message}. {error.fix}",
        )
        upstream_runs = {}
    upstream_runs = upstream_runs or _mentioned_upstream(context)
    registered = {mention.path for mention in mentions}
    collected = list(_collected_patterns(pipelines))
    for path, suite in upstream_runs.items():
        if context.gaps.blocking(path, context.lineage.upstream_path(path)):
            continue
        if path in context.fork and path not in registered and not any(fnmatchcase(path, each) for each in collected):
            name = posixpath.basename(path)
            message = f"upstream's CI runs `{name}` in {suite}, but the fork's CI does not"
            origin = context.lineage.history.creation(context.lineage.upstream_path(path))
            yield Finding(
                check="unregistered-test",
                severity="warning",
                path=path,
                line=None,
                message=message,
                subject=name,
                origin=origin,
            )


def _pipelines(context: Context, tree: SourceTree) -> list[SourceFile]:
    files = (file for file in tree.written_in() if file.language not in ("markdown", "rst"))
    return [file for file in files if in_scope(context.ci.pipelines, file.path)]


def _code(file: SourceFile) -> str:
    return without_comments(file.text) if file.language == "shell" else _YAML_COMMENT.sub("", file.text)


def _mentions(context: Context, tree: SourceTree, pipelines: list[SourceFile]) -> Iterator[_Mention]:
    by_name = {posixpath.basename(path): path for path in tree}
    for file in pipelines:
        for number, line in enumerate(_code(file).split("\n"), 1):
            for name in _FILE.findall(line):
                if any(fnmatchcase(posixpath.basename(name), pattern) for pattern in context.ci.test_names):
                    places = (posixpath.normpath(posixpath.join(root, name)) for root in ("", context.ci.test_folder))
                    path = next((place for place in places if place in tree), by_name.get(name))
                    yield _Mention(file.path, number, name, path)


def _collected_patterns(pipelines: list[SourceFile]) -> Iterator[str]:
    """What `pytest FOLDER`, `pytest GLOB` and a bare `pytest` collect."""
    for file in pipelines:
        code = _code(file)
        for arguments in scan_text(code, "shell" if file.language == "shell" else "yaml", _RUNNER):
            words = [word.text.strip("[],'\"") for word in arguments.words]
            runner = next((index for index, word in enumerate(words) if posixpath.basename(word) == "pytest"), None)
            before = code[code.rfind("\n", 0, arguments.words[0].start) + 1 : arguments.words[0].start]
            if runner is None or _RUNS_NOTHING.intersection([*before.split()[:2], *words]):
                continue
            targets = [word.removeprefix("./") for word in words[runner + 1 :] if not word.startswith("-")]
            for target in targets or ["*"]:
                yield target if "*" in target else f"{target.rstrip('/')}/*"


def _listed_upstream(context: Context) -> dict[str, str]:
    listed = context.mirror.get(context.ci.upstream_list or "")
    tests = read_list(listed.text, context.ci) if listed else []
    return {test.path: f"the suite {test.suite}" for test in reversed(tests)}


def _mentioned_upstream(context: Context) -> dict[str, str]:
    mentions = _mentions(context, context.mirror, _pipelines(context, context.mirror))
    return {mention.path: mention.pipeline for mention in mentions if mention.path}


CHECK = Check(check, REPORTS, fast=True)
