"""What a resolver is. Each module under `resolvers/` has one, as `RESOLVER`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from syncbot.merge.resolving.site import Site


class Resolver(NamedTuple):
    name: str
    """In reports, and for `--without`."""
    settles: str
    """A sentence for the reference."""
    resolve: Callable[[Site], Sequence[str] | None]
    """Returns the lines that take a block's place, or None."""
    rank: int = 100
    """The lowest is asked first. Those that take one side whole come before those that join the two."""
