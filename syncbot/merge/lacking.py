"""Says where a merge builds on pull requests that the fork does not have, and which of those it could now take."""

from collections.abc import Iterator, Mapping

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import MergeReport, Notice
from syncbot.fork.pending_merge import PendingMerge
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.dependencies import Dependencies
from syncbot.git.diffs import change_id
from syncbot.git.history import Commit, read_commits
from syncbot.git.ort import OURS, THEIRS
from syncbot.git.runner import TreeEntry
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Dispositions
from syncbot.merge.tangles import LEFT_OUT
from syncbot.system.encoding import decode
from syncbot.text.moves import distinct_lines
from syncbot.text.wording import listing
from syncbot.translate.mirror import Mirror
from syncbot.translate.translator import Translator

BROUGHT_IN = "As it was resolved, it has lines of a pull request that is left out."

_LINES_NAMED = 3


def explain_lacking(report: MergeReport, commits: list[Commit], needs: Dependencies, new: Mirror) -> None:
    """Changes `report`. `commits` is those that the merge brings."""
    own = {commit.id for commit in commits}
    for file in report.having("conflict"):
        is_tangled = any(conflict.kind == LEFT_OUT for conflict in file.conflicts)
        for conflict in file.conflicts:
            behind = [commit for commit in commits if commit.label in conflict.upstream_commits] or commits
            found = (each for commit in behind for each in needs.at(commit.id, file.upstream_path or file.path))
            conflict.builds_on = list(dict.fromkeys(each.label for each in found if each.id not in own))
            conflict.suggestion = None if is_tangled else conflict.suggestion
    merged = {file.path for file in report.files if file.status != "held"}
    for commit in commits:
        places: dict[tuple[str, str], list[str]] = {}
        for used in needs.names(commit.id):
            if used.source.id not in own and (path := new.translator.place(used.path).path) in merged:
                places.setdefault((path, used.source.label), []).append(used.name)
        for (path, source), names in places.items():
            reason = f"{commit.label} uses what {source} added, and the fork does not have {source}."
            report.notices.append(Notice(action="review", path=path, reason=reason, detail=listing(names)))


def brought_in_by_hand(fork: Fork, pending: PendingMerge, tree: Mapping[str, TreeEntry]) -> Iterator[Notice]:
    """Upstream's side of a conflict still has what is left out. `tree` is what is about to be committed."""
    taken = TakenCommits.with_pending(fork)
    if pending.command == "pick" or not pending.stages or not taken.left_out:
        return
    translator = Translator(fork.rules)
    labels: dict[str, list[str]] = {}
    for commit in taken.left_out:
        for path in {translator.place(each).path for each in commit.paths} & pending.stages.keys() & tree.keys():
            labels.setdefault(path, []).append(commit.label)
    wanted = taken.mirror().read(labels) if labels else {}
    for path, names in labels.items():
        entries = (pending.stages[path].get(OURS), pending.stages[path].get(THEIRS), tree[path])
        blobs = fork.git.blobs(entry.oid for entry in entries if entry and entry.is_file)
        ours, theirs, result = (distinct_lines(decode(blobs.get(it.oid, b"") if it else b"")) for it in entries)
        if brought := (result & theirs) - ours - distinct_lines(decode(wanted.get(path, b""))):
            detail = f"{' or '.join(names)}: {listing(sorted(brought), _LINES_NAMED)}"
            yield Notice(action="review", path=path, reason=BROUGHT_IN, detail=detail)


def stray_decisions(fork: Fork, taken: TakenCommits, span: Range) -> Iterator[Notice]:
    """A decision that names a commit by its id misses it after a rebase. Refuses if the range has the same change."""
    git = fork.upstream.git
    for decision in fork.ledgers.read(Dispositions).decisions:
        if decision.pr.removeprefix("#").isdigit() or not taken.keeps_out(decision):
            continue
        found = git.resolve(decision.pr)
        if found is None:
            reason = (
                f"Upstream has no commit {decision.pr[:9]} now. If it has a new id, this merge does not leave it out."
            )
            yield Notice(action="review", path=Dispositions.FILE, reason=reason)
        elif not git.is_ancestor(found, span.new):
            old, *_ = read_commits(git, found, detail="lines", follow_renames=True, limit=1)
            for new in read_commits(git, "..".join(span), detail="lines", follow_renames=True):
                is_alike = (new.author, new.date, new.subject) == (old.author, old.date, old.subject)
                if (is_alike or change_id(new.files) == change_id(old.files)) and not taken.decision(new):
                    raise SyncbotError(
                        f"{old.label} is left out, but upstream now has it as {new.label}",
                        f"Decide that one too, and commit: `syncbot ledger decide {new.pr or new.id[:12]} CHOICE`.",
                    )


def decision_notices(taken: TakenCommits, report: MergeReport, landed: list[str]) -> Iterator[Notice]:
    for commit in filter(taken.is_offered, taken.left_out):
        decision = taken.decision(commit)
        since = f"{decision.gap} no longer blocks it" if decision and decision.gap else "nothing keeps it out now"
        reason = f"{commit.label} was left out, and {since}. Take it with `syncbot pick {commit.pr or commit.label}`."
        yield Notice(action="note", path=Dispositions.FILE, reason=reason)
    for each in report.left_out:
        if each.commit in landed:
            reason = f"{each.label} is left out, but it was picked earlier. Revert that commit, or decide again."
            yield Notice(action="review", path=Dispositions.FILE, reason=reason)
