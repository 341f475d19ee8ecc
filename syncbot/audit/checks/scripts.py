"""Slips in shell text that the shell accepts without a word."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding
from syncbot.text.shell import scripts
from syncbot.text.source import SourceFile
from syncbot.text.wording import excerpt

REPORTS = {
    "lost-continuation": "A command's arguments go on in the next line, but the backslash is missing or has no effect.",
    "misplaced-shebang": "`#!` is not the very start of the file, so it is only a comment.",
    "unquoted-version-bound": "`pip install pkg>=1` writes to a file named `=1` and installs any version.",
}

_ARGUMENT = re.compile(r"\s*(--?[A-Za-z][\w-]*(?![^\s=])|-- )")
_ARRAY_EXPANSION = re.compile(r'\s*("?\$\{\w+\[@\]\}"?)')
_INSTALL = re.compile(r"\b(?:pip3?|conda|mamba|micromamba|uv|pipx|poetry) +(?:install|add)\b")
_BOUND = re.compile(r"(?<!\S)[A-Za-z][\w.\[\],-]*(?:[<>]=?\d[\w.*]*,?)+")
_LATE_SHEBANG = re.compile(r"(?:[ \t]*(?:#(?!!).*)?\n)*[ \t]*(#! ?/\S+)")
_CASE_LABEL = re.compile(r"\s*[^\s(]+(?: *\| *[^\s(]+)* *\)")


def check(context: Context) -> Iterator[Finding]:
    for file in context.files("shell", "python"):
        shebang = _LATE_SHEBANG.match(file.text)
        if shebang and (shebang.start(1) or file.data.startswith(codecs.BOM_UTF8)):
            message = f"the shebang `{shebang[1]}` has no effect, as it is not the first thing in the file"
            yield Finding(
                check="misplaced-shebang",
                severity="warning",
                path=file.path,
                line=file.line_at(shebang.start(1)),
                message=message,
                subject=shebang[1],
            )
    for file in context.files("shell", "docker", "markdown"):
        yield from context.derived(_slips, list[Finding], file)


def _slips(file: SourceFile) -> list[Finding]:
    return [
        each for script in scripts.scripts(file) for each in (*_continuations(file, script), *_bounds(file, script))
    ]


def _continuations(file: SourceFile, script: list[scripts.Line]) -> Iterator[Finding]:
    command: list[scripts.Line] = []
    for line, following in pairwise(script):
        code = line.code.rstrip()
        if line.is_in_array:
            continue
        if not code and (file.language == "docker" or not command):
            continue
        command.append(line)
        if line.code.endswith("\\") or (code.endswith("\\") and file.language == "docker"):
            continue
        if code.endswith("\\"):
            message = f"text after the backslash ends the command at `{excerpt(code)}`"
            yield Finding(
                check="lost-continuation",
                severity="error",
                path=file.path,
                line=line.number,
                message=message,
                subject=excerpt(code),
            )
        elif stranded := _stranded(file, command, following):
            message = f"the command ends here without a `\\`, so `{stranded}` on the next line runs as a command"
            message += f" (after `{excerpt(line.text)}`)" if code else ""
            yield Finding(
                check="lost-continuation",
                severity="error",
                path=file.path,
                line=line.number,
                message=message,
                subject=stranded,
            )
        command = []


def _stranded(file: SourceFile, command: list[scripts.Line], following: scripts.Line) -> str | None:
    """The argument that starts the next line. Pages also list bare options, which belong to no command."""
    is_continued = len(command) > 1 or following.code.endswith("\\")
    if _ARGUMENT.match(command[0].code) or _CASE_LABEL.match(following.code):
        return None
    if argument := _ARGUMENT.match(following.code):
        return argument[1].strip() if is_continued or file.language != "markdown" else None
    expansion = _ARRAY_EXPANSION.match(following.text)
    return expansion[1] if expansion and len(command) > 1 and following.text[0].isspace() else None


def _bounds(file: SourceFile, script: list[scripts.Line]) -> Iterator[Finding]:
    installing = False
    for line in script:
        installing = installing or _INSTALL.search(line.code) is not None
        for bound in _BOUND.finditer(line.code) if installing else ():
            message = f'the shell reads `{bound[0]}` as a redirection; write "{bound[0]}"'
            yield Finding(
                check="unquoted-version-bound",
                severity="error",
                path=file.path,
                line=line.number,
                message=message,
                subject=bound[0],
                replacement=f'"{bound[0]}"',
            )
        installing = installing and line.code.rstrip().endswith("\\")


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
