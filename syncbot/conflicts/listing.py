"""Describes each conflict that is left, with all that deciding it takes. This is the JSON of `conflicts`."""

import re
from collections.abc import Sequence

import msgspec

from syncbot.conflicts.checks import MergeChecks, Replacement
from syncbot.conflicts.open_merge import OpenFile, OpenMerge, Unanswered
from syncbot.conflicts.selecting import select, shape_of
from syncbot.conflicts.upstream_text import FiredRule, UpstreamReader, UpstreamText
from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.ort import BASE, OURS, THEIRS
from syncbot.text import conflict_blocks

_SIDES = {"ours": OURS, "base": BASE, "theirs": THEIRS}


class UpstreamCommit(msgspec.Struct, kw_only=True):
    label: str
    commit: str | None = None
    title: str = ""
    author: str = ""
    message: str = ""


class OpenConflict(msgspec.Struct, kw_only=True):
    id: str
    path: str
    line: int | None
    """Of its first marker, today. Absent for a conflict over the whole file."""
    end_line: int | None = None
    kind: str
    shape: str
    """What the two sides did."""
    message: str
    where: str | None
    ours: str | None = None
    """The block's lines, or else the whole file. Absent if the side has no such file, or one that is not text."""
    base: str | None = None
    theirs: str | None = None
    upstream: UpstreamText | None = None
    upstream_commits: list[UpstreamCommit]
    fork_commits: list[str]
    builds_on: list[str]
    rules: list[FiredRule] = []
    errors: dict[str, list[Finding]] = {}
    """Under `ours` and `theirs`, what the fast checks find here if that side is taken everywhere."""
    ledger: str | None
    moved_to: str | None
    suggestion: str | None


class ConflictList(msgspec.Struct, kw_only=True):
    command: str | None = None
    """`merge` or `pick`; absent if neither is in progress."""
    conflicts: list[OpenConflict] = []
    blockers: list[str] = []
    """What else keeps `--continue` from finishing."""
    unchecked: str | None = None
    """Why the conflicts come without `errors`, or without upstream's text."""


def list_conflicts(
    fork: Fork, names: Sequence[str] = (), kinds: Sequence[str] = (), *, with_checks: bool = True
) -> ConflictList:
    if MergeRecords(fork).pending() is None:
        return ConflictList()
    merge = OpenMerge(fork)
    paths = {file.path for file in merge.files}
    result = ConflictList(command=merge.pending.command)
    result.blockers = [message for path, message in merge.blocked.items() if path not in paths]
    chosen = select(merge, names, kinds, may_be_settled=True)
    describer = Describer(merge, with_checks=with_checks and bool(chosen))
    result.conflicts = [describer.describe(file, each) for file, conflicts in chosen for each in conflicts]
    result.unchecked = describer.unchecked
    return result


class Describer:
    def __init__(self, merge: OpenMerge, *, with_checks: bool) -> None:
        self.unchecked: str | None = None if with_checks else "The fast checks were not run."
        self._reader: UpstreamReader | None = None
        self._commits: dict[str, UpstreamCommit] = {}
        self._errors: dict[str, list[Finding]] = {}
        self._checked = {file.path: file for file in merge.files}
        try:
            for commit in merge.fork.upstream.commits(merge.pending.report.old, merge.pending.report.new):
                told = {"title": commit.title, "author": commit.author, "message": commit.body.strip()}
                self._commits[commit.label] = UpstreamCommit(label=commit.label, commit=commit.id, **told)
            self._reader = UpstreamReader(merge)
            checks = MergeChecks(merge.fork, merge.pending)
            for side in ("ours", "theirs") if with_checks else ():
                self._errors[side] = checks.errors({file.path: with_side(file, side) for file in merge.files})
        except SyncbotError as error:  # another clone may lack upstream
            self.unchecked = error.message

    def describe(self, file: OpenFile, conflict: Unanswered) -> OpenConflict:
        reported, block = conflict.reported, file.block(conflict)
        others = (each.message for each in file.result.conflicts if each.line is None and each is not reported)
        found = OpenConflict(
            id=conflict.id,
            path=file.path,
            line=None,
            kind=reported.kind,
            shape=shape_of(file, conflict),
            message=" ".join(filter(None, (reported.message, *others))),
            where=reported.where,
            upstream_commits=[self._commits.get(it) or UpstreamCommit(label=it) for it in reported.upstream_commits],
            fork_commits=reported.fork_commits,
            builds_on=reported.builds_on,
            ledger=reported.ledger,
            moved_to=reported.moved_to,
            suggestion=reported.suggestion if conflict.is_as_written else None,
        )
        for side, stage in _SIDES.items():
            setattr(found, side, "".join(getattr(block, side)) if block else file.side_text(stage))
        if conflict.segment is not None:
            starts = conflict_blocks.starting_lines(file.segments)
            found.line, found.end_line = starts[conflict.segment], starts[conflict.segment + 1] - 1
        if self._reader:
            found.upstream, found.rules = self._reader.read(file, conflict)
        found.errors = {side: self._errors_at(file.path, conflict.id, side) for side in self._errors}
        return found

    def _errors_at(self, path: str, name: str, side: str) -> list[Finding]:
        """Those in the block, and those elsewhere about a name in it. Their lines are of the file with that side.

        One in another file counts only if the choice of a side can bear on it.
        """
        file = self._checked.get(path)
        conflict = next((each for each in file.conflicts if each.id == name), None) if file else None
        if file is None or conflict is None:
            return []
        block = file.block(conflict)
        if block is None or conflict.segment is None:
            module = path.removesuffix(".py").replace("/", ".")
            return [each for each in self._errors[side] if each.path == path or {path, module} & {each.subject}]
        start = conflict_blocks.taking(file.segments[: conflict.segment], side).count("\n") + 1
        inside, text = range(start, start + len(getattr(block, side))), "".join(block.ours + block.theirs)

        others = self._errors["theirs" if side == "ours" else "ours"] if len(self._errors) > 1 else []
        either_way = {(each.check, each.path, each.subject) for each in others}

        def is_here(finding: Finding) -> bool:
            if finding.path == path and (finding.line in inside or len(file.conflicts) == 1):
                return True
            is_unaffected = (
                finding.check == "undefined-name" or (finding.check, finding.path, finding.subject) in either_way
            )
            return not (finding.path != path and is_unaffected) and _names(text, finding.subject)

        return list(filter(is_here, self._errors[side]))


def _names(text: str, subject: str) -> bool:
    """As a whole name or flag, and not as a part of a longer one."""
    edge = r"[\w-]" if subject.startswith("-") else r"\w"
    before, after = (edge if re.fullmatch(edge, each) else "(?!)" for each in (subject[:1], subject[-1:]))
    return bool(subject and re.search(f"(?<!{before}){re.escape(subject)}(?!{after})", text))


def with_side(file: OpenFile, side: str) -> Replacement:
    segments = file.segments or file.written
    return conflict_blocks.taking(segments, side) if segments else file.stages.get(_SIDES[side])
