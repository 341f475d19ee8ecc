"""What a resolver is. Each module under `resolvers/` has one, as `RESOLVER`."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from syncbot.merge.resolving.site import Site


class Answer(NamedTuple):
    lines: Sequence[str]
    """What takes the block's place."""
    overrules: Literal["fork", "upstream"] | None = None
    """The side whose changes in the block it may drop. They are then listed. Any other loss refuses the answer."""
    why: str = ""


class Resolver(NamedTuple):
    name: str
    """In reports, and for `--without`."""
    settles: str
    """A sentence for the reference."""
    resolve: Callable[[Site], Answer | None]
    rank: int = 100
    """The lowest is asked first. Those that take one side whole come before those that join the two."""
