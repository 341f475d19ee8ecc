"""Names that nothing binds, as when a resolution drops an import."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.python.modules import Module
from syncbot.audit.python.project import Missing, Project
from syncbot.formats.finding import Finding
from syncbot.text.wording import suggestion

REPORTS = {"undefined-name": "A name is read that no scope, import or builtin binds."}


def check(context: Context) -> Iterator[Finding]:
    project = context.shared(Project)
    for path, summary in project.reported():
        for name, line in summary.unbound.items():
            if isinstance(project.step(Module(path), name), Missing):
                message = f"`{name}` is not defined{suggestion(name, summary.bindings)}"
                yield Finding(
                    check="undefined-name", severity="error", path=path, line=line, message=message, subject=name
                )


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
