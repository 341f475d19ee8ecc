"""Entries that match nothing, and divergences that are no longer what was accepted."""

from collections.abc import Iterator

from syncbot.ci.matrix import build_matrix
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.approvals import APPROVALS
from syncbot.ledgers.divergences import DIVERGENCES
from syncbot.ledgers.fields import names_any
from syncbot.ledgers.patches import PATCHES
from syncbot.ledgers.sign_offs import SIGN_OFFS, Exclusion, Overlay
from syncbot.ledgers.suites import SUITES
from syncbot.rules.model import FlagRule, listed
from syncbot.text.wording import suggestion

REPORTS = {
    "changed-divergence": "A file changed on one side after its divergence was accepted.",
    "matches-nothing": "An entry names a file, flag, test or suite that neither the fork nor upstream has.",
}


def check(state: ForkState) -> Iterator[Finding]:
    files = _Files(state)
    yield from _divergences(state)
    yield from _gaps(state, files)
    yield from _sign_offs(state, files)
    yield from _suites(state, files)
    ledgers = state.ledgers
    for patch, place in ledgers.place(PATCHES, "patches").each(ledgers.patches.patches):
        if patch.path not in state.files and not state.is_yet_to_come(patch.path, patch.as_of):
            yield _nothing(place, f"the fork has no patch `{patch.path}`", patch.path)
    for judged, place in ledgers.place(PATCHES, "judged").each(ledgers.patches.judged):
        yield from files.unmatched(judged.path, place)
    for approval, place in ledgers.place(APPROVALS, "approvals").each(ledgers.approvals.approvals):
        if not approval.is_settled:
            yield from files.unmatched(approval.path, place.at("place"))


def _nothing(place: LedgerSpot, message: str, subject: str) -> Finding:
    return place.finding("matches-nothing", severity="warning", message=message, subject=subject)


class _Files:
    """An entry may name a file that upstream has since renamed, or one that the next sync will bring."""

    def __init__(self, state: ForkState) -> None:
        self._state = state
        self._renames = Renames(state)

    def has(self, *patterns: str) -> bool:
        if self._renames.matching(*patterns):
            return True
        coming = self._state.mirror_of_tip.files.values()
        return any(names_any(patterns, (file.path, file.upstream_path)) for file in coming)

    def unmatched(self, pattern: str, place: LedgerSpot, as_of: str | None = None) -> Iterator[Finding]:
        if not (pattern.startswith("!") or self._state.is_ahead(as_of) or self.has(pattern)):
            close = suggestion(pattern.lstrip("/"), self._state.files)
            yield _nothing(place, f"no file matches `{pattern}`{close}", pattern)


def _divergences(state: ForkState) -> Iterator[Finding]:
    ledgers = state.ledgers
    for entry, place in ledgers.place(DIVERGENCES, "divergences").each(ledgers.divergences.divergences):
        ours, theirs = state.contents(entry.path)
        if ours == theirs:
            fact = "neither side has" if ours is None else "nothing differs in"
            yield _nothing(place, f"{fact} `{entry.path}`; `syncbot audit prune` drops the entry", entry.path)
        elif sides := state.changed_sides(entry):
            message = f"`{entry.path}` changed in {' and '.join(sides)} after {entry.signed_off_by} accepted it"
            yield place.finding("changed-divergence", severity="error", message=message, subject=entry.path)
    for finding, place in ledgers.place(DIVERGENCES, "findings").each(ledgers.divergences.findings):
        if finding.path not in state.files and finding.path not in state.mirror.files:
            yield _nothing(
                place, f"neither side has `{finding.path}`; `syncbot audit prune` drops the entry", finding.path
            )


def _gaps(state: ForkState, files: _Files) -> Iterator[Finding]:
    dates: dict[str, str | None] = {}
    for gap, place in state.ledgers.placed_gaps():
        as_of = gap.as_of or dates.get(gap.id)
        dates |= {item.id: as_of for item in gap.items}
        if not gap.is_active:
            continue
        for pattern, where in (*place.at("tests").each(gap.tests), *place.at("paths").each(gap.paths)):
            yield from files.unmatched(pattern, where, as_of)
        for flag, where in place.at("flags").each(gap.flags):
            if not state.is_ahead(as_of) and not _is_known_flag(state, flag):
                yield _nothing(where, f"no rule and no file has the flag `{flag}`", flag)


def _is_known_flag(state: ForkState, flag: str) -> bool:
    names = (name.lstrip("-") for rule in state.fork.rules.of(FlagRule) for name in rule.names)
    if any(f"-{flag}".endswith(f"-{name}") for name in names) or any(
        flag in file.text for file in state.files.values()
    ):
        return True
    return bool(state.fork.upstream.git.attempt("grep", "-lF", "-e", flag, state.tip, "--").output)


def _sign_offs(state: ForkState, files: _Files) -> Iterator[Finding]:
    ledgers = state.ledgers
    overlays = list(ledgers.place(SIGN_OFFS, "overlays").each(ledgers.sign_offs.overlays))
    exclusions = ledgers.place(SIGN_OFFS, "exclusions").each(ledgers.sign_offs.exclusions)
    entries: list[tuple[Exclusion | Overlay, LedgerSpot]] = [*exclusions, *overlays]
    for entry, place in entries:
        rule = state.fork.rules.get(entry.rule or "")
        if rule and not state.is_ahead(entry.as_of) and not files.has(*listed(rule.scope)):
            yield _nothing(place, f"the rule `{rule.id}` matches no file", rule.id)
    for overlay, place in overlays:
        for pattern, where in place.at("paths").each(overlay.paths):
            yield from files.unmatched(pattern, where, overlay.as_of)


def _suites(state: ForkState, files: _Files) -> Iterator[Finding]:
    ledgers, ledger = state.ledgers, state.ledgers.suites
    for addition, place in ledgers.place(SUITES, "additions").each(ledger.additions):
        yield from files.unmatched(addition.test, place, addition.as_of)
    if not (ledger.suites or ledger.overrides):
        return
    matrix, renames = build_matrix(state), Renames(state)
    runs = {(suite.name, job.test) for suite in matrix.suites for job in suite.jobs}
    runs.update((each.suite, each.test) for each in matrix.left_out)
    names = {suite for suite, _ in runs}
    for settings, place in ledgers.place(SUITES, "suites").each(ledger.suites):
        if settings.name not in names:
            yield _nothing(
                place, f"there is no suite `{settings.name}`{suggestion(settings.name, names)}", settings.name
            )
    for override, place in ledgers.place(SUITES, "overrides").each(ledger.overrides):
        tests = {test for suite, test in runs if override.suite in (None, suite)}
        if tests.isdisjoint(renames.matching(override.test)) and not state.is_ahead(override.as_of):
            where = f"the suite {override.suite}" if override.suite else "the matrix"
            yield _nothing(place, f"{where} has no test `{override.test}` to override", override.test)
