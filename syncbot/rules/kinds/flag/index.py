"""Looks up the rule for a flag, and spells its translation."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from syncbot.rules.kinds.flag import FlagRule, snake
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.written import FlagPlace

PLACES: tuple[FlagPlace, ...] = ("prefixed", "key", "server")


class Known(NamedTuple):
    """A flag that has a rule."""

    rule: FlagRule
    name: str
    """As the rule gives it."""
    place: FlagPlace

    @property
    def target(self) -> str:
        return self.rule.to or self.name

    @property
    def has_an_attribute(self) -> bool:
        """Whether the fork's arguments have one that answers to upstream's."""
        return not (self.rule.restructures or self.rule.only_asks)

    @property
    def changes_a_key(self) -> bool:
        """Whether a mapping's entry for it may get another key or value, or go."""
        return self.target != self.name or self.rule.restructures or self.rule.reads_values


def any_of(words: Iterable[str]) -> str:
    """A regular expression for any of the words, which never matches if there are none."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


class FlagIndex:
    """The flag rules that apply to one file. Of two rules for one flag, the later counts."""

    def __init__(self, family: FlagFamilyRule | None, rules: Sequence[FlagRule]) -> None:
        self.family = family
        self._known: dict[tuple[FlagPlace, str], Known] = {}
        for rule in rules:
            for name in rule.names:
                is_whole = name.startswith("--")
                for place in ("prefixed",) if is_whole else (rule.places or PLACES) if family else ():
                    self._known[place, self._spelling(name, place, "source")] = Known(rule, name, place)
        self.flags = {spelling: known for (place, spelling), known in self._known.items() if place == "prefixed"}
        self.attributes = {snake(spelling): known for spelling, known in self.flags.items()}
        whole = [spelling for spelling, known in self.flags.items() if known.name.startswith("--")]
        prefixed = rf"{re.escape(family.source)}[a-z0-9]+(?:[-_][a-z0-9]+)*+" if family else "(?!)"
        # Each pattern starts with a literal, which the regular expression engine can skip ahead to.
        self.mentions = [re.compile(rf"(?:{pattern})(?![\w-])") for pattern in (prefixed, any_of(whole))]
        self.prefix = re.compile(rf"{re.escape(snake(family.source))}\w+" if family else "(?!)")
        self.upper_prefix = re.compile(rf"{re.escape(snake(family.source).upper())}\w+" if family else "(?!)")
        self.whole_attribute = re.compile(rf"""(?:args\.|attr\(\w*args, ["'])({any_of(map(snake, whole))})\b""")
        starts = any_of([family.source, snake(family.source)] if family else [])
        self.computed = re.compile(rf"""(?:{starts})(?=[{{$%]|["'] *\+)""")
        targets = Counter(known.target for known in self.flags.values())
        needs_its_command = [
            flag
            for flag, known in self.flags.items()
            if known.rule.restructures or known.rule.reads_values or targets[known.target] > 1
        ]
        self.trigger = re.compile(any_of([*needs_its_command, *(family.commands if family else ())]))

    def find(self, spelling: str, place: FlagPlace) -> Known | None:
        return self._known.get((place, snake(spelling) if place == "key" else spelling))

    def spell(self, name: str, place: FlagPlace) -> str:
        """A flag of the fork's, as it is written in a place."""
        return self._spelling(name, place, "to")

    def _spelling(self, name: str, place: FlagPlace, side: str) -> str:
        if place == "key":
            return snake(name)
        if name.startswith("--"):
            return name
        return (getattr(self.family, side) if place == "prefixed" and self.family else "--") + name
