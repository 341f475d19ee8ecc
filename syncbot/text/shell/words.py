"""Splits shell text into words and statements. It never fails: what it cannot make sense of is an ordinary word.

It reads fragments and prose as well as whole scripts, so it builds no syntax tree: `if` and `do` are words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from syncbot.text.spans import Span

_PLAIN = re.compile(r"""(?:[^\s;&|<>()'"`\\$]++|\\[^\r\n]|\$\$|\$(?![({']))++""")
_SIMPLE_WORD = re.compile(rf"{_PLAIN.pattern}(?=\s)")
_BLANK = re.compile(r"(?:[^\S\n]++|\\\r?\n)++")
_COMMENT = re.compile(r"#[^\n]*?(?=\r?\n|\Z)")
_BROKEN_WORD = re.compile(r"(?:\\\r?\n)++(?=[^\s;&|<>()])")
_REDIRECTION = re.compile(r"(?:(?<!\S)\d)?(<<<|<<-?|<>|[<>]&|>[>|]?|<|&>>?)")
_SEPARATOR = re.compile(r";;&?|;&|&&|\|[|&]?|[;&()]")
_END_OF_TEST = re.compile(r"\]\](?![^\s;&|<>()])")
_FLAG_LINE = re.compile(r"(?:\s|#[^\n]*\n)*+--\w")
QUOTED_JSON = re.compile(r"""(?<=[\s=])(?:'\{\s*"[^']*\}\s*'|"\{\s*\\"(?:[^"\\]|\\.)*\}\s*")""", re.DOTALL)
_SINGLE = re.compile(r"'[^']*'|\$'(?:[^'\\]|\\.)*'", re.DOTALL)
_BACKTICKS = re.compile(r"(`++)(?:[^`\\]|\\.)+?\1", re.DOTALL)
_INSIDE = {
    '"': re.compile(r'\\.|["`]|\$[({]', re.DOTALL),
    "}": re.compile(r"""\\.|["'`}]|\$[({']""", re.DOTALL),
    ")": re.compile(r"""\\.|["'`()]|\$[({']""", re.DOTALL),
}
_SIMPLE_EXPANSION = re.compile(r"\$(?:\w+|[@*#?$!-])")
_C_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_BEFORE_A_COMMAND = frozenset(("if", "then", "elif", "else", "while", "until", "do", "time", "!", "{"))
_MAX_NESTING = 20

WordParts = list[Span]
"""A word, as its plain, quoted and expanded parts."""


@dataclass
class Statement:
    """A command, the items of an array, or one pattern of a `case`."""

    start: int
    end: int
    """Where its separator stands."""
    separator: str = ""
    words: list[WordParts] = field(default_factory=list)
    redirections: dict[int, str] = field(default_factory=dict)
    """The operator before each word that is the target of one, by the word's index."""
    is_array: bool = False
    is_pattern: bool = False

    @property
    def arguments(self) -> list[WordParts]:
        return [word for index, word in enumerate(self.words) if index not in self.redirections]


