"""Decides whether a program's answer is kept."""

from typing import NamedTuple

import msgspec

from syncbot.conflicts import answers
from syncbot.conflicts.answers import Credit, Outcome, Take
from syncbot.conflicts.checks import MergeChecks
from syncbot.conflicts.listing import with_side
from syncbot.conflicts.losses import losses
from syncbot.conflicts.open_merge import OpenFile, OpenMerge, Unanswered
from syncbot.errors import SyncbotError
from syncbot.formats.finding import Finding
from syncbot.ledgers.history import DroppedChanges
from syncbot.text import conflict_blocks
from syncbot.text.wording import count, first_few, listing

_SIDES = ("ours", "theirs")
_SYNTAX = "syntax-error"
_NAMED = 3


class Reply(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What the program prints. With none of `take`, `text` and `file`, it leaves the conflict to a person."""

    reason: str
    take: Take | None = None
    text: str | None = None
    """What replaces the block."""
    file: str | None = None
    """What replaces the whole file, with all its conflicts."""
    drops: list[str] = []
    """The lines whose change the answer is without on purpose. For a file as a whole, its path."""
    leaves: list[str] = []
    """The subjects of the errors that the answer knowingly leaves to a person. A file must always parse."""

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("`reason` is empty")
        if sum(each is not None for each in (self.take, self.text, self.file)) > 1:
            raise ValueError("only one of `take`, `text` and `file` may be given")
        for each in (self.text, self.file):
            (each or "").encode("utf-8", "surrogateescape")  # a stray surrogate cannot be written
        self.reason.encode()

    @property
    def declines(self) -> bool:
        return self.take is None and self.text is None and self.file is None


class Refusal(msgspec.Struct, kw_only=True):
    why: str
    reply: Reply | None = None
    drops: list[str] = []
    """All that the answer would have to name as dropped."""
    errors: list[Finding] = []


class Accepted(NamedTuple):
    outcome: Outcome
    credit: Credit
    dropped: list[DroppedChanges]


class Judge:
    def __init__(self, merge: OpenMerge) -> None:
        self._checks = MergeChecks(merge.fork, merge.pending)
        self._at_first = {file.path: file for file in merge.files}

    def judge(
        self, merge: OpenMerge, file: OpenFile, conflict: Unanswered, reply: Reply, credit: Credit
    ) -> Accepted | Refusal:
        try:
            outcome = _outcome(merge, file, conflict, reply)
        except SyncbotError as error:
            return Refusal(why=error.message)
        if _has_new_markers(outcome):
            return Refusal(why="the answer has conflict markers")
        lost, named = losses(outcome, credit), {each.strip() for each in reply.drops}
        if unnamed := [fault for name, fault in lost.names.items() if name not in named]:
            why = f"the answer drops what `drops` does not name: {first_few(dict.fromkeys(unnamed), _NAMED)}"
            return Refusal(why=why, drops=list(lost.names))
        errors = self._errors(outcome, {each.path for each in merge.files} - {file.path})
        if unnamed := [
            f"{it.path}: {it.message}" for it in errors if it.check == _SYNTAX or it.subject not in reply.leaves
        ]:
            why = f"the fast checks find {count(len(unnamed), 'error')}: {first_few(unnamed, _NAMED)}"
            return Refusal(why=why, drops=list(lost.names), errors=errors)
        if errors:
            left = f"It knowingly leaves {count(len(errors), 'error')}: {listing(each.subject for each in errors)}."
            credit = credit._replace(reason=f"{credit.reason} {left}")
        return Accepted(outcome, credit, lost.dropped)

    def _errors(self, outcome: Outcome, still_open: set[str]) -> list[Finding]:
        """Those that no side of the blocks that are left would mend, and that one side of the file would not have."""
        path = outcome.file.path
        errors = self._checks.errors({path: outcome.entry if outcome.segments is None else outcome.text()})
        errors = [each for each in errors if each.path not in still_open]  # those are judged with their own answers
        if errors and not outcome.is_whole:
            also = {each.identity for each in self._checks.errors({path: outcome.text("theirs")})}
            errors = [each for each in errors if each.identity in also]
        if errors:
            known = {each.identity for each in self._checks.errors()}
            errors = [each for each in errors if each.path == path or each.identity not in known]
        if errors:
            sides = (self._checks.errors({path: with_side(self._at_first[path], side)}) for side in _SIDES)
            either_way = set.intersection(
                *({each.identity for each in found if each.check != _SYNTAX} for found in sides)
            )
            errors = [each for each in errors if each.identity not in either_way]
        return errors


def _outcome(merge: OpenMerge, file: OpenFile, conflict: Unanswered, reply: Reply) -> Outcome:
    if reply.take:
        return answers.taking(merge, file, [conflict], reply.take)
    if reply.text is not None:
        return answers.with_block(merge, file, conflict, reply.text)
    return answers.with_file(merge, file, reply.file or "")


def _has_new_markers(outcome: Outcome) -> bool:
    """Markers with any labels. An underline that a side has too is none."""
    file = outcome.file
    known = {each.text for stage in file.sides for each in conflict_blocks.markers(file.side_text(stage) or "")}
    found = conflict_blocks.markers(outcome.text() or "")
    return any(each.size == conflict_blocks.MARKER_SIZE and each.text not in known for each in found)
