"""Says which changes of either side an answer is without."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from syncbot.conflicts.answers import Credit, Outcome
from syncbot.conflicts.hidden_losses import badly_joined, made_idle
from syncbot.conflicts.open_merge import OpenFile
from syncbot.git.ort import BASE, OURS, THEIRS
from syncbot.ledgers.history import DroppedChanges
from syncbot.merge.accounting.dropped import dropped_lines, faults_around, not_joined
from syncbot.merge.accounting.gate import Sources, faults_of
from syncbot.merge.accounting.versions import MergeVersions
from syncbot.text.conflict_blocks import Block, taking
from syncbot.text.language import language_of
from syncbot.text.wording import printable

_SIDES: dict[Literal["fork", "upstream"], int] = {"fork": OURS, "upstream": THEIRS}


class Omissions(NamedTuple):
    names: dict[str, str]
    """Each line, or for a whole file its path, with what is wrong with it."""
    dropped: list[DroppedChanges]


def losses(outcome: Outcome, credit: Credit) -> Omissions:
    file, result = outcome.file, outcome.text()
    sources = _sources(outcome)
    if sources is None or result is None:
        return _of_the_whole(outcome, credit)
    faults = faults_of(file.path, sources, result)
    found = not_joined(faults, sources.base)
    found += badly_joined([it for it in faults if it.fate != "invented" and it not in found], faults, sources.base)
    found += made_idle(sources, result) if language_of(file.path, result) == "python" else ()
    lost = {each.identity: (each, sources) for each in found}
    if file.segments and not outcome.texts and (before := file.side_text(OURS)) is not None:
        merged = Sources(before, before, sources.ours)
        around = [
            *faults_around(file.path, before, sources.ours, result),
            *(it for it in faults if it.fate == "invented"),
        ]
        lost |= {each.identity: (each, merged) for each in not_joined(around, before)}
    names = {each.written(MergeVersions(*versions, result)).strip(): str(each) for each, versions in lost.values()}
    # A line that neither side changed is one of upstream's.
    listed = [replace(each, side="upstream") if each.side == "neither" else each for each, _ in lost.values()]
    listed = [each for each in listed if each.fate != "doubled"]
    return Omissions(names, list(dropped_lines(file.path, listed, by=credit.by, reason=credit.reason)))


def _sources(outcome: Outcome) -> Sources | None:
    """They differ only in the blocks that are answered."""
    file = outcome.file
    if not file.segments:
        return _whole_sources(file)
    answered = {each.segment for each in outcome.answered}
    segments = [
        "".join(each.ours) if isinstance(each, Block) and index not in answered else each
        for index, each in enumerate(file.segments)
    ]
    return Sources(*(taking(segments, side) for side in Sources._fields))


def _whole_sources(file: OpenFile) -> Sources | None:
    ours, theirs = file.side_text(OURS), file.side_text(THEIRS)
    return None if ours is None or theirs is None else Sources(file.side_text(BASE) or "", ours, theirs)


def _of_the_whole(outcome: Outcome, credit: Credit) -> Omissions:
    file, path = outcome.file, outcome.file.path

    def is_kept(stage: int) -> bool:
        if outcome.segments is None:
            return outcome.entry == file.stages.get(stage)
        return outcome.text() == file.side_text(stage)

    sides = [
        side for side, stage in _SIDES.items() if file.stages.get(stage) != file.stages.get(BASE) and not is_kept(stage)
    ]
    owners = " and ".join({"fork": "the fork", "upstream": "upstream"}[side] for side in sides)
    dropped = [
        DroppedChanges(path=printable(path), side=side, by=credit.by, reason=credit.reason, count=0, lines=[])
        for side in sides
    ]
    return Omissions({path: f"it is without what {owners} did to the file"} if sides else {}, dropped)
