"""The fork's lines differ only in which names are translated, and upstream only removed some of them."""

from collections.abc import Sequence

from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.rewrite.draft import Draft
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.text import lines


def resolve(site: Site) -> Answer | None:
    ours, base, theirs = site.block
    if len(ours) != len(base) or len(theirs) >= len(base):
        return None
    kept = lines.matches(base, theirs)
    if len(kept) < len(theirs) or _renamed(site, ours) != _renamed(site, base):
        return None
    return Answer(
        [ours[index] for index in kept], "fork", "The fork only differed in names, on lines that upstream removed."
    )


def _renamed(site: Site, text_lines: Sequence[str]) -> str:
    draft = Draft(site.path, "".join(text_lines), site.language)
    Names([rule.unguarded() for rule in site.file.rules.of(NameRule)]).apply(draft)
    return draft.text


RESOLVER = Resolver(
    name="untranslated",
    settles="The fork's lines differ only in which names are translated, and upstream only removed some of them.",
    resolve=resolve,
    rank=40,
)
