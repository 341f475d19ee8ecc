"""Picks the join of a block's two sides that can be shown right in the file's language, if there is one."""

from collections.abc import Callable, Sequence

from syncbot.merge.resolving.commentary import is_directive
from syncbot.merge.resolving.data_joins import is_sound_data
from syncbot.merge.resolving.joins import written
from syncbot.merge.resolving.python_joins import is_sound_python
from syncbot.merge.resolving.resolver import Answer
from syncbot.merge.resolving.shell_joins import is_sound_shell
from syncbot.merge.resolving.site import Site
from syncbot.text import lines
from syncbot.text.language import Language

_IS_SOUND: dict[Language, Callable[[Site, Sequence[str]], bool]] = {
    "python": is_sound_python,
    "shell": is_sound_shell,
    "yaml": is_sound_data,
    "toml": is_sound_data,
    "json": is_sound_data,
}


def sound_join(site: Site, candidates: Sequence[Sequence[str]]) -> Answer | None:
    if not candidates or site.language not in _IS_SOUND or site.file.is_too_large:
        return None
    around = [*lines.split(site.before)[-1:], *(line for side in site.block for line in side)]
    if any(map(is_directive, filter(lambda line: line.lstrip().startswith("#") and line[:2] != "#!", around))):
        return None  # it is about the lines below it, and those would be others
    ours, base, theirs = site.block
    mine, others = ({line.strip() for line in written(base, side)} - {""} for side in (ours, theirs))
    if mine and others and (mine <= others or others <= mine):
        return None  # it may be one change, which the sides put in different places
    if not site.above and (
        first := next((side[0] for side in (ours, theirs) if side[:1] and side[0][:2] == "#!"), None)
    ):
        candidates = [each for each in candidates if each and each[0] == first]
    return next((Answer(each) for each in candidates if _IS_SOUND[site.language](site, each)), None)
