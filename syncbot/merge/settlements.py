"""Says how each conflict of a merge was settled: by which resolver, remembered answer, program or person, and why."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import FileResult, Notice
from syncbot.fork.pending_merge import MergeRecords, PendingMerge, RecordedAnswer
from syncbot.fork.repository import Fork
from syncbot.git.runner import Git, TreeEntry
from syncbot.ledgers.history import DroppedChanges, Settlement
from syncbot.merge import checkout
from syncbot.merge.accounting.dropped import BY_HAND, IN_AN_EDITOR, PERSON, BlockCredit, dropped_by_hand
from syncbot.merge.blockers import blocked
from syncbot.merge.lacking import brought_in_by_hand
from syncbot.merge.memory import Memory
from syncbot.merge.resolvers import BLOCK_RESOLVERS, REMEMBERED
from syncbot.system.encoding import decode
from syncbot.text.wording import printable

_SETTLES = {each.name: each.settles for each in BLOCK_RESOLVERS} | {REMEMBERED: "It was resolved so before."}


class ByHand(NamedTuple):
    """What people and programs did to a merge."""

    settled: Sequence[Settlement] = ()
    dropped: Sequence[DroppedChanges] = ()
    notices: Sequence[Notice] = ()


NOTHING_BY_HAND = ByHand()


def by_resolvers(files: Sequence[FileResult]) -> list[Settlement]:
    found = (
        Settlement(path=file.path, by=each.resolver, reason=each.reason or _SETTLES.get(each.resolver, ""), blocks=1)
        for file in files
        for each in file.resolutions
    )
    return _joined(found)


def by_hand(fork: Fork, pending: PendingMerge) -> ByHand:
    """For a merge whose conflicts are all settled in the checkout."""
    final = fork.git.tree(checkout.snapshot(fork.git, pending.paths))
    answers = _standing(fork.git, pending, final)
    settled = _by_people_and_programs(pending, answers)
    notices: list[Notice] = []
    with suppress(SyncbotError):  # a clone that lacks upstream hears of that from the checks
        notices += brought_in_by_hand(fork, pending, final)
    if not fork.git.resolve(pending.start):  # a shallow clone of the merge's commit
        pending.written = {}
    if pending.paths and not pending.written:
        reason = "What was dropped by hand is not listed, since this clone or record lacks what the merge started from."
        notices.append(Notice(action="note", path=".", reason=reason))
    return ByHand(settled, _dropped(fork.git, pending, final, answers), notices)


def settled_so_far(fork: Fork) -> list[Settlement]:
    """Of the merge in progress."""
    records = MergeRecords(fork)
    pending = records.pending()
    if pending is None or records.journal():
        return []
    with fork.git.scratch() as git:
        answers = _standing(git, pending, git.tree(checkout.snapshot(git, pending.paths)))
    unsettled = dict(blocked(fork, pending, records.was_staged_here(pending), ()))
    return [*pending.report.settled, *_by_people_and_programs(pending, answers, unsettled)]


def dropped_so_far(fork: Fork) -> list[DroppedChanges]:
    """Of the merge in progress: what resolvers dropped, and what the answers to the files that are settled did."""
    records = MergeRecords(fork)
    pending = records.pending()
    if pending is None or records.journal() or not (pending.written and fork.git.resolve(pending.start)):
        return pending.report.dropped if pending else []
    unsettled = dict(blocked(fork, pending, records.was_staged_here(pending), ()))
    with fork.git.scratch() as git:
        final = git.tree(checkout.snapshot(git, pending.paths))
        answers = _standing(git, pending, final)
        whole = replace(pending, written={path: oid for path, oid in pending.written.items() if path not in unsettled})
        return [*pending.report.dropped, *_dropped(git, whole, final, answers)]


def remember(fork: Fork, pending: PendingMerge, commit: str, paths: Collection[str]) -> None:
    """Keep the files at these paths of a commit as answers, for a merge that is done again."""
    if not paths:
        return
    memory, tree = Memory(fork.git), fork.git.tree(commit)
    settled = _by_people_and_programs(pending, _standing(fork.git, pending, tree))
    for path in paths:
        own = (each for each in settled if each.path == printable(path) and each.reason != BY_HAND)
        reason = " ".join(f"{each.who or each.by}: {each.reason}" for each in own)
        memory.remember(path, pending.stages[path], pending.sources[path], tree.get(path), reason)


def _standing(git: Git, pending: PendingMerge, final: Mapping[str, TreeEntry]) -> list[RecordedAnswer]:
    """Those that were not replaced, by a later answer or by an edit."""
    blobs = git.blobs(final[each.path].oid for each in pending.answers if each.text and each.path in final)
    latest = {(each.path, number): each for each in pending.answers for number in each.numbers}

    def stands(answer: RecordedAnswer) -> bool:
        oid = final[answer.path].oid if answer.path in final else None
        if answer.text is None:
            return oid == answer.blob
        return oid is not None and _words(answer.text) in _words(decode(blobs.get(oid, b"")))

    current = [each for each in pending.answers if any(latest[each.path, number] is each for number in each.numbers)]
    return list(filter(stands, current))


def _by_people_and_programs(
    pending: PendingMerge, answers: Sequence[RecordedAnswer], unsettled: Collection[str] = ()
) -> list[Settlement]:
    """In the files that are not `unsettled`, a conflict without an answer was settled in an editor."""
    given = {(each.path, number): each for each in answers for number in each.numbers}
    found = []
    for file in pending.report.having("conflict"):
        for number in file.answerable:
            places = list(filter(None, [file.conflicts[number].where]))
            unnamed = Settlement(path=file.path, by=PERSON, reason=BY_HAND, blocks=1, places=places)
            if answer := given.get((file.path, number)):
                found.append(replace(unnamed, by=answer.by, who=answer.who, reason=answer.reason))
            elif file.path not in unsettled:
                found.append(unnamed)
    return _joined(iter(found))


def _dropped(
    git: Git, pending: PendingMerge, final: Mapping[str, TreeEntry], answers: Sequence[RecordedAnswer]
) -> list[DroppedChanges]:
    """Upstream's dropped changes, each under the name and reason of the answer that dropped it, and then the fork's."""
    given = {
        (each.path, number): BlockCredit(each.by, printable(_words(each.reason)), is_for_the_file=each.text is None)
        for each in answers
        for number in each.numbers
    }
    credits = {
        file.path: [given.get((file.path, number), IN_AN_EDITOR) for number in file.answerable]
        for file in pending.report.having("conflict")
    }
    upstreams = dropped_by_hand(git, pending, final, credits) if pending.written else ()
    return [*upstreams, *(each for answer in answers for each in answer.dropped)]


def _words(text: str) -> str:
    return " ".join(text.split())


def _joined(settlements: Iterator[Settlement]) -> list[Settlement]:
    found: dict[tuple[str, str, str | None, str], Settlement] = {}
    for each in settlements:
        each.path, each.reason = printable(each.path), printable(_words(each.reason))
        each.places = list(map(printable, each.places))
        known = found.setdefault((each.path, each.by, each.who, each.reason), each)
        if known is not each:
            known.blocks, known.places = known.blocks + 1, list(dict.fromkeys([*known.places, *each.places]))
    return list(found.values())
