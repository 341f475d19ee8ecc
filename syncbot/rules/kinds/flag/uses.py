"""Flags in a command, where their values can be read: mapped, dropped, turned into switches or folded."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from syncbot.rewrite.arguments.model import Arguments, Option, UnwritableError, Value, Word, plain
from syncbot.rewrite.arguments.scan import scan
from syncbot.rewrite.draft import Changes, Draft, Mark, Splice
from syncbot.rewrite.record import Action
from syncbot.rules.kinds.flag import FlagCase, FlagRule
from syncbot.rules.kinds.flag.adjusting import Adjusted, adjusted
from syncbot.rules.kinds.flag.conditions import matched_parts, names_of_parts, names_tested
from syncbot.rules.kinds.flag.index import FlagIndex, Known
from syncbot.rules.kinds.flag.keys import is_used_elsewhere, key_uses, unread_keys
from syncbot.rules.kinds.flag.mentions import is_in_code
from syncbot.rules.kinds.flag.neighbours import FLAG, Neighbours, is_value
from syncbot.rules.kinds.flag.servers import additions_to_servers, ask_about_open_servers
from syncbot.rules.written import PLACEHOLDER, FlagPlace
from syncbot.text.language import FREE_TEXT
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span

_F_WITHOUT_FIELDS = re.compile(r"""f(?<!\wf)(?:"[^"{}\\\n]*"(?!")|'[^'{}\\\n]*'(?!'))""")
_UNKNOWN_VALUE = "its value is known only at run time"
_OFF = re.compile(r"(?i)false|no|off|0+(?:\.0*)?|-1|none|null|~|")


class FlagWithValues(NamedTuple):
    """A flag with its values: the words from `first` to `last`."""

    known: Known
    first: int
    last: int
    name: Span
    span: Span
    values: list[Word]

    @property
    def value(self) -> Word:
        """Its values as one word; a switch is `true`."""
        if len(self.values) == 1:
            return self.values[0]
        text = " ".join(word.text for word in self.values) or "true"
        return Word(text, *self.span, any(word.is_dynamic for word in self.values))


def translate_uses(draft: Draft, index: FlagIndex) -> None:
    changes = Changes()
    parents = index.family.keys if index.family else ()
    found = list(scan(draft, index.trigger(draft.text), parents))
    mappings = [arguments for arguments in found if arguments.is_mapping]
    is_read = cache(partial(is_used_elsewhere, draft, parents=parents, mappings=mappings))
    additions = additions_to_servers(draft, index, found)
    for arguments in found:
        _Command(draft, index, arguments, changes).translate(is_read, arguments in additions)
    ask_about_open_servers(draft, index, found, additions, changes)
    for span in (*key_uses(draft, parents), *unread_keys(draft, parents, mappings)):
        known = index.find(draft.text[slice(*span)], "key")
        if known and known.changes_a_key and draft.is_free(*span):
            changes.ask(span, known.rule.id, "the rule changes this key where a mapping sets it, but not here")
    before = draft.text
    draft.apply(changes)
    if draft.language == "python" and changes.splices:
        _unmark_plain_strings(draft, before)


def _unmark_plain_strings(draft: Draft, before: str) -> None:
    """Take the `f` from a string whose only field went with its flag, since linters object to it."""
    emptied = [match for match in _F_WITHOUT_FIELDS.finditer(draft.text) if match[0] not in before]
    code, changes = CodeMap(draft.text if emptied else ""), Changes()
    changes.splices += (
        Splice(match.start(), match.start() + 1, "") for match in emptied if code.is_code(match.start())
    )
    draft.apply(changes)


class _Command:
    """Translates the flags of one argument list."""

    def __init__(self, draft: Draft, index: FlagIndex, arguments: Arguments, changes: Changes) -> None:
        self._draft = draft
        self._index = index
        self._arguments = arguments
        self._changes = changes
        self._unknown: list[Span] = []
        self._written: set[tuple[str, ...]] = {(word.text,) for word in arguments.words}
        self._removed: list[int] = []

    def translate(self, is_read: Callable[[str], bool], adds_to_a_server: bool) -> None:
        uses = list(self._uses(adds_to_a_server))
        earlier = len(self._changes.splices)
        obstacles = {use.known.rule.id: why for use in uses if (why := self._obstacle(use, uses, is_read))}
        if not self._arguments.is_mapping:  # a fold need not write a switch that a renamed flag brings
            self._written.update((self._new_name(use),) for use in uses if _is_a_plain_switch(use.known.rule))
        folds: dict[str, list[FlagWithValues]] = {}
        for use in uses:
            rule = use.known.rule
            if rule.only_asks:
                self._hold([use], rule.remark_on(use.known.name))
            elif rule.id in obstacles and (rule.cases or self._obstacle(use, uses, is_read)):
                self._hold([use], obstacles[rule.id])
            elif rule.cases:
                folds.setdefault(rule.id, []).append(use)
            elif rule.drop:
                self._rewrite([use], [], rule.review)
            elif rule.switch:
                self._rewrite([use], self._options([use.known.target], [use]), rule.review)
            elif rule.negate:
                self._rewrite([use], self._negated(use), rule.review)
            elif rule.reads_values or rule.adjust or use.known.place != "prefixed":
                self._rename(use)
        for members in folds.values():
            self._fold(members[0].known.rule, members)
        self._remove()
        if edits := self._changes.splices[earlier:]:
            self._changes.splices[earlier:] = self._arguments.completed(edits)
        if self._index.family and (uses or not self._arguments.is_mapping):  # else the mapping is something else's
            for span in self._unknown:
                self._changes.ask(span, self._index.family.id, "no rule covers it")

    def _uses(self, in_server_command: bool) -> Iterator[FlagWithValues]:
        arguments, family = self._arguments, self._index.family
        for position, word in enumerate(arguments.words):
            if family and word.text in family.commands:
                in_server_command = True
            spelling = word.text.partition("=")[0]
            if position % 2 if arguments.is_mapping else not spelling.startswith("--"):
                continue
            start = self._draft.text.find(spelling, word.start, word.end)
            name = (start, start + len(spelling))
            if start < 0 or not self._draft.is_free(*name):
                continue
            place: FlagPlace = "key" if arguments.is_mapping else "server" if in_server_command else "prefixed"
            known = self._index.find(spelling, place)
            if known is None and place != "prefixed":
                self._unknown.append(name)
            elif known and (use := self._read(known, position, name)):
                yield use
            elif known and place == "server":
                self._unknown.append(name)

    def _read(self, known: Known, position: int, name: Span) -> FlagWithValues | None:
        """The flag with its values, or None if it is only mentioned here."""
        words = self._arguments.words
        word, last = words[position], position
        if self._arguments.is_mapping:
            return FlagWithValues(
                known, position, position + 1, name, (word.start, words[last + 1].end), [words[last + 1]]
            )
        if "=" in word.text:
            values = [word._replace(text=word.text.partition("=")[2], start=name[1] + 1)]
        else:
            limit = {"none": 0, "one": 1, "many": len(words)}[known.rule.takes]
            while last - position < limit and last + 1 < len(words) and is_value(words[last + 1]):
                last += 1
            values = words[position + 1 : last + 1]
            if limit and not values and (known.rule.restructures or known.rule.values):
                return None
        following = words[last + 1] if last + 1 < len(words) else None
        reads_as_prose = following is not None and not following.is_dynamic and not FLAG.match(following.text)
        is_used = self._arguments.is_command and (self._arguments.is_certain or not reads_as_prose)
        if known.rule.restructures and not is_used:
            return None
        return FlagWithValues(known, position, last, name, (word.start, words[last].end), values)

    def _obstacle(self, use: FlagWithValues, uses: list[FlagWithValues], is_read: Callable[[str], bool]) -> str | None:
        """Why a flag must stay as it is, although it has a rule."""
        rule, value, is_mapping = use.known.rule, use.value, self._arguments.is_mapping
        if rule.switch or rule.negate or (rule.cases and rule.takes == "none"):
            is_quoted = is_mapping and self._draft.text[value.start] in "\"'"
            is_boolean = value.text.lower() in ("true", "false") and not is_quoted
            if not is_boolean if rule.takes == "none" else value.is_dynamic or _OFF.fullmatch(value.text):
                return f"the value {value.text} may mean that it is off"
        following = [] if is_mapping else self._arguments.words[use.last + 1 : use.last + 2]
        if rule.restructures and not use.values and any(word.text.lower() in ("true", "false") for word in following):
            return "the next word may be its value"
        new = self._new_name(use)
        if not is_mapping:
            is_renamed = not rule.restructures and self._arguments.is_command
            has_a_twin = any(other.known.name != use.known.name and self._new_name(other) == new for other in uses)
            return f"`{new}` would be given twice" if is_renamed and has_a_twin else None
        if not use.known.changes_a_key:
            return None
        key = self._arguments.words[use.first].text
        if is_read(key):
            return "this file uses the key elsewhere too"
        if rule.values.get(value.text, value.text) != value.text and is_read(value.text):
            return f"this file uses the value {value.text} elsewhere too"
        others = [self._new_name(other) for other in uses if other is not use]
        emitted = (flag for other in uses for case in other.known.rule.cases for flag in case.emit)
        others += (self._index.spell(flag.partition(" ")[0], "key") for flag in emitted)
        if new != key and new in (*others, *(word.text for word in self._arguments.words[::2])):
            return f"the mapping would have `{new}` twice"
        return None

    def _new_name(self, use: FlagWithValues) -> str:
        return self._index.new_name(use.known)

    def _neighbours(self, use: FlagWithValues) -> Neighbours:
        return Neighbours(self._draft, self._index, self._arguments, use.known.rule, use.known.place)

    def _negated(self, use: FlagWithValues) -> list[Option]:
        """A key that is false must still overrule the command line."""
        opposite = "false" if use.value.text.lower() == "true" else "true"
        return [[[self._new_name(use)], [opposite]] if self._arguments.is_mapping else [[self._new_name(use)]]]

    def _hold(self, uses: list[FlagWithValues], detail: str = "") -> None:
        for use in uses:
            self._changes.hold(use.name, use.known.rule.id, detail=detail)

    def _rename(self, use: FlagWithValues) -> None:
        rule, value = use.known.rule, use.value
        detail = _UNKNOWN_VALUE if rule.reads_values and value.is_dynamic else ""
        if detail and rule.is_strict:
            self._hold([use], detail)
            return
        if rule.refuses(value.text):
            self._hold([use], f"the value {value.text} has no known counterpart")
            return
        change = self._adjusted(use)
        if use.known.place == "prefixed" and self._is_for_the_mentions(use, change):
            return
        detail = detail or change.detail
        new_texts = list(zip(use.values, change.numbers, strict=False))
        if value.text in rule.values:
            new_texts = [(value, rule.values[value.text])]
        starts = [self._draft.text.find(word.text, word.start, word.end) for word, _ in new_texts]
        if -1 in starts or (rule.is_strict and value.text not in rule.values):
            self._hold([use], f"the value {value.text} has no known counterpart")
        elif added := self._options(change.add, [use]):
            values: list[Value] = [[text] for _, text in new_texts] or [[word] for word in use.values]
            self._rewrite([use], [[[self._new_name(use)], *values], *added], rule.review or bool(detail), detail)
        else:
            for start, (word, text) in zip(starts, new_texts, strict=True):
                self._changes.replace((start, start + len(word.text)), text, rule.id)
            self._changes.replace(use.name, self._new_name(use), rule.id, rule.review or bool(detail), detail)

    def _adjusted(self, use: FlagWithValues) -> Adjusted:
        """In a sentence, the word after a flag is seldom its value."""
        is_a_value = self._arguments.is_command or use.value.text[:1].isdigit()
        if not (use.known.rule.adjust and use.values and is_a_value):
            return Adjusted()
        change = adjusted(use.known.rule, use.known.place, use.values, self._neighbours(use))
        return change if self._arguments.is_command else change._replace(add=())

    def _is_for_the_mentions(self, use: FlagWithValues, change: Adjusted) -> bool:
        """They look for a value nearby, for the bare flag in the same sentence, and for the new name in the file."""
        rule = use.known.rule
        if not use.values:
            return bool(rule.unless or rule.adjust)
        if rule.reads_values:
            return False
        is_taken = is_in_code(self._draft, self._new_name(use), self._draft.text[slice(*use.name)])
        return is_taken or (self._draft.language in FREE_TEXT and not any(change))

    def _fold(self, rule: FlagRule, members: list[FlagWithValues]) -> None:
        values = {use.known.name: use.value.text for use in members}
        neighbours = self._neighbours(members[0])
        case = next((case for case in rule.cases if _fits(case, neighbours.values | values)), None)
        if case is None:
            self._hold(members, "no case of the rule fits these flags and values")
            return
        tested = [flag for each in rule.cases[: rule.cases.index(case) + 1] for flag in names_tested(each.when)]
        options = self._options(case.emit, members, matched_parts(case.when, neighbours.values | values))
        sets_a_switch = any(len(option) == 1 for option in options)
        is_a_guess = any(use.value.is_dynamic and (sets_a_switch or use.known.name in tested) for use in members)
        untested = [text for flag, text in values.items() if flag not in case.when]
        given = {words[0].partition("=")[0] for words in self._written} - {
            self._draft.text[slice(*use.name)] for use in members
        }
        if is_a_guess and self._arguments.is_mapping:
            self._hold(members, _UNKNOWN_VALUE)
        elif sets_a_switch and (off := [text for text in untested if _OFF.fullmatch(text)]):
            self._hold(members, f"the value {off[0]} may mean that it is off")
        elif twice := [plain(option[0]) for option in options if plain(option[0]) in given]:
            self._hold(members, f"`{twice[0]}` would be given twice")
        elif any('"' in part.text and not part.is_dynamic for part in _carried(options)):
            self._hold(members, "a value holds a quote, which could end the text around it")
        else:
            detail = _UNKNOWN_VALUE if is_a_guess else neighbours.doubt(tested)
            self._rewrite(members, options, rule.review or case.review or bool(detail), detail)

    def _options(
        self, templates: Sequence[str], members: list[FlagWithValues], groups: dict[str, tuple[str, str]] | None = None
    ) -> list[Option]:
        """The new flags, less the switches that the command has already."""
        if all(use.known.rule.takes == "none" and use.value.text.lower() == "false" for use in members):
            return []
        values = {use.known.name: use.value for use in members}
        values |= {
            name: values[flag]._replace(text=text) for name, (flag, text) in (groups or {}).items() if flag in values
        }
        options: list[Option] = []
        for template in templates:
            name, _, value = template.partition(" ")
            spelling = self._index.spell(name, members[0].known.place)
            if value:
                pieces = PLACEHOLDER.split(value)
                parts: Value = [values[piece] if index % 2 else piece for index, piece in enumerate(pieces)]
                options.append([[spelling], parts])
            elif (spelling,) not in self._written or self._is_a_key(spelling):
                options.append([[spelling]])
        return options

    def _is_a_key(self, spelling: str) -> bool:
        """A mapping may have the switch and set it to anything."""
        words = self._arguments.words
        pairs = zip(words[::2], words[1::2], strict=False) if self._arguments.is_mapping else ()
        return any(key.text == spelling and value.text.lower() != "true" for key, value in pairs)

    def _rewrite(self, members: list[FlagWithValues], options: list[Option], review: bool, detail: str = "") -> None:
        """Write the options where the first member that can take them stands, and remove the other members."""
        try:
            anchor, splices = self._anchor(members, options) if options else (None, [])
            others = [use for use in members if use is not anchor]
            self._arguments.remove(self._to_try(others))
            is_emptied = len(self._removed) + len(_positions(others)) == len(self._arguments.words)
            if is_emptied and self._arguments.role == "needed":
                raise UnwritableError("nothing would be left in its place")
        except UnwritableError as error:
            self._hold(members, str(error))
            return
        if doubt := self._arguments.doubt(options):
            review, detail = True, detail or doubt
        if is_emptied and self._arguments.role == "value":
            self._changes.ask(members[0].span, members[0].known.rule.id, "nothing is left; check what reads this value")
        self._changes.splices += splices
        self._removed += _positions(others)
        self._written.update(tuple(map(plain, option)) for option in options)
        after = " ".join(plain(value) for option in options for value in option)
        rule = members[0].known.rule
        for use in members:
            action: Action = "dropped" if rule.drop else "review" if review and use is (anchor or use) else "changed"
            self._changes.marks.append(Mark(*use.span, rule.id, action, after if use is anchor else "", detail))
            if rule.drop and rule.review:
                self._changes.ask(use.span, rule.id, "it was taken out")

    def _to_try(self, uses: list[FlagWithValues]) -> list[int]:
        """The words whose removal shows that these uses can go. Earlier removals matter only if no word is left."""
        positions = _positions(uses)
        is_last = len(self._removed) + len(positions) == len(self._arguments.words)
        return sorted([*self._removed, *positions]) if is_last else positions

    def _anchor(self, members: list[FlagWithValues], options: list[Option]) -> tuple[FlagWithValues, list[Splice]]:
        for use in members[:-1]:
            try:
                return use, self._arguments.replace(use.first, use.last, options)
            except UnwritableError:
                continue
        return members[-1], self._arguments.replace(members[-1].first, members[-1].last, options)

    def _remove(self) -> None:
        if self._removed:
            self._changes.splices += self._arguments.remove(sorted(self._removed))


def _carried(options: list[Option]) -> Iterator[Word]:
    """The old words that become a part of a longer value."""
    values = (value for option in options for value in option if any(isinstance(part, str) and part for part in value))
    return (part for value in values for part in value if isinstance(part, Word))


def _positions(uses: list[FlagWithValues]) -> list[int]:
    return sorted(position for use in uses for position in range(use.first, use.last + 1))


def _is_a_plain_switch(rule: FlagRule) -> bool:
    return rule.takes == "none" and rule.to is not None and not rule.restructures


def _fits(case: FlagCase, values: dict[str, str]) -> bool:
    needed = PLACEHOLDER.findall(" ".join(case.emit))
    known = {*values, *names_of_parts(case.when)}
    return known.issuperset(needed) and matched_parts(case.when, values) is not None
