"""Finds the test pipelines that were generated, and builds each one's matrix again with the options that it keeps."""

import re

from syncbot.ci.matrix import Matrix, MatrixBuilder
from syncbot.ci.options import (
    HEADER,
    OPTIONS_LINE,
    PipelineOptions,
    Service,
    is_generated,
    kept_options,
    stated_options,
)
from syncbot.ci.pipelines import SYNC_WORKFLOW, USUAL_FILES, pipeline_file, text_of
from syncbot.errors import SyncbotError
from syncbot.fork.repository import HOME
from syncbot.fork.state import ForkState


def generated_pipelines(state: ForkState) -> dict[str, Service]:
    """Every test pipeline that was generated in the fork, wherever `--out` put it."""
    fork, found = state.fork, {}
    search = ("grep", "-lzIF", "--untracked", "--no-color", "-e", HEADER, "-e", OPTIONS_LINE, "--", ".")
    usual: dict[str, Service] = {pipeline_file(state, service): service for service in USUAL_FILES}
    for path in sorted({*fork.git.attempt(*search).records(), *usual}):
        text = text_of(fork.root / path) or ""
        if path in usual and text:
            found[path] = usual[path]
        elif is_generated(text) and not path.startswith(f"{HOME}/") and path not in state.mirror.files:
            service = kept_options(fork, text, path).service
            found |= {path: service} if service else {}
    return found


def renewed_matrix(
    state: ForkState, builder: MatrixBuilder, given: PipelineOptions, text: str, name: str
) -> tuple[Matrix, PipelineOptions]:
    """The matrix and the options for the file `name`, which holds `text` so far."""
    fork = state.fork
    kept = installed = kept_options(fork, text, name)
    if stated_options(text, name) is None:
        installed = kept_options(fork, text_of(fork.root / SYNC_WORKFLOW) or "", SYNC_WORKFLOW)
    options = given.over(PipelineOptions(suite=kept.suite, image=kept.image, install=installed.install))
    try:
        return builder.build(options.suite or (), options.image), options
    except SyncbotError as error:
        if given.suite or not options.suite or error.file:
            raise
        fix = f"The file was generated with --suite. Give that again, or --suite '' for all. {error.fix}"
        raise SyncbotError(error.cause, fix, file=name) from None


def gained_suites(matrix: Matrix, text: str, name: str) -> list[str]:
    """The suites that a file without stated options lacks. Nothing tells whether they are new or were left out."""
    if not text or stated_options(text, name):
        return []
    return [each.key for each in matrix.suites if not re.search(rf'(?m)^  (- group: )?"{each.key}":?$', text)]
