"""Finds flags and their values in any text: shell, pages, and Python lists and adjacent strings.

Command lines are rarely whole in one place, so this reads outwards from each flag and parses no language.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from syncbot.audit.engine.usage import Usage, line_before, usage_at
from syncbot.text.source import SourceFile

ANY_FLAG = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*(?:\.[a-z_]\w*)*")

_FURTHEST_VALUE = 2000
_STRING_JOINT = re.compile(r"""(["'])[ \t]*(?:#[^\n]*)?\n\s*f?["']""")
_LIST_JOINT = re.compile(r"""["'],\s*f?["']""")
_WORD = re.compile(r"""(?:[ \t]|\\\n)*(?:\\?["'])?(\$\(seq\b|[^\s"'`\\|;&)]+)(?:\\?["'])?""")
_OPENS_JSON = re.compile(r"""(?:[ \t=]|\\\n)*(?:\\?["'])*(?=\{)""")
_PROSE_IN_A_STRING = re.compile(r"""(?:^|["'])\s*(?:[A-Za-z,.:()]+ +){2,}$""")
_END_OF_COMMAND = re.compile(r"(?<!\\)\n|[;|&`]| #| [12]?>")


@dataclass(frozen=True)
class FlagUse:
    file: SourceFile
    start: int
    end: int
    place: Usage

    @property
    def written(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def name(self) -> str:
        """The flag without the keys of a dotted form such as `--config.key`."""
        return self.written.partition(".")[0]

    @property
    def at(self) -> tuple[str, int]:
        return self.file.path, self.file.line_at(self.start)

    @property
    def has_arguments(self) -> bool:
        """Whether what follows is a command line, and not the rest of a sentence."""
        return self.place == "code" or self.file.text.endswith(("`", "# "), 0, self.start)

    def words(self) -> list[str]:
        """What follows, up to the next flag or the end of the line."""
        text = self._rest().removeprefix("=")
        if text.startswith(("'", '"')):
            return []
        found, position = [], 0
        while (match := _WORD.match(text, position)) and not match[1].startswith(("--", "#")):
            found.append(match[1])
            position = match.end()
            if self.file.language == "python" and match[0].endswith(("'", '"')):
                break
        return found

    def lacks_value(self) -> bool:
        """Whether another flag comes next. In a Python list it may be a list of names, so that does not count."""
        is_in_list = self.file.text.startswith(("'", '"'), self.end)
        return self.place == "code" and not is_in_list and bool(re.match(r"(?:\s|\\\n)+--\w", self._rest()))

    def json(self) -> str | None:
        """The object that follows, without the escapes and placeholders of the language around it."""
        text = self._rest()
        opening = _OPENS_JSON.match(text)
        if opening is None:
            return None
        text = re.sub(r"\$\{[^{}]*\}", "$", text[opening.end() :]).replace("\\", "")
        if text.startswith("{{"):
            text = re.sub(r"""\{\{|\}\}|\{[^{}"]*\}""", lambda part: _UNDOUBLED.get(part[0], "$"), text)
        return text[: closing_bracket(text, 0)]

    def _rest(self) -> str:
        text = self.file.text[self.end : self.end + _FURTHEST_VALUE]
        if self.file.language != "python":
            return re.sub(r"""^=(?=["'])""", " ", text)
        joint = _LIST_JOINT.match(text)
        return _STRING_JOINT.sub("", " " + text[joint.end() :] if joint else text)


_UNDOUBLED = {"{{": "{", "}}": "}"}


def closing_bracket(text: str, opening: int) -> int:
    """The offset just past the bracket that closes the one at `opening`, or the end of the text."""
    depth = 0
    for bracket in re.compile(r"[\[\](){}]").finditer(text, opening):
        depth += 1 if bracket[0] in "[({" else -1
        if depth == 0:
            return bracket.end()
    return len(text)


def flag_uses(file: SourceFile, pattern: re.Pattern[str], span: range | None = None) -> Iterator[FlagUse]:
    """Whole flags only: not a stem that a `*` or a variable completes, nor one whose absence is the point."""
    span = range(len(file.text)) if span is None else span
    for match in pattern.finditer(file.text, span.start, span.stop):
        if match[0].endswith(("-", "_")) or file.text.startswith(("*", "{", "$", "<", "%"), match.end()):
            continue
        place = usage_at(file, *match.span())
        if place == "code" and file.language == "python" and _is_a_sentence(line_before(file, match.start())):
            place = "mention"
        if place != "denial":
            yield FlagUse(file, *match.span(), place)


def _is_a_sentence(before: str) -> bool:
    return "--" not in before and _PROSE_IN_A_STRING.search(before) is not None


def command_spans(file: SourceFile, commands: Sequence[str]) -> Iterator[range]:
    """The stretches of text that hold the arguments of these commands."""
    between_words = r"""(?: +|["'],\s*["'])"""
    pattern = "|".join(between_words.join(map(re.escape, command.split())) for command in commands)
    for match in re.finditer(rf"(?<![\w.-])(?:{pattern})(?![\w.-])", file.text):
        if re.search(r"\b(?:install|pkill|pgrep|grep)\b[^;&|]*$", line_before(file, match.start())):
            continue
        if re.compile(r"""["'][,\]]""").match(file.text, match.end()):
            yield from _list_spans(file.text, match.start())
        else:
            yield range(match.end(), _end_of_command(file, match.end()))


def _end_of_command(file: SourceFile, offset: int) -> int:
    text = file.text
    if array := re.compile(r"\w=\(\s*(?:[\w.-]+\s+)*[\w.-]+\Z").search(text, max(0, offset - 200), offset):
        return closing_bracket(text, array.start() + 2)
    while end := _END_OF_COMMAND.search(text, offset):
        line_end = text.find("\n", end.start())
        is_joined = end[0] in ("\n", " #") and re.compile(r"""\n\s*f?["']""").match(text, line_end)
        if not (file.language == "python" and is_joined and text[: end.start()].rstrip().endswith(("'", '"'))):
            return end.start()
        offset = line_end + 1
    return len(text)


def _list_spans(text: str, offset: int) -> Iterator[range]:
    """The Python list around an offset, and what the rest of its function adds to that list."""
    opening = text.rfind("[", 0, offset)
    end = closing_bracket(text, opening) if opening >= 0 else 0
    if end < offset:
        return
    yield range(offset, end)
    variable = re.search(r"(\w+)(?:: [\w\[\]]+)? = \Z", text[max(0, opening - 100) : opening])
    if variable is None:
        return
    boundary = re.compile(rf"^\s*(?:(?:async )?def |{variable[1]} = )", re.MULTILINE).search(text, end)
    additions = re.compile(rf"\b{variable[1]}(?: \+= (?=\[)|\.(?:append|extend)(?=\())")
    for addition in additions.finditer(text, end, boundary.start() if boundary else len(text)):
        yield range(addition.end(), closing_bracket(text, addition.end()))
