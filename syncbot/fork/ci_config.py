"""The `ci:` section of the config."""

import msgspec

from syncbot.formats.documents import Record

_USUAL_PIPELINES = (".github/workflows/", ".buildkite/", ".gitlab-ci.yml", ".circleci/", ".ci/", "Jenkinsfile")


class ListKeys(Record, kw_only=True):
    """The keys of upstream's list of tests. A profile sets them."""

    suites: str | None = None
    """The template variable or top-level key that maps each suite's name to its settings."""
    test: str | None = None
    """The key of a test's file."""
    gpus: str | None = None
    """The key of the number of GPUs that it needs."""
    arguments: str | None = None
    """The key of its arguments."""


class CiConfig(Record, kw_only=True):
    """Where the two projects list their tests."""

    upstream_list: str | None = None
    """The path in the mirror of a Jinja2 template or YAML file that lists upstream's tests."""
    keys: ListKeys = msgspec.field(default_factory=ListKeys)
    test_folder: str = "tests"
    """The folder from which a list names its tests."""
    test_names: list[str] = msgspec.field(default_factory=lambda: ["test_*.py", "*_test.py", "test_*.sh"])
    pipelines: list[str] = msgspec.field(default_factory=lambda: list(_USUAL_PIPELINES))
    """The files that say what CI runs, as gitignore patterns."""
