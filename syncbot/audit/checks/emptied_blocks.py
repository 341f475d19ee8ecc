"""Code blocks, arrays and commands that have content upstream and none in the fork, as when rules drop all of it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding
from syncbot.text.markdown import fences
from syncbot.text.shell.assignments import assignments
from syncbot.text.shell.scripts import SHELL_FENCES, without_comments
from syncbot.text.shell.words import script_lexers
from syncbot.text.source import SourceFile
from syncbot.text.wording import excerpt

REPORTS = {"emptied-block": "A code block, shell array or command has content upstream, and none in the fork."}

_RST_BLOCK = re.compile(r"^( *)\.\. (?:code|code-block|sourcecode)::.*\n((?:\1 +.*\n| *\n)*)", re.MULTILINE)
_END_OF_A_START = re.compile(r"=(?<=\w=)|\+(?<=\w\+)=| (?<=[^#] )(?=[-\\])")
_NO_CONTENT = re.compile(r"^\s*(?:#(?!\w).*|:[\w-]+:.*|[\\\"']*)\s*$")


class CodeBlock(NamedTuple):
    kind: Literal["code block", "variable", "command"]
    name: str
    line: int
    content: str
    """Its first line of code, or a command's first option; empty if it has none."""


def check(context: Context) -> Iterator[Finding]:
    for file in context.files("markdown", "rst", "shell"):
        if file.path in context.mirror and (not context.mirror.holds(file) or context.lineage.is_ported(file.path)):
            yield from _emptied(context, file)


def _emptied(context: Context, file: SourceFile) -> Iterator[Finding]:
    lineage, mirror = context.lineage, context.mirror[file.path]
    empty = [block for block in context.cached(file, code_blocks, list[CodeBlock]) if not block.content]
    if not empty or not lineage.is_carried(file.path):
        return
    translation = lineage.translations.get(file.path)
    original = lineage.originals.get(lineage.upstream_path(file.path), mirror)
    theirs: dict[tuple[str, int], list[CodeBlock]] = {}
    for block in context.cached(original, code_blocks, list[CodeBlock]):
        theirs.setdefault((block.kind, block.line), []).append(block)
    in_mirror = context.derived(_counterparts, dict[int, int], file, mirror)
    for block in empty:
        line = in_mirror.get(block.line, 0)
        found = theirs.get((block.kind, translation.upstream_line(line) if translation and line else line), [])
        same = [each for each in found if block.name in (each.name, lineage.names.in_identifier(each.name))]
        if same and all(each.content for each in same) and block.line not in lineage.owned_lines(file):
            what = f"the {block.kind} `{block.name}`" if block.name else f"the {block.kind}"
            state = "has no options left" if block.kind == "command" else "is empty"
            yield Finding(
                check="emptied-block",
                severity="warning",
                path=file.path,
                line=block.line,
                message=f"{what} {state}, where upstream has `{excerpt(same[0].content)}`",
                subject=block.name or excerpt(same[0].content),
            )


def _counterparts(file: SourceFile, mirror: SourceFile) -> dict[int, int]:
    """The mirror's line for each of the fork's. Lines are told by how they start, since the rest may be gone."""

    def starts(side: SourceFile) -> list[str]:
        return [_END_OF_A_START.split(line.strip(), 1)[0] for line in side.lines]

    blocks = SequenceMatcher(None, starts(file), starts(mirror)).get_matching_blocks()
    return {ours + step: theirs + step for ours, theirs, size in blocks for step in range(1, size + 1)}


def code_blocks(file: SourceFile) -> list[CodeBlock]:
    if file.language == "shell":
        return list(_in_script(file.text, 1))
    if file.language == "rst":
        matches = _RST_BLOCK.finditer(file.text + "\n")
        return [CodeBlock("code block", "", file.line_at(each.start()), _content(each[2])) for each in matches]
    found = []
    for fence in fences(file.text):
        found.append(CodeBlock("code block", "", fence.lines.start - 1, _content(fence.code)))
        if fence.language in ("", *SHELL_FENCES):
            found += _in_script(fence.code, fence.lines.start)
    return found


def _in_script(script: str, first: int) -> Iterator[CodeBlock]:
    text, lexer = without_comments(script), script_lexers(script)[0]
    for each in assignments(lexer):
        line = first + text.count("\n", 0, each.whole[0])
        yield CodeBlock("variable", each.name, line, _content(text[slice(*each.value)]))
    for statement in lexer.statements:
        words = [text[word[0][0] : word[-1][1]] for word in statement.arguments]
        if words and not statement.is_array and re.fullmatch(r"[\w./][\w./-]*", words[0]):
            # An expansion may hold the options, and `export` takes variables in their place.
            given = (word for word in words[1:] if word.startswith("--") or "$" in word or words[0] == "export")
            line = first + text.count("\n", 0, statement.words[0][0][0])
            yield CodeBlock("command", words[0], line, next(given, ""))


def _content(code: str) -> str:
    return next((line.strip() for line in code.split("\n") if not _NO_CONTENT.match(line.strip())), "")


CHECK = Check(check, REPORTS, fast=True)
