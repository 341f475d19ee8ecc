"""Decodes adjacent Python string literals into one text."""

import re
from collections.abc import Sequence
from functools import partial

from syncbot.rewrite.arguments.decoded import HOLE, DecodedText, DecodedTextBuilder
from syncbot.rewrite.arguments.model import Role, UnwritableError
from syncbot.rewrite.arguments.second_reading import joins_its_words
from syncbot.rewrite.arguments.split_strings import is_split_later
from syncbot.rewrite.draft import Splice
from syncbot.text.python.tokens import Token, logical_lines, tokens
from syncbot.text.spans import merged

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
_TEMPLATE_FIELD = re.compile(r"(?<!\$)\{[\w.]*(?:[!:][^{}\s]*)?}|%(?:\(\w+\))?[sd]\b")
_FORMATTED = re.compile(r"\s*\)?\s*(?:\.format\(|%)")
_SPLIT = re.compile(r"\s*\)?\s*\.split\((?:[\"'] [\"'])?\)")
_ADDED = re.compile(r"(?:\+=?|\.extend\()[\s(]*\Z")
_ASSIGNED = re.compile(r"(?m)^[ \t]*[\w.]+(?::[^=\n]+)? *=[\s(]*\Z")
_ENDS_THE_VALUE = re.compile(r"(?:\s*\))*[ \t]*(?:[\r\n#+]|if\b|\Z)")


def role_in_python(source: str, start: int, end: int) -> Role:
    """The role of the string or display between two offsets."""
    lead = source[max(0, start - 200) : start]
    if not _ENDS_THE_VALUE.match(source, end):
        return "needed"
    return "optional" if _ADDED.search(lead) else "value" if _ASSIGNED.search(lead) else "needed"


def encode_in_literal(literal: Token, text: str) -> str:
    """Text as it must be written inside a literal."""
    mark = literal.quote[0]
    if "f" in literal.prefix:
        text = text.replace("{", "{{").replace("}", "}}")
    elif HOLE.search(text):
        raise UnwritableError("a value from an f-string would land in a plain string")
    if "r" in literal.prefix:
        if mark in text and len(literal.quote) == 1:
            raise UnwritableError("a raw string cannot hold its own quote")
        return text
    text = text.replace("\\", "\\\\")
    if len(literal.quote) == 3 and not text.endswith(mark):
        return text
    return text.replace(mark, f"\\{mark}").replace("\n", "\\n")


def _encode_template(literal: Token, text: str) -> str:
    if re.search("[{}%]", text):
        raise UnwritableError("the string is a format template")
    return encode_in_literal(literal, text)


def decode_literals(source: str, literals: Sequence[Token]) -> DecodedText:
    has_blanks = any(_TEMPLATE_FIELD.search(literal.text) for literal in literals if "f" not in literal.prefix)
    is_template = has_blanks or _FORMATTED.match(source, literals[-1].end) is not None
    builder = DecodedTextBuilder(source, [])
    for literal in literals:
        encoder = partial(_encode_template if is_template else encode_in_literal, literal)
        is_raw, has_fields = "r" in literal.prefix, "f" in literal.prefix
        field_ends = dict(literal.fields())
        position, end = literal.body
        while position < end:
            character, following = source[position], source[position + 1]
            stop = position + 1
            if character == "\\" and not is_raw and following in _ESCAPES:
                character, stop = _ESCAPES[following], stop + 1
            elif position in field_ends:
                character, stop = "", field_ends[position]
            elif has_fields and character in "{}" and following == character:
                stop += 1
            if character:
                builder.add(character, (position, stop), encoder)
            else:
                builder.add_hole((position, stop), encoder)
            position = stop
    decoded = builder.build()
    decoded.may_lose_quotes = partial(_may_lose_quotes, source, literals)
    decoded.role = role_in_python(source, literals[0].start, literals[-1].end)
    decoded.tidy = partial(_without_empty_literals, source, literals)
    decoded.is_template, decoded.is_split_only = is_template, _SPLIT.match(source, literals[-1].end) is not None
    return decoded


def _may_lose_quotes(source: str, literals: Sequence[Token]) -> bool:
    """Whether the string, or what it is put in, is split at spaces or put between quotes in another string."""
    if not _SPLIT.match(source, literals[-1].end) and is_split_later(source, literals[0].start):
        return True
    lines = list(logical_lines(source))
    start = literals[0].start
    own = next((line for line in lines if line[0] <= start < line[1]), (start, start))
    variable = re.match(r"\s*([\w.]+)(?::[^=]+)? *\+?=", source[own[0] : start])
    name = re.escape(variable[1]) if variable else "(?!)"
    if re.search(rf"(?<![\w.]){name}(?:\.strip\(\))?\.split\(", source):
        return True
    use = re.compile(rf"(?<![\w.]){name}\b")
    for first, last in (line for line in lines if line == own or use.search(source, *line)):
        for token in tokens(source[:last], first):
            openings = _openings(source, token, name) if token.kind == "string" and token not in literals else ()
            if any(text.count("'") % 2 or text.count('"') % 2 or joins_its_words(text.split()) for text in openings):
                return True
    return False


def _openings(source: str, literal: Token, name: str) -> list[str]:
    """What a string has before each place where a variable may be put into it or added to it."""
    body = source[slice(*literal.body)]
    place = _TEMPLATE_FIELD if _FORMATTED.match(source, literal.end) else re.compile(rf"\{{{name}\}}")
    is_added_to = re.compile(r"\s*\+").match(source, literal.end) is not None
    return [body[: match.start()] for match in place.finditer(body)] + [body] * is_added_to


def _without_empty_literals(source: str, literals: Sequence[Token], splices: list[Splice]) -> list[Splice]:
    """Widen deletions to the literals that they empty. One literal always stays, so the expression does too."""
    deleted = merged((splice.start, splice.end) for splice in splices)
    bodies = set(deleted)
    emptied = [literal.body in bodies for literal in literals]
    if all(emptied):
        emptied[0] = False
    for index, literal in enumerate(literals):
        if not emptied[index]:
            continue
        line_start = source.rfind("\n", 0, literal.start) + 1
        rest = re.compile(r"[ \t]*(#[^\r\n]*)?\r?\n").match(source, literal.end)
        if rest and not source[line_start : literal.start].strip() and not source[:line_start].rstrip().endswith("\\"):
            deleted.append((line_start, rest.end()))
        elif not all(emptied[:index]) and "#" not in source[literals[index - 1].end : literal.start]:
            deleted.append((literals[index - 1].end, literal.end))
        elif index + 1 < len(literals) and "#" not in source[literal.end : literals[index + 1].start]:
            deleted.append((literal.start, literals[index + 1].start))
    return [Splice(*span, "") for span in merged(deleted)]
