"""One side changed only the layout. The other side's change stands."""

import re
from collections.abc import Sequence

from syncbot.merge.resolving.resolver import Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text.python.parsing import is_same_code


def skeleton(text_lines: Sequence[str]) -> str:
    """The text without anything that a Python formatter adds or removes."""
    return re.sub(r"""[\s,()\\"']""", "", "".join(text_lines))


def _is_same(site: Site, one: Sequence[str], other: Sequence[str]) -> bool:
    if site.language != "python":  # blank lines and indentation can mean something; a space after a backslash does
        return not any(re.search(r"\\\s*$", line) for line in (*one, *other)) and _trimmed(one) == _trimmed(other)
    return skeleton(one) == skeleton(other) and bool(is_same_code(site.file_with(one), site.file_with(other)))


def _trimmed(text_lines: Sequence[str]) -> list[str]:
    return [re.sub(r"[ \t]+(?=\r?$)", "", line) for line in text_lines]


def resolve(site: Site) -> Sequence[str] | None:
    ours, base, theirs = site.block
    if _is_same(site, theirs, base) or _is_same(site, theirs, ours):
        return ours
    return theirs if _is_same(site, ours, base) else None


RESOLVER = Resolver(
    name="formatting",
    settles="One side changed only the layout: the same syntax tree for Python, trailing spaces elsewhere.",
    resolve=resolve,
    rank=20,
)
