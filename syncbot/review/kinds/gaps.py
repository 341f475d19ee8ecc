"""Feature gaps: what they name, what still waits on a closed one, and when one needs another look."""

import datetime
import posixpath
from collections.abc import Iterator
from typing import Annotated, Any, cast, get_args

from typer import Argument, Option

from syncbot.ci.matrix import Matrix, build_matrix
from syncbot.ci.pipelines import USUAL_FILES, pipeline_file
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.documents import Location
from syncbot.formats.finding import Finding
from syncbot.ledgers.fields import require_own_words
from syncbot.ledgers.gaps import Gap, GapReview, Gaps, GapStatus
from syncbot.review.claims import Claim, EntryKey, EntryReference, Mention
from syncbot.review.entries import next_id, update, value_at
from syncbot.review.gap_changes import GapChanges
from syncbot.review.gap_ties import Freed, freed_by, gap_facts
from syncbot.review.kind import LedgerKind, NewEntry, Question, Ruling, Several, Topic
from syncbot.review.references import gap_ids, require_gap
from syncbot.text.wording import suggestion

EnginePrOption = Annotated[Several, Option("--engine-pr", metavar="PR", help="Name a pull request to the engine.")]


def _walk(gaps: list[Gap], holder: LedgerSpot, key: str = "gaps") -> Iterator[tuple[Gap, LedgerSpot]]:
    """Every gap and sub-item, with where it is written."""
    for gap, spot in holder.each(key, gaps):
        yield gap, spot
        yield from _walk(gap.items, spot, "items")


def _claims(ledger: Gaps, top: LedgerSpot) -> Iterator[Claim]:
    inherited: dict[str, str | None] = {}
    for gap, spot in _walk(ledger.gaps, top):
        as_of = gap.as_of or inherited.get(gap.id)
        inherited |= {item.id: as_of for item in gap.items}
        yield EntryKey("id", gap.id, spot)
        if gap.reviewed:
            yield EntryReference("upstream commit", gap.reviewed.upstream, spot.at("reviewed"))
        if gap.is_active:  # a closed gap may still name a patch or a file that has gone
            yield from (EntryReference("patch", *each) for each in spot.each("patches", gap.patches))
            yield from (Mention("path", *each, as_of) for each in spot.each("tests", gap.tests))
            yield from (Mention("path", *each, as_of) for each in spot.each("paths", gap.paths))
            yield from (Mention("flag", *each, as_of) for each in spot.each("flags", gap.flags))


def _check(state: ForkState, ledger: Gaps, top: LedgerSpot) -> Iterator[Finding]:
    yield from _rules_without_their_gap(state)
    closed = [(gap, spot) for gap, spot in _walk(ledger.gaps, top) if not gap.is_active]
    if any(gap.tests for gap, _ in closed):
        yield from _tests_still_off(state, closed)
    for gap, spot in closed:
        waiting = [f"its sub-item `{item.id}` is {item.status}" for item in gap.items if item.is_active]
        waiting += [f"the rule `{rule.id}` points to it" for rule in state.fork.rules.rules if rule.gap == gap.id]
        for each in waiting:
            message = f"{gap.id} is {gap.status}, but {each}"
            yield spot.finding("closed-gap-in-use", severity="warning", message=message, subject=gap.id)


def _rules_without_their_gap(state: ForkState) -> Iterator[Finding]:
    gaps = gap_ids(state)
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


def _tests_still_off(state: ForkState, closed: list[tuple[Gap, LedgerSpot]]) -> Iterator[Finding]:
    matrix, renames = build_matrix(state), Renames(state)
    for gap, spot in closed:
        for test in sorted(renames.matching_each(gap.tests)):
            if reason := _why_off(state, matrix, test, gap.id):
                message = f"{gap.id} is {gap.status}, but `{test}` is still off: {reason}"
                yield spot.at("tests").finding("closed-gap-test-off", severity="error", message=message, subject=test)


