"""Reads every pipeline of a tree. A test that a pipeline names is found even where nothing else can be read."""

import posixpath
import re
from contextlib import suppress

from syncbot.ci.mentions import mentioned_tests, pipeline_code, pipeline_files
from syncbot.ci.options import is_generated
from syncbot.ci.reading.buildkite import read_pipeline
from syncbot.ci.reading.found import UNREAD_COMMAND, FoundRun, PipelineReading
from syncbot.ci.reading.github import read_workflow
from syncbot.ci.reading.invocations import may_start_tests
from syncbot.ci.upstream_list import read_list
from syncbot.errors import SyncbotError
from syncbot.fork.ci_config import CiConfig
from syncbot.text.source import SourceFile, SourceTree
from syncbot.text.wording import excerpt

_WORKFLOWS = ".github/workflows"


def read_pipelines(files: SourceTree, config: CiConfig) -> PipelineReading:
    """Those that syncbot generated are passed over."""
    reading = PipelineReading(files, config)
    pipelines = [file for file in pipeline_files(files, config) if not is_generated(file.text)]
    reading.has_pipelines = bool(pipelines)
    reading.visited |= {file.path for file in pipeline_files(files, config) if file not in pipelines}
    # The pipeline that uploads the others knows which of them are behind a gate.
    for file in sorted(pipelines, key=lambda file: "pipeline upload" not in file.text or file.language != "yaml"):
        try:
            _read(file, reading)
        except SyncbotError as error:
            reading.skip_tests(file.path, error.line or 1, f"the file cannot be read: {error.cause}")
    for path in sorted(reading.only_called - reading.visited):
        reading.skip(path, 1, "no job calls this workflow, so none of its own is kept")
    for file in pipelines:
        _add_listed(file, reading)
        _add_unfollowed(file, reading)
    return reading


def _read(file: SourceFile, reading: PipelineReading) -> None:
    if file.language == "yaml" and posixpath.dirname(file.path) == _WORKFLOWS and file.path.endswith((".yml", ".yaml")):
        read_workflow(file.path, reading)
    elif "buildkite" in file.path or (file.language == "yaml" and "steps:" in file.lines):
        read_pipeline(file.path, reading)


def _add_unfollowed(file: SourceFile, reading: PipelineReading) -> None:
    """Of another service's pipeline, only the tests that it names are known."""
    is_foreign = file.language == "yaml" or posixpath.basename(file.path) == "Jenkinsfile"
    if is_foreign and file.path not in reading.visited and posixpath.dirname(file.path) != _WORKFLOWS:
        for number, line in enumerate(pipeline_code(file).split("\n"), 1):
            if may_start_tests(line, reading) and not re.search(r"\w\.(?:py|sh)\b", line):
                reading.skip_tests(file.path, number, f"`{excerpt(line)}` is not read, and seems to run tests")


def _add_listed(file: SourceFile, reading: PipelineReading) -> None:
    known = {run.test for run in reading.runs} | reading.ignored
    mentions = [each for each in mentioned_tests(reading.files, [file], reading.config) if each.path not in known]
    if mentions:
        with suppress(SyncbotError):
            for test in (test for test in read_list(file.text, reading.config) if test.path not in known):
                run = FoundRun(test=test.path, arguments=test.arguments, gpus=test.gpus, suite=test.suite)
                run.environment, run.pipeline = test.environment, file.path
                run.line = reading.line_of(file.path, test.path, 1)
                reading.runs.append(run)
    for mention in mentions:
        if not any(f"/{run.test}".endswith(f"/{mention.name.removeprefix('./')}") for run in reading.runs):
            reading.skip(file.path, mention.line, UNREAD_COMMAND.format(mention.name))
            reading.runs.append(
                FoundRun(test=mention.path or mention.name, pipeline=file.path, line=mention.line, is_read=False)
            )
