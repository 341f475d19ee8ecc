"""What the fork's CI adds to upstream's list of tests, and what it changes in it."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.fields import check_as_of, check_path, check_patterns, check_variables
from syncbot.ledgers.ledger import Ledger
from syncbot.rules.fields import NonEmptyText

Count = Annotated[int, Meta(ge=0)]


def check_image(image: str | None) -> None:
    if image is not None and not re.fullmatch(r"\w[\w.:/@-]*", image, re.ASCII):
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


class Suite(Record, kw_only=True):
    """Settings for one of upstream's suites, or for one that `additions` fill."""

    name: NonEmptyText
    image: str | None = None
    gate: Literal["manual", "none"] | None = None
    """By default a suite that needs a GPU is manual."""
    environment: dict[str, str] = {}
    skip: str | None = None
    """Why the suite is left out."""

    def __post_init__(self) -> None:
        check_image(self.image)
        check_variables(self.environment)


class Addition(Record, kw_only=True):
    """A test that upstream's list does not have."""

    test: NonEmptyText
    """A path, or a pattern as in .gitignore."""
    suite: NonEmptyText
    gpus: Count = 0
    arguments: str = ""
    environment: dict[str, str] = {}
    as_of: str | None = None

    def __post_init__(self) -> None:
        check_patterns([self.test])
        check_variables(self.environment)
        check_as_of(self.as_of)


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
    gap: str | None = None
    """The gap that makes it necessary."""
    as_of: str | None = None

    def __post_init__(self) -> None:
        check_patterns([self.test])
        check_variables(self.environment)
        check_as_of(self.as_of)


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
    suites: list[Suite] = []
    additions: list[Addition] = []
    overrides: list[Override] = []

    def __post_init__(self) -> None:
        check_image(self.image)
        for path in self.files.values():
            check_path(path)
