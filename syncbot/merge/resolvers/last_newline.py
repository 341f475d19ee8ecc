"""One side changed only how the file ends: its last newline, or blank lines at its end."""

import re
from collections.abc import Sequence

from syncbot.merge.resolving.resolver import Answer, FileAnswer, Resolver, WholeFile
from syncbot.merge.resolving.site import Site

_KEEPS_BLANK_LINES = re.compile(r"[|>]\d?\+")
"""The head of such a block of YAML."""


def _trimmed(side: Sequence[str]) -> str:
    return re.sub(r"(?:\A|(?<=\n))\s*\Z", "", "".join(side))


def resolve(site: Site) -> Answer | None:
    if site.index != len(site.file.segments) - 2 or site.after or site.language == "patch":
        return None
    if site.language == "yaml" and any(map(_KEEPS_BLANK_LINES.search, site.file.versions.values())):
        return None
    ours, base, theirs = map(_trimmed, site.block)
    if ours in (base, theirs):
        return Answer(site.block.theirs)
    return Answer(site.block.ours) if theirs == base else None


def resolve_file(file: WholeFile) -> FileAnswer | None:
    """Both sides added the file."""
    if file.base is not None or file.ours is None or file.theirs is None:
        return None
    is_the_same = any(
        longer in (f"{shorter}\n", f"{shorter}\r\n") and not shorter.endswith("\n")
        for longer, shorter in ((file.ours, file.theirs), (file.theirs, file.ours))
    )
    return FileAnswer("The fork's file differed from upstream's only in its last newline.") if is_the_same else None


RESOLVER = Resolver(
    name="last-newline",
    settles="One side changed only the file's last newline, or the blank lines at its end.",
    resolve=resolve,
    resolve_file=resolve_file,
    rank=5,
)
