"""Environment variables that are still set after their only reader was left behind."""

import re
from collections.abc import Iterator

import msgspec

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceFile

REPORTS = {"unread-variable": "A variable is set, but only a file of upstream's reads it."}

_NAME = re.compile(r"[A-Z][A-Z0-9]*_[A-Z0-9_]*[A-Z0-9]\b")
_BEFORE_A_SETTING = re.compile(r"(?:setdefault|setenv|putenv)\(\s*[\"']$")
_AFTER_A_SETTING = re.compile(r"\\?[\"']\s*:|[\"']\]\s*=(?!=)|=(?!=)|: ")
_PROSE = ("markdown", "rst", "text")


class Variables(msgspec.Struct, array_like=True):
    settings: dict[str, int] = {}
    """The first line that sets each."""
    reads: set[str] = set()


def variables(file: SourceFile) -> Variables:
    """Any mention that is not a setting counts as a read, which keeps the check quiet when in doubt."""
    found, text = Variables(), file.text
    for match in _NAME.finditer(text):
        before = text[max(match.start() - 20, 0) : match.start()]
        if before[-1:].isalnum() or before.endswith("_"):
            continue
        is_expansion = before.endswith(("$", "${"))
        if not is_expansion and (_AFTER_A_SETTING.match(text, match.end()) or _BEFORE_A_SETTING.search(before)):
            if match[0] not in found.settings:
                found.settings[match[0]] = file.line_at(match.start())
        else:
            found.reads.add(match[0])
    return found


def check(context: Context) -> Iterator[Finding]:
    def of(file: SourceFile) -> Variables:
        return context.cached(file, variables, Variables)

    read = {name for file in context.fork.written_in() if file.language not in _PROSE for name in of(file).reads}
    read_upstream = {
        name: file.path
        for file in context.mirror.written_in("python", "patch")
        if not context.fork.holds(file)
        for name in of(file).reads
    }
    for file in context.files("python", "shell", "yaml", "docker", "markdown"):
        for name, line in of(file).settings.items():
            if name not in read and name in read_upstream and _is_the_projects_own(context, name):
                reader = context.lineage.upstream_path(read_upstream[name])
                message = f"sets `{name}`, which nothing in the fork reads; upstream reads it in {reader}"
                yield Finding(
                    check="unread-variable",
                    severity="warning",
                    path=file.path,
                    line=line,
                    message=message,
                    subject=name,
                )


def _is_the_projects_own(context: Context, name: str) -> bool:
    """Other variables, such as a library's, have readers that cannot be seen."""
    return name.partition("_")[0].lower() in context.fork.packages


CHECK = Check(check, REPORTS)
