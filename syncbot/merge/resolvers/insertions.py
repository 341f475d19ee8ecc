"""Both sides added something at one place. Either the order cannot matter, or only one order keeps both in place."""

import posixpath

from syncbot.merge.resolving.joins import joins
from syncbot.merge.resolving.lists import COMMENT, all_match, key_matcher, merge_items, opening_line
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.merge.resolving.sound_joins import sound_join
from syncbot.text.python.tokens import tokens

_LITERAL = key_matcher(rf"""\s*("[^"\\]*"|'[^'\\]*'|\d+),{COMMENT}""", lambda text: text.strip("\"'"))
_IGNORED = key_matcher(r"([^\s#!].*?)\s*")
"""A pattern with `!` undoes those above it, so its place matters."""


def resolve(site: Site) -> Answer | None:
    candidates = joins(*site.block)
    if len(candidates) < 2:
        return None
    if posixpath.basename(site.path) in (".gitignore", ".dockerignore"):
        return merge_items(site, _IGNORED)
    if _is_in_a_set(site):
        return merge_items(site, _LITERAL)
    # Programs see the keys of YAML and JSON in the order of the file, and some go by it.
    return None if site.language in ("yaml", "json") else sound_join(site, candidates)


def _is_in_a_set(site: Site) -> bool:
    if not all_match(site, _LITERAL) or not site.is_python_code() or not opening_line(site).endswith("{"):
        return False
    return [token.text for token in tokens(site.above) if token.kind != "comment"][-1] in (",", "{")


RESOLVER = Resolver(
    name="insertions",
    settles="Both sides added independent definitions, settings or items at one place, and their order cannot matter.",
    resolve=resolve,
    rank=130,
)
