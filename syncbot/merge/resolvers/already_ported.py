"""The fork has taken upstream's change by hand already."""

from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text import lines

_CONTEXT = 2


def resolve(site: Site) -> Answer | None:
    ours, base, theirs = site.block
    # The fork's side is what upstream had after an earlier PR of the range, so all that is left is upstream's own.
    written = sorted(set(ours) - set(base))
    stretch = "".join([*lines.split(site.before)[-_CONTEXT:], *ours, *lines.split(site.after)[:_CONTEXT]])
    for state in site.file.earlier_versions.translated(site.path, written) if written else ():
        is_whole = (site.above or state.startswith(stretch)) and (site.below or state.endswith(stretch))
        if is_whole and f"\n{stretch}" in f"\n{state}":
            return Answer(
                theirs, "fork", "The fork had upstream's text of an earlier pull request, which a later one changed."
            )
    return None


RESOLVER = Resolver(
    name="already-ported",
    settles="The fork's side is what upstream had after an earlier pull request of the range.",
    resolve=resolve,
    rank=50,
)
