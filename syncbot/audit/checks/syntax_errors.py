"""Files that their own language cannot read."""

import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.python.modules import is_program, is_stub
from syncbot.audit.python.project import Project
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceFile
from syncbot.text.syntax_faults import SyntaxFault, syntax_fault

REPORTS = {"syntax-error": "A Python, shell, YAML, TOML or JSON file does not parse."}

_TEMPLATE = re.compile(r"(?<!\$)\{\{|\{%")


def check(context: Context) -> Iterator[Finding]:
    modules = context.shared(Project).modules
    for file in context.files("python", "shell", "yaml", "toml", "json"):
        if file.language == "python":
            fault = modules.of(file).syntax_error if is_program(file.path) or is_stub(file.path) else None
        else:
            fault = next(iter(context.cached(file, faults, list[SyntaxFault])), None)
        if fault:
            line, cause = fault
            yield Finding(
                check="syntax-error",
                severity="error",
                path=file.path,
                line=line,
                message=f"does not parse as {file.language}: {cause}",
            )


def faults(file: SourceFile) -> list[SyntaxFault]:
    try:
        fault = None if _is_a_dialect(file) else syntax_fault(file.language, file.text)
    except RecursionError:
        return []
    return [fault] if fault else []


def _is_a_dialect(file: SourceFile) -> bool:
    """zsh, JSON that is empty or has comments, and templates of YAML are not read by their language's parser."""
    if file.language == "shell":
        return "zsh" in file.lines[0] or file.path.endswith(".zsh")
    if file.language == "json":
        return not file.text.strip() or re.search(r"^\s*/[/*]", file.text, re.MULTILINE) is not None
    return file.language == "yaml" and _TEMPLATE.search(file.text) is not None


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