class Lexer:
    """Reads `text[start:end]`. In loose text (prose, comments) a quote must close on its own line.

    With a `depth` it reads the inside of `$(...)`, and `end` becomes the place of the bracket that closes it.
    """

    def __init__(self, text: str, start: int, end: int, is_loose: bool = False, depth: int = 0) -> None:
        self.text = text
        self.end = end
        self.is_loose = is_loose
        self.statements = [Statement(start, end)]
        self.comments: list[Span] = []
        self.heredocs: list[Span] = []
        self.substitutions: list[Span] = []
        """The commands inside `$(...)`, `<(...)` and backticks. They are left unread."""
        self.is_whole = True
        """Every quote, expansion and here-document is closed."""
        self.awaited: list[tuple[str, str]] = []
        """The operator and delimiter of each here-document that has not begun."""
        self._depth = depth
        self._brackets = 0
        self._is_in_test = False
        position = start
        while position < self.end:
            position = self._step(position)
        self.is_whole = self.is_whole and not self.awaited

    def _step(self, position: int) -> int:
        text, current = self.text, self.statements[-1]
        character = text[position]
        if character == "\n":
            return self._newline(position)
        if (character.isspace() or character == "\\") and (blank := _BLANK.match(text, position, self.end)):
            return blank.end()
        if character == "#" and (comment := _COMMENT.match(text, position, self.end)):
            self.comments.append(comment.span())
            return comment.end()
        if self._is_in_test and (closer := _END_OF_TEST.match(text, position, self.end)):
            self._is_in_test = False
            current.words.append([closer.span()])
            return closer.end()
        if character in "0123456789;&|<>()" and not self._is_in_test:
            if end := self._arithmetic_end(position):
                current.words.append([(position, end)])
                return end
            if not self._opens_a_process(position) and (operator := _REDIRECTION.match(text, position, self.end)):
                current.redirections[len(current.words)] = operator[1]
                return operator.end()
            if operator := _SEPARATOR.match(text, position, self.end):
                return self._separate(operator[0], position)
        simple = _SIMPLE_WORD.match(text, position, self.end)  # most are, and need no closer look
        word = [simple.span()] if simple else list(self._parts(position))
        current.words.append(word)
        if not self.is_loose and not current.is_array:
            self._follow_grammar(current, word)
        return word[-1][1]

    def _written(self, words: list[WordParts]) -> list[str]:
        return [self.text[word[0][0] : word[-1][1]] for word in words]

    def _is_reserved(self, words: list[WordParts]) -> bool:
        """Whether a command can start after these words."""
        return _BEFORE_A_COMMAND.issuperset(self._written(words))

    def _follow_grammar(self, current: Statement, word: WordParts) -> None:
        """The few words that change how the text after them is read."""
        written, words = self.text[word[0][0] : word[-1][1]], current.words
        if (operator := current.redirections.get(len(words) - 1)) in ("<<", "<<-"):
            self.awaited.append((operator, unquoted(self.text, word)))
        elif written == "esac" and len(words) == 1:
            current.is_pattern = False
        elif written == "[[" and not current.is_pattern and self._is_reserved(words[:-1]):
            self._is_in_test = _END_OF_TEST.search(self.text, word[-1][1], self.end) is not None
        elif written == "in" and self._written(words[-3:-2]) == ["case"] and self._is_reserved(words[:-3]):
            self._next(word[-1][1], "").is_pattern = True

    def _next(self, position: int, separator: str) -> Statement:
        self.statements[-1].end, self.statements[-1].separator = position, separator
        self.statements.append(Statement(position + len(separator), self.end))
        return self.statements[-1]

    def _separate(self, separator: str, position: int) -> int:
        was_pattern = self.statements[-1].is_pattern
        if not was_pattern:
            self._brackets += (separator == "(") - (separator == ")")
        if self._depth and self._brackets < 0:
            self.end = position
            return position
        following = self._next(position, separator)
        following.is_array = separator == "(" and self.text[position - 1 : position] == "="
        following.is_pattern = separator != ")" if was_pattern else separator in (";;", ";&", ";;&")
        return following.start

    def _newline(self, position: int) -> int:
        current, following = self.statements[-1], position + 1
        for operator, delimiter in self.awaited:
            indent = r"\t*" if operator == "<<-" else ""
            closing = re.compile(rf"(?m)^{indent}{re.escape(delimiter)}\r?$\n?").search(self.text, following, self.end)
            if closing:
                self.heredocs.append((following, closing.start()))
                following = closing.end()
            self.is_whole = self.is_whole and closing is not None
        self.awaited.clear()
        # Documents list flags one to a line, with no backslash between them.
        is_listing = self.is_loose and bool(current.words) and self.text.startswith("--", current.words[0][0][0])
        if not (current.is_array or self._is_in_test or (is_listing and _FLAG_LINE.match(self.text, following))):
            self._next(position, "\n").is_pattern = current.is_pattern and not current.words
        return following

    def _opens_a_process(self, position: int) -> bool:
        return not self.is_loose and self.text.startswith(("<(", ">("), position, self.end)

    def _arithmetic_end(self, position: int) -> int | None:
        """`((a); (b))` is two commands. Inside `$(...)` that is not asked, as each level would be read twice."""
        if self.is_loose or not self.text.startswith("((", position):
            return None
        found: list[Span] = []
        end = closing_of(self.text, position, self.end, self._depth, found)
        if end is None:
            return self._unclosed(position)
        if not self._depth and closing_of(self.text, position + 1, self.end) != end - 1:
            return None
        self.substitutions += found
        return end

    def _parts(self, start: int) -> Iterator[Span]:
        text, position = self.text, start
        while position < self.end:
            character = text[position]
            is_glob = character == "(" and position > start and text[position - 1] in "?*+@!" and not self.is_loose
            if plain := _PLAIN.match(text, position, self.end):
                end = plain.end()
            elif character in "'\"`$" or is_glob or self._opens_a_process(position):
                end = self._quote_end(position)
            elif not self.is_loose and (broken := _BROKEN_WORD.match(text, position, self.end)):
                end = broken.end()
            elif character in ("\\;&|<>()" if self._is_in_test else "\\") and not _BLANK.match(
                text, position, self.end
            ):
                end = position + 1
            else:
                return
            yield position, end
            position = end

    def _quote_end(self, start: int) -> int:
        line_end = self.text.find("\n", start, self.end) if self.is_loose else -1
        limit = self.end if line_end < 0 else line_end
        found: list[Span] = []
        if end := closing_of(self.text, start, limit, self._depth, found):
            self.substitutions += found
            return end
        if self.is_loose and (json := QUOTED_JSON.match(self.text, start, self.end)):  # no apostrophe looks like this
            return json.end()
        return self._unclosed(start)

    def _unclosed(self, start: int) -> int:
        self.is_whole = False
        if self._depth and self.text[start] not in "'`":  # reading on would double the work at each level
            return self.end
        return start + 1


