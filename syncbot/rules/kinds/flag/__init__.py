"""`kind: flag`: translates flags first where a command shows their values, then in every mention that is left."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import field

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.rewrite.draft import Draft
from syncbot.rewrite.record import Firing
from syncbot.rules.advice import Advice, Hints, offer, remark_of
from syncbot.rules.fields import TextOrList, check_pattern, listed
from syncbot.rules.kinds.flag.arithmetic import names_in
from syncbot.rules.kinds.flag.conditions import names_of_parts, names_tested
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.kinds.protect import ProtectRule
from syncbot.rules.rule import Pass, Rule, Stage
from syncbot.rules.written import PLACEHOLDER, FlagPlace, Written, WrittenFlag
from syncbot.text.patterns import matches_whole

OWN_VALUE = "value"


class FlagCase(Record, kw_only=True):
    """One outcome of a rule that reads its flags together."""

    when: dict[str, str] = {}
    """For each flag, or name under `reads`, a regular expression for its whole value, or `<other>` for the same value
    as another. An absent flag is empty, and a switch is `true`."""
    emit: list[str] = []
    """The flags to write, each as `name` or `name value`. `<flag>` stands for that flag's value, and `<part>`
    for a group `(?P<part>...)` in `when`."""
    review: bool = False
    """Make the change, and ask for review of each place."""

    def __post_init__(self) -> None:
        for flag, pattern in self.when.items():
            check_pattern(pattern, flag)


class FlagAdjustment(Record, kw_only=True):
    """What a renamed flag needs beside its new name."""

    when: dict[str, str] = {}
    """As in a case, for `value` and the names under `reads`."""
    places: list[FlagPlace] = []
    """Limit it to some of the rule's places."""
    number: str = ""
    """A formula for each of the flag's numbers, such as `value // ranks`. If one is not written out, ask for review."""
    add: list[str] = []
    """Switches to write after the flag."""
    ask: str = ""
    """Ask for review, with this remark."""

    def __post_init__(self) -> None:
        for name, pattern in self.when.items():
            check_pattern(pattern, name)


