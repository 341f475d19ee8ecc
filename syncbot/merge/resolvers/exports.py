"""`__all__`, and the names of an import in parentheses."""

import re

from syncbot.merge.resolving.lists import COMMENT, all_match, key_matcher, merge_items, opening_line
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site


def resolve(site: Site) -> Answer | None:
    for opener, item in (
        (r"__all__\b.*=\s*[\[(]", r"""["'](\w+)["']"""),
        (r"\s*from \S+ import \(", r"(?:\w+ as )?(\w+)"),
    ):
        key_of = key_matcher(rf"\s*{item},{COMMENT}")
        if all_match(site, key_of) and site.is_python_code() and re.fullmatch(opener, opening_line(site)):
            return merge_items(site, key_of)
    return None


RESOLVER = Resolver(
    name="exports",
    settles="Both sides edited different names of `__all__`, or of an import in parentheses.",
    resolve=resolve,
    rank=70,
)
