"""Each side changed statements or keys of its own, which git cannot merge only because they are next to each other."""

from syncbot.merge.resolving.joins import joins
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.merge.resolving.sound_joins import sound_join


def resolve(site: Site) -> Answer | None:
    candidates = joins(*site.block)
    return sound_join(site, candidates) if len(candidates) == 1 else None


RESOLVER = Resolver(
    name="neighbours",
    settles="The sides changed neighbouring statements or keys that share no name, and neither can affect the other.",
    resolve=resolve,
    rank=120,
)
