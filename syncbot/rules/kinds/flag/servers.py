"""A standalone server whose flags are not all written in its command. Its program changes, and they cannot follow."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from syncbot.rewrite.arguments.model import Arguments, Word
from syncbot.rewrite.draft import Changes, Draft
from syncbot.rules.kinds.flag.index import FlagIndex, any_of
from syncbot.text.language import is_prose
from syncbot.text.markdown import fences
from syncbot.text.python.tokens import CodeMap, logical_lines
from syncbot.text.spans import Span

_BARE_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
_PARAGRAPH = re.compile(r"(?m)(?:^[ \t]*\S.*\n?)+")
_ASSIGNED = re.compile(r"(?m)^[ \t]*(?:\w+ )?(\w+)(?::[^=\n]+)? ?\+?=")
_EXPANDED = re.compile(r"(?:\$\{?|[{*]|\+ )([A-Za-z_]\w*)")
_MANY_WORDS = re.compile(r"(?i)\A\*|[@*][]}]|\$[@*]|--\w|args\b|flags|opts|options|extra")
_GETS_MORE_WORDS = re.compile(r"\w+:|ENTRYPOINT|xargs|parallel")
_A_LINE_OF_FLAGS = re.compile(r"(?:.*\n(?:[ \t]*#.*\n)*)[ \t]*--\w")


def additions_to_servers(draft: Draft, index: FlagIndex, found: Sequence[Arguments]) -> list[Arguments]:
    """The Python lists that are added to a server's own, in its block and before its variable is used for another."""
    additions: list[Arguments] = []
    programs = index.family.commands if index.family else ()
    for server in (each for each in found if each.variable and not each.is_added):
        if any(word.text in programs for word in server.words):
            start, end = _reach(draft, server)
            same = (each for each in found if each.is_added and each.variable == server.variable)
            additions += (each for each in same if start <= each.words[0].start < end and _opens_with_a_flag(each))
    return additions


def _opens_with_a_flag(arguments: Arguments) -> bool:
    return arguments.words[0].text.startswith("--")


def _reach(draft: Draft, server: Arguments) -> Span:
    """From a list's statement to the end of its block, or to a statement that may bind its variable anew."""
    text, name = draft.text, server.variable
    rebinds = re.compile(rf"(?<![\w.]){name}\b(?:(?:, *\w+)* *(?::[^=\n]*)?=(?!=)| in\b)|\bas {name}\b|\A\s*def ")
    lines = ((start, text[start:end]) for start, end in logical_lines(text) if end > server.words[0].start)
    (_, own), *later = ((start, line) for start, line in lines if line.strip()[:1] not in ("", "#"))
    ends = (start for start, line in later if _indent(line) < _indent(own) or rebinds.search(line))
    return server.words[-1].end, next(ends, len(text))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def ask_about_open_servers(
    draft: Draft, index: FlagIndex, found: Sequence[Arguments], additions: Sequence[Arguments], changes: Changes
) -> None:
    """Each such flag is listed as well as the server, since a merge lists only the lines that it brings."""
    family, text = index.family, draft.text
    if family is None or not any(command in text for command in family.commands):
        return
    commands = [each for each in found if any(word.text in family.commands for word in each.words)]
    whole = [word for each in commands if _shows_all_its_flags(draft, each, family.commands) for word in each.words]
    servers = [
        match.span()
        for match in re.finditer(rf"(?:{any_of(family.commands)})(?![\w.])", text)
        if draft.is_free(*match.span()) and not _is_in(whole, match.start()) and not _is_talked_of(draft, match.span())
    ]
    if not servers:
        return
    for span in servers:
        changes.ask(
            span, family.id, "its flags are not all written in one command, so check that every one was translated"
        )
    read = [word for each in commands for word in _after_the_program(each, family.commands)]
    read += (word for each in additions for word in each.words)
    near = list(_paragraphs_that_feed(text, servers))
    for flag in _BARE_FLAG.finditer(text):
        if flag[0].startswith((family.source, family.to)) or _is_in(read, flag.start()):
            continue
        known = index.find(flag[0], "server")
        is_near = any(start <= flag.start() < end for start, end in near)
        if (known.changes_a_key if known else is_near) and draft.is_free(*flag.span()):
            changes.ask(flag.span(), family.id, "it was not translated, and may reach the server that this file starts")


def _is_in(words: Sequence[Word], position: int) -> bool:
    return any(word.start <= position < word.end for word in words)


def _after_the_program(arguments: Arguments, programs: Sequence[str]) -> list[Word]:
    first = next(position for position, word in enumerate(arguments.words) if word.text in programs)
    return arguments.words[first + 1 :]


def _shows_all_its_flags(draft: Draft, arguments: Arguments, programs: Sequence[str]) -> bool:
    """In YAML or a Dockerfile, other keys and lines add to a command."""
    words = _after_the_program(arguments, programs)
    can_end_one = draft.language in ("shell", "python") or is_prose(draft.path, draft.language)
    if not (can_end_one and arguments.is_closed and words and words[0].text.startswith("--")):
        return False
    if any(_GETS_MORE_WORDS.fullmatch(word.text) for word in arguments.words[: -len(words)]):
        return False
    if _A_LINE_OF_FLAGS.match(draft.text, words[-1].end):
        return False
    for previous, word in pairwise(words):
        is_a_value = previous.text.startswith("--") and "=" not in previous.text
        is_unread = word.is_dynamic and not re.match(r"--[\w-]+=", word.text)
        if is_unread and (not is_a_value or _MANY_WORDS.search(word.text)):
            return False
    return True


def _is_talked_of(draft: Draft, span: Span) -> bool:
    """In a sentence or a comment, with no flag on its line."""
    start, end = draft.line_span(span[0])
    if _BARE_FLAG.search(draft.text, start, end):
        return False
    if draft.language == "python":
        code = CodeMap(draft.text)
        return (token := code.token_at(span[0])) is not None and code.is_commentary(token)
    if is_prose(draft.path, draft.language):
        return not any(fence.body[0] <= span[0] < fence.body[1] for fence in fences(draft.text))
    return draft.text[start:end].lstrip().startswith("#")


def _paragraphs_that_feed(text: str, servers: Sequence[Span]) -> Iterator[Span]:
    """Those that hold a server, or name a variable that it is kept in or that stands after it."""
    paragraphs = [match.span() for match in _PARAGRAPH.finditer(text)]
    names: set[str] = set()
    for start, end in paragraphs:
        for server in (first for first, _ in servers if start <= first < end):
            names.update(_ASSIGNED.findall(text, start, server)[-1:], _EXPANDED.findall(text, server, end))
            yield start, end
    adds = re.compile(rf"\b(?:{any_of(names)})(?: ?\+?=|\.(?:append|extend|insert)\(| \+)")
    yield from (span for span in paragraphs if adds.search(text, *span))
