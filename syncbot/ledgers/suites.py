"""What the fork's CI adds to upstream's list of tests, and what it changes in it."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.fields import check_as_of, check_path, check_patterns, check_variables
from syncbot.ledgers.ledger import Ledger
from syncbot.ledgers.runs import NO_IMAGE
from syncbot.rules.fields import NonEmptyText

Count = Annotated[int, Meta(ge=0)]
_SET_BY_SYNCBOT = frozenset({"label", "command", "commands", "env", "timeout_in_minutes", "soft_fail"})


def is_image(text: str) -> bool:
    return re.fullmatch(r"\w[\w.:/@-]*", text, re.ASCII) is not None


def is_label(text: str) -> bool:
    """One that can stand in a workflow's condition as it is."""
    return re.fullmatch(r"\w[\w.:/ -]*", text, re.ASCII) is not None


def check_image(image: str | None) -> None:
    if image is not None and not is_image(image):
        raise InvalidValueError(f"`{image}` is no image", "Write it like `registry/name:tag` or `name@sha256:DIGEST`.")


class Machine(Record, kw_only=True):
    """Where and how one kind of test runs."""

    runs_on: list[str] = []
    """GitHub's runner labels."""
    queue: str | None = None
    """Buildkite's queue."""
    command: str | None = None
    """Shell text in which `{test}` and `{gpus}` are filled in. The test's arguments follow it."""
    timeout_minutes: Annotated[int, Meta(ge=1)] | None = None
    image: str | None = None
    """The container that tests run in, or `none`."""
    dockerfile: str | None = None
    """Each job first builds the image from this file."""
    container_options: str | None = None
    """Options of `docker run`, as shell text."""
    container_wrapper: str | None = None
    """Shell text that stands before `docker run`, such as `flock FILE`. `{gpus}` is filled in."""
    python: str | None = None
    """The version that GitHub installs first."""
    on_host: list[str] | None = None
    """Shell commands that run before the container starts."""
    setup: list[str] | None = None
    """Takes the place of the ledger's `setup`."""
    before: list[str] | None = None
    """Shell commands that run after the setup, in the test's own shell."""
    environment: dict[str, str] = {}
    secrets: dict[str, str] = {}
    """For each variable, the name of the GitHub secret that it holds."""
    login_shell: bool | None = None
    """Whether the test's shell reads the image's profile first."""
    buildkite_step: dict[str, Any] | None = None
    """More keys for each Buildkite step, such as `plugins`. `{image}` and `{gpus}` are filled in."""

    def __post_init__(self) -> None:
        check_image(self.image)
        check_variables([*self.environment, *self.secrets, *self.secrets.values()])
        if self.dockerfile:
            check_path(self.dockerfile)
        if self.dockerfile and self.image in (None, NO_IMAGE):
            raise InvalidValueError("`dockerfile` has no `image` beside it", "Add the name that the image is to get.")
        step = self.buildkite_step or {}
        if taken := sorted(_SET_BY_SYNCBOT.intersection(step)):
            raise InvalidValueError(f"`buildkite_step` sets `{taken[0]}`, which syncbot writes", "Take that key out.")
        if not (isinstance(step.get("agents", {}), dict) and isinstance(step.get("plugins", []), list)):
            raise InvalidValueError(
                "`buildkite_step` has the wrong form", "Make `agents` a mapping, and `plugins` a list."
            )


class Suite(Machine, kw_only=True):
    """Settings for one of upstream's suites, or for one that `additions` fill. They go before its machine's."""

    name: NonEmptyText
    gate: Literal["manual", "none"] | None = None
    """By default a suite that needs a GPU is manual."""
    label: str | None = None
    """The label that starts a manual suite on GitHub; by default `run-ci-` and its name."""
    skip: str | None = None
    """Why the suite is left out."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.label is not None and not is_label(self.label):
            raise InvalidValueError(f"`{self.label}` is no label", "Use letters, digits, spaces and `.:/_-`.")


def _check_test_entry(entry: "Addition | Override") -> None:
    check_patterns([entry.test])
    check_variables(entry.environment)
    check_as_of(entry.as_of)


class Addition(Record, kw_only=True):
    """A test that upstream's list does not have."""

    test: NonEmptyText
    """A path, or a pattern as in .gitignore."""
    suite: NonEmptyText
    gpus: Count = 0
    arguments: str = ""
    environment: dict[str, str] = {}
    replaces: bool = False
    """It takes the place of upstream's runs of the test in that suite."""
    may_fail: bool = False
    """Its failure does not fail the pipeline."""
    as_of: str | None = None

    def __post_init__(self) -> None:
        _check_test_entry(self)


class Override(Record, kw_only=True):
    """A change to the runs of a test. It follows the test when upstream renames it."""

    test: NonEmptyText
    """A path, or a pattern as in .gitignore."""
    reason: NonEmptyText
    suite: str | None = None
    """By default, every suite."""
    gpus: Count | None = None
    arguments: str | None = None
    environment: dict[str, str] = {}
    skip: bool = False
    may_fail: bool | None = None
    """Whether the pipeline passes although the test fails."""
    gap: str | None = None
    """The gap that makes it necessary."""
    despite_gaps: bool = False
    """Run it although it seems to use what a gap blocks."""
    as_of: str | None = None

    def __post_init__(self) -> None:
        _check_test_entry(self)


class Suites(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/ci.yaml"
    ORDER = 80

    image: str | None = None
    """The container that tests run in; by default none."""
    setup: list[str] = []
    """Shell commands that run before each test."""
    cpu: Machine | None = None
    gpu: Machine | None = None
    files: dict[Literal["github", "buildkite"], str] = {}
    """Where each pipeline is written."""
    read_from: list[str] = []
    """The pipelines that settings and tests were taken from. While it is empty, the first `ci matrix` reads them."""
    unread: list[str] = []
    """What was not taken from them. It is for you to go through, and has no effect."""
    suites: list[Suite] = []
    additions: list[Addition] = []
    overrides: list[Override] = []

    def __post_init__(self) -> None:
        check_image(self.image)
        for path in self.files.values():
            check_path(path)
