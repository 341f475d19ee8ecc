"""Conflict markers that were committed or are still to be resolved."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding

REPORTS = {"conflict-marker": "A whole conflict block is left in a file. Other checks skip that file."}


def check(context: Context) -> Iterator[Finding]:
    for file in context.fork.written_in():
        if file.conflict_line is not None and file.language != "patch" and context.covers(file.path):
            message = "unresolved conflict marker `<<<<<<<`; the file is not checked further"
            yield Finding(
                check="conflict-marker",
                severity="error",
                path=file.path,
                line=file.conflict_line,
                message=message,
                subject="<<<<<<<",
            )


CHECK = Check(check, REPORTS)
