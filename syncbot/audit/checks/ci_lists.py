"""Tests that CI lists but the fork lacks, and tests that only upstream's CI runs."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.ci.mentions import mentioned_tests, pipeline_code, pipeline_files
from syncbot.ci.upstream_list import read_list
from syncbot.errors import SyncbotError
from syncbot.formats.finding import Finding
from syncbot.rewrite.arguments.scan import scan_text
from syncbot.text.source import SourceFile

REPORTS = {
    "listed-test-gone": "CI names a test file that does not exist.",
    "unregistered-test": "Upstream's CI runs a test that the fork carries, and the fork's CI does not.",
    "unreadable-ci-list": "Upstream's list of tests cannot be read, so the names in its pipelines are used.",
}

_RUNNER = re.compile(r"\bpytest\b")
_LEFT_OUT = re.compile(r"(?m)^# Left out of .*?: (.*?) \(waits on the gap ([\w.-]+)")
_RUNS_NOTHING = {"install", "name:", "label:"}


def check(context: Context) -> Iterator[Finding]:
    pipelines = pipeline_files(context.fork, context.ci)
    mentions = list(mentioned_tests(context.fork, pipelines, context.ci))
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
    for path, gap_id in (each for file in pipelines for each in _LEFT_OUT.findall(file.text)):
        # A generated pipeline also leaves out the tests that use what a gap blocks, which the gap need not name.
        if (gap := context.gaps.get(gap_id)) and gap.is_blocking:
            registered.add(path)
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


def _collected_patterns(pipelines: list[SourceFile]) -> Iterator[str]:
    """What `pytest FOLDER`, `pytest GLOB` and a bare `pytest` collect."""
    for file in pipelines:
        code = pipeline_code(file)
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
    mentions = mentioned_tests(context.mirror, pipeline_files(context.mirror, context.ci), context.ci)
    return {mention.path: mention.pipeline for mention in mentions if mention.path}


CHECK = Check(check, REPORTS, fast=True)
