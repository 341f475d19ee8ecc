"""Names the function or section around a line. It goes by indentation, so it works on a file with conflict markers."""

import re
from collections.abc import Sequence

from syncbot.text.language import FREE_TEXT, Language, language_of
from syncbot.text.markdown import headings

_PYTHON = re.compile(r"\s*(?:async def|def|class) (\w+)")
_SHELL = re.compile(r"(?:function )?([\w-]+)\s*(?:\(\)\s*\{|\+?=\()\s*$")
_YAML = re.compile(r"\s*(?:- )?([\w-]+):\s*$")
_MARKER = re.compile(r"(?m)^(?:[<|>]{7} .*|={7}\r?)$")
_UNDERLINE = re.compile(r"(?m)^(\S.*)\n([=~^-])\2{3,}\s*$|^\s+:caption: (.*)")


def enclosing(path: str, above: Sequence[str], line: str) -> str | None:
    """`above` is the lines before it."""
    text = "".join(above)
    language = language_of(path, text)
    if language in (*FREE_TEXT, "toml"):
        return next(reversed(_titles(language, text)), None)
    pattern = {"python": _PYTHON, "shell": _SHELL}.get(language, _YAML)
    names, indent = [], _indent(line)
    for earlier in reversed(above):
        if earlier.strip() and not earlier.lstrip().startswith(("#", ")")) and _indent(earlier) < indent:
            indent = _indent(earlier)
            if match := pattern.match(earlier):
                names.append(match[1])
    return ".".join(reversed(names)) or None


def _titles(language: Language, text: str) -> list[str]:
    if language == "markdown":  # the middle marker of a conflict would underline the line above it
        return [heading.title for heading in headings(_MARKER.sub("", text) if "<<<<<<< " in text else text)]
    if language == "rst":
        return [(match[1] or match[3]).strip() for match in _UNDERLINE.finditer(text)]
    return re.findall(r"(?m)^\[+([^\]\n]+)\]", text) if language == "toml" else []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
