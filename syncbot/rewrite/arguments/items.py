"""Arguments between brackets and commas: Python lists and dicts, and YAML's flow mappings."""

import ast
import json
import re
from collections.abc import Sequence

from syncbot.rewrite.arguments.model import Arguments, Option, UnwritableError, Value, Word, is_dynamic, plain, runs
from syncbot.rewrite.arguments.second_reading import NEEDS_NO_QUOTING, QUOTES_WOULD_BE_LOST
from syncbot.rewrite.draft import Splice
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.tokens import tokens
from syncbot.text.spans import Span

_TRAILER = re.compile(r"[ \t]*(?P<comma>,)?[ \t]*(?:(?:#[^\r\n]*)?(?P<newline>\r?\n))?")


def cut_item(source: str, start: int, end: int, previous_end: int | None) -> Span:
    """What to delete along with an item of a bracketed list: its comma, and its line if it has that to itself."""
    trailer = _TRAILER.match(source, end)
    assert trailer is not None
    line_start = source.rfind("\n", 0, start) + 1
    if trailer["newline"] and not source[line_start:start].strip():
        return line_start, trailer.end()
    if previous_end is not None and previous_end > line_start:
        return previous_end, end
    if trailer["comma"]:
        return start, trailer.end("comma") if trailer["newline"] else trailer.end()
    return start, end


class ListArguments(Arguments):
    """A Python list with one argument in each item."""

    has_a_known_use = True
    """False for a list that this file does not run, so that other code may join it for a shell."""

    def __init__(self, source: str, words: list[Word], may_be_joined: bool = False) -> None:
        self._source = source
        self.words = words
        self._may_be_joined = may_be_joined

    def doubt(self, options: Sequence[Option]) -> str:
        values = (plain(value) for option in options for value in option)
        is_safe = self.has_a_known_use or all(map(NEEDS_NO_QUOTING.fullmatch, values))
        return "" if is_safe else "the new text needs quotes if this list is joined for a shell"

    def _string(self, value: Value) -> str:
        if self._may_be_joined and not NEEDS_NO_QUOTING.fullmatch(plain(value)):
            raise UnwritableError(QUOTES_WOULD_BE_LOST)
        if is_dynamic(value):
            return self._f_string(value)
        text = plain(value)
        quotes = (self._source[word.start] for word in self.words if self._source[word.start] in "'\"")
        return repr(text) if '"' in text or next(quotes, '"') == "'" else json.dumps(text, ensure_ascii=False)

    def _f_string(self, value: Value) -> str:
        pieces = []
        for part in value:
            if isinstance(part, str) or not part.is_dynamic:
                pieces.append(plain([part]).replace("{", "{{").replace("}", "}}"))
            elif re.search(r"""["'\\\n#:!{]""", expression := self._source[part.start : part.end]):
                raise UnwritableError("its value is an expression that cannot go into an f-string")
            else:
                pieces.append(f"{{{expression}}}")
        return f"f{''.join(pieces)!r}"

    def _render(self, option: Option) -> list[str]:
        return [self._string(value) for value in option]

    def replace(self, first: int, last: int, options: Sequence[Option]) -> list[Splice]:
        start, end = self.words[first].start, self.words[last].end
        indent = self._source[self._source.rfind("\n", 0, start) + 1 : start]
        trailer = _TRAILER.match(self._source, end)
        newline = trailer["newline"] if trailer and not indent.strip() else None
        between = f",{newline}{indent}" if newline else ", "
        within = between if "\n" in self._source[start:end] else ", "
        return [Splice(start, end, between.join(within.join(self._render(option)) for option in options))]

    def remove(self, indexes: Sequence[int]) -> list[Splice]:
        splices = []
        for first, last in runs(indexes):
            # The comma after the one item that is left stays, or a tuple would stop being one.
            previous_end = self.words[first - 1].end if first and len(self.words) - len(indexes) > 1 else None
            span = cut_item(self._source, self.words[first].start, self.words[last].end, previous_end)
            splices.append(Splice(*span, ""))
        return splices


class TupleArguments(ListArguments):
    """A Python tuple, which stops being one when it loses its last comma."""

    def completed(self, splices: list[Splice]) -> list[Splice]:
        start, end = self.words[0].start, self.words[-1].end
        pieces: list[str] = []
        position = start
        for splice in sorted(splices):
            pieces += (self._source[position : max(position, splice.start)], splice.text)
            position = max(position, splice.end)
        after = (token for token in tokens(self._source, max(position, end)) if token.kind != "comment")
        rest = "".join(pieces) + self._source[position:end] + "\n" + ("," if next(after).text == "," else "")
        parsed = parse_python(f"({rest})")
        if parsed is None or isinstance(getattr(parsed.body[0], "value", None), ast.Tuple):
            return splices
        last = max((splice for splice in splices if splice.text), default=None)
        if last is None:
            return [*splices, Splice(max(position, end), max(position, end), ",")]
        return [splice._replace(text=f"{splice.text},") if splice is last else splice for splice in splices]


class DictArguments(ListArguments):
    """A Python dict of settings."""

    is_mapping = True
    role = "value"

    def _render(self, option: Option) -> list[str]:
        key, *values = option
        return [f"{self._string(key)}: {self._literal(values[0]) if values else True}"]

    def _literal(self, value: Value) -> str:
        if is_dynamic(value):
            raise UnwritableError("its value is an expression")
        try:
            return repr(json.loads(plain(value)))
        except ValueError:
            return self._string(value)


def yaml_pair(option: Option) -> str:
    key, *values = option
    return f"{plain(key)}: {plain(values[0]) if values else 'true'}"


class FlowArguments(ListArguments):
    """A YAML mapping in braces."""

    is_mapping = True
    role = "value"

    def _render(self, option: Option) -> list[str]:
        return [yaml_pair(option)]
