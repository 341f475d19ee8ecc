"""Files that their own language cannot read."""

import json
import re
import subprocess
import tomllib
from collections.abc import Iterator

import yaml

from syncbot.audit.context import Context
from syncbot.audit.python.project import Project
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceFile

REPORTS = {"syntax-error": "A Python, shell, YAML, TOML or JSON file does not parse."}

Fault = tuple[int | None, str]
_LINE = re.compile(r"\bline (\d+)")
_TEMPLATE = re.compile(r"(?<!\$)\{\{|\{%")


def check(context: Context) -> Iterator[Finding]:
    modules = context.shared(Project).modules
    for file in context.files("python", "shell", "yaml", "toml", "json"):
        if file.language == "python":
            fault = modules[file.path].syntax_error
        else:
            fault = next(iter(context.cached(file, faults, list[Fault])), None)
        if fault:
            line, cause = fault
            yield Finding(
                check="syntax-error",
                severity="error",
                path=file.path,
                line=line,
                message=f"does not parse as {file.language}: {cause}",
            )


def faults(file: SourceFile) -> list[Fault]:
    cause = _shell_fault(file) if file.language == "shell" else _data_fault(file)
    if not cause:
        return []
    line = _LINE.search(cause)
    return [(int(line[1]) if line else None, " ".join(cause.split()))]


def _data_fault(file: SourceFile) -> str:
    try:
        if file.language == "toml":
            tomllib.loads(file.text)
        elif file.language == "json" and file.text.strip() and not re.search(r"^\s*/[/*]", file.text, re.MULTILINE):
            json.loads(file.text)
        elif file.language == "yaml" and not _TEMPLATE.search(file.text):
            list(yaml.parse(file.text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except (ValueError, yaml.YAMLError) as error:
        return str(error)
    except RecursionError:
        pass
    return ""


def _shell_fault(file: SourceFile) -> str:
    """`bash -n` reads the script and runs none of it. Without bash, or for another shell, nothing is said."""
    if "zsh" in file.lines[0]:
        return ""
    try:
        result = subprocess.run(["bash", "-O", "extglob", "-n"], input=file.text.encode(), capture_output=True, env={})
    except OSError:
        return ""
    return result.stderr.decode(errors="replace").partition("\n")[0].removeprefix("bash: ") if result.returncode else ""
