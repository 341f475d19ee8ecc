"""Renders pipelines, and keeps their files current."""

import difflib
from itertools import chain
from pathlib import Path
from typing import Literal

import msgspec

from syncbot.ci.launch import Launch
from syncbot.ci.matrix import Matrix
from syncbot.ci.options import HEADER, PipelineOptions, Service, with_options
from syncbot.ci.quoting import comment, for_buildkite, for_github
from syncbot.errors import SyncbotError
from syncbot.fork.repository import CONFIG, Fork
from syncbot.fork.state import ForkState
from syncbot.fork.templating import Templates
from syncbot.formats import documents
from syncbot.formats.editing import write_atomically
from syncbot.git.runner import without_credentials
from syncbot.git.upstream import is_url
from syncbot.ledgers.runs import VERIFY_SUITE
from syncbot.ledgers.suites import Machine, Suites
from syncbot.system.encoding import decode

USUAL_FILES: dict[Service, str] = {
    "github": ".github/workflows/syncbot-tests.yml",
    "buildkite": ".buildkite/syncbot-tests.yml",
}
SYNC_WORKFLOW = ".github/workflows/syncbot-sync.yml"
SYNC_TEMPLATE = "ci/sync.yml.j2"
USUAL_CRON = "17 3 * * 1"


class Publication(msgspec.Struct, kw_only=True):
    path: str
    status: Literal["written", "current", "stale", "missing"]
    diff: list[str] = []


def pipeline_file(state: ForkState, service: Service) -> str:
    return state.ledgers.read(Suites).files.get(service, USUAL_FILES[service])


def text_of(file: Path) -> str | None:
    """Without the line endings or the byte order mark that a checkout or an editor gave it."""
    return decode(file.read_bytes()).replace("\r\n", "\n").removeprefix("\ufeff") if file.exists() else None


def counts_gpus(state: ForkState, whole: Matrix, present: str) -> bool:
    """Whether jobs are told their number of GPUs. Where the `present` pipeline tells them, a test may rely on it."""
    has_said_so = state.fork.config.has_engine or "NUM_GPUS" in present
    return has_said_so or any(suite.needs_gpus for suite in whole.suites)


def render_pipeline(
    fork: Fork, ledger: Suites, matrix: Matrix, options: PipelineOptions, with_gpus: bool, remarks: list[str]
) -> str:
    """`remarks` go into the comment at its top."""
    service = options.service or "github"
    launches = {suite.key: Launch(suite, service, with_gpus) for suite in matrix.suites}
    values = {"matrix": matrix, "launches": launches, "with_gpus": with_gpus, "remarks": remarks}
    # A fork's own copy of a template may still read `setup`, and a suite's settings from `machines`.
    values |= {"machines": {False: ledger.cpu or Machine(), True: ledger.gpu or Machine()}, "setup": ledger.setup}
    return _render(fork, service, f"ci/{service}.yml.j2", options, **values)


def render_sync_workflow(state: ForkState, options: PipelineOptions) -> str:
    """The workflow that merges upstream on a schedule and opens the pull request."""
    fork, upstream, cron = state.fork, state.fork.config.upstream, options.cron or USUAL_CRON
    if len(cron.split()) != 5:
        raise SyncbotError(f"`{cron}` is no schedule", f"Give five cron fields, such as '{USUAL_CRON}'.")
    if not is_url(upstream.source) and upstream.url is None:
        cause = f"a runner cannot reach upstream at the path {upstream.source}"
        raise SyncbotError(cause, "Set `upstream.url`, or give `upstream.source` as a URL.", file=CONFIG)
    # A fork's own copy of the template may still read `pipelines`.
    pipelines = {service: pipeline_file(state, service) for service in USUAL_FILES}
    values = {"name": upstream.name, "cron": cron, "pipelines": pipelines, "verify_suite": VERIFY_SUITE}
    setups = dict.fromkeys(tuple(each.setup or ()) for each in fork.config.merge.formatters)
    return _render(fork, "github", SYNC_TEMPLATE, options, formatter_setup=[*chain(*setups)], **values)


def _render(fork: Fork, service: Service, template: str, options: PipelineOptions, **values: object) -> str:
    escape, upstream = for_github if service == "github" else for_buildkite, fork.config.upstream
    address = None if is_url(upstream.source) else upstream.url and without_credentials(upstream.url)
    values |= {"address": address, "install": options.install, "verify_setup": fork.config.verify.setup}
    text = with_options(Templates(fork.root, escape, {"comment": comment}).render(template, **values), options)
    try:
        documents.parse(text.encode(), template)
    except SyncbotError as error:
        cause = f"line {error.line} of what it renders is wrong: {error.cause}"
        raise SyncbotError(cause, "Correct the fork's copy of the template.", file=template) from None
    return text


def publish(text: str, file: Path, name: str, *, check: bool) -> Publication:
    """Write a generated file, or with `check` only compare it. A file that a person wrote is never replaced."""
    present = text_of(file)
    if present == text:
        return Publication(path=name, status="current")
    if check and present is None:
        return Publication(path=name, status="missing")
    if check and present is not None:
        diff = difflib.unified_diff(present.split("\n"), text.split("\n"), name, "generated", n=1, lineterm="")
        return Publication(path=name, status="stale", diff=list(diff))
    if present and HEADER not in present and present.partition("\n")[0] != text.partition("\n")[0]:
        raise SyncbotError(f"{name} exists, and syncbot did not generate it", "Name another file, or remove this one.")
    write_atomically(file, text.encode())
    return Publication(path=name, status="written")
