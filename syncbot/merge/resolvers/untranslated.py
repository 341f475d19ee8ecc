"""The fork's lines differ only in which names are translated, and upstream only removed some of them."""

from syncbot.merge.resolving.plain_forms import renamed
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text import lines


def resolve(site: Site) -> Answer | None:
    ours, base, theirs = site.block
    if len(ours) != len(base) or len(theirs) >= len(base):
        return None
    kept = lines.matches(base, theirs)
    texts = (renamed(site.file.rules, site.path, site.language, "".join(side)) for side in (ours, base))
    if len(kept) < len(theirs) or len(set(texts)) > 1:
        return None
    return Answer(
        [ours[index] for index in kept], "fork", "The fork only differed in names, on lines that upstream removed."
    )


RESOLVER = Resolver(
    name="untranslated",
    settles="The fork's lines differ only in which names are translated, and upstream only removed some of them.",
    resolve=resolve,
    rank=40,
)
