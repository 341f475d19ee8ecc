"""What every rule has, and all that the rest of syncbot asks of one.

A kind is a subclass in a module of `rules.kinds`. It must give `writes`. A kind that changes text also gives `stage`
and `rewrite`; one that only speaks of whole files derives from `ScopeRule`. Everything else has a default.
The docstrings of a kind and of its fields are the reference that users and editors see.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum, auto
from typing import ClassVar, Literal, NamedTuple, Protocol, Self

from syncbot.formats.documents import Record
from syncbot.rewrite.draft import Draft
from syncbot.rewrite.record import Firing, Translation
from syncbot.rules.advice import Hints
from syncbot.rules.fields import NonEmptyText, TextOrList, listed
from syncbot.rules.scope import EVERYWHERE, in_scope, is_within
from syncbot.rules.written import Written
from syncbot.system.encoding import decode, encode

Treatment = Literal["carried", "excluded", "owned", "patch", "theirs", "dropped", "unsafe"]
SignOffKind = Literal["exclusion", "overlay"]
Pass = Callable[[Draft], None]


class Stage(IntEnum):
    """When a pass runs. Names come last, so that every rule is written in upstream's words.

    `PROTECTION` and `NAMES` also run on paths, and on a file whose syntax the other stages would break.
    """

    PROTECTION = auto()
    CALLS = auto()
    REQUESTS = auto()
    COMMANDS = auto()
    VARIABLES = auto()
    FLAGS = auto()
    IMPORTS = auto()
    TEXT = auto()
    PATH_MENTIONS = auto()
    NAMES = auto()


class Placement(NamedTuple):
    """Where an upstream path goes in the fork, and how it is treated there."""

    path: str
    treatment: Treatment
    rule: str | None
    """The rule behind the treatment."""

    @property
    def outcome(self) -> str:
        """As an example gives it."""
        return self.path if self.treatment == "carried" else self.treatment


class Translating(Protocol):
    """All the rules together, on which an example runs."""

    def place(self, path: str) -> Placement: ...

    def translate(self, path: str, data: bytes) -> Translation: ...


class Example(Record, kw_only=True):
    """A test of a rule. For a rule about paths, `before` is an upstream path and `after` its path or treatment."""

    before: str
    """Upstream's text."""
    after: str | None = None
    """What all the rules together make of it; by default it stays as it is."""
    file: str = "example.txt"
    """The upstream path that the text is translated as."""


class Rule(Record, tag_field="kind", kw_only=True):
    """What every rule has."""

    id: NonEmptyText
    """Its name in reports; unique in the fork."""
    reason: NonEmptyText
    """Why it exists. A reviewer sees this when it drops something or asks for review."""
    scope: TextOrList | None = None
    """The paths that it applies to, as in .gitignore; by default the file's `scope`."""
    gap: str | None = None
    """The id of the gap that it points to."""
    already_applied: bool = False
    """The fork follows it already, as far as it wants to, so adding it rewrites none of the fork's lines."""
    examples: list[Example] = []
    """Run by `rules check`, which wants at least one."""

    stage: ClassVar[Stage | None]
    """When the kind's pass runs; None if it changes no text."""
    changes_only_wording: ClassVar[bool] = False
    """The audit does not count the lines that it changes as ported code."""
    is_bookkeeping: ClassVar[bool] = False
    """What it keeps out of a merge only records upstream's releases, and is no work to port."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @classmethod
    def among(cls, rules: Iterable["Rule"]) -> list[Self]:
        return [rule for rule in rules if isinstance(rule, cls)]

    def covers(self, *paths: str) -> bool:
        """Whether its scope has a file, under upstream's path or the fork's."""
        return in_scope(listed(self.scope), *paths)

    @property
    def covers_everything(self) -> bool:
        return tuple(listed(self.scope)) == EVERYWHERE

    def writes(self) -> Iterable[Written]:
        """All that it can put into the fork, to be checked against the engine. No kind loads without its own."""
        raise NotImplementedError

    def check_among(self, rules: Sequence["Rule"]) -> None:
        """Raise `InvalidValueError` if it cannot stand with the fork's other rules."""

    # Text

    def rewrite(self, draft: Draft) -> None:
        """Apply this one rule to a file."""
        raise NotImplementedError

    @classmethod
    def prepare(cls, rules: Sequence["Rule"]) -> Pass:
        """The kind's pass for the files that these rules, of all kinds, cover. By default, each `rewrite` in turn."""
        return in_turn(rule.rewrite for rule in cls.among(rules))

    def links_edits(self, firing: Firing, is_python: bool) -> bool:
        """Whether this edit stands or falls with its others in the file, like an import and its uses."""
        return False

    def is_plain_renaming(self) -> bool:
        """Whether a fork that was ported by word substitution, before it had rules, can be assumed to follow it."""
        return False

    def unguarded(self) -> "Rule":
        """The rule as a plain word swap applies it, which also reaches licences, addresses and data."""
        return self

    # Paths

    def moves(self) -> Mapping[str, str]:
        """Upstream's files and folders that it moves, and where to."""
        return {}

    def treatment(self) -> Treatment | None:
        """What becomes of the files in its scope, if it decides that."""
        return None

    def acts_on_path(self, upstream_path: str, path: str) -> bool:
        """Whether it does something to a file, apart from its text."""
        return any(is_within(upstream_path, old) for old in self.moves())

    # The audit, the review and `rules check`

    def advise(self, hints: Hints, renamed: Callable[[str], str]) -> None:
        """Tell the audit what to suggest for a name of upstream's engine. `renamed` applies the name rules."""

    def sign_off(self) -> SignOffKind | None:
        """As what a person must sign it off, if at all."""
        return None

    def run_example(self, example: Example, translator: Translating) -> tuple[str, bool]:
        """What the rules make of an example, and whether this rule had a part in it."""
        translation = translator.translate(example.file, encode(example.before))
        return decode(translation.data), any(firing.rule == self.id for firing in translation.firings)


def in_turn(passes: Iterable[Pass]) -> Pass:
    """One pass that runs several."""
    steps = list(passes)

    def run(draft: Draft) -> None:
        for step in steps:
            step(draft)

    return run
