"""Shows that two sides' edits of a script only set different variables, each on a line of its own."""

import re
from collections.abc import Sequence

from syncbot.merge.resolving.joins import touched
from syncbot.merge.resolving.ranges import bound_one_range
from syncbot.merge.resolving.site import Site
from syncbot.text.shell.scripts import without_comments
from syncbot.text.shell.words import Lexer

_PLAIN = r"[\w./:,@%+=-]"
_VARIABLE = rf"\$[A-Za-z_]\w*+|\$\{{\w+(?::?-{_PLAIN}*+)?\}}"
_SETS = re.compile(
    rf"""\s*(?:export )?([A-Za-z_]\w*)=(?:{_PLAIN}|{_VARIABLE}|'[^'\n]*+'|"(?:[^"$`\\\n]|{_VARIABLE})*+")*+"""
    r"(?:[ \t]+#.*)?\s*"
)
"""The value runs no command and sets nothing."""
_SPECIAL = frozenset({"IFS", "RANDOM", "SECONDS", "LINENO", "PIPESTATUS", "_"})


def is_sound_shell(site: Site, joined: Sequence[str]) -> bool:
    ours, base, theirs = site.block
    if not all(_SETS.fullmatch(line) or line.strip()[:1] in ("", "#") for side in site.block for line in side):
        return False
    mine, others = (
        [each for line in touched(base, side) if (each := _SETS.fullmatch(line))] for side in (ours, theirs)
    )
    for some, rest in ((mine, others), (others, mine)):
        words = {word for each in rest for word in re.findall(r"\w+", each[0])}
        if not some or words & _SPECIAL or any(each[1] in words for each in some):
            return False
    return not bound_one_range(*([each[1] for each in some] for some in (mine, others))) and _starts_a_command(site)


def _starts_a_command(site: Site) -> bool:
    """Not in a string, an array or a here-document, nor after `&&` or a backslash."""
    text = site.file_with(["X=1\n"])
    if without_comments(site.above).rstrip().endswith(("&", "|", "\\", "!")):
        return False
    firsts = (each.words[0][0][0] for each in Lexer(text, 0, len(text)).statements if each.words and not each.is_array)
    return site.start in firsts
