"""The format of `.syncbot/config.yaml`."""

from collections.abc import Iterable

from msgspec import field

from syncbot.engine.config import EngineConfig
from syncbot.fork.audit_config import AuditConfig
from syncbot.fork.ci_config import CiConfig
from syncbot.fork.verify_config import VerifyConfig
from syncbot.formats.documents import Record
from syncbot.text.wording import is_about_engines


class UpstreamConfig(Record, kw_only=True):
    """Where the fork's changes come from."""

    source: str
    """A URL, or a path: absolute, or from the fork's top folder."""
    name: str = "upstream"
    """What reports and conflict markers call it."""
    branch: str | None = None
    """The branch to follow; by default the repository's HEAD."""
    url: str | None = None
    """Its web address, for links to commits and pull requests."""


class Formatter(Record, kw_only=True):
    """A program that the fork formats its files with."""

    scope: str | list[str]
    """The paths that it formats, as in .gitignore."""
    run: str
    """A command that reads standard input and writes standard output; `{path}` stands for the file."""
    setup: list[str] | None = None
    """Shell commands that install it. Only the scheduled sync runs them. `[]` says that its runner needs none."""


class MergeConfig(Record, kw_only=True):
    """How conflicts are settled, and how a merge is committed."""

    without: list[str] = []
    """Resolvers to switch off, or `all`."""
    formatters: list[Formatter] = []
    upstream_as_parent: bool = False
    """Make upstream's commit a second parent of each sync, so that `git log` and `git blame` show its history."""


class Config(Record, kw_only=True):
    """A fork's settings."""

    version: int
    upstream: UpstreamConfig
    name: str = "fork"
    """What reports and conflict markers call the fork."""
    merge: MergeConfig = field(default_factory=MergeConfig)
    audit: AuditConfig = field(default_factory=AuditConfig)
    ci: CiConfig = field(default_factory=CiConfig)
    verify: VerifyConfig = field(default_factory=VerifyConfig)
    engine: EngineConfig | None = None

    @property
    def has_engine(self) -> bool:
        return self.engine is not None or bool(self.audit.engine_words)

    def offered(self, choices: Iterable[str]) -> list[str]:
        """The choices to show to this fork. The others are still taken."""
        return [choice for choice in choices if self.has_engine or not is_about_engines(choice)]
