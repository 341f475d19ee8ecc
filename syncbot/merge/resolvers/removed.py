"""Upstream removed some code or a file, and the fork had only reformatted or translated it."""

import re

from syncbot.merge.resolving.plain_forms import in_one_spelling, without_layout
from syncbot.merge.resolving.resolver import Answer, FileAnswer, Resolver, WholeFile
from syncbot.merge.resolving.site import Site
from syncbot.text import lines
from syncbot.text.language import language_of

_WHY = "The fork had only reformatted or translated what upstream removed."


def resolve(site: Site) -> Answer | None:
    ours, base, theirs = site.block
    # What upstream kept, the fork must have left alone. Its translation of those lines would be undone.
    is_only_removed = all(len(lines.matches(side, theirs)) == len(theirs) for side in (base, ours))
    if not is_only_removed or site.file.is_too_large or not (places := site.places("ours")):
        return None
    mine, old = (in_one_spelling(site.file.rules, site.path, site.language, "".join(side)) for side in (ours, base))
    if set(re.findall(r"\w+", mine)) != set(re.findall(r"\w+", old)):
        return None  # this spares parsing the file
    text = site.file.versions["ours"]
    forms = ([without_layout(site.language, text[:a] + each + text[b:]) for each in (mine, old)] for a, b in places)
    return Answer(theirs, "fork", _WHY) if all(one == other for one, other in forms) else None


def resolve_file(file: WholeFile) -> FileAnswer | None:
    if file.theirs is not None or file.ours is None or file.base is None:
        return None
    language = language_of(file.path, file.ours)
    ours, *olds = (
        without_layout(language, in_one_spelling(file.rules, file.path, language, text))
        for text in (file.ours, file.base, file.untranslated or file.base)
    )
    return FileAnswer(_WHY) if ours in olds else None


RESOLVER = Resolver(
    name="removed",
    settles="Upstream removed some code or a file, which the fork had only reformatted or translated.",
    resolve=resolve,
    resolve_file=resolve_file,
    rank=45,
)
