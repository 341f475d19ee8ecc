"""Finds licences, notices and authors. A word swap there would falsify them."""

import re
from collections.abc import Callable, Iterable, Iterator
from string import ascii_lowercase, ascii_uppercase

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.text.language import COMMENT_LINE, is_prose
from syncbot.text.lines import spans_with
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span

_FILE = (
    r"(?i)(?:^|/)(?:(?:[\w.-]+[-_.])?(?:(?:un)?licen[sc]es?|copying|copyright|notices?|third[-_]?party\w*notices?)"
    r"(?:[-_.][\w.-]+)?|(?:authors|contributors|maintainers|credits|thanks|patents|trademarks?|legal|citation)"
    r"(?:\.\w+)?|\.mailmap|\.zenodo\.json|licen[sc]es/.*)$"
)
_PROGRAM = r"(?i)\.(?:c|cc|cpp|cs|cmake|css|go|h|hpp|java|[jt]sx?|kt|php|pl|proto|rb|rs|sql|swift|vue)$"
_WORDS: tuple[str, ...] = ("copyright", "©", "(c)", "licen", "trademark", "™", "®", "rights", "software", "warrant")
_WORDS += ("neither the name", "file is part of", "spdx-", "&copy;", "版权", "商标")
_PHRASE = (
    r"(?i)copyright(?:ed)?:?[ \t]+(?![=+])[\w(©]|©|&copy;|\(c\) ?\d{4}|^\W*?\(c\) (?-i:[A-Z])"
    r"|spdx-|all rights reserved|版权所有|商标|™|®"
    r"|\blicen[sc](?:ed (?:to|under|by|from|as)|es this|e agreement)"
    r"|\bunder (?:the |an? )?(?:[\w.-]{1,20} ){0,5}licen[sc]e"
    r"|\b(?:public|mit|bsd|apache|[al]?gpl)[- ]licen[sc]e|\btrademarks?(?: [a-z]|\.(?!\w))|is free software"
    r"|software is provided|without (?:any )?warrant|neither the name|this file is part of"
)
_ROLE = (
    r"(?i)(?<![a-z])(?:(?:module|code|section)?authors?|maintainers?|contributors|credits|copyright|licen[sc]e)"
    r"""(?:[-_](?:email|name))?(?:__)?["']?[ \t]*+(?:::|[:=])[ \t]*+"""
    r"|@author |^MAINTAINER |\b(?:signed-off|co-authored|written|authored|maintained|contributed)[- ]by:? "
)
_ROLE_WORDS = ("author", "maintain", "contribut", "credits", "copyright", "licen", "signed-off", "written by")
_QUOTED_VALUE = r"""[fru]?(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+')|\[[^\]]{0,2000}+\]|\{[^}]{0,2000}+\}"""
_YAML_BLOCK = r"(?:\r?\n(?:[ \t]++|(?=- ))[^\n]{0,300}+){1,40}"
_WRAPPED_PROSE = r"[ \t]*+(?![-*+|>#<]|\[?!\[|\d+\. |```|\"\"\"|''')\S"
_FIRST_LINE = r"(?i)\W*+(?:copyright\b|spdx-)"
_LAST_LINE = r"[.!>]\s*+\Z|SPDX-|(?:Copyright|©)(?!.*(?:\d|,|&|\b(?:and|[Tt]he|of|by))\s*+\Z)"
_CONTINUATION = r"\W*+(?:and|or|under|is|as|(?:19|20)\d\d)\b"
_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_LONGEST_SENTENCE = 8
_REACH = 300


def is_legal_file(draft: Draft) -> bool:
    """`license.py` and `notice.js` are programs."""
    is_program = compiled(_PROGRAM).search(draft.path)
    is_document = draft.language in ("text", "markdown", "rst") or draft.path.endswith(".zenodo.json")
    return is_document and not is_program and compiled(_FILE).search(draft.path) is not None


