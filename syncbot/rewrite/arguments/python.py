"""Arguments in Python source: adjacent strings, lists of strings, dicts of settings and comments."""

import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from syncbot.rewrite.arguments.decoded import DecodedText
from syncbot.rewrite.arguments.items import DictArguments, ListArguments, TupleArguments
from syncbot.rewrite.arguments.model import Arguments, Word
from syncbot.rewrite.arguments.python_strings import decode_literals, role_in_python
from syncbot.rewrite.arguments.second_reading import joins_its_words
from syncbot.rewrite.arguments.shell import scan_comments, scan_prose, scan_shell
from syncbot.text.python.tokens import Token, tokens

_JOINED = re.compile(r"""(?:["'] [ \\n]*["']\s*|(?<![\w.])(?!shlex|path)\w+)\.join\(""")
_KEEPS_ITEMS_APART = r"(?:shlex\.join|(?:subprocess\.|(?<![\w.]))(?:run|call|Popen|check_call|check_output))\(\s*"
_FIRST_ITEM = re.compile(r"""(?<![\w\])])\[\s*["']([\w/]+)["']""")
_FILLS_A_VARIABLE = re.compile(r"(\w+)(?:: *[\w\[\]]+)?(?: *\+?= *|\.extend\(\s*)\Z")

_STARTS_A_STATEMENT = re.compile(r"(?:\A|\n)[ \t]*\Z")


@dataclass
class _Bracket:
    """An open bracket, with the tokens before it and the items read so far."""

    opener: str
    start: int
    before: list[Token]
    items: list[list[Token]] = field(default_factory=lambda: [[]])
    colons: int = 0
    is_an_item: bool = False
    """It stands directly in another display."""

    @property
    def is_display(self) -> bool:
        last = self.before[-1].text if self.before else "="
        return not ((last.isidentifier() and not keyword.iskeyword(last)) or last[-1] in ")]\"'")

    @property
    def has_a_fixed_length(self) -> bool:
        """It fills a format, is unpacked or zipped, or is one of several records."""
        before = "".join(token.text for token in self.before)
        is_assigned = before.endswith("=") and len(self.before) > 1 and self.before[-1].start > self.before[-2].end
        is_unpacked = is_assigned and re.search(r"(?:,\*?\w+|,\w+[])]|,)=\Z", before) is not None
        return before.endswith(("%", "zip(")) or is_unpacked or (self.is_an_item and self.opener == "(")

    @property
    def is_list(self) -> bool:
        """A list or tuple of values, as opposed to a call, a subscript or the right side of `in`."""
        last = self.before[-1].text if self.before else "="
        return self.opener in "[(" and self.is_display and last != "in" and not self.colons and len(self.items) > 1

    @property
    def adds_one_item(self) -> bool:
        is_added = "".join(token.text for token in self.before).endswith(("+=", ".extend("))
        return is_added and self.opener == "[" and [len(item) for item in self.items] == [1]

    def is_dict_under(self, parents: Sequence[str]) -> bool:
        if self.opener != "{" or len(self.before) < 2 or self.before[-1].text not in ":=":
            return False
        return self.before[-2].text.strip("\"'") in parents and sum(map(bool, self.items)) == 2 * self.colons


def scan_python(source: str, trigger: re.Pattern[str], parents: Sequence[str]) -> Iterator[Arguments]:
    """The argument lists that hold the trigger, and the dicts under any of the parent keys."""
    comments: list[Token] = []
    code: list[Token] = []
    for token in tokens(source):
        (comments if token.kind == "comment" else code).append(token)
    stack: list[_Bracket] = []
    literals: list[Token] = []
    for index, token in enumerate(code):
        if literals and not (token.kind == "string" and (stack or _on_one_line(source, literals[-1], token))):
            yield from _scan_literals(source, literals, trigger)
            literals = []
        if token.kind == "string":
            literals.append(token)
        if token.kind == "mark" and token.text in ")]}" and stack:
            yield from _scan_bracket(source, stack.pop(), token.end, trigger, parents)
        if stack and token.kind == "mark" and token.text in ",:":
            stack[-1].items.append([])
            stack[-1].colons += token.text == ":"
        elif stack:
            stack[-1].items[-1].append(token)
        if token.kind == "mark" and token.text in "([{":
            is_an_item = bool(stack) and stack[-1].is_display and len(stack[-1].items[-1]) == 1
            stack.append(_Bracket(token.text, token.start, code[max(0, index - 4) : index], is_an_item=is_an_item))
    if literals:
        yield from _scan_literals(source, literals, trigger)
    yield from scan_comments(
        DecodedText(source, source), [(comment.start, comment.end) for comment in comments], trigger
    )


