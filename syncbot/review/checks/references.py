"""Names that lead nowhere, and names that lead to two places."""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from syncbot.fork.ledgers import SHAPES, Book, Place
from syncbot.fork.repository import HOME
from syncbot.fork.state import State
from syncbot.formats.finding import Finding
from syncbot.ledgers.approvals import APPROVALS
from syncbot.ledgers.dispositions import DISPOSITIONS
from syncbot.ledgers.patches import PATCHES
from syncbot.ledgers.sign_offs import SIGN_OFFS
from syncbot.ledgers.suites import SUITES
from syncbot.text.wording import suggestion

REPORTS = {
    "dangling-reference": "An entry names a gap, patch, rule, commit or pull request that does not exist.",
    "duplicate-entry": "Two entries have one id, path or pull request.",
    "unknown-ledger": "A file among the ledgers has a name that syncbot does not read.",
}

Named = tuple[str | None, Place]


def check(state: State) -> Iterator[Finding]:
    book = state.book
    gaps = [gap.id for gap in book.gaps.walk()]
    yield from _dangling("gap", _gap_references(book), gaps)
    yield from _dangling("patch", _patch_references(book), _patch_names(state))
    yield from _dangling("rule", _rule_references(book), [rule.id for rule in state.fork.rules.rules])
    yield from _rules_without_their_gap(state, gaps)
    yield from _unknown_upstream(state)
    yield from _duplicates(book)
    yield from _unknown_files(state)


def _dangling(kind: str, references: Iterable[Named], known: Collection[str]) -> Iterator[Finding]:
    for name, place in references:
        if name is not None and name not in known:
            message = f"there is no {kind} `{name}`{suggestion(name, known)}"
            yield place.finding("dangling-reference", "error", message, name)


def _gap_references(book: Book) -> Iterator[Named]:
    for patch, place in book.place(PATCHES, "patches").each(book.patches.patches):
        yield from place.at("gaps").each(patch.gaps)
    for decision, place in book.place(DISPOSITIONS, "decisions").each(book.dispositions.decisions):
        yield decision.gap, place.at("gap")
    for approval, place in book.place(APPROVALS, "approvals").each(book.approvals.approvals):
        yield approval.gap, place.at("gap")
    for override, place in book.place(SUITES, "overrides").each(book.suites.overrides):
        yield override.gap, place.at("gap")


def _patch_references(book: Book) -> Iterator[Named]:
    for gap, place in book.placed_gaps():
        if gap.is_active:  # a closed gap may still tell of the patch that once carried it
            yield from place.at("patches").each(gap.patches)


def _patch_names(state: State) -> set[str]:
    paths = {patch.path for patch in state.book.patches.patches}
    paths.update(file.path for file in state.files.written_in("patch"))
    return paths | {posixpath.basename(path) for path in paths}


def _rule_references(book: Book) -> Iterator[Named]:
    for exclusion, place in book.place(SIGN_OFFS, "exclusions").each(book.sign_offs.exclusions):
        yield exclusion.rule, place.at("rule")
    for overlay, place in book.place(SIGN_OFFS, "overlays").each(book.sign_offs.overlays):
        yield overlay.rule, place.at("rule")


def _rules_without_their_gap(state: State, gaps: Collection[str]) -> Iterator[Finding]:
    for rule in state.fork.rules.rules:
        if rule.gap and rule.gap not in gaps:
            file, line = state.fork.rules.origins[rule.id]
            message = f"the rule {rule.id} points to the gap `{rule.gap}`, which is not in the ledger"
            yield Finding("dangling-reference", "error", file, line, message + suggestion(rule.gap, gaps), rule.gap)


def _unknown_upstream(state: State) -> Iterator[Finding]:
    book = state.book
    commits: list[Named] = [
        *((gap.reviewed.upstream, place.at("reviewed")) for gap, place in book.placed_gaps() if gap.reviewed),
        *((each.seen, place) for each, place in book.place(SIGN_OFFS, "exclusions").each(book.sign_offs.exclusions)),
        *((each.up_to, place) for each, place in book.place(PATCHES, "judged").each(book.patches.judged)),
    ]
    known = {name for name in {name for name, _ in commits} if name and state.fork.upstream.git.resolve(name)}
    yield from _dangling("upstream commit", commits, known)
    for decision, place in book.place(DISPOSITIONS, "decisions").each(book.dispositions.decisions):
        if state.find_commit(decision.pr) is None:
            message = f"upstream's branch has no pull request or commit `{decision.pr}`"
            yield place.finding("dangling-reference", "error", message, decision.pr)


def _duplicates(book: Book) -> Iterator[Finding]:
    approvals = book.place(APPROVALS, "approvals").each(book.approvals.approvals)
    decisions = book.place(DISPOSITIONS, "decisions").each(book.dispositions.decisions)
    groups = [
        [(entry.id, place) for entry, place in book.placed_gaps()] + [(entry.id, place) for entry, place in approvals],
        [(entry.path, place) for entry, place in book.place(PATCHES, "patches").each(book.patches.patches)],
        [(entry.name, place) for entry, place in book.place(SUITES, "suites").each(book.suites.suites)],
        [(entry.pr.removeprefix("#"), place) for entry, place in decisions],
    ]
    for group in groups:
        seen = set()
        for name, place in group:
            if name in seen:
                yield place.finding("duplicate-entry", "error", f"`{name}` has an earlier entry; keep one", name)
            seen.add(name)


def _unknown_files(state: State) -> Iterator[Finding]:
    for file in sorted((state.fork.root / HOME / "ledgers").glob("*.y*ml")):
        name = file.relative_to(state.fork.root).as_posix()
        if name not in SHAPES:
            known = map(posixpath.basename, SHAPES)
            message = f"nothing reads `{file.name}`{suggestion(file.name, known)}"
            yield Finding("unknown-ledger", "warning", name, None, message, file.name)
