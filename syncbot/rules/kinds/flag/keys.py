"""The places where a file uses a key of the engine's settings, apart from the mappings that set it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from syncbot.rewrite.arguments.model import Arguments
from syncbot.rewrite.draft import Draft
from syncbot.rules.kinds.flag.index import any_of
from syncbot.text.lines import spans_with
from syncbot.text.python.tokens import CodeMap, arguments_after
from syncbot.text.spans import Span


def key_uses(draft: Draft, parents: Sequence[str]) -> Iterator[Span]:
    """Keys that are read from, tested in or added to something that is named after a parent key."""
    if not any(parent in draft.text for parent in parents):
        return
    spans = {span for parent in parents for span in spans_with(parent, draft.text)}
    made = re.compile(rf"(\w+) = [\w.]+\([^\n]*\b(?:{any_of(parents)})\b")
    made_from = [name for span in spans for name in made.findall(draft.text, *span)]
    holder = any_of({*parents, *made_from})
    access = r"""\[|\.(?:get|pop|setdefault)\(\s*|\."""
    for pattern in (
        rf"""(?<![A-Za-z0-9])(?:{holder})(?:["']\])?(?:{access})["']?(\w+)""",
        rf"""["'](\w+)["'] (?:not )?in [\w.]*(?:\[["'])?(?:{holder})\b""",
    ):
        yield from (match.span(1) for match in re.finditer(pattern, draft.text))


def unread_keys(draft: Draft, parents: Sequence[str], mappings: Sequence[Arguments]) -> Iterator[Span]:
    """Keys that are set under a parent key in a form that no mapping reads, as beside `**more` or with an alias."""
    if not any(parent in draft.text for parent in parents):
        return
    read = {word.start for mapping in mappings for word in mapping.words}
    for span in _keys_under(draft, any_of(parents)):
        if read.isdisjoint((span[0], span[0] - 1)):  # a word starts with its quote
            yield span


def _keys_under(draft: Draft, parents: str) -> Iterator[Span]:
    text = draft.text
    opening = r"""(?:: *[\w.\[\], |]+(?= =))? *(?:\|?=|:) *(?:dict(?=\()|(?=\{))|\.update(?:\((?=\{)|(?=\())"""
    for parent in re.finditer(rf"""(?:{parents})(?:["']\]?)?(?:{opening})""", text):
        for key, mark in pairwise(arguments_after(text, parent.end())):
            if mark.text in (":", "="):
                yield key.body if key.kind == "string" else (key.start, key.end)
    for block in re.finditer(rf"(?m)^([ -]*)(?:{parents}):(?: +&\S+)? *(?:#.*)?\r?\n(?= +\S)", text):
        lines = re.compile(rf"(?: {{{len(block[1]) + 1}}}.*\n?|\s*?\n)*").match(text, block.end())
        assert lines is not None
        indent = len(lines[0]) - len(lines[0].lstrip(" "))
        keys = re.compile(rf"""(?m)^ {{{indent}}}["']?(\w+)["']?:""")
        yield from (key.span(1) for key in keys.finditer(text, *lines.span()))


def is_used_elsewhere(draft: Draft, key: str, parents: Sequence[str], mappings: Sequence[Arguments]) -> bool:
    """Whether something in the file may look for a mapping's key, or its value, as upstream spells it."""
    text = draft.text
    if any(
        text[start:end] == key for start, end in (*key_uses(draft, parents), *unread_keys(draft, parents, mappings))
    ):
        return True
    own = [word for mapping in mappings for word in mapping.words if word.text == key]
    found = re.finditer(rf"(?<![\w-]){re.escape(key)}(?![\w-])", text)
    others = [match for match in found if not any(word.start <= match.start() < word.end for word in own)]
    if draft.language != "python":  # there, a key of this name belongs to another mapping
        return any(not re.match(r"""["']?:""", text[match.end() : match.end() + 2]) for match in others)
    code = CodeMap(text)
    is_spread = re.search(rf"(?:\*\*|= )[\w.]*(?:\[[\"'])?(?:{any_of(parents)})\b(?![.\[])", text) is not None
    for start in (match.start() for match in others):
        token = code.token_at(start)
        if token is None or code.is_code(start):
            if is_spread or re.search(r"\bdict\([^()]*\Z", text[max(0, start - 500) : start]):
                return True
        elif text[start - 1] in "\"'{([$" and not code.is_commentary(token):
            return True
    return False
