"""Reads Markdown, through markdown-it-py: its headings, fenced blocks and links. Lines count from 1, as in git."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from syncbot.system.encoding import without_byte_order_mark
from syncbot.text.spans import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"---\r?\n(?=[\w-]+:).*?\n---(?=\r?\n|\Z)", re.DOTALL)
_INDENTED_CODE = re.compile(r" {4}| {0,3}\t")
_VERBATIM_HTML = re.compile(r"<!--|<(?:pre|script|style|textarea)(?=[\s>])", re.IGNORECASE)
_HTML_LINK = re.compile(r"""<!--.*?(?:-->|\Z)|(?:src|href)=["']([^"']+)["']""", re.DOTALL)


class Heading(NamedTuple):
    line: int
    offset: int
    """Where its line starts."""
    level: int
    title: str


class Fence(NamedTuple):
    language: str
    """The first word after the opening fence, in lower case."""
    lines: range
    """Those between the two fences."""
    body: Span
    """Where those lines lie."""
    whole: Span
    """The same with the fences."""
    code: str
    """The lines without the indentation and the `>` of what holds the block."""


class Link(NamedTuple):
    line: int
    target: str


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock, html_block

    def verbatim_html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        """People put headings and fences right below a tag such as `<details>`, so most tags hide nothing here."""
        is_code = state.sCount[line] - state.blkIndent >= 4
        opens = _VERBATIM_HTML.match(state.src, state.bMarks[line] + state.tShift[line])
        return bool(opens) and not is_code and html_block(state, line, end, silent)

    class AsWritten(MarkdownIt):
        def normalizeLink(self, url: str) -> str:
            return url

    # Docstrings, and the boxes of MkDocs and MyST, indent their fences. CommonMark would take that for a code block.
    parser = AsWritten("commonmark", {"store_labels": True, "maxNesting": 100}).disable(["code", "inline"])
    parser.block.ruler.at("html_block", verbatim_html, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


class _Blocks:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.starts = [min(start, len(text)) for start in (0, *accumulate(len(line) + 1 for line in self.lines))]
        self.environment: dict[str, Any] = {}
        plain = without_byte_order_mark(text)
        if front := _FRONT_MATTER.match(plain):
            plain = "\n" * front[0].count("\n") + plain[front.end() :]
        # markdown-it would end a line at a lone carriage return.
        self.tokens = _parser().parse(re.sub(r"\r(?!\n)", " ", plain), self.environment)


_blocks = lru_cache(maxsize=256)(_Blocks)
"""Several checks read each page in turn."""


def headings(text: str) -> list[Heading]:
    """Those of the page itself, not of a quotation or a list item in it."""
    page = _blocks(text)
    return [
        Heading(token.map[0] + 1, page.starts[token.map[0]], int(token.tag[1]), page.tokens[index + 1].content)
        for index, token in enumerate(page.tokens)
        if token.type == "heading_open" and token.map and not token.level
        if not _INDENTED_CODE.match(page.lines[token.map[0]])
        if token.markup[0] == "#" or _is_title(page.tokens[index + 1].content)
    ]


def _is_title(underlined: str) -> bool:
    """A line of dashes below a tag or a whole paragraph is meant as a rule."""
    return "\n" not in underlined and not underlined.startswith("<")


def fences(text: str) -> list[Fence]:
    if "```" not in text and "~~~" not in text:
        return []
    page, found = _blocks(text), []
    for token in page.tokens:
        if token.type == "fence" and token.map:
            first, stop = token.map
            end = first + 1 + token.content.count("\n") + (token.content[-1:] not in ("", "\n"))
            language = re.split(r"[\s,]", token.info.strip().lower())[0]
            body, whole = (page.starts[first + 1], page.starts[end]), (page.starts[first], page.starts[stop])
            found.append(Fence(language, range(first + 2, end + 1), body, whole, token.content))
    return found


def rendered(text: str) -> str:
    """The page as HTML, by CommonMark with tables."""
    from markdown_it import MarkdownIt

    return str(MarkdownIt("commonmark").enable("table").render(text))


def links(text: str) -> list[Link]:
    """Links, images, link definitions and HTML's `href` and `src`, outside code and comments."""
    page = _blocks(text)
    definitions = page.environment.get("references", {}).items()
    found = [Link(each["map"][0] + 1, each["href"]) for label, each in definitions if label[0] != "^"]  # no footnotes
    for token in page.tokens:
        if token.type in ("inline", "html_block") and token.map:
            position = 0
            for target in _targets(token, page.environment):
                # An inline token has no line of its own, so its text is looked for.
                at = token.content.find(target, position)
                found.append(Link(token.map[0] + 1 + token.content.count("\n", 0, max(at, position)), target))
                position = position if at < 0 else at + len(target)
    return sorted(found, key=lambda link: link.line)


def _targets(token: "Token", environment: dict[str, Any]) -> Iterator[str]:
    if token.type in ("html_block", "html_inline"):
        yield from filter(None, _HTML_LINK.findall(token.content))
    elif token.type == "inline" and ("](" in token.content or "<" in token.content):
        around: list[Token] = []
        for child in _parser().inline.parse(token.content, _parser(), environment, []):
            if child.type == "link_open":  # its address is written after what it holds
                around.append(child)
            elif child.type != "link_close" or around:
                yield from _targets(around.pop() if child.type == "link_close" else child, environment)
    elif token.type in ("link_open", "image") and "label" not in token.meta:  # a definition is listed once
        yield str(token.attrGet("src" if token.type == "image" else "href"))