def is_in_source_code(draft: Draft, position: int) -> bool:
    """In a program of a language that syncbot does not read, outside its comments and strings."""
    before = draft.text[draft.line_span(position)[0] : position]
    is_text = is_comment(draft, position) or "//" in before or any(before.count(quote) % 2 for quote in "\"'`")
    return not is_text and compiled(_PROGRAM).search(draft.path) is not None


def is_comment(draft: Draft, position: int) -> bool:
    return COMMENT_LINE.match(draft.text, *draft.line_span(position)) is not None


def legal_spans(draft: Draft, code_map: Callable[[], CodeMap]) -> Iterator[Span]:
    """The notices of a file, and the values that name its authors."""
    reached = 0
    for match in _matches(draft, _WORDS, _PHRASE):
        if match.end() > reached:
            start, reached = _sentence(draft, match.start())
            if draft.language == "python":
                token = code_map().token_at(match.start())
                if token is None or token.kind == "string":
                    start, reached = (max(start, token.start), min(reached, token.end)) if token else match.span()
            yield start, reached
    for match in _matches(draft, _ROLE_WORDS, _ROLE):
        if value := _value(draft, match):
            yield value.span()
        elif is_comment(draft, match.start()) or not _is_program(draft, match.start(), code_map):
            yield match.end(), draft.line_span(match.end())[1]


def ascii_lower(text: str) -> str:
    """Unlike `lower`, it moves no offset."""
    return text.lower() if text.isascii() else text.translate(_ASCII_LOWER)


def _matches(draft: Draft, words: Iterable[str], pattern: str) -> Iterator[re.Match[str]]:
    """The pattern is slow, so it reads only the lines that have one of the words."""
    lowered = draft.folded if len(draft.folded) == len(draft.text) else ascii_lower(draft.text)
    for line in sorted({line for word in words for line in spans_with(word, lowered)}):
        yield from compiled(pattern).finditer(draft.text, *line)


def _value(draft: Draft, key: re.Match[str]) -> re.Match[str] | None:
    if draft.language == "yaml" and draft.line_span(key.start())[0] == key.start():
        return compiled(f"{_QUOTED_VALUE}|{_YAML_BLOCK}").match(draft.text, key.end())
    return compiled(_QUOTED_VALUE).match(draft.text, key.end())


def _is_program(draft: Draft, position: int, code_map: Callable[[], CodeMap]) -> bool:
    if draft.language == "python":
        return code_map().is_code(position) or code_map().is_in_short_string(position)
    return compiled(_PROGRAM).search(draft.path) is not None


def _sentence(draft: Draft, position: int) -> Span:
    """A notice may be wrapped over several lines of a comment or of prose. In code it ends with its string or line."""
    text, (start, end) = draft.text, draft.line_span(position)
    if is_comment(draft, position) and draft.language != "markdown":
        goes_on = COMMENT_LINE
    elif text.count('"', start, position) % 2 and not text.startswith('"""', start):
        closing = text.find('"', position, end)
        return text.rfind('"', start, position), end if closing < 0 else closing
    elif draft.language == "python" or is_prose(draft.path, draft.language):
        goes_on = compiled(_WRAPPED_PROSE)
    else:
        return max(start, position - _REACH), min(end, position + _REACH)

    def is_wrapped(upper: Span, lower: Span) -> bool:
        is_open = not compiled(_LAST_LINE).search(text, *upper) or compiled(_CONTINUATION).match(text, *lower)
        return bool(is_open and goes_on.match(text, *upper) and goes_on.match(text, *lower))

    first = last = start, end
    for _ in range(_LONGEST_SENTENCE):
        if first[0] > 0 and not compiled(_FIRST_LINE).match(text, *first):
            first = above if is_wrapped(above := draft.line_span(first[0] - 1), first) else first
        if last[1] < len(text):
            last = below if is_wrapped(last, below := draft.line_span(last[1] + 1)) else last
    return first[0], last[1]
