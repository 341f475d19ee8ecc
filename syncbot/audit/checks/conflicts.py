"""Conflict markers that were committed or are still to be resolved."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding, Severity
from syncbot.text.source import MarkedBlock, SourceFile

_NAME = "conflict-marker"
REPORTS = {_NAME: "A whole conflict block is left in a file. Other checks skip that file."}


def check(context: Context) -> Iterator[Finding]:
    for file in context.fork.written_in():
        if file.language != "patch" and context.covers(file.path) and file.marked_blocks:
            yield from _in_file(file, context.mirror.get(file.path))


def must_be_resolved(finding: Finding) -> bool:
    """Whether it cannot be accepted. One that can lists all its lines, so that any change in them brings it back."""
    return finding.check == _NAME and not finding.more_lines


def _in_file(file: SourceFile, mirrored: SourceFile | None) -> Iterator[Finding]:
    """Each block that may be meant has a finding of its own. Of the others, the first stands for all."""
    upstreams = {_text(mirrored, each): each for each in mirrored.marked_blocks} if mirrored else {}
    for block in file.marked_blocks:
        is_inherited, stops_checks = _text(file, block) in upstreams, block.lines[0] == file.conflict_line
        may_be_meant = is_inherited or block.is_quoted
        message = "unresolved conflict marker `<<<<<<<`"
        severity: Severity = "error"
        if is_inherited and upstreams[_text(file, block)].is_quoted:
            if not stops_checks:
                continue
            severity, message = "note", "upstream's example of the conflict marker `<<<<<<<`"
        elif is_inherited:
            severity = "warning"
        elif block.is_quoted:
            message += "; if it is an example, accept it"
        yield Finding(
            check=_NAME,
            severity=severity,
            path=file.path,
            line=block.lines[0],
            message=f"{message}; the file is not checked further" if stops_checks else message,
            subject="<<<<<<<",
            inherited=is_inherited,
            more_lines=tuple(block.lines[1:]) if may_be_meant else (),
        )
        if not may_be_meant:
            return


def _text(file: SourceFile, block: MarkedBlock) -> str:
    return "\n".join(file.lines[block.lines[0] - 1 : block.lines[-1]])


CHECK = Check(check, REPORTS)