def _why_off(state: ForkState, matrix: Matrix, test: str, gap: str) -> str | None:
    if not any(job.test == test for suite in matrix.suites for job in suite.jobs):
        left_out = next((each for each in matrix.left_out if each.test == test), None)
        # Another gap is a good reason, and an override that names this one is reported at its own line.
        return None if left_out and left_out.gap else left_out.reason if left_out else "no suite lists it"
    for path in (pipeline_file(state, service) for service in USUAL_FILES):
        lines = state.files[path].lines if path in state.files else []
        code = [line for line in lines if not line.lstrip().startswith("#")]
        if lines and not any(posixpath.basename(test) in line for line in code):
            return f"{path} does not run it; generate that again with `syncbot ci matrix`"
    if any("skip" in line.lower() and gap in line for line in state.files[test].lines):
        return "the file skips itself for that gap"
    return None


def _questions(state: ForkState, _: object) -> Iterator[Question]:
    changes = GapChanges(state)
    for gap in state.ledgers.read(Gaps).walk():
        if gap.is_active and (why := list(changes.about(gap))):
            yield Question(gap.id, gap.capability, why, facts=list(gap_facts(state, gap)))


def gap_location(state: ForkState, gap_id: str) -> Location:
    require_gap(state, gap_id)
    gaps = _walk(state.ledgers.read(Gaps).gaps, state.ledgers.top(Gaps))
    return next(spot.location for gap, spot in gaps if gap.id == gap_id)


def _write(state: ForkState, ruling: Ruling, content: Any) -> None:
    status = {} if ruling.choice == "reviewed" else {"status": ruling.choice}
    review = GapReview(upstream=state.tip, engine=GapChanges(state).newest_release, **ruling.sign_off.fields("by"))
    update(value_at(content, gap_location(state, ruling.name)), {**status, "reviewed": review})


def _frees(state: ForkState, ruling: Ruling) -> Freed:
    gap = state.ledgers.read(Gaps).get(ruling.name)
    return freed_by(state, gap, cast(GapStatus, ruling.choice)) if gap and ruling.choice != "reviewed" else Freed()


def _add(
    state: ForkState,
    capability: Annotated[str, Argument(help="Say what upstream can do and the fork cannot.")],
    gap_id: Annotated[str | None, Option("--id", metavar="ID", help="Use this id, not the next number.")] = None,
    parent: Annotated[str | None, Option(metavar="ID", help="Make it a sub-item of this gap.")] = None,
    status: Annotated[GapStatus, Option(help="Say where it stands.")] = "open",
    why: Annotated[
        str | None, Option("--reason", metavar="TEXT", callback=require_own_words, help="Say why the fork lacks it.")
    ] = None,
    evidence: Annotated[Several, Option(metavar="TEXT", help="Say what shows that the gap exists.")] = None,
    engine_prs: EnginePrOption = None,
    patch: Annotated[Several, Option(metavar="NAME", help="Name an engine patch that provides the capability.")] = None,
    flag: Annotated[Several, Option(metavar="NAME", help="Name a flag that the gap blocks.")] = None,
    test: Annotated[Several, Option(metavar="PATTERN", help="Name a test that the gap keeps out of CI.")] = None,
    path: Annotated[Several, Option(metavar="PATTERN", help="Name another file that waits on the gap.")] = None,
    look_for: Annotated[Several, Option(metavar="GLOB", help="Watch the engine for a name that may close it.")] = None,
) -> NewEntry:
    """Record a feature gap. Options that name things may be repeated."""
    gap = Gap(
        id=gap_id or next_id(f"{parent}." if parent else "G", gap_ids(state)),
        capability=capability,
        status=status,
        reason=why or None,
        evidence=evidence or [],
        engine_prs=engine_prs or [],
        patches=patch or [],
        flags=flag or [],
        tests=test or [],
        paths=path or [],
        look_for=look_for or [],
        reviewed=GapReview(upstream=state.tip, date=datetime.date.today().isoformat()),
    )
    return NewEntry("gaps", gap, within=(*gap_location(state, parent), "items") if parent else None)


KIND = LedgerKind(
    Gaps,
    claims=_claims,
    check=_check,
    topics=[Topic("gap", ("reviewed", *get_args(GapStatus)), _questions, _write, ids=gap_ids, frees=_frees, order=20)],
    add={"gap": _add},
)
