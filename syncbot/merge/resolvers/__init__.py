"""Settles the conflicts whose answer is certain. A wrong merge costs far more than a conflict, so each is narrow."""

from collections.abc import Callable, Collection, Sequence

from syncbot.errors import SyncbotError
from syncbot.merge.resolvers import containment, formatting, imports, lists, ported
from syncbot.merge.resolvers.site import Site

FORMATTING = "formatting"
REMEMBERED = "remembered"

# Each returns the lines that take a block's place, or None.
BLOCK_RESOLVERS: dict[str, Callable[[Site], Sequence[str] | None]] = {
    "same-change": containment.resolve,
    FORMATTING: formatting.resolve,
    "spelling": formatting.resolve_spelling,
    "untranslated": formatting.resolve_untranslated,
    "already-ported": ported.resolve,
    "imports": imports.resolve,
    "exports": lists.exports,
    "requirements": lists.requirements,
    "contents": lists.contents,
    "flag-list": lists.flags,
    "keywords": lists.keywords,
}
RESOLVERS = (REMEMBERED, *BLOCK_RESOLVERS)


def switched_on(without: Collection[str]) -> set[str]:
    for name in without:
        if name not in (*RESOLVERS, "all"):
            raise SyncbotError(f"there is no resolver `{name}`", f"Use `all`, or one of {', '.join(RESOLVERS)}.")
    return set() if "all" in without else set(RESOLVERS) - set(without)