@lru_cache(maxsize=1024)
def lexed(text: str, start: int, end: int, is_loose: bool) -> Lexer:
    """Several rules and checks read each script in turn, and share this. None may change it."""
    return Lexer(text, start, end, is_loose)


def closing_of(text: str, start: int, limit: int, depth: int = 0, found: list[Span] | None = None) -> int | None:
    """The end of the quote, expansion or bracket that opens at `start`, or None if it does not close.

    The commands that are substituted in it are added to `found`.
    """
    found = [] if found is None else found
    if depth > _MAX_NESTING:
        return None
    if text.startswith(("$(", "<(", ">("), start) and not text.startswith("$((", start):
        end = Lexer(text, start + 2, limit, depth=depth + 1).end
        found += [(start + 2, end)] if end < limit else []
        return end + 1 if end < limit else None
    if text[start] == "`":
        ticks = _BACKTICKS.match(text, start, limit)
        found += [(ticks.end(1), ticks.end() - len(ticks[1]))] if ticks else []
        return ticks.end() if ticks else None
    if text.startswith(("'", "$'"), start):
        single = _SINGLE.match(text, start, limit)
        return single.end() if single else None
    position = start + 1 + (text[start] == "$")
    closer = {'"': '"', "{": "}", "(": ")"}[text[position - 1]]
    while mark := _INSIDE[closer].search(text, position, limit):
        if mark[0] == closer:
            return mark.end()
        inner = mark.end() if mark[0][0] == "\\" else closing_of(text, mark.start(), limit, depth + 1, found)
        if inner is None and mark[0][-1] not in "'`":  # as above
            return None
        position = inner or mark.end()
    return None


def lexers(text: str, span: Span | None = None, depth: int = 0) -> Iterator[Lexer]:
    """A script, and then each command that is substituted in it, at any depth."""
    lexer = lexed(text, *(span or (0, len(text))), False)
    yield lexer
    for inner in lexer.substitutions if depth < _MAX_NESTING else ():
        yield from lexers(text, inner, depth + 1)


def script_lexers(text: str) -> tuple[Lexer, ...]:
    """`lexers` of a whole script."""
    return tuple(lexers(text))


def comment_spans(text: str) -> list[Span]:
    """Each comment of a script, from its `#` to the end of its line, in order. A shebang is one."""
    return sorted(comment for lexer in script_lexers(text) for comment in lexer.comments) if "#" in text else []


def unquoted(text: str, word: WordParts) -> str:
    """A word without its quotes and escapes. Expansions stay as they are written."""
    return "".join(_unquoted_part(text[start:end]) for start, end in word)


def _unquoted_part(part: str) -> str:
    if len(part) == 1 or part.startswith(("$(", "${", "`", "(", "<(", ">(")):
        return part
    if part.startswith("$'"):
        return re.sub(r"\\(.)", lambda escape: _C_ESCAPES.get(escape[1], escape[0]), part[2:-1])
    if part[0] == "'":
        return part[1:-1]
    if part[0] == '"':
        return re.sub(r'\\\r?\n|\\(["\\$`])', r"\1", part[1:-1])
    return re.sub(r"\\\r?\n|\\(.)", r"\1", part)


def quoted_characters(text: str, start: int, end: int, quote: str) -> Iterator[tuple[str | None, int, int]]:
    """The characters that the shell reads from the inside of a quote, each with its span; None for an expansion."""
    position = start
    while position < end:
        character, following = text[position], text[position + 1 : min(position + 2, end)]
        stop = position + 1
        if quote == '"' and character == "\\" and following and following in '"\\$`':
            stop += 1
            yield following, position, stop
        elif quote == '"' and character == "$" and (expansion_end := _expansion_end(text, position, end)):
            stop = expansion_end
            yield None, position, stop
        else:
            yield character, position, stop
        position = stop


def _expansion_end(text: str, start: int, limit: int) -> int | None:
    if text.startswith(("$(", "${"), start, limit):
        return closing_of(text, start, limit)
    simple = _SIMPLE_EXPANSION.match(text, start, limit)
    return simple.end() if simple else None
