"""A file of requirements, one package on each line."""

import re
from collections.abc import Sequence

from syncbot.merge.resolving.lists import key_matcher, merge_items
from syncbot.merge.resolving.resolver import Resolver
from syncbot.merge.resolving.site import Site


def resolve(site: Site) -> Sequence[str] | None:
    if not re.search(r"(^|/)[^/]*(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$", site.path):
        return None
    pattern = r"([A-Za-z0-9][\w.-]*)(?:[\[\s<>=!~;@][^\\\n]*)?\s*"
    return merge_items(site, key_matcher(pattern, lambda name: re.sub(r"[-_.]+", "-", name).lower()))


RESOLVER = Resolver(
    name="requirements",
    settles="Both sides edited different packages of a requirements file.",
    resolve=resolve,
    rank=80,
)
