"""Writes any value into GitHub's Markdown so that it stays text, in a table's cell too.

GitHub finds references in the rendered text, so a backslash does not stop one. Code type does.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup

from syncbot.text.wording import count, printable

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
_REFERENCES = re.compile(rf"((?:{_REFERENCE}(?a:[\w@-]*))+)", re.VERBOSE)
_CODE_SPAN = re.compile(r"(?<!`)(`+)([^`]+)\1(?!`)")
_MARKUP = re.compile(
    r"""[&<>\\`*|~$] | ^\# | ^[+-](?=\ )
      | (?<![^\W_])_ | _(?![^\W_])                # an underscore inside a word starts no emphasis
      | (?<=\])[(\[] | (?<=\[)[\^!]               # brackets make a link only with what follows them
    """,
    re.VERBOSE,
)
_PULL_REQUEST = re.compile(r"(?<=://)(?:www\.)?github\.com(?=/[^/]+/[^/]+/pull/)")


def escape(value: Any) -> str:
    """What stands between backticks stays in code type."""
    pieces = _CODE_SPAN.split(_one_line(value))
    spans = [*map(code, pieces[2::3]), ""]
    return "".join(f"{_inert(text)}{span}" for text, span in zip(pieces[::3], spans, strict=True))


def _one_line(value: Any) -> str:
    return printable(" ".join(str("" if value is None else value).split()))


def _inert(text: str) -> str:
    return "".join(f"`{each}`" if index % 2 else _as_text(each) for index, each in enumerate(_REFERENCES.split(text)))


def _as_text(text: str) -> str:
    return _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), text)


def code(value: Any) -> Markup:
    """In code type: between backticks where that is safe, and otherwise escaped, in a `code` element."""
    text = str(value)
    if _PLAIN_CODE.fullmatch(text):
        return Markup(f"`{text}`")
    return Markup(f"<code>{_inert(_one_line(text))}</code>" if text.strip() else "")


def link(label: Any, url: str | None) -> Markup:
    """A label in code type, which leads to an address if that is a plain web address.

    A link to a pull request goes by GitHub's redirect, which leaves no mention in that pull request.
    """
    if url and _PLAIN_URL.fullmatch(url) and _PLAIN_CODE.fullmatch(str(label)):
        return Markup(f"[{code(label)}]({_PULL_REQUEST.sub('redirect.github.com', url)})")
    return code(label)


def codes(values: Any) -> Markup:
    return Markup(", ".join(map(code, values)))


def grouped(items: Iterable[Any], attribute: str) -> list[list[Any]]:
    """As Jinja2's `groupby`, but in the order in which the groups first occur."""
    groups: dict[object, list[Any]] = {}
    for each in items:
        groups.setdefault(getattr(each, attribute), []).append(each)
    return list(groups.values())


FILTERS: dict[str, Callable[..., Any]] = {
    "code": code,
    "codes": codes,
    "link": link,
    "counted": count,
    "grouped": grouped,
}
