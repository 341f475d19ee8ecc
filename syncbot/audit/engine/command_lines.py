"""Finds flags and their values in any text: shell, pages, and Python lists and adjacent strings.

A flag is found by its spelling, as prose names flags too. Its values and its command are read as the rules read them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from syncbot.audit.context import Context
from syncbot.audit.engine.usage import Usage, line_before, usage_at
from syncbot.rewrite.arguments.decoded import HOLE
from syncbot.rewrite.arguments.model import Arguments, Word
from syncbot.rewrite.arguments.python_strings import decode_literals
from syncbot.rewrite.arguments.scan import scan_text
from syncbot.rewrite.arguments.shell import ShellArguments
from syncbot.text.python.tokens import tokens
from syncbot.text.shell.words import Lexer
from syncbot.text.source import SourceFile

ANY_FLAG = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*(?:\.[a-z_]\w*)*")

_PROSE_IN_A_STRING = re.compile(r"""(?:^|["'])\s*(?:[A-Za-z,.:()]+ +){2,}$""")
_ATTACHED_VALUE = re.compile(r"""=([\w.,-]+)["'}\s]""")
_LIST_VARIABLE = re.compile(r"(\w+)(?:: [\w\[\]]+)? = \[(?:[^\[\]]|\[[^\[\]]*\])*\Z")
_FURTHEST_VARIABLE = 400
_Found = tuple[int, int, Usage, tuple[str, ...]]
"""A `FlagUse` without its file, as it is cached."""


@dataclass(frozen=True)
class FlagUse:
    file: SourceFile
    start: int
    end: int
    place: Usage
    following: tuple[str, ...]
    """The words after it in its command, if it `has_arguments`."""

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
        return _has_arguments(self.file, self.start, self.place)

    def words(self) -> list[str]:
        """What follows, up to the next flag or the end of the command. `$` stands for what is filled in later."""
        return list(takewhile(lambda word: not word.startswith("--"), self.following))

    def lacks_value(self) -> bool:
        """Whether another flag comes next."""
        is_attached = self.file.text.startswith("=", self.end)
        return self.place == "code" and not is_attached and bool(self.following and ANY_FLAG.match(self.following[0]))

    def json(self) -> str | None:
        """The object that follows, without the escapes and placeholders of the language around it."""
        text = re.sub(r"\$\{[^{}]*\}", "$", " ".join(self.words())).replace("\\", "").lstrip("'\"")
        return text[: _closing_bracket(text, 1)] if text.startswith("{") else None


def _has_arguments(file: SourceFile, start: int, place: Usage) -> bool:
    """Whether what follows is a command line, and not the rest of a sentence."""
    return place == "code" or file.text.endswith(("`", "# "), 0, start)


def _following(file: SourceFile, flag: re.Match[str]) -> list[str]:
    """Up to the next flag, and with it. Only the commands that match the flag's pattern are read."""
    arguments, index = _word_at(file, flag.re, flag.start()) or (None, 0)
    name, equals, value = arguments.words[index].text.partition("=") if arguments else ("", "", "")
    if arguments is None or HOLE.sub("", name) != flag[0]:  # as in a string that holds nothing else
        attached = _ATTACHED_VALUE.match(file.text, flag.end())
        return [attached[1]] if attached else []
    if isinstance(arguments, ShellArguments):
        texts = [value] * len(equals) + [word.text for word in arguments.words[index + 1 :]]
        values = len(list(takewhile(lambda text: not text.startswith("--"), texts)))
        return [HOLE.sub("$", text) for text in texts[: values + 1]]
    # A Python list may be one of names, or of cases, so it shows one value at most.
    following = [value] if equals else [_item(file, word) for word in arguments.words[index + 1 : index + 2]]
    return [text for text in following if not text.startswith("--")]


def _item(file: SourceFile, word: Word) -> str:
    """The value of an item of a Python list; `$` for an expression."""
    literals = list(tokens(source := file.text[word.start : word.end]))
    is_literal = all(token.kind == "string" for token in literals)
    return HOLE.sub("$", decode_literals(source, literals).text) if is_literal else "$"


@lru_cache(maxsize=2)
def _argument_lists(file: SourceFile, pattern: re.Pattern[str]) -> list[Arguments]:
    return list(scan_text(file.text, file.language, pattern))


def _word_at(file: SourceFile, pattern: re.Pattern[str], offset: int) -> tuple[Arguments, int] | None:
    """The innermost word at an offset, as its list and its index there."""
    found = [
        (word.end - word.start, arguments, index)
        for arguments in _argument_lists(file, pattern)
        if arguments.words[0].start <= offset < arguments.words[-1].end
        for index, word in enumerate(arguments.words)
        if word.start <= offset < word.end
    ]
    return min(found, key=lambda each: each[0])[1:] if found else None


def _closing_bracket(text: str, start: int) -> int:
    """The offset just past the bracket that closes one that is open at `start`, or the end of the text."""
    depth = 1
    for token in tokens(text[start:]):
        if token.kind == "mark":
            depth += (token.text in "[({") - (token.text in "])}")
            if depth == 0:
                return start + token.end
    return len(text)


def flag_uses(context: Context, file: SourceFile, pattern: str, span: range | None = None) -> list[FlagUse]:
    """Whole flags only: not a stem that a `*` or a variable completes, nor one whose absence is the point."""
    found = context.derived(_matching, list[_Found], file, pattern)
    return [FlagUse(file, *each) for each in found if span is None or each[0] in span]


def _matching(file: SourceFile, pattern: str) -> list[_Found]:
    return list(_flags_in(file, re.compile(pattern), range(len(file.text))))


def _flags_in(file: SourceFile, pattern: re.Pattern[str], span: range) -> Iterator[_Found]:
    for match in pattern.finditer(file.text, span.start, span.stop):
        if match[0].endswith(("-", "_")) or file.text.startswith(("*", "{", "$", "<", "%"), match.end()):
            continue
        place = usage_at(file, *match.span())
        if place == "code" and file.language == "python" and _is_a_sentence(line_before(file, match.start())):
            place = "mention"
        if place != "denial":
            following = _following(file, match) if _has_arguments(file, match.start(), place) else ()
            yield *match.span(), place, tuple(following)


def _is_a_sentence(before: str) -> bool:
    return "--" not in before and _PROSE_IN_A_STRING.search(before) is not None


def command_flags(context: Context, file: SourceFile, commands: Sequence[str]) -> list[FlagUse]:
    """The flags that are given to these commands."""
    return [FlagUse(file, *each) for each in context.derived(_of_commands, list[_Found], file, *commands)]


def _of_commands(file: SourceFile, *commands: str) -> list[_Found]:
    return list(_command_flags(file, commands))


def _command_flags(file: SourceFile, commands: Sequence[str]) -> Iterator[_Found]:
    between_words = r"""(?: +|["'],\s*["'])"""
    names = "|".join(between_words.join(map(re.escape, command.split())) for command in commands)
    pattern = re.compile(rf"(?<![\w.-])(?:{names})(?![\w.-])")
    firsts = {command.split()[0] for command in commands}
    for match in pattern.finditer(file.text) if any(word in file.text for word in firsts) else ():
        if re.search(r"\b(?:install|pkill|pgrep|grep)\b[^;&|]*$", line_before(file, match.start())):
            continue
        if re.compile(r"""["'][,\]]""").match(file.text, match.end()):
            for span in _list_spans(file.text, match.end() + 1):
                yield from _flags_in(file, ANY_FLAG, span)
        elif (found := _word_at(file, pattern, match.end() - 1)) and isinstance(found[0], ShellArguments):
            yield from _own_flags(file, found[0], match.end())


def _own_flags(file: SourceFile, command: ShellArguments, start: int) -> Iterator[_Found]:
    """Not those inside a quoted value or a `$(...)`: they are another program's."""
    text, end = file.text, command.command_end
    if file.language == "python" and (joined := re.compile(r""" *(["'] *\+.*)""").match(text, end)):
        # Seen from the closing quote, what `+` puts between two strings is itself quoted.
        end = Lexer(text, *joined.span(1), is_loose=True).statements[0].end
    if file.language != "shell" and (tick := text.find("`", start, end)) >= 0:
        end = tick  # a sentence that names the command goes on to quote something else
    values = [word for word in command.words if re.search(r"\s", word.text) and not word.text.startswith("${")]
    for found in _flags_in(file, ANY_FLAG, range(start, end)):
        if not any(word.start < found[0] < word.end for word in values):
            yield found


def _list_spans(text: str, offset: int) -> Iterator[range]:
    """The rest of the list around an offset, and what the rest of its function adds to that list."""
    end = _closing_bracket(text, offset)
    if text[end - 1] != "]":
        return
    yield range(offset, end)
    variable = _LIST_VARIABLE.search(text, max(0, offset - _FURTHEST_VARIABLE), offset)
    if variable is None:
        return
    boundary = re.compile(rf"^\s*(?:(?:async )?def |{variable[1]} = )", re.MULTILINE).search(text, end)
    additions = re.compile(rf"\b{variable[1]}(?: \+= \[|\.(?:append|extend)\()")
    for addition in additions.finditer(text, end, boundary.start() if boundary else len(text)):
        yield range(addition.end(), _closing_bracket(text, addition.end()))
