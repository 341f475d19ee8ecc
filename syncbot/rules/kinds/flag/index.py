"""Looks up the rule for a flag, and spells its translation."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from syncbot.rewrite.search import compiled
from syncbot.rules.kinds.flag import FlagRule, snake
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.written import FlagPlace

PLACES: tuple[FlagPlace, ...] = ("prefixed", "key", "server")
_NEVER = r"\A(?!)"
"""Anchored, so that a search gives up at once."""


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
    def renames_a_definition(self) -> bool:
        return self.has_an_attribute or (self.rule.alias and not self.rule.only_asks)

    @property
    def changes_a_key(self) -> bool:
        """Whether a mapping's entry for it may get another key or value, or go."""
        return self.target != self.name or self.rule.restructures or self.rule.reads_values or self.rule.converts


def any_of(words: Iterable[str]) -> str:
    """A regular expression for any of the words, which never matches if there are none."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or _NEVER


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
        # Where a flag stays and its attribute is upstream's own, the attribute is a name like any other.
        self.attributes = {
            snake(spelling): known
            for spelling, known in self.flags.items()
            if not (known.rule.alias and known.rule.only_asks)
        }
        whole = [spelling for spelling, known in self.flags.items() if known.name.startswith("--")]
        prefixed = rf"{re.escape(family.source)}[a-z0-9]+(?:[-_][a-z0-9]+)*+" if family else _NEVER
        # Each pattern starts with a literal, which the regular expression engine can skip ahead to.
        self.mentions = [re.compile(rf"(?:{pattern})(?![\w-])") for pattern in (prefixed, any_of(whole))]
        self.prefix = re.compile(rf"{re.escape(snake(family.source))}\w+" if family else _NEVER)
        self.upper_prefix = re.compile(rf"{re.escape(snake(family.source).upper())}\w+" if family else _NEVER)
        self.whole_attribute = re.compile(rf"""(?:args\.|attr\(\w*args, ["'])({any_of(map(snake, whole))})\b""")
        starts = any_of([family.source, snake(family.source)] if family else [])
        self.computed = re.compile(rf"""(?:{starts})(?=[{{$%]|["'] *\+)""")
        targets = Counter(known.target for known in self.flags.values())
        self._shared_targets = {target for target, count in targets.items() if count > 1}

    def trigger(self, text: str) -> re.Pattern[str]:
        """Matches in the commands of a text that must be read. It names only the flags that the text has."""
        servers = [command for command in self.family.commands if command in text] if self.family else []
        if servers:  # other lists may add to a server's
            return compiled(f"--|{any_of(servers)}")
        mentioned = {flag for pattern in self.mentions for flag in pattern.findall(text)}
        wanted = sorted(flag for flag in mentioned & self.flags.keys() if self._needs_its_command(self.flags[flag]))
        return compiled(any_of(wanted))

    def _needs_its_command(self, known: Known) -> bool:
        rule = known.rule
        return bool(rule.restructures or rule.reads_values or rule.adjust) or known.target in self._shared_targets

    def find(self, spelling: str, place: FlagPlace) -> Known | None:
        return self._known.get((place, snake(spelling) if place == "key" else spelling))

    def spell(self, name: str, place: FlagPlace) -> str:
        """A flag of the fork's, as it is written in a place."""
        return self._spelling(name, place, "to")

    def spell_upstream(self, name: str, place: FlagPlace) -> str:
        return self._spelling(name, place, "source")

    def new_name(self, known: Known) -> str:
        """argparse puts the `no-` of a negated switch before the prefix."""
        spelling = self.spell(known.target, known.place)
        return f"--no-{spelling.removeprefix('--')}" if known.rule.negate and known.place != "key" else spelling

    def _spelling(self, name: str, place: FlagPlace, side: str) -> str:
        if place == "key":
            return snake(name)
        if name.startswith("--"):
            return name
        return (getattr(self.family, side) if place == "prefixed" and self.family else "--") + name