class FlagRule(Rule, tag="flag", kw_only=True):
    """Translates flags. A name is given without the family's prefix, or whole if it starts with `--`."""

    source: TextOrList | dict[str, str] = field(name="from")
    """Upstream's flags. As a mapping, each has a remark, which a person sees where the rule asks for review."""
    to: str | None = None
    """The new name; by default the same."""
    takes: Literal["none", "one", "many"] = "one"
    """How many values follow the flag."""
    values: dict[str, str] = {}
    """Maps the value."""
    other_values: Literal["review", "keep"] = "review"
    """For a value that is not mapped: leave the flag as upstream wrote it and ask, or pass the value on."""
    unless: str | None = None
    """A regular expression for the values that mean something else in the fork. With one, the flag stays and asks."""
    switch: bool = False
    """Leave the value out."""
    negate: bool = False
    """The switch under `to` means the opposite, so write its `--no-` form, or `false` for a key."""
    drop: bool = False
    """Remove the flag and its value."""
    cases: list[FlagCase] = []
    """Fold the flags of one command into others. The first case that fits counts; if none does, ask for review."""
    reads: dict[str, TextOrList] = {}
    """Other flags of the same command that `cases` or `adjust` depend on: a name for each, and its spellings."""
    adjust: list[FlagAdjustment] = []
    """Convert the number of a renamed flag, add to it or ask about it. The first adjustment that fits counts."""
    review: bool = False
    """Ask for review. With no other action, the flag stays as upstream wrote it."""
    places: list[FlagPlace] = []
    """Limit the rule to prefixed flags, to keys, or to a standalone server's flags."""
    alias: bool = False
    """Upstream's code defines an attribute of this name itself, so attributes and definitions keep it."""
    attributes: dict[str, str] = {}
    """For a flag that is dropped or folded, the flag whose attribute stands in for its own."""

    stage = Stage.FLAGS

    def __post_init__(self) -> None:
        if not self.names:
            raise InvalidValueError("`from` is empty", "Name at least one flag.")
        check_pattern(self.unless, "unless")
        actions = [self.to or self.values or self.switch or self.adjust, self.drop, self.cases]
        if sum(map(bool, actions)) > 1 or (self.values and self.switch):
            raise InvalidValueError(
                "the rule has two actions", "Keep one of `to` (with `values` or `switch`), `drop`, `cases`."
            )
        if self.negate and (not self.to or self.takes != "none" or self.values or self.switch or self.adjust):
            raise InvalidValueError("`negate` turns one switch into another", "Give it only `to` and `takes: none`.")
        if self.adjust and (self.switch or self.takes == "none"):
            raise InvalidValueError("`adjust` is for a flag that keeps its value", "Use `cases` for a switch.")
        self._check_what_it_reads()

    def _check_what_it_reads(self) -> None:
        for name, flags in self.reads.items():
            if not name.isidentifier() or name in (OWN_VALUE, *self.names) or not listed(flags):
                raise InvalidValueError(
                    f"`{name}` cannot stand under `reads`", "Give it a word of its own, and at least one flag."
                )
        for case in self.cases:
            tested = (name for name in names_tested(case.when) if name not in self.reads)
            parts = names_of_parts({flag: pattern for flag, pattern in case.when.items() if flag in self.names})
            for flag in (*tested, *(name for name in PLACEHOLDER.findall(" ".join(case.emit)) if name not in parts)):
                if flag not in self.names:
                    raise InvalidValueError(f"a case uses `{flag}`, which the rule does not read", "Add it to `from`.")
        for each in self.adjust:
            for name in (*names_tested(each.when), *names_in(each.number or OWN_VALUE)):
                if name not in (OWN_VALUE, *self.reads):
                    raise InvalidValueError(
                        f"an adjustment uses `{name}`, which the rule does not read",
                        f"Add it to `reads`. The flag's own value is `{OWN_VALUE}`.",
                    )

    @property
    def names(self) -> list[str]:
        return list(self.source) if isinstance(self.source, dict) else listed(self.source)

    def remark_on(self, name: str) -> str:
        return self.source[name] if isinstance(self.source, dict) else ""

    @property
    def only_asks(self) -> bool:
        return self.review and not (self.to or self.values or self.switch or self.drop or self.cases or self.adjust)

    @property
    def is_strict(self) -> bool:
        """Whether its translation is only right if the value is one that it maps."""
        return bool(self.values) and self.other_values == "review"

    @property
    def reads_values(self) -> bool:
        """Whether the flag's value decides what becomes of it."""
        return bool(self.values or self.unless)

    @property
    def converts(self) -> bool:
        """Whether the same number may mean something else under the new name."""
        return any(each.number for each in self.adjust)

    @property
    def doubts_unseen_values(self) -> bool:
        """Whether a use must be listed if no command shows its value."""
        return self.reads_values or self.converts or any(not (each.when or each.places) for each in self.adjust)

    def refuses(self, value: str) -> bool:
        return self.unless is not None and matches_whole(self.unless, value)

    @property
    def restructures(self) -> bool:
        """Whether it removes or adds words, and so needs to know the command around the flag."""
        return bool(self.drop or self.switch or self.negate or self.cases)

    def check_among(self, rules: Sequence[Rule]) -> None:
        is_whole = all(name.startswith("--") for name in self.names)
        if not is_whole and not any(isinstance(rule, FlagFamilyRule) for rule in rules):
            raise InvalidValueError(
                f"`{self.id}` names a flag without its prefix, but there is no flag-family rule",
                "Write the whole flag, with `--`, or add a flag-family rule.",
            )

    def writes(self) -> Iterable[Written]:
        for name in self.attributes.values():
            yield WrittenFlag(name, None, self.places)
        for case in self.cases:
            for option in case.emit:
                name, _, value = option.partition(" ")
                yield WrittenFlag(name, [value] if value else [], self.places)
        for each in self.adjust:
            yield from (WrittenFlag(name, [], each.places or self.places) for name in each.add)
        if not (self.drop or self.cases or self.only_asks):
            for name in listed(self.to) or self.names:
                yield WrittenFlag(name, self._values_written(), self.places, self.takes == "many", self.negate)

    def _values_written(self) -> list[str] | None:
        """None for a flag that keeps its name: one rule may list switches and options together."""
        if self.values:
            return list(self.values.values())
        if self.switch or self.takes == "none":
            return []
        return ["<value>"] if self.to else None

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        # These modules import this one.
        from syncbot.rules.kinds.flag.index import FlagIndex
        from syncbot.rules.kinds.flag.mentions import translate_mentions
        from syncbot.rules.kinds.flag.uses import translate_uses

        index = FlagIndex(next(iter(FlagFamilyRule.among(rules)), None), cls.among(rules))
        protect = ProtectRule.prepare(rules)

        def translate(draft: Draft) -> None:
            before = draft.text
            translate_uses(draft, index)
            if draft.text != before:  # a fold takes values to a new place
                protect(draft)
            translate_mentions(draft, index)

        return translate

    def links_edits(self, firing: Firing, is_python: bool) -> bool:
        """The flags of a fold go together, and so do the uses of an attribute."""
        return (bool(self.cases) and len(self.names) > 1) or (is_python and not firing.before.startswith("-"))

    def advise(self, hints: Hints, renamed: Callable[[str], str]) -> None:
        hints.values.update({old: Advice(new) for old, new in self.values.items()})
        shared_remark = (
            remark_of(self.reason) if self.restructures or self.review or self.values or self.converts else ""
        )
        is_an_exception = bool(self.places) or not self.covers_everything
        for name in self.names:
            if name.startswith("--"):
                continue
            target, remark = self._advised(name), remark_of(self.remark_on(name)) or shared_remark
            if self.places != ["key"]:
                flag = target and f"--{'no-' * self.negate}{target.removeprefix('--')}"
                offer(hints.flags, f"--{name}", Advice(flag, remark), is_an_exception)
            if not self.places or "key" in self.places:
                target = self.attributes.get(name, target)
                offer(hints.fields, snake(name), Advice(target and snake(target), remark), is_an_exception)

    def _advised(self, name: str) -> str | None:
        """Of the flags that several are folded into, the first is named; the rule's reason tells the rest."""
        if self.cases:
            return next((flag.split()[0] for case in self.cases for flag in case.emit), None)
        return None if self.drop or self.only_asks else self.to or name


def snake(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


KIND = FlagRule
