"""Writes remembered answers into the fork's folder, where a commit shares them with colleagues and CI."""

import msgspec

from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.locks import exclusive
from syncbot.merge import checkout
from syncbot.merge.blockers import settled
from syncbot.merge.memory import SHARED_ANSWERS, Memory
from syncbot.merge.settlements import remember
from syncbot.translate.translator import Translator


class SharedAnswers(msgspec.Struct, kw_only=True):
    folder: str = SHARED_ANSWERS
    paths: list[str]
    """The files for which this clone's answer was written."""
    removed: int
    """How many shared answers no merge can use any longer."""


def share_answers(fork: Fork) -> SharedAnswers:
    """Those of the merge in progress, and those of earlier merges of what still waits."""
    with exclusive(fork.git):
        memory, records, usable = Memory(fork.git), MergeRecords(fork), _waiting_files(fork)
        if (pending := records.pending()) and not records.journal():
            paths = settled(fork, pending, records.was_staged_here(pending))
            remember(fork, pending, checkout.snapshot(fork.git, paths), paths)
            usable |= {(path, sources[0]) for path, sources in pending.sources.items()}
        written = {path for path, source in usable if memory.share(path, source)}
        stale = set((fork.root / SHARED_ANSWERS).glob("*.json")) - {memory.shared_file(*each) for each in usable}
        for file in stale:
            file.unlink()
    return SharedAnswers(paths=sorted(written), removed=len(stale))


def _waiting_files(fork: Fork) -> set[tuple[str, str]]:
    """The fork's path and upstream's blob of each file, as a merge or a pick of what waits could start from."""
    translator, found = Translator(fork.rules), set()
    commits = [*TakenCommits(fork).left_out, *fork.upstream.commits(*fork.upstream.range(None, fork.cutoff))]
    for diff in (diff for commit in commits for diff in commit.files):
        found.add((translator.place(diff.old_path).path, diff.old.oid if diff.old else ""))
        found |= {(translator.place(diff.path).path, "")} if diff.is_rename else set()
    return found
