"""Cuts a file into the items that are accounted for: its lines, and in Python each imported name."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.text.language import Language
from syncbot.text.markdown import headings
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.tokens import DEFINITION, tokens

_IMPORT = re.compile(r"^([ \t]*)(?:from [\w.]+ )?import (?:\((?:#.*+|[\w\s,])*+\))?(?:\\\r?\n|.)*+", re.MULTILINE)
_TWO_WORDS = re.compile(r"\w\W++\w")
_SECTIONS: dict[Language, re.Pattern[str]] = {
    "toml": re.compile(r"\[.*\]\s*$"),
    "yaml": re.compile(r"---\s*$"),
    "docker": re.compile(r"FROM "),
}


class CountedItem(NamedTuple):
    text: str
    """With the spaces at both of its ends."""
    line: int
    is_import: bool = False
    """The order of neighbouring imports is not accounted for."""


def line_items(text: str) -> list[CountedItem]:
    """Blank lines do not count."""
    lines = enumerate(text.split("\n"), 1)
    return [CountedItem(line.removesuffix("\r"), number) for number, line in lines if line.strip()]


def with_imported_names(text: str) -> list[CountedItem]:
    """One item for each name of an import, however it is wrapped. The rest of the file need not parse."""
    by_line = {item.line: [item] for item in line_items(text)}
    line, position = 1, 0
    for match in _IMPORT.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        tree = parse_python(match[0].strip())
        if tree and len(tree.body) == 1 and isinstance(node := tree.body[0], ast.Import | ast.ImportFrom):
            by_line |= {line + offset: [] for offset in range(match[0].count("\n") + 1)}
            by_line[line] = [CountedItem(match[1] + each, line, is_import=True) for each in _names(node, match[0])]
    return [item for _, items in sorted(by_line.items()) for item in items]


def _names(node: ast.Import | ast.ImportFrom, written: str) -> Iterator[str]:
    head = f"from {'.' * node.level}{node.module or ''} import" if isinstance(node, ast.ImportFrom) else "import"
    yield from (f"{head} {ast.unparse(alias)}" for alias in node.names)
    yield from (f"{head} ...  {token.text.rstrip()}" for token in tokens(written) if token.kind == "comment")


def holders(items: list[CountedItem], language: Language, text: str) -> list[str]:
    """For each item, the text of the one that it stands under: by indentation, or else its heading or table.

    A decorator counts as under what it decorates.
    """
    titled = {heading.line for heading in headings(text)} if language == "markdown" else set()
    found: list[str] = []
    open_items: list[tuple[int, str]] = []
    section, opens_a_section = "", _SECTIONS.get(language)
    for item in items:
        content = item.text.lstrip()
        indent = len(item.text) - len(content)
        if item.line in titled or (opens_a_section and opens_a_section.match(item.text)):
            found.append("")
            section, open_items = item.text, []
            continue
        is_aside = content[0] in ")]#"  # the end of a wrapped signature opens nothing, and neither does a comment
        while open_items and open_items[-1][0] >= indent and not is_aside:
            open_items.pop()
        if is_aside:
            found.append(next((text for depth, text in reversed(open_items) if depth < indent), section))
        else:
            found.append(open_items[-1][1] if open_items else section)
            open_items.append((indent, item.text))
    decorated = ""
    for index in reversed(range(len(items) if language == "python" and "@" in text else 0)):
        if DEFINITION.match(items[index].text):
            decorated = items[index].text
        elif decorated and items[index].text.startswith(decorated[: -len(decorated.lstrip())] + "@"):
            found[index] = decorated
    return found


def is_telling(line: str) -> bool:
    """A line such as `else:`, `fi` or `log.info(` is written in many places that have nothing to do with each other."""
    return _TWO_WORDS.search(line) is not None and not line.rstrip().endswith(("(", "[", "{"))
