"""Lists with one item on each line, where the two sides edited different items."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from syncbot.merge.resolvers.keyed import ClashError, merge_order, merge_values
from syncbot.merge.resolvers.site import Site
from syncbot.text import lines
from syncbot.text.language import FREE_TEXT
from syncbot.text.python.tokens import tokens

KeyOf = Callable[[str], str | None]

_COMMENT = r"(?:\s+#.*)?\s*"
_SHELL_VALUE = r"""(?:[ =]+(?:[^\s'"\\;&|()#-][^\s'"\\;&|()]*|'[^']*'|"[^"]*"|\$\([^()]*\)))*"""


def _matcher(pattern: str, normalise: Callable[[str], str] = str) -> KeyOf:
    return lambda line: normalise(match[1]) if (match := re.fullmatch(pattern, line)) else None


def _items(text_lines: Sequence[str], key_of: KeyOf) -> dict[str, str]:
    items = {key: line for line in text_lines if (key := key_of(line)) is not None}
    if len(items) != len(text_lines):  # something else is among them, or a key is there twice
        raise ClashError
    return items


def _neighbours(site: Site, key_of: KeyOf) -> set[str | None]:
    """The keys of the same list on both sides of the block, past blank lines and comments."""
    sides = (reversed(lines.split(site.above)), lines.split(site.below))
    items = ((line for line in side if line.strip()[:1] not in ("", "#")) for side in sides)
    return {key for side in items for key in takewhile(bool, map(key_of, side))}


def _merge(site: Site, key_of: KeyOf) -> Sequence[str] | None:
    try:
        ours, base, theirs = (_items(side, key_of) for side in site.block)
        order = merge_order(list(ours), list(base), list(theirs))
        merged = merge_values(ours, base, theirs)
    except ClashError:
        return None
    if len({len(line) - len(line.lstrip()) for side in site.block for line in side}) > 1:
        return None  # a nested item depends on the one above it
    if base.keys() - ours.keys() - theirs.keys() and (ours.keys() | theirs.keys()) - base.keys():
        return None  # both took an item out, and what one put in may be its new form
    if _neighbours(site, key_of) & {*ours, *base, *theirs}:
        return None  # one side moved an item, or both added it in different places
    return [merged[key] for key in order if key in merged]


def _opening_line(site: Site) -> str:
    """The text before the innermost Python bracket that is open at the block, up to that bracket."""
    opened: list[int] = []
    for token in tokens(site.above):
        if token.kind == "mark" and token.text in "([{":
            opened.append(token.end)
        elif token.kind == "mark" and token.text in ")]}" and opened:
            opened.pop()
    return site.above[site.above.rfind("\n", 0, opened[-1]) + 1 : opened[-1]] if opened else ""


def _all_match(site: Site, key_of: KeyOf) -> bool:
    return all(key_of(line) is not None for side in site.block for line in side)


def exports(site: Site) -> Sequence[str] | None:
    """`__all__`, and the names of an import in parentheses."""
    for opener, item in (
        (r"__all__\b.*=\s*[\[(]", r"""["'](\w+)["']"""),
        (r"\s*from \S+ import \(", r"(?:\w+ as )?(\w+)"),
    ):
        key_of = _matcher(rf"\s*{item},{_COMMENT}")
        if site.language == "python" and _all_match(site, key_of) and re.fullmatch(opener, _opening_line(site)):
            return _merge(site, key_of)
    return None


def keywords(site: Site) -> Sequence[str] | None:
    """The keyword arguments of a call. Not a definition's parameters, whose order callers rely on."""
    matches = _matcher(rf"\s*(\w+)=[^=].*,{_COMMENT}")

    def key_of(line: str) -> str | None:
        marks = [token.text for token in tokens(line) if token.kind == "mark"]
        flat = "".join(marks)
        while (shorter := re.sub(r"\([,:]*\)|\[[,:]*]|\{[,:]*}", "", flat)) != flat:
            flat = shorter
        return matches(line) if flat == "," else None

    if site.language != "python" or not _all_match(site, key_of):
        return None
    opening = _opening_line(site)
    return _merge(site, key_of) if re.search(r"\w\($", opening) and not re.search(r"\bdef\b", opening) else None


def requirements(site: Site) -> Sequence[str] | None:
    if not re.search(r"(^|/)[^/]*(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$", site.path):
        return None
    pattern = r"([A-Za-z0-9][\w.-]*)(?:[\[\s<>=!~;@][^\\\n]*)?\s*"
    return _merge(site, _matcher(pattern, lambda name: re.sub(r"[-_.]+", "-", name).lower()))


def contents(site: Site) -> Sequence[str] | None:
    """A Sphinx table of contents, or a Markdown list of links."""
    if site.language not in FREE_TEXT:
        return None
    if re.search(r"(?:\.\. toctree::|```\{toctree\})\s*\n(?:(?:[ \t:].*)?\r?\n)*\Z", site.above[-4000:]):
        return _merge(site, _matcher(r"\s*(?:[^<\n]*<)?([^\s:<>]+)>?\s*"))
    return _merge(site, _matcher(r"\s*[-*] \[[^\]]*\]\(([^)\s]+)\)\s*"))


def flags(site: Site) -> Sequence[str] | None:
    """One flag on each line: of a shell array, of a continued command, or of adjacent Python strings."""
    if site.language == "python":
        return _merge(site, _matcher(rf"""\s*f?"(--\w[\w-]*)(?: (?:(?! --)[^"\\]|\\.)*)? "{_COMMENT}"""))
    in_array = _matcher(rf"\s*(--\w[\w-]*){_SHELL_VALUE}{_COMMENT}")
    if site.above.endswith(("\\\n", "\\\r\n")):
        return _merge(site, _matcher(rf"\s*(--\w[\w-]*){_SHELL_VALUE} +\\\r?\n"))
    return _merge(site, in_array)
