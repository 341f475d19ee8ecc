"""The items of a bullet list or the rows of a table in Markdown, each on one line. They have no order to get wrong."""

import re

from syncbot.merge.resolving.joins import are_alike, joins, written
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text import lines
from syncbot.text.markdown import fences

_BULLET = re.compile(r" *[-*+] +(?=[^\s*-]|\*\*\w)")
_ROW = re.compile(r" *\|.*\w.*\|\s*")
_RULE_OF_A_TABLE = re.compile(r"(?m)^ *\|[ :|-]+\|[ \t]*\r?\n(?: *\|.*\n)*\Z")
_LINK = re.compile(r"\]\(([^)\s]+)\)")
_LEAD = re.compile(r"[\s|*+-]*+([^:|：]+)[:|：]")  # noqa: RUF001
"""What an item is about: its first cell, or what is before its colon."""


def resolve(site: Site) -> Answer | None:
    ours, base, theirs = site.block
    if site.language != "markdown" or site.file.is_too_large or not (_is_in_a_list(site) or _is_in_a_table(site)):
        return None
    if site.above.rfind("<!--") > site.above.rfind("-->") or _is_verbatim(site):
        return None
    mine, others = written(base, ours), written(base, theirs)
    candidates = joins(*site.block)
    if not candidates or _topics(mine) & _topics(others) or _may_repeat(site, mine, others):
        return None
    return Answer(next((each for each in candidates if _is_sorted(each)), candidates[0]))


def _is_sorted(items: list[str]) -> bool:
    keys = [re.findall(r"\w+", item.lower()) for item in items]
    return keys == sorted(keys)


def _is_in_a_list(site: Site) -> bool:
    """All lines are items of one level, and the line below neither continues the last nor is nested in it."""
    bullets = {match and match[0] for side in site.block for match in map(_BULLET.match, side)}
    if len(bullets) != 1 or not (bullet := bullets.pop()):
        return False
    below = lines.split(site.below)
    following = next((line for line in below if line.strip()), "")
    is_nested = len(following) - len(following.lstrip()) > len(bullet) - len(bullet.lstrip())
    return not is_nested and (not following or following != below[0] or _BULLET.match(following) is not None)


def _is_in_a_table(site: Site) -> bool:
    """Below the table's head, and with as many cells as that has in every row."""
    rows = [line for side in site.block for line in side]
    if not all(map(_ROW.fullmatch, rows)) or not (rule := _RULE_OF_A_TABLE.search(site.above)):
        return False
    is_numbered = any(re.match(r" *\| *\d+\.? *\|", row) for row in rows)
    return not is_numbered and {row.count("|") for row in rows} == {rule[0].partition("\n")[0].count("|")}


def _is_verbatim(site: Site) -> bool:
    """In a fence or the front matter, the lines may be YAML or a diff."""
    is_front_matter = site.above.startswith("---") and "\n---" not in site.above
    return is_front_matter or any(each.body[0] <= site.start <= each.body[1] for each in fences(site.file.text))


def _topics(items: list[str]) -> set[str]:
    leads = (match[1].strip("`* ").lower() for item in items if (match := _LEAD.match(_LINK.sub("]", item))))
    return {*leads, *(target for item in items for target in _LINK.findall(item))}


def _may_repeat(site: Site, mine: list[str], others: list[str]) -> bool:
    """Whether each side added its own wording of one item. An edit of an old item is told by being like that."""
    base = site.block.base
    new, other_new = ([item for item in side if not are_alike([item], base)] for side in (mine, others))
    return are_alike(new, other_new) or not set(mine).isdisjoint(others)


RESOLVER = Resolver(
    name="page-items",
    settles="Both sides added or edited different one-line items of a bullet list or a table in Markdown.",
    resolve=resolve,
    rank=140,
)
