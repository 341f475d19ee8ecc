"""The places where a file uses a key of the engine's settings, apart from the mappings that set it."""

import re
from collections.abc import Iterator, Sequence

from syncbot.rewrite.arguments.model import Arguments
from syncbot.rewrite.draft import Draft
from syncbot.rules.kinds.flag.index import any_of
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span


def key_uses(draft: Draft, parents: Sequence[str]) -> Iterator[Span]:
    """Keys that are read from, tested in or added to something that is named after a parent key."""
    if not any(parent in draft.text for parent in parents):
        return
    holder = any_of(parents)
    access = r"""\[|\.(?:get|pop|setdefault)\(\s*|(?:\.update| *= *dict)\(\s*\{?|\."""
    for pattern in (
        rf"""(?:{holder})(?:["']\])?(?:{access})["']?(\w+)""",
        rf"""["'](\w+)["'] (?:not )?in [\w.]*(?:\[["'])?(?:{holder})\b""",
    ):
        yield from (match.span(1) for match in re.finditer(pattern, draft.text))


def is_used_elsewhere(draft: Draft, key: str, parents: Sequence[str], mappings: Sequence[Arguments]) -> bool:
    """Whether something in the file may look for the key under upstream's name."""
    text = draft.text
    if any(text[start:end] == key for start, end in key_uses(draft, parents)):
        return True
    if draft.language != "python":
        return False
    code = CodeMap(text)
    is_spread = re.search(rf"\*\*[\w.]*(?:\[[\"'])?(?:{any_of(parents)})\b", text) is not None
    keys = [word for mapping in mappings for word in mapping.words[::2] if word.text == key]
    for match in re.finditer(rf"\b{re.escape(key)}\b", text):
        if any(word.start <= match.start() < word.end for word in keys):
            continue
        token = code.token_at(match.start())
        if token is None or code.is_code(match.start()):
            if is_spread:
                return True
        elif text[match.start() - 1] in "\"'{([" and not code.is_commentary(token):
            return True
    return False
