"""One flag on each line: of a shell array, of a continued command, or of adjacent Python strings."""

from collections.abc import Sequence

from syncbot.merge.resolving.lists import COMMENT, key_matcher, merge_items
from syncbot.merge.resolving.resolver import Resolver
from syncbot.merge.resolving.site import Site

_SHELL_VALUE = r"""(?:[ =]+(?:[^\s'"\\;&|()#-][^\s'"\\;&|()]*|'[^']*'|"[^"]*"|\$\([^()]*\)))*"""


def resolve(site: Site) -> Sequence[str] | None:
    if site.language == "python":
        return merge_items(site, key_matcher(rf"""\s*f?"(--\w[\w-]*)(?: (?:(?! --)[^"\\]|\\.)*)? "{COMMENT}"""))
    in_array = key_matcher(rf"\s*(--\w[\w-]*){_SHELL_VALUE}{COMMENT}")
    if site.above.endswith(("\\\n", "\\\r\n")):
        return merge_items(site, key_matcher(rf"\s*(--\w[\w-]*){_SHELL_VALUE} +\\\r?\n"))
    return merge_items(site, in_array)


RESOLVER = Resolver(
    name="flag-list", settles="Both sides edited different flags of a list that has one on each line.", resolve=resolve
)
