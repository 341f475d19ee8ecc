"""Arguments in shell syntax: scripts, comments, documents, and the inside of any string."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Literal

from syncbot.rewrite.arguments.decoded import HOLE, DecodedText, inside_quotes
from syncbot.rewrite.arguments.model import Arguments, Option, UnwritableError, Value, Word, is_dynamic, plain, runs
from syncbot.rewrite.arguments.second_reading import (
    ASSIGNED,
    NEEDS_NO_QUOTING,
    QUOTES_WOULD_BE_LOST,
    is_read_again,
    joins_its_words,
    passes_its_words_on,
)
from syncbot.rewrite.draft import Splice
from syncbot.text.markdown import fences
from syncbot.text.shell.words import Statement, WordParts, lexed, quoted_characters, unquoted
from syncbot.text.spans import Span

# script: real shell. listing: a fenced block or here-document. text: may be prose. inline: a code span in prose.
ShellKind = Literal["script", "listing", "text", "inline"]

_OPENS_A_COMMAND = re.compile(
    r"--\w.*|\$.*|[A-Z_]+=.*|\S*/\S+|\S+\.(py|sh)|python[\d.]*|bash|sh|ray|torchrun|srun|exec|sudo|docker|ssh|uv|nohup"
)
_ONLY_READS_ITS_WORDS = {"[", "[[", "test", "case", "for", "echo", "printf", "grep", "sed"}
_NEEDS_NO_QUOTES = re.compile(r"[<>?*+@!]\(")
_CONTINUATION = re.compile(r"(?:[ \t]|\\\r?\n)*")
_REST_OF_LINE = re.compile(r"[ \t]*(?P<continued>\\)?(?P<comment>(?<=[ \t])#[^\r\n]*)?(?P<newline>\r?\n|\Z)")
_PARAGRAPH = re.compile(r"(?:[^\n]*\S[^\n]*\n?)+")
_COUNTS_ITEMS = r"\$\{{#{0}\[|\b{0}\[(?:[^@*]|[@*]\]: ?-?\d)"
_OTHER_THAN_FLAGS = re.compile(r"(?m)^[ \t]*+(?!--|#)\S")
_MAX_DEPTH = 4


class ShellArguments(Arguments):
    """The words of a statement from one redirection to the next, so that no flag takes its value across one."""

    def __init__(self, decoded: DecodedText, statement: Statement, words: list[WordParts], setting: ShellKind) -> None:
        self._decoded = decoded
        self._setting = setting
        self._statement = statement
        self._spans = [(parts[0][0], parts[-1][1]) for parts in words]
        self.words = [self._word(parts) for parts in words]
        self.command_end = decoded.file_span(*statement.words[-1][-1])[1]
        """Where the whole statement ends in the file."""
        first = self.words[0].text
        self._is_parted = any(word not in words for word in statement.arguments)
        self.is_whole = not (statement.is_array or decoded.is_split_only or self._is_parted)
        self.is_certain = statement.is_array or setting == "script"
        is_part_of_a_value = decoded.spans is not None and _OTHER_THAN_FLAGS.search(decoded.text) is not None
        self.role = "needed" if is_part_of_a_value else decoded.role
        if statement.is_array:
            array = self._array_name()
            self.is_command = not (array and re.search(_COUNTS_ITEMS.format(array[1]), decoded.text))
            self.role = "optional" if decoded.role == "optional" or (array and array[2]) else "value"
        elif statement.is_pattern or any(word.text in _ONLY_READS_ITS_WORDS for word in self.words[:3]):
            self.is_command = False
        elif setting == "script":
            self.is_command = not first.startswith("-")  # a line that has lost its command
        else:
            self.is_command = setting == "listing" or bool(_OPENS_A_COMMAND.fullmatch(first) or HOLE.match(first))

    @property
    def is_closed(self) -> bool:
        """A string is often only the start of a command."""
        return self._decoded.spans is None and not self._statement.is_array and not self._is_parted

    def _array_name(self) -> re.Match[str] | None:
        start = self._statement.start
        return re.search(r"(\w+)(\+?)=\(\Z", self._decoded.text[max(0, start - 200) : start])

    def _word(self, parts: WordParts) -> Word:
        pieces, expands = [], False
        for start, end in parts:
            piece = self._decoded.text[start:end]
            if piece.startswith(("\\\n", "\\\r\n")):
                continue
            expands = expands or (piece[0] != "'" and ("$" in piece or "`" in piece)) or piece[0] in "<>("
            pieces.append(piece[1:-1] if piece[0] in "\"'" and len(piece) > 1 else piece)
        text = "".join(pieces)
        return Word(text, *self._decoded.file_span(parts[0][0], parts[-1][1]), expands or HOLE.search(text) is not None)

    def _quoted(self, value: Value) -> str:
        text = plain(value)
        if NEEDS_NO_QUOTING.fullmatch(text):
            return text
        if self._may_lose_quotes(text):
            raise UnwritableError(QUOTES_WOULD_BE_LOST)
        if "\n" in text and self._setting != "script":
            raise UnwritableError("its value goes on in the next line")
        if any(isinstance(part, Word) and self._changes_in_quotes(part) for part in value):
            raise UnwritableError("its value would lose its meaning in quotes")
        if self._decoded.is_split_only:
            if re.search(r"\s", text):
                raise UnwritableError("a value with a space cannot stand in a variable that is split at spaces")
            return text
        expands = any(isinstance(part, Word) and part.is_dynamic and re.search("[$`]", part.text) for part in value)
        if not expands and "'" not in text and self._decoded.quote != "'":
            return f"'{text}'"
        parts = (
            plain([part]) if is_dynamic([part]) else re.sub(r'["\\$`]', r"\\\g<0>", plain([part])) for part in value
        )
        return '"' + "".join(parts) + '"'

    def _changes_in_quotes(self, word: Word) -> bool:
        """A home folder, a glob or an escape, or an expansion beside a part in single quotes."""
        if word.text.startswith("~") or "\\" in word.text:
            return True
        if not word.is_dynamic:
            return re.search(r"[*?]", word.text) is not None
        is_mixed = "'" in self._decoded.source[word.start : word.end] and "$" in word.text
        return is_mixed or _NEEDS_NO_QUOTES.search(word.text) is not None

    def _may_lose_quotes(self, text: str) -> bool:
        decoded, statement = self._decoded, self._statement
        if decoded.may_lose_quotes() or joins_its_words(unquoted(decoded.text, word) for word in statement.words):
            return True
        if passes_its_words_on(decoded.text, self.words[0].text):
            return True
        name = self._array_name()
        if name is None:
            return False
        is_split = re.search(r"\s", text) and re.search(rf'(?<!")\$\{{{name[1]}\[[@*]\]', decoded.text)
        return bool(is_split) or is_read_again(decoded.text, name[1])

    def replace(self, first: int, last: int, options: Sequence[Option]) -> list[Splice]:
        decoded, start, end = self._decoded, self._spans[first][0], self._spans[last][1]
        if not all(self._joined(index) for index in range(first, last)):
            return self.replace(first, first, options) + self.remove(range(first + 1, last + 1))
        line_start, rest = self._own_line(start, end)
        separator = " "
        if rest and decoded.spans is None and self._setting != "inline":
            is_continued = rest["continued"] or decoded.text[:line_start].rstrip("\r\n").endswith("\\")
            separator = (" \\" if is_continued else "") + (rest["newline"] or "\n") + decoded.raw(line_start, start)
        return decoded.replacement(
            start, end, separator.join(" ".join(map(self._quoted, option)) for option in options)
        )

    def _joined(self, index: int) -> bool:
        """Whether a word and the next are on one logical line."""
        return _CONTINUATION.fullmatch(self._decoded.text, self._spans[index][1], self._spans[index + 1][0]) is not None

    def _own_line(self, start: int, end: int) -> tuple[int, re.Match[str] | None]:
        """The start of the line and, if the span has its lines to itself, what follows it."""
        decoded = self._decoded
        line_start = decoded.text.rfind("\n", 0, start) + 1
        rest = _REST_OF_LINE.match(decoded.text, end)
        is_fragment = decoded.spans is not None and (line_start == 0 or not (rest and rest["newline"]))
        return line_start, None if is_fragment or decoded.text[line_start:start].strip() else rest

    def remove(self, indexes: Sequence[int]) -> list[Splice]:
        if self._setting == "inline" and len(indexes) == len(self.words):
            raise UnwritableError("the sentence around it would lose its subject")
        splices = []
        for first, last in runs(indexes):
            breaks = [index for index in range(first, last) if not self._joined(index)]
            for head, tail in zip([first, *(index + 1 for index in breaks)], [*breaks, last], strict=True):
                splices += self._decoded.deletion(*self._cut(head, tail))
        return self._decoded.tidy(splices)

    def _cut(self, first: int, last: int) -> Span:
        text, start, end = self._decoded.text, self._spans[first][0], self._spans[last][1]
        line_start, rest = self._own_line(start, end)
        follows_a_word = first > 0 and self._joined(first - 1)
        is_followed = last + 1 < len(self.words) and self._joined(last)
        if rest and (rest["continued"] or not follows_a_word):
            return line_start, rest.end()
        spaces = len(text[end : end + 80]) - len(text[end : end + 80].lstrip(" \t"))
        if follows_a_word and not is_followed and (self._decoded.spans is None or not spaces or rest):
            return self._spans[first - 1][1], end  # with the backslash that led to it
        return start, end + spaces


def scan_shell(
    decoded: DecodedText, span: Span, setting: ShellKind, trigger: re.Pattern[str], depth: int = 0
) -> Iterator[Arguments]:
    """The commands in a span of the text that hold the trigger, those inside quotes and comments too."""
    if depth > _MAX_DEPTH or not trigger.search(decoded.text, *span):
        return
    lexer = lexed(decoded.text, *span, setting != "script")
    for statement in lexer.statements:
        if statement.words and trigger.search(decoded.text, statement.words[0][0][0], statement.words[-1][-1][1]):
            for first, stop in pairwise(sorted({0, *statement.redirections, len(statement.words)})):
                words = statement.words[first:stop]
                if trigger.search(decoded.text, words[0][0][0], words[-1][-1][1]):
                    yield ShellArguments(decoded, statement, words, setting)
            for parts in statement.words:
                yield from _scan_parts(decoded, parts, setting, trigger, depth + 1)
    for inner in lexer.substitutions:
        if decoded.text[inner[0] - 1] == "(":  # backticks may be prose, and are read with their word
            yield from scan_shell(decoded, inner, setting, trigger, depth + 1)
    for body in lexer.heredocs:
        yield from scan_shell(decoded, body, "listing", trigger, depth + 1)
    yield from scan_comments(decoded, lexer.comments, trigger, depth + 1)


def _scan_parts(
    decoded: DecodedText, parts: WordParts, setting: ShellKind, trigger: re.Pattern[str], depth: int
) -> Iterator[Arguments]:
    text = decoded.text
    variable = ASSIGNED.fullmatch(text[slice(*parts[0])])
    is_assigned = variable is not None
    for start, end in parts:
        if end - start < 3 or not trigger.search(text, start, end):
            continue
        if text[start] == "`":
            ticks = len(text[start:end]) - len(text[start:end].lstrip("`"))
            inner: ShellKind = "script" if setting == "script" else "inline"
            yield from scan_shell(decoded, (start + ticks, end - ticks), inner, trigger, depth)
        elif text[start] in "\"'" and (is_assigned or re.search(r"\s", text[start:end])):
            pieces = quoted_characters(text, start + 1, end - 1, text[start])
            inside = inside_quotes(decoded, pieces, text[start], is_assigned)
            if variable:
                inside.may_lose_quotes = partial(is_read_again, text, variable[1])
                inside.role = "optional" if variable[0].endswith("+=") else "value"
            yield from scan_shell(inside, (0, len(inside.text)), "text", trigger, depth)


def scan_comments(
    decoded: DecodedText, comments: list[Span], trigger: re.Pattern[str], depth: int = 0
) -> Iterator[Arguments]:
    """Commands that are commented out. Comments on consecutive lines are read together."""
    blocks: list[list[Span]] = []
    for start, end in comments:
        if blocks and re.fullmatch(r"\r?\n[ \t]*", decoded.text[blocks[-1][-1][1] : start]):
            blocks[-1].append((start, end))
        else:
            blocks.append([(start, end)])
    for block in blocks:
        start, end = block[0][0], block[-1][1]
        if trigger.search(decoded.text, start, end):
            blanked = re.sub(r"(?m)^[ \t]*#+", lambda leader: " " * len(leader[0]), decoded.text[start:end])
            uncommented = replace(decoded, text=decoded.text[:start] + blanked + decoded.text[end:], role="optional")
            yield from scan_shell(uncommented, (start, end), "text", trigger, depth)


def scan_prose(decoded: DecodedText, trigger: re.Pattern[str]) -> Iterator[Arguments]:
    """Commands in a document: in fenced blocks, and in the paragraphs between them."""
    if not trigger.search(decoded.text):
        return
    position = 0
    for fence in fences(decoded.text):
        yield from _scan_paragraphs(decoded, (position, fence.whole[0]), trigger)
        is_a_list_of_flags = _OTHER_THAN_FLAGS.search(decoded.text, *fence.body) is None
        listing = replace(decoded, role="optional" if is_a_list_of_flags else "needed")
        yield from scan_shell(listing, fence.body, "listing", trigger)
        position = fence.whole[1]
    yield from _scan_paragraphs(decoded, (position, len(decoded.text)), trigger)


def _scan_paragraphs(decoded: DecodedText, span: Span, trigger: re.Pattern[str]) -> Iterator[Arguments]:
    if trigger.search(decoded.text, *span):
        for paragraph in _PARAGRAPH.finditer(decoded.text, *span):
            yield from scan_shell(decoded, paragraph.span(), "text", trigger)
