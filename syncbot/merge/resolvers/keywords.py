"""The keyword arguments of a call. Not a definition's parameters, whose order callers rely on."""

import re

from syncbot.merge.resolving.lists import COMMENT, all_match, key_matcher, merge_items, opening_line
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text.python.tokens import tokens


def resolve(site: Site) -> Answer | None:
    matches = key_matcher(rf"\s*(\w+)=[^=].*,{COMMENT}")

    def key_of(line: str) -> str | None:
        marks = [token.text for token in tokens(line) if token.kind == "mark"]
        flat = "".join(marks)
        while (shorter := re.sub(r"\([,:]*\)|\[[,:]*]|\{[,:]*}", "", flat)) != flat:
            flat = shorter
        return matches(line) if flat == "," else None

    if site.language != "python" or not all_match(site, key_of) or not site.is_python_code():
        return None
    ours, base, theirs = site.block
    if _callers(set(ours) - set(base)) & _callers(set(theirs) - set(base)):
        return None  # one call may change what the other gets, as with `queue.pop()`
    opening = opening_line(site)
    return merge_items(site, key_of) if re.search(r"\w\($", opening) and not re.search(r"\bdef\b", opening) else None


def _callers(written: set[str]) -> set[str]:
    """The objects whose methods these lines call, or on which they call `next`."""
    calls = (match for line in written for match in re.finditer(r"([\w.]+)\.\w+\(|\bnext\(([\w.]+)", line))
    return {match[1] or match[2] for match in calls}


RESOLVER = Resolver(
    name="keywords",
    settles="Both sides edited different keywords of a call that has one on each line.",
    resolve=resolve,
)
