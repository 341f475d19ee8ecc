"""The other flags that a rule `reads`: their values in one command, and whether something else may set them."""

import re
from collections.abc import Iterable, Iterator

from syncbot.rewrite.arguments.model import Arguments, Word
from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.rules.fields import listed
from syncbot.rules.kinds.flag import FlagRule, snake
from syncbot.rules.kinds.flag.index import FlagIndex, any_of
from syncbot.rules.written import FlagPlace

FLAG = re.compile(r"--?[A-Za-z]")
_NEXT_WORD = r"""[\s"',=\\]*([\w.]*)"""
_SPREAD = re.compile(r"\*|.*\[[@*]\]")


def is_value(word: Word) -> bool:
    return not FLAG.match(word.text) and not _SPREAD.match(word.text)


class Neighbours:
    """What one rule reads beside its own flags, in one command or mapping."""

    def __init__(self, draft: Draft, index: FlagIndex, arguments: Arguments, rule: FlagRule, place: FlagPlace) -> None:
        self._text = draft.text
        self._index = index
        self._arguments = arguments
        self._place = place
        self._flags = {name: listed(flags) for name, flags in rule.reads.items()}
        self._given = {name: text for name, flags in self._flags.items() for text in self._texts(flags)}
        self.values = {name: _as_tested(self._given.get(name, "")) for name in self._flags}
        """By the rule's name for each. An absent flag is empty, and a switch is `true`. Of two, the later counts."""

    def _texts(self, flags: list[str]) -> Iterator[str]:
        words, is_mapping = self._arguments.words, self._arguments.is_mapping
        spellings = {self._index.spell_upstream(flag, self._place) for flag in flags}
        for position, word in enumerate(words):
            spelling, sign, attached = word.text.partition("=")
            if is_mapping:
                if position % 2 == 0 and snake(spelling) in spellings:
                    yield words[position + 1].text
            elif spelling in spellings:
                known = self._index.find(spelling, self._place)
                following = words[position + 1 : position + 2] if not known or known.rule.takes != "none" else []
                yield attached if sign else next((each.text for each in following if is_value(each)), "true")

    def doubt(self, tested: Iterable[str]) -> str:
        """Why the values that were tested may not be those that the engine gets. Mostly there is no reason."""
        doubts: dict[str, list[str]] = {}
        for name in dict.fromkeys(name for name in tested if name in self._flags):
            flags = self._flags[name]
            if name not in self._given and self._may_be_set_elsewhere(flags):
                doubts.setdefault("may be set somewhere else", []).append(f"`{flags[0]}`")
            if name in self._given and not self._arguments.is_mapping and self._is_overridden(name):
                doubts.setdefault("this file also sets to another value", []).append(f"`{flags[0]}`")
        return "; ".join(f"it depends on {' and '.join(flags)}, which {why}" for why, flags in doubts.items())

    def _may_be_set_elsewhere(self, flags: list[str]) -> bool:
        """A mapping only overrides a command line, which is often in another file."""
        return self._arguments.is_mapping or any(self._values_in_the_file(flags))

    def _is_overridden(self, name: str) -> bool:
        """Whether the file has more values for it than this command has."""
        everywhere = set(map(_as_tested, self._values_in_the_file(self._flags[name])))
        return len(everywhere) > len(set(self._texts(self._flags[name])))

    def _values_in_the_file(self, flags: list[str]) -> Iterator[str]:
        """Roughly, since they need not be in a command. None of them counts for a server whose command is whole."""
        if self._place == "server" and self._arguments.is_closed:
            return
        for spelling in (self._index.spell_upstream(flag, self._place) for flag in flags):
            known = self._index.find(spelling, self._place)
            is_a_switch = known is not None and known.rule.takes == "none"
            for text in compiled(rf"{re.escape(spelling)}(?![\w-]){_NEXT_WORD}").findall(self._text):
                yield "true" if is_a_switch else text or "unknown"
        yield from self._keyed_values(flags) if self._place == "prefixed" else ()

    def _keyed_values(self, flags: list[str]) -> Iterator[str]:
        family = self._index.family
        if family and any(parent in self._text for parent in family.keys):
            keys = any_of(snake(flag) for flag in flags if not flag.startswith("--"))
            yield from compiled(rf"""(?<![\w-])(?:{keys})["']?: *["']?([^\s,"']+?)["']?(?=[\s,}}]|$)""").findall(
                self._text
            )


def _as_tested(text: str) -> str:
    return {"true": "true", "false": ""}.get(text.lower(), text)
