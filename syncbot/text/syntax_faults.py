"""Tells whether a file parses in its own language."""

import json
import re
import subprocess
import tomllib
from typing import NamedTuple

import yaml

from syncbot.system.encoding import parsable_copy, without_byte_order_mark
from syncbot.text.language import Language
from syncbot.text.python.parsing import parse_or_fault

_LINE = re.compile(r"\bline (\d+)")


class SyntaxFault(NamedTuple):
    line: int | None
    cause: str


def syntax_fault(language: Language, text: str) -> SyntaxFault | None:
    """The first fault of Python, shell, YAML, TOML or JSON. Raises `RecursionError` where it is too deep to tell."""
    text = parsable_copy(without_byte_order_mark(text))
    if language == "python":
        parsed = parse_or_fault(text)
        if parsed is None:
            raise RecursionError
        return SyntaxFault(parsed.lineno, parsed.msg) if isinstance(parsed, SyntaxError) else None
    cause = _shell_fault(text) if language == "shell" else _data_fault(language, text)
    line = _LINE.search(cause)
    return SyntaxFault(int(line[1]) if line else None, " ".join(cause.split())) if cause else None


def is_well_formed(language: Language, text: str) -> bool:
    """A guard for each edit, so it leaves out shell, which costs a process. The fast checks read the result."""
    try:
        return language == "shell" or syntax_fault(language, text) is None
    except RecursionError:
        return False


def _data_fault(language: Language, text: str) -> str:
    try:
        if language == "toml":
            tomllib.loads(text)
        elif language == "json":
            json.loads(text)
        elif language == "yaml":
            for _ in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
                pass
    except (ValueError, yaml.YAMLError) as error:
        return str(error)
    return ""


def _shell_fault(text: str) -> str:
    """`bash -n` reads the script and runs none of it. Without bash, nothing is said."""
    try:
        result = subprocess.run(["bash", "-O", "extglob", "-n"], input=text.encode(), capture_output=True, env={})
    except OSError:
        return ""
    return result.stderr.decode(errors="replace").partition("\n")[0].removeprefix("bash: ") if result.returncode else ""
