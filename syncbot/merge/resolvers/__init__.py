"""Settles the conflicts whose answer is certain. A wrong merge costs far more than a conflict, so each is narrow."""

from collections.abc import Collection

from syncbot.errors import SyncbotError
from syncbot.merge.resolving.resolver import Resolver
from syncbot.system.discovery import modules_of

REMEMBERED = "remembered"
"""Not a module here: it answers for a whole file, from what a person did before."""
BLOCK_RESOLVERS: list[Resolver] = sorted(
    (module.RESOLVER for module in modules_of(__name__)), key=lambda each: each.rank
)
RESOLVERS = (REMEMBERED, *(resolver.name for resolver in BLOCK_RESOLVERS))


def switched_on(without: Collection[str]) -> set[str]:
    for name in without:
        if name not in (*RESOLVERS, "all"):
            raise SyncbotError(f"there is no resolver `{name}`", f"Use `all`, or one of {', '.join(RESOLVERS)}.")
    return set() if "all" in without else set(RESOLVERS) - set(without)
