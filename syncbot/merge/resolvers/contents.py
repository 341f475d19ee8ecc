"""A Sphinx table of contents, or a Markdown list of links."""

import re

from syncbot.merge.resolving.lists import key_matcher, merge_items
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text.language import FREE_TEXT


def resolve(site: Site) -> Answer | None:
    if site.language not in FREE_TEXT:
        return None
    if re.search(r"(?:\.\. toctree::|```\{toctree\})\s*\n(?:(?:[ \t:].*)?\r?\n)*\Z", site.above[-4000:]):
        return merge_items(site, key_matcher(r"\s*(?:[^<\n]*<)?([^\s:<>]+)>?\s*"))
    return merge_items(site, key_matcher(r"\s*[-*] \[[^\]]*\]\(([^)\s]+)\)\s*"))


RESOLVER = Resolver(
    name="contents", settles="Both sides edited different entries of a table of contents.", resolve=resolve, rank=90
)
