"""Lists with one item on each line, where the two sides edited different items."""

import re
from collections.abc import Callable, Sequence

from syncbot import lines
from syncbot.merge.resolvers.keyed import ClashError, merge_order, merge_value, merge_values
from syncbot.merge.resolvers.site import Site
from syncbot.translate.python_tokens import tokens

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


def _merge(site: Site, key_of: KeyOf) -> str | None:
    before, after = lines.split(site.before), lines.split(site.after)
    try:
        ours, base, theirs = (_items(side, key_of) for side in site.block)
        if len({len(line) - len(line.lstrip()) for side in site.block for line in side}) > 1:
            return None  # a nested item depends on the one above it
        if base.keys() - ours.keys() - theirs.keys() and (ours.keys() | theirs.keys()) - base.keys():
            return None  # both took an item out, and what one put in may be its new form
        order = merge_order(list(ours), list(base), list(theirs))
        for side, indexes in ((before, range(len(before))[::-1]), (after, range(len(after)))):
            for index in indexes:
                if (key := key_of(side[index])) is None:
                    break
                side[index] = _follow_move(side[index], key, ours, base, theirs)
        merged = merge_values(ours, base, theirs)
    except ClashError:
        return None
    return "".join([*before, *(merged[key] for key in order if key in merged), *after])


def _follow_move(line: str, key: str, ours: dict[str, str], base: dict[str, str], theirs: dict[str, str]) -> str:
    """An item beside the block that is also in it was moved there by one side. It takes the other side's change."""
    inside = [side.pop(key) for side in (ours, theirs) if key in side]
    old = base.pop(key, None)
    if len(inside) == 2 or (old is not None and not inside):
        raise ClashError
    return merge_value(line, old, inside[0]) or line if inside else line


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


def exports(site: Site) -> str | None:
    """`__all__`, and the names of an import in parentheses."""
    for opener, item in (
        (r"__all__\b.*=\s*[\[(]", r"""["'](\w+)["']"""),
        (r"\s*from \S+ import \(", r"(?:\w+ as )?(\w+)"),
    ):
        key_of = _matcher(rf"\s*{item},{_COMMENT}")
        if site.language == "python" and _all_match(site, key_of) and re.fullmatch(opener, _opening_line(site)):
            return _merge(site, key_of)
    return None


def keywords(site: Site) -> str | None:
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


def requirements(site: Site) -> str | None:
    if not re.search(r"(^|/)[^/]*(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$", site.path):
        return None
    pattern = r"([A-Za-z0-9][\w.-]*)(?:[\[\s<>=!~;@][^\\\n]*)?\s*"
    return _merge(site, _matcher(pattern, lambda name: re.sub(r"[-_.]+", "-", name).lower()))


def contents(site: Site) -> str | None:
    """A Sphinx table of contents, or a Markdown list of links."""
    if site.language != "prose":
        return None
    if re.search(r"(?:\.\. toctree::|```\{toctree\})\s*\n(?:(?:[ \t:].*)?\r?\n)*\Z", site.above[-4000:]):
        return _merge(site, _matcher(r"\s*(?:[^<\n]*<)?([^\s:<>]+)>?\s*"))
    return _merge(site, _matcher(r"\s*[-*] \[[^\]]*\]\(([^)\s]+)\)\s*"))


def flags(site: Site) -> str | None:
    """One flag on each line: of a shell array, of a continued command, or of adjacent Python strings."""
    if site.language == "python":
        return _merge(site, _matcher(rf"""\s*f?"(--\w[\w-]*)(?: (?:(?! --)[^"\\]|\\.)*)? "{_COMMENT}"""))
    in_array = _matcher(rf"\s*(--\w[\w-]*){_SHELL_VALUE}{_COMMENT}")
    if site.above.endswith(("\\\n", "\\\r\n")):
        return _merge(site, _matcher(rf"\s*(--\w[\w-]*){_SHELL_VALUE} +\\\r?\n"))
    return _merge(site, in_array)
