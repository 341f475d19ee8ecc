"""The family's prefix by itself, where code picks names by it. Swapping it is not always enough."""

import re
from collections.abc import Iterator

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.rules.kinds.flag import snake
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.text.language import is_prose
from syncbot.text.spans import Span

# A slice in Python or the shell, or the columns of `cut`.
_FIXED_LENGTH = r"\[ *(\d+) *:|\[ *0? *: *(\d+) *\]|\$\{\w+:(?:0:)?(\d+)|cut(?<!\wcut) -c ?(\d+)"
# A whole string, or the start of a shell pattern.
_PREFIX = r"""(?<=["']){0}(?=["'])|(?<![\w-]){0}(?=["']?\*)"""


def doubtful_prefixes(draft: Draft, family: FlagFamilyRule) -> Iterator[tuple[Span, str]]:
    text, word = draft.text, snake(family.source).rstrip("_")
    if is_prose(draft.path, draft.language) or word not in draft.folded:
        return
    upper = re.escape(word.upper())
    cuts = [(int(match[match.lastindex or 0]), match) for match in compiled(_FIXED_LENGTH).finditer(text)]
    prefixes = _PREFIX.format(rf"(?:--)?(?:{re.escape(word)}|{upper})(?:[_-][A-Za-z0-9]+)*[_-]?")
    for prefix in compiled(prefixes).finditer(text) if cuts and len(family.source) != len(family.to) else ():
        spans = [cut.span() for length, cut in cuts if length - len(prefix[0]) in (0, 1)]
        for span in [prefix.span(), *spans] if spans and draft.is_free(*prefix.span()) else ():
            yield span, f"the file cuts text at the length of `{prefix[0]}`, and the new prefix has another"
    for match in compiled(rf"""{upper}(?:(?<!\w{upper})_(?!\w)|(?<=startswith\(["']{upper})\w*)""").finditer(text):
        if draft.is_free(*match.span()):
            yield match.span(), "variables are picked by this prefix, but some of them keep upstream's name"