def _on_one_line(source: str, first: Token, second: Token) -> bool:
    return re.search(r"(?<![\\\r])\r?\n", source[first.end : second.start]) is None


def _scan_literals(source: str, literals: list[Token], trigger: re.Pattern[str]) -> Iterator[Arguments]:
    if not trigger.search(source, literals[0].start, literals[-1].end):
        return
    if any(map(_has_an_unclear_field, literals)):
        return
    decoded = decode_literals(source, literals)
    if "\n" in decoded.text.strip():
        yield from scan_prose(decoded, trigger)
    elif re.search(r"\s", decoded.text):  # a flag alone is a name: a definition, a comparison or an item of a list
        yield from scan_shell(decoded, (0, len(decoded.text)), "text", trigger)


def _has_an_unclear_field(literal: Token) -> bool:
    """Since Python 3.12 a field may hold any code, and then the string may not end where it seems to."""
    fields = (literal.text[start - literal.start : end - literal.start] for start, end in literal.fields())
    return any(not text.endswith("}") or literal.quote in text or re.search(r"[#\\]", text) for text in fields)


def _scan_bracket(
    source: str, bracket: _Bracket, end: int, trigger: re.Pattern[str], parents: Sequence[str]
) -> Iterator[Arguments]:
    items = [item for item in bracket.items if item]
    if not items:
        return
    if (bracket.is_list or bracket.adds_one_item) and trigger.search(source, items[0][0].start, items[-1][-1].end):
        words = [_word(source, item) for item in items]
        lead = source[max(0, bracket.start - 200) : bracket.start]
        is_argv = re.search(rf"{_KEEPS_ITEMS_APART}\Z", lead) is not None
        variable = _FILLS_A_VARIABLE.search(lead)
        name = variable[1] if variable else "(?!)"
        programs = [word.text for word in words] + ([] if is_argv else _FIRST_ITEM.findall(source))
        is_joined = joins_its_words(programs) or (
            not is_argv and bool(_JOINED.search(source)) and not _is_only_run(source, name)
        )
        arguments = (TupleArguments if bracket.opener == "(" else ListArguments)(source, words, is_joined)
        is_indexed = re.search(rf"\b{name}\[-?\d*:?-?[1-9]", source) is not None
        arguments.is_command = not (bracket.has_a_fixed_length or is_indexed)
        arguments.is_whole = is_argv and not source[end : end + 80].lstrip().startswith("+")
        arguments.role = role_in_python(source, bracket.start, end)
        arguments.has_a_known_use = is_argv or bool(re.search(rf"{_KEEPS_ITEMS_APART}{name}\b", source))
        if variable and arguments.role != "needed" and _STARTS_A_STATEMENT.search(lead[: variable.start()]):
            arguments.variable, arguments.is_added = name, arguments.role == "optional"
        yield arguments
    elif bracket.is_dict_under(parents):
        yield DictArguments(source, [_word(source, item) for item in items])


def _is_only_run(source: str, name: str) -> bool:
    """Whether a variable is run as a list, and otherwise only filled. Then what else the file joins is not this."""
    mentions = re.findall(rf"\b{name}\b", source)
    fills = re.findall(rf"(?m)^[ \t]*{name}(?: *\+?= *\[|\.(?:append|extend)\()", source)
    runs = re.findall(rf"{_KEEPS_ITEMS_APART}{name}\s*[,)]", source)
    return bool(runs) and len(fills) + len(runs) == len(mentions)


def _word(source: str, item: list[Token]) -> Word:
    start, end = item[0].start, item[-1].end
    if len(item) == 1 and item[0].kind == "string":
        body = source[slice(*item[0].body)]
        return Word(body, start, end, "\\" in body or ("f" in item[0].prefix and "{" in body))
    text = source[start:end]
    return Word(text, start, end, re.fullmatch(r"-?[\d.]+|True|False", text) is None)
