"""Who answers for the files that the fork leaves out, and for those that it owns."""

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.fields import check_as_of, check_patterns
from syncbot.rules.model import NonEmptyText

SIGN_OFFS = ".syncbot/ledgers/sign-offs.yaml"


class Signed(Record, kw_only=True):
    reason: NonEmptyText
    signed_off_by: str | None = None
    date: str | None = None
    as_of: str | None = None
    """When this was true. Until the cutoff is later, it need not match a file."""

    def __post_init__(self) -> None:
        check_as_of(self.as_of)


class Exclusion(Signed, kw_only=True):
    """The sign-off of a rule that keeps upstream's files out of the fork."""

    rule: NonEmptyText
    seen: str | None = None
    """The upstream commit whose files were looked at; by default the one at which the fork was adopted."""
    any_content: bool = False
    """It is meant to take in files that have nothing to do with the engine."""


class Overlay(Signed, kw_only=True):
    """Files whose text is the fork's: those of an `own` rule, or files that upstream does not have."""

    rule: str | None = None
    paths: list[str] = []
    introduced_by: str | None = None
    """The fork's pull request that brought it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_patterns(self.paths)
        if bool(self.rule) == bool(self.paths):
            raise InvalidValueError("it is unclear which files the overlay is", "Give either `rule` or `paths`.")

    @property
    def name(self) -> str:
        return self.rule or self.paths[0]


class SignOffs(Record, kw_only=True):
    version: int
    exclusions: list[Exclusion] = []
    overlays: list[Overlay] = []
