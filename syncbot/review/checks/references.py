"""Names that lead nowhere, and names that lead to two places."""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from syncbot.fork.ledgers import SHAPES, Ledgers, LedgerSpot
from syncbot.fork.repository import HOME
from syncbot.fork.state import ForkState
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

PlacedName = tuple[str | None, LedgerSpot]


def check(state: ForkState) -> Iterator[Finding]:
    ledgers = state.ledgers
    gaps = [gap.id for gap in ledgers.gaps.walk()]
    yield from _dangling("gap", _gap_references(ledgers), gaps)
    yield from _dangling("patch", _patch_references(ledgers), _patch_names(state))
    yield from _dangling("rule", _rule_references(ledgers), [rule.id for rule in state.fork.rules.rules])
    yield from _rules_without_their_gap(state, gaps)
    yield from _unknown_upstream(state)
    yield from _duplicates(ledgers)
    yield from _unknown_files(state)


def _dangling(kind: str, references: Iterable[PlacedName], known: Collection[str]) -> Iterator[Finding]:
    for name, place in references:
        if name is not None and name not in known:
            message = f"there is no {kind} `{name}`{suggestion(name, known)}"
            yield place.finding("dangling-reference", severity="error", message=message, subject=name)


def _gap_references(ledgers: Ledgers) -> Iterator[PlacedName]:
    for patch, place in ledgers.place(PATCHES, "patches").each(ledgers.patches.patches):
        yield from place.at("gaps").each(patch.gaps)
    for decision, place in ledgers.place(DISPOSITIONS, "decisions").each(ledgers.dispositions.decisions):
        yield decision.gap, place.at("gap")
    for approval, place in ledgers.place(APPROVALS, "approvals").each(ledgers.approvals.approvals):
        yield approval.gap, place.at("gap")
    for override, place in ledgers.place(SUITES, "overrides").each(ledgers.suites.overrides):
        yield override.gap, place.at("gap")


def _patch_references(ledgers: Ledgers) -> Iterator[PlacedName]:
    for gap, place in ledgers.placed_gaps():
        if gap.is_active:  # a closed gap may still tell of the patch that once carried it
            yield from place.at("patches").each(gap.patches)


def _patch_names(state: ForkState) -> set[str]:
    paths = {patch.path for patch in state.ledgers.patches.patches}
    paths.update(file.path for file in state.files.written_in("patch"))
    return paths | {posixpath.basename(path) for path in paths}


def _rule_references(ledgers: Ledgers) -> Iterator[PlacedName]:
    for exclusion, place in ledgers.place(SIGN_OFFS, "exclusions").each(ledgers.sign_offs.exclusions):
        yield exclusion.rule, place.at("rule")
    for overlay, place in ledgers.place(SIGN_OFFS, "overlays").each(ledgers.sign_offs.overlays):
        yield overlay.rule, place.at("rule")


def _rules_without_their_gap(state: ForkState, gaps: Collection[str]) -> Iterator[Finding]:
    for rule in state.fork.rules.rules:
        if rule.gap and rule.gap not in gaps:
            file, line = state.fork.rules.origins[rule.id]
            message = f"the rule {rule.id} points to the gap `{rule.gap}`, which is not in the ledger"
            yield Finding(
                check="dangling-reference",
                severity="error",
                path=file,
                line=line,
                message=message + suggestion(rule.gap, gaps),
                subject=rule.gap,
            )


def _unknown_upstream(state: ForkState) -> Iterator[Finding]:
    ledgers = state.ledgers
    commits: list[PlacedName] = [
        *((gap.reviewed.upstream, place.at("reviewed")) for gap, place in ledgers.placed_gaps() if gap.reviewed),
        *(
            (each.seen, place)
            for each, place in ledgers.place(SIGN_OFFS, "exclusions").each(ledgers.sign_offs.exclusions)
        ),
        *((each.up_to, place) for each, place in ledgers.place(PATCHES, "judged").each(ledgers.patches.judged)),
    ]
    known = {name for name in {name for name, _ in commits} if name and state.fork.upstream.git.resolve(name)}
    yield from _dangling("upstream commit", commits, known)
    for decision, place in ledgers.place(DISPOSITIONS, "decisions").each(ledgers.dispositions.decisions):
        if state.find_commit(decision.pr) is None:
            message = f"upstream's branch has no pull request or commit `{decision.pr}`"
            yield place.finding("dangling-reference", severity="error", message=message, subject=decision.pr)


def _duplicates(ledgers: Ledgers) -> Iterator[Finding]:
    approvals = ledgers.place(APPROVALS, "approvals").each(ledgers.approvals.approvals)
    decisions = ledgers.place(DISPOSITIONS, "decisions").each(ledgers.dispositions.decisions)
    groups = [
        [(entry.id, place) for entry, place in ledgers.placed_gaps()]
        + [(entry.id, place) for entry, place in approvals],
        [(entry.path, place) for entry, place in ledgers.place(PATCHES, "patches").each(ledgers.patches.patches)],
        [(entry.name, place) for entry, place in ledgers.place(SUITES, "suites").each(ledgers.suites.suites)],
        [(entry.pr.removeprefix("#"), place) for entry, place in decisions],
    ]
    for group in groups:
        seen = set()
        for name, place in group:
            if name in seen:
                yield place.finding(
                    "duplicate-entry",
                    severity="error",
                    message=f"`{name}` has an earlier entry; keep one",
                    subject=name,
                )
            seen.add(name)


def _unknown_files(state: ForkState) -> Iterator[Finding]:
    for file in sorted((state.fork.root / HOME / "ledgers").glob("*.y*ml")):
        name = file.relative_to(state.fork.root).as_posix()
        if name not in SHAPES:
            known = map(posixpath.basename, SHAPES)
            message = f"nothing reads `{file.name}`{suggestion(file.name, known)}"
            yield Finding(
                check="unknown-ledger", severity="warning", path=name, line=None, message=message, subject=file.name
            )
