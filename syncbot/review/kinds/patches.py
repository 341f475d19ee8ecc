"""The fork's engine patches, and those of upstream's that need a decision."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Option

from syncbot.audit.patches.uncovered import uncovered_patches
from syncbot.errors import SyncbotError
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.patches import JudgedPatch, Patch, Patches, Standing
from syncbot.review.claims import Claim, EntryKey, EntryReference, Mention
from syncbot.review.entries import put
from syncbot.review.kind import LedgerKind, NewEntry, Question, Ruling, Several, Topic
from syncbot.review.kinds.gaps import EnginePrOption
from syncbot.review.matches import matches_nothing


def _claims(ledger: Patches, top: LedgerSpot) -> Iterator[Claim]:
    for patch, spot in top.each("patches", ledger.patches):
        yield EntryKey("patch", patch.path, spot)
        yield from (EntryReference("gap", *each) for each in spot.each("gaps", patch.gaps))
    for judged, spot in top.each("judged", ledger.judged):
        yield EntryReference("upstream commit", judged.up_to, spot)
        yield Mention("path", judged.path, spot)


def _check(state: ForkState, ledger: Patches, top: LedgerSpot) -> Iterator[Finding]:
    for patch, spot in top.each("patches", ledger.patches):
        if patch.path not in state.files and not state.is_yet_to_come(patch.path, patch.as_of):
            yield matches_nothing(spot, message=f"the fork has no patch `{patch.path}`", subject=patch.path)


def _is_upstreams(state: ForkState, path: str) -> bool:
    is_patch = state.mirror.translator.paths.place(path).treatment == "patch"
    return is_patch and any(path in commit.paths for commit in state.commits(None, state.tip))


def _questions(state: ForkState, _: object) -> Iterator[Question]:
    for patch in uncovered_patches(state):
        why = f"it changed in {', '.join(patch.commits)}; add it to a gap's `paths`, or say why it is not needed"
        yield Question(patch.path, "One of upstream's engine patches", [why])


def _write(state: ForkState, ruling: Ruling, content: Any) -> None:
    judged = JudgedPatch(path=ruling.name, up_to=state.tip, **ruling.sign_off.fields("decided_by"))
    put(content, "judged", state.ledgers.read(Patches).judged, lambda each: each.path == ruling.name, judged)


def _add(
    state: ForkState,
    path: Annotated[str, Argument(help="Give the patch's path from the top folder.")],
    reason: str,
    owner: Annotated[str | None, Option(metavar="NAME", help="Say who maintains it.")] = None,
    order: Annotated[int | None, Option(metavar="N", help="Give its place in the series.")] = None,
    gaps: Annotated[Several, Option("--gap", metavar="ID", help="Name a gap that it fills.")] = None,
    standing: Annotated[Standing, Option(help="Say where it stands with the engine's maintainers.")] = "unknown",
    engine_prs: EnginePrOption = None,
) -> NewEntry:
    """Record an engine patch. It is taken to be written for the release that the fork pins."""
    patch = Patch(
        path=path,
        reason=reason,
        order=order,
        pin=state.pin.release if state.pin else None,
        owner=owner,
        gaps=gaps or [],
        standing=standing,
        engine_prs=engine_prs or [],
    )
    if not (state.fork.root / path).is_file():
        raise SyncbotError(f"the fork has no file {path}", "Give the patch's path from the top folder.")
    return NewEntry("patches", patch)


KIND = LedgerKind(
    Patches,
    claims=_claims,
    check=_check,
    topics=[Topic("patch", ("not-needed",), _questions, _write, has_id=_is_upstreams, order=40)],
    add={"patch": _add},
)
