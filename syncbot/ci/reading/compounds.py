"""The shape of a script: where its compound commands end, and what `||` puts in the place of a command that fails."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from syncbot.text.shell.words import Statement

_OPENERS = ("if", "for", "while", "until", "case", "{")
_CLOSERS = ("fi", "done", "esac", "}")
KEYWORDS = (*_OPENERS, *_CLOSERS, "then", "elif", "else", "do")
_JOINTS = ("&&", "||", "|")
_SUCCEEDS = re.compile(r"true|:|continue|(?:exit|return) 0|(?:echo|printf)(?: .*)?", re.DOTALL)
_FAILS = re.compile(r"false|(?:exit|return)(?: [1-9]\d*| \"?\$\?\"?)?")
_REMEMBERS = re.compile(r"(?:export |let |\(\( *)?\w+(?:\+?=|\+\+)|(?:touch|exit|return|test|\[\[?)(?: |$)|.*>(?!&)")


class Fallback(NamedTuple):
    """What follows `||`, up to `&&` or the end of the command."""

    text: str
    statements: list[Statement]
    outcome: Literal["succeeds", "fails", "unknown"]

    @property
    def is_plain(self) -> bool:
        """It does nothing but decide whether the failure counts."""
        return self.outcome != "unknown" and sum(bool(each.words) for each in self.statements) == 1


class ScriptShape:
    def __init__(self, text: str, statements: list[Statement]) -> None:
        self._text, self._statements = text, statements
        self._places = {each.start: at for at, each in enumerate(statements)}
        self._depths = list(accumulate(nesting(text, each) for each in statements))

    def fallbacks(self, statement: Statement) -> Iterator[Fallback]:
        """Its own, and then those of the compound commands around it."""
        at = self._places[statement.start]
        level, is_joined = self._depths[at], True
        while at < len(self._statements) and (is_joined or level > 0):
            if self._depths[at] < level:
                level, is_joined = self._depths[at], True
            if is_joined and self._depths[at] == level and self._statements[at].separator == "||":
                first, at = at + 1, self._end_of_list(at)
                yield self._fallback(self._statements[first : at + 1])
                continue
            is_joined = is_joined and (self._depths[at] > level or self._goes_on(at))
            at += 1

    def last_of_list(self, statement: Statement) -> Statement:
        """The last of those that `||` or `|` join to it."""
        return self._statements[self._end_of_list(self._places[statement.start])]

    def _goes_on(self, at: int) -> bool:
        while at and not self._statements[at].words and self._statements[at].separator == "\n":
            if self._statements[at - 1].separator == ")":
                return False
            at -= 1
        return self._statements[at].separator in (*_JOINTS, ")")

    def _end_of_list(self, at: int) -> int:
        level, last = self._depths[at], len(self._statements) - 1
        while at < last and self._depths[at] >= level:
            if self._depths[at] == level and (self._statements[at].separator == "&&" or not self._goes_on(at)):
                break
            at += 1
        return at

    def _fallback(self, statements: list[Statement]) -> Fallback:
        written = (self._text[each.start : each.end].strip() for each in statements if each.words)
        commands = [each.removeprefix("{").strip() for each in written if each not in ("{", "}")] or [""]
        text = self._text[statements[0].start : statements[-1].end].strip()
        if _FAILS.fullmatch(commands[-1]) and not any(each.separator == "||" for each in statements):
            return Fallback(text, statements, "fails")
        notes_it = any(_REMEMBERS.match(each) and not each.endswith(("exit 0", "return 0")) for each in commands)
        succeeds = _SUCCEEDS.fullmatch(commands[-1]) and not notes_it
        return Fallback(text, statements, "succeeds" if succeeds else "unknown")


def nesting(text: str, statement: Statement) -> int:
    change = 0 if statement.is_pattern else (statement.separator == "(") - (statement.separator == ")")
    for word in (text[parts[0][0] : parts[-1][1]] for parts in statement.words):
        if word not in KEYWORDS or statement.is_array:
            break
        change += (word in _OPENERS) - (word in _CLOSERS)
    return change


def body_of(text: str, statements: list[Statement]) -> list[Statement]:
    """Those up to the end of the compound command that has just begun."""
    depth = 1
    for index, statement in enumerate(statements):
        if (depth := depth + nesting(text, statement)) <= 0:
            return statements[:index]
    return statements


def whole_commands(text: str, statements: list[Statement]) -> Iterator[list[Statement]]:
    group: list[Statement] = []
    depth, is_continued = 0, False
    for statement in statements:
        if statement.words or statement.separator in ("(", ")"):
            group.append(statement)
            is_continued = statement.separator in (*_JOINTS, ")")
        elif group and group[-1].separator == ")":
            is_continued = statement.separator in _JOINTS
        depth += nesting(text, statement)
        if group and depth <= 0 and not is_continued:
            yield group
            group, depth = [], 0
    yield from [group] if group else []
