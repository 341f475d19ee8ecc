"""What a version of a file means, apart from its layout."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from syncbot.text.python.syntax import DefinitionNode
from syncbot.text.spans import Span

_TOOLS = (
    "noqa|nosec|nosemgrep|nolint|nosonar|pragma|pylint|pyright|pyre-|mypy|ruff|flake8|yapf|isort|noinspection|codespell"
    "|shellcheck|shfmt|yamllint|hadolint|eslint|prettier|markdownlint|cspell|doctest|renovate|yaml-language-server"
)
_DIRECTIVE = re.compile(
    rf"(?i:\b(?:{_TOOLS})|coding[:=])"
    r"|^#(?:[!$@%:]|[A-Z]{2,}\b|\s*(?:@\w|%%|-\*-|\[(?:START|END)|(?:BEGIN|END|REQUIRE|PROVIDE|RUN|CHECK)\b))"
    r"|^#[a-z]+(?:-[a-z]+)*\b(?! *[=(.])"
    r"|#\s*(?!(?:todo|note|fixme|https?|e\.g|i\.e)\b)[a-z][\w.-]*(?::|=\S)"
)
"""Besides the known tools, whatever looks like `#word`, `# word: value` or `# word=value`."""
_NOTICE = re.compile(r"(?i)\b(?:copyright|spdx-|licen[cs]e)|©")
_STRETCH = re.compile(
    r"(?ms)^[ \t]*#\s*(?:(?:fmt|yapf|isort):\s*(?:off|disable)\b.*?(?:#\s*\w+:\s*(?:on|enable)\b|\Z)"
    r"|/// \w.*?^# ///$|### BEGIN INIT INFO.*?END INIT INFO)"
)
"""What lies between two directives belongs to them."""


class Docstring(NamedTuple):
    text: str
    owners: tuple[DefinitionNode, ...]
    """The class or function that has it, after those around that. None for the module's."""


@dataclass
class Meaning:
    code: object
    """Equal for two versions that behave the same."""
    proof: str
    """What that equality shows, in words."""
    comments: list[str] = field(default_factory=list)
    directives: list[object] = field(default_factory=list)
    docstrings: Mapping[str, Docstring] = field(default_factory=dict)
    in_free_order: object = None
    """The code, with what can stand in any order sorted."""
    in_any_order: object = None
    """The code, with all imports and definitions sorted."""


def directives(text: str, comments: Iterable[Span]) -> list[object]:
    """The comments that a program may read, each with the code that it applies to; and the legal notices."""
    found: list[object] = list(_STRETCH.findall(text))
    for start, end in comments:
        if _NOTICE.search(text[start:end]):
            found.append(text[start:end].rstrip())
        elif _DIRECTIVE.search(text[start:end]):
            before = text[text.rfind("\n", 0, start) + 1 : start]
            below = re.compile(r"(?m)^[ \t]*[^#\s].*").search(text, end)
            is_at_top = re.match(r"#!|.*coding[:=]", text[start:end]) is not None
            code = "" if is_at_top else before.strip() or (below[0] if below else "")
            position = (text.count("\n", 0, start), before) if is_at_top else None
            found.append((text[start:end].rstrip(), "".join(code.split()), bool(before.strip()), position))
    return found
