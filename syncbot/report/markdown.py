"""Writes any value into GitHub's Markdown so that it stays text, in a table's cell too."""

import re
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from syncbot.text.wording import printable

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_PLAIN_CODE = re.compile(r"[\w ./@#:+=,*-]+")
_PLAIN_URL = re.compile(r"https?://[\w./:%#?=&+~-]+", re.ASCII)
_ACTIVE = re.compile(
    rf"""(?P<code>`{_PLAIN_CODE.pattern}`)
      | (?P<reference>(?:\#\d+|(?<!\w)@[\w-]+)+)  # GitHub would notify the person, or close the fork's own issue
      | [&<>\\`*|~$] | ^\# | ^[+-](?=\ )
      | (?<![^\W_])_ | _(?![^\W_])                # an underscore inside a word starts no emphasis
      | (?<=\])[(\[] | (?<=\[)[\^!]               # brackets make a link only with what follows them
    """,
    re.VERBOSE,
)


def escape(value: Any) -> str:
    return _ACTIVE.sub(_defused, printable(" ".join(str("" if value is None else value).split())))


def _defused(match: re.Match[str]) -> str:
    if match["code"]:
        return match[0]
    return f"`{match[0]}`" if match["reference"] else _ENTITIES.get(match[0], f"\\{match[0]}")


def code(value: Any) -> Markup:
    """In code type where that is safe, and otherwise as escaped text."""
    text = str(value)
    return Markup(f"`{text}`" if _PLAIN_CODE.fullmatch(text) else escape(text))


def link(label: Any, url: str | None) -> Markup:
    """A label in code type, which leads to an address if that is a plain web address."""
    if url and _PLAIN_URL.fullmatch(url) and _PLAIN_CODE.fullmatch(str(label)):
        return Markup(f"[{code(label)}]({url})")
    return code(label)


def codes(values: Any) -> Markup:
    return Markup(", ".join(map(code, values)))


FILTERS: dict[str, Callable[..., Markup]] = {"code": code, "codes": codes, "link": link}
