"""Names the function or section around a line. It goes by indentation, so it works on a file with conflict markers."""

import re
from collections.abc import Sequence

from syncbot.text.conflict_blocks import MARKER_SIZE, markers
from syncbot.text.language import FREE_TEXT, Language, language_of
from syncbot.text.markdown import headings
from syncbot.text.python.outline import names_around

_SHELL = re.compile(r"(?:function )?([\w-]+)\s*(?:\(\)\s*\{|\+?=\()\s*$")
_YAML = re.compile(r"\s*(?:- )?([\w-]+):\s*$")
_UNDERLINE = re.compile(r"(?m)^(\S.*)\n([=~^-])\2{3,}\s*$|^\s+:caption: (.*)")


def enclosing(path: str, above: Sequence[str], line: str) -> str | None:
    """`above` is the lines before it."""
    if "< " in "".join(above):
        above = _with_one_side(above)
    text = "".join(above)
    language = language_of(path, text)
    if language in (*FREE_TEXT, "toml"):
        return next(reversed(_titles(language, text)), None)
    if language == "python":
        return ".".join(names_around(text, line)) or None
    pattern = _SHELL if language == "shell" else _YAML
    names, indent = [], _indent(line)
    for earlier in reversed(above):
        if earlier.strip() and not earlier.lstrip().startswith(("#", ")")) and _indent(earlier) < indent:
            indent = _indent(earlier)
            if match := pattern.match(earlier):
                names.append(match[1])
    return ".".join(reversed(names)) or None


def _with_one_side(lines: Sequence[str]) -> list[str]:
    """Of each conflict, only the last side that these lines reach."""
    kept: list[str] = []
    block_start, size = None, MARKER_SIZE
    for line in lines:
        marker = next(markers(line), None) if line[:1] in "<|=>" else None
        if marker and (marker.is_own_opening or (line[0], marker.size) == ("<", MARKER_SIZE)):
            block_start, size = len(kept), marker.size
        elif block_start is None or marker is None or marker.size != size:
            kept.append(line)
        elif line.startswith(">"):
            block_start = None
        else:
            del kept[block_start:]
    return kept


def _titles(language: Language, text: str) -> list[str]:
    if language == "markdown":
        return [heading.title for heading in headings(text)]
    if language == "rst":
        return [(match[1] or match[3]).strip() for match in _UNDERLINE.finditer(text)]
    return re.findall(r"(?m)^\[+([^\]\n]+)\]", text) if language == "toml" else []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
