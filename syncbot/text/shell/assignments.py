"""The variables that a script sets for itself, and which of them it uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.text.shell.scripts import without_comments
from syncbot.text.shell.words import Lexer, script_lexers
from syncbot.text.spans import Span

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[[^\]]*\])?\+?=")
_BEFORE_AN_ASSIGNMENT = re.compile(r"then|else|do|\{|local|declare|typeset|readonly|-[aAilru]+")
_EXPORTS_ALL = re.compile(r"\bset +(?:-[a-z]*a|-o allexport)")


class ShellAssignment(NamedTuple):
    name: str
    whole: Span
    value: Span
    """Of an array, what is between its brackets."""


def assignments(lexer: Lexer) -> Iterator[ShellAssignment]:
    """Those that stay in the shell: not exported, nor set for one command."""
    text = lexer.text
    for statement, following in zip(lexer.statements, [*lexer.statements[1:], None], strict=True):
        spans = [(word[0][0], word[-1][1]) for word in statement.arguments]
        matches = [_ASSIGNMENT.match(text, *span) for span in spans]
        others = (span for span, match in zip(spans, matches, strict=True) if not match)
        if statement.is_array or not all(_BEFORE_AN_ASSIGNMENT.fullmatch(text, *span) for span in others):
            continue
        for (start, end), match in zip(spans, matches, strict=True):
            if match and following and following.is_array and end == statement.end:
                yield ShellAssignment(match[1], (start, following.end), (following.start, following.end))
            elif match:
                yield ShellAssignment(match[1], (start, end), (match.end(), end))


def variable_uses(script: str) -> Iterator[tuple[str, int, bool]]:
    """Each variable, the offset of its first assignment, and whether anything but its own assignments names it."""
    text = without_comments(script)
    spans: dict[str, list[Span]] = {}
    for lexer in script_lexers(script):
        for each in assignments(lexer):
            spans.setdefault(each.name, []).append(each.whole)
    used = set(spans) if _EXPORTS_ALL.search(text) else set()
    for word in re.finditer(r"(?:(?<![\w-])|(?<=:-))\w+", text):
        if word[0] in spans and word[0] not in used and not any(a <= word.start() < b for a, b in spans[word[0]]):
            used.add(word[0])
    return ((name, min(places)[0], name in used) for name, places in spans.items())
