"""Names that are read after `del`, as when one side frees a value and the other adds a use of it."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.python.project import Project
from syncbot.formats.finding import Finding

REPORTS = {"deleted-name": "A name is read after `del`, or after the `except` block that bound it."}


def check(context: Context) -> Iterator[Finding]:
    for path, summary in context.shared(Project).reported():
        for read in summary.deleted_reads:
            deletes = "has deleted" if read.is_certain else "may have deleted"
            yield Finding(
                check="deleted-name",
                severity="error" if read.is_certain else "warning",
                path=path,
                line=read.line,
                message=f"reads `{read.name}`, which line {read.deleted_at} {deletes}",
                subject=read.name,
            )


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
