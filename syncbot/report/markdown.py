"""Writes any value into GitHub's Markdown so that it stays text, in a table's cell too.

GitHub finds references in the rendered text, so a backslash does not stop one. Code type does.
"""

import re
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from syncbot.text.wording import printable

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# A squash can make the description a commit message, where code type means nothing. So a closing keyword never shares
# its backticks with what follows it.
_CLOSING = r"(?i:(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[ :]+(?:[\w./-]*[#]\d|GH-\d|https?:|www\.))"
_PLAIN_CODE = re.compile(rf"(?:(?!{_CLOSING})[\w ./@#:+=,*-])+")
_PLAIN_URL = re.compile(r"https?://[\w./:%#?=&+~-]+", re.ASCII)
_REFERENCE = r"""(?ai:
      (?:(?:https?|ftp)://|www\.) [^\s`|<>]* (?<![.,:;!?)\]'"])
    | (?:(?<![\w./-])[\w./-]+)? \#\d+                             # #7, owner/repo#7
    | (?<![a-z\d]) GH-\d+
    | (?<![a-z\d]) @[\w-]+ (?:/[\w-]+)?                           # a person or a team
    | (?<![\w.+-]) [\w.+-]+ @[\w-]+ (?:\.[\w-]+)+                 # a mail address
    | (?<![a-z\d]) (?=\d*[a-f]) [\da-f]{7,64} (?![a-z\d])         # a commit
)"""
# The rest of a word goes with its reference, since it could be another one once a backtick stands before it.
_IN_CODE_TYPE = re.compile(rf"(`(?-x:{_PLAIN_CODE.pattern})`|(?:{_REFERENCE}(?a:[\w@-]*))+)", re.VERBOSE)
_MARKUP = re.compile(
    r"""[&<>\\`*|~$] | ^\# | ^[+-](?=\ )
      | (?<![^\W_])_ | _(?![^\W_])                # an underscore inside a word starts no emphasis
      | (?<=\])[(\[] | (?<=\[)[\^!]               # brackets make a link only with what follows them
    """,
    re.VERBOSE,
)
_PULL_REQUEST = re.compile(r"(?<=://)(?:www\.)?github\.com(?=/[^/]+/[^/]+/pull/)")


def escape(value: Any) -> str:
    pieces = _IN_CODE_TYPE.split(printable(" ".join(str("" if value is None else value).split())))
    return "".join(f"`{each.strip('`')}`" if index % 2 else _as_text(each) for index, each in enumerate(pieces))


def _as_text(text: str) -> str:
    return _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), text)


def code(value: Any) -> Markup:
    """In code type where that is safe, and otherwise as escaped text."""
    text = str(value)
    return Markup(f"`{text}`" if _PLAIN_CODE.fullmatch(text) else escape(text))


def link(label: Any, url: str | None) -> Markup:
    """A label in code type, which leads to an address if that is a plain web address.

    A link to a pull request goes by GitHub's redirect, which leaves no mention in that pull request.
    """
    if url and _PLAIN_URL.fullmatch(url) and _PLAIN_CODE.fullmatch(str(label)):
        return Markup(f"[{code(label)}]({_PULL_REQUEST.sub('redirect.github.com', url)})")
    return code(label)


def codes(values: Any) -> Markup:
    return Markup(", ".join(map(code, values)))


FILTERS: dict[str, Callable[..., Markup]] = {"code": code, "codes": codes, "link": link}
