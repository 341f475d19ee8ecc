"""What a resolver is. Each module under `resolvers/` has one, as `RESOLVER`."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from syncbot.merge.resolving.site import Site
from syncbot.rules.ruleset import RuleSet


class Answer(NamedTuple):
    lines: Sequence[str]
    """What takes the block's place."""
    overrules: Literal["fork", "upstream"] | None = None
    """The side whose changes in the block it may drop. They are then listed. Any other loss refuses the answer."""
    why: str = ""


class WholeFile(NamedTuple):
    """A text file that one side deleted or that both added. A version is None where it lacks the file."""

    path: str
    rules: RuleSet
    ours: str | None
    base: str | None
    theirs: str | None
    untranslated: str | None
    """The base as upstream wrote it."""


class FileAnswer(NamedTuple):
    """Takes upstream's file, or its deletion. The fork's version is then listed as dropped."""

    why: str


class Resolver(NamedTuple):
    name: str
    """In reports, and for `--without`."""
    settles: str
    """A sentence for the reference."""
    resolve: Callable[[Site], Answer | None]
    """Its answer is cached, so it must follow from the site alone."""
    rank: int = 100
    """The lowest is asked first. Those that take one side whole come before those that join the two."""
    resolve_file: Callable[[WholeFile], FileAnswer | None] = lambda file: None
