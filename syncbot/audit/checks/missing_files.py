"""Whole files that the fork lacks, or kept after upstream deleted them."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.parity.pairs import Pairs, Side
from syncbot.formats.finding import Finding, Severity
from syncbot.text.source import SourceFile

REPORTS = {
    "omitted-file": "Upstream has a file that the fork neither carries nor excludes.",
    "kept-deleted-file": "Upstream deleted or renamed a file that the fork still has.",
    "lost-executable-bit": "A file is executable upstream and not in the fork.",
}


def check(context: Context) -> Iterator[Finding]:
    for path, file in context.mirror.items():
        if not context.lineage.is_carried(path) or not context.covers(path):
            continue
        if path not in context.fork:
            yield _omitted(context, file)
        elif file.is_executable and not context.fork[path].is_executable:
            yield Finding(
                check="lost-executable-bit",
                severity="warning",
                path=path,
                line=None,
                message=f"`{path}` is executable upstream",
                subject=path,
            )
    for upstream_path, (origin, later) in context.lineage.history.gone.items():
        path = context.lineage.fork_path(upstream_path)
        if path in context.fork and path not in context.mirror and context.lineage.is_carried(path):
            change = f"renamed `{path}` to {context.lineage.fork_path(later)}" if later else f"deleted `{path}`"
            message = f"upstream {change}, but the fork still has it"
            yield Finding(
                check="kept-deleted-file",
                severity="warning",
                path=path,
                line=None,
                message=message,
                subject=path,
                origin=origin,
            )


def _omitted(context: Context, file: SourceFile) -> Finding:
    message = f"upstream has `{file.path}`, which the fork neither carries nor excludes"
    severity: Severity = "warning"
    if home := _new_home(context, file):
        severity, message = "note", f"the fork seems to have moved `{file.path}` to {home}; a path rule would follow it"
    elif file.language == "binary" and not _is_named_in_fork(context, file):
        severity = "note"
    origin = context.lineage.history.creation(context.lineage.upstream_path(file.path))
    return Finding(
        check="omitted-file",
        severity=severity,
        path=file.path,
        line=None,
        message=message,
        subject=file.path,
        upstream_text=file.digest,
        origin=origin,
    )


def _new_home(context: Context, file: SourceFile) -> str | None:
    if file.data and (copy := context.shared(_own_files_by_content).get(file.data)):
        return copy
    side = Side(context, file)
    home = context.shared(Pairs).moved_to(side.text(list(side.code)))
    return home if home not in context.mirror or file.language == "python" else None


def _own_files_by_content(context: Context) -> dict[bytes, str]:
    return {file.data: path for path, file in context.fork.items() if path not in context.mirror}


def _is_named_in_fork(context: Context, file: SourceFile) -> bool:
    """An image that no page shows is not missed."""
    name = file.path.rpartition("/")[2]
    return any(name in each.text for each in context.fork.written_in())


CHECK = Check(check, REPORTS, about_parity=True)
