"""Records one decision about one entry."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.ledgers import SHAPES
from syncbot.fork.state import ForkState
from syncbot.formats import editing
from syncbot.ledgers.approvals import APPROVALS
from syncbot.ledgers.dispositions import DISPOSITIONS, PR_OR_COMMIT, Decision, Disposition, is_named
from syncbot.ledgers.divergences import DIVERGENCES, content_digest
from syncbot.ledgers.gaps import GAPS, GapReview
from syncbot.ledgers.patches import PATCHES, JudgedPatch
from syncbot.ledgers.sign_offs import SIGN_OFFS, Exclusion, Overlay
from syncbot.review.accepting import SignOff
from syncbot.review.gap_changes import GapChanges
from syncbot.review.items import CHOICES, ItemKind, needs_sign_off
from syncbot.rules.model import OwnRule, PrecedenceRule
from syncbot.text.wording import suggestion

T = TypeVar("T")


class Ruling(NamedTuple):
    name: str
    choice: str
    sign_off: SignOff
    gap: str | None = None


def decide(state: ForkState, ruling: Ruling, kind: ItemKind | None = None) -> str:
    """Returns the ledger that changed. Without `kind`, the name must fit one entry, or be written `KIND:NAME`."""
    if kind is None:
        kind, name = _identify(state, ruling.name)
        ruling = ruling._replace(name=name)
    if ruling.choice not in CHOICES[kind]:
        cause = f"`{ruling.choice}` is no decision about the {kind} {ruling.name}"
        raise SyncbotError(cause, f"Use one of: {', '.join(CHOICES[kind])}.")
    if ruling.gap and kind != "pr":
        raise SyncbotError(f"--gap is for a pull request, and {ruling.name} is none", "Leave it out.")
    require_gaps(state, [ruling.gap] if ruling.gap else [])
    ledger, change = _CHANGES[kind]
    state.fork.edit_ledger(ledger, SHAPES[ledger], lambda content: change(state, ruling, content))
    return ledger


def require_gaps(state: ForkState, names: Sequence[str]) -> None:
    known = [gap.id for gap in state.ledgers.gaps.walk()]
    for name in names:
        if name not in known:
            raise SyncbotError(f"there is no gap `{name}`{suggestion(name, known)}", "Add it with `ledger add gap`.")


def _identify(state: ForkState, given: str) -> tuple[ItemKind, str]:
    ledgers = state.ledgers
    names: dict[ItemKind, list[str]] = {
        "approval": [each.id for each in ledgers.approvals.approvals],
        "gap": [gap.id for gap in ledgers.gaps.walk()],
        "divergence": [each.path for each in ledgers.divergences.divergences],
        "rule": [rule.id for rule in state.fork.rules.rules if needs_sign_off(rule)],
        "overlay": [each.name for each in ledgers.sign_offs.overlays if each.paths],
    }
    prefix, _, rest = given.partition(":")
    wanted, name = (prefix, rest) if prefix in CHOICES else (None, given)
    kinds = [kind for kind, known in names.items() if name in known]
    if PR_OR_COMMIT.fullmatch(name) and state.find_commit(name):
        kinds.append("pr")
    if state.mirror.translator.paths.place(name).treatment == "patch" and _upstream_changed(state, name):
        kinds.append("patch")
    kinds = [kind for kind in kinds if wanted in (None, kind)]
    if len(kinds) > 1:
        raise SyncbotError(f"`{name}` names two entries", f"Write {' or '.join(f'{kind}:{name}' for kind in kinds)}.")
    if not kinds:
        close = suggestion(name, (each for known in names.values() for each in known))
        raise SyncbotError(f"no entry is called `{given}`{close}", "Give an id as `syncbot ledger review` shows it.")
    return kinds[0], name


def _upstream_changed(state: ForkState, path: str) -> bool:
    return any(path in commit.paths for commit in state.commits(None, state.tip))


def _index(entries: Sequence[T], is_it: Callable[[T], bool]) -> int | None:
    return next((index for index in reversed(range(len(entries))) if is_it(entries[index])), None)


def _put(content: Any, key: str, index: int | None, entry: object) -> None:
    """Update an entry in place, which keeps its comments and its other keys, or add it."""
    if index is None:
        editing.append(content, key, entry)
    else:
        for name, value in msgspec.to_builtins(entry).items():
            _set(content[key][index], name, value)


def _set(entry: Any, key: str, value: object) -> None:
    """A new key goes before the last one, to which the comments above the next entry are attached."""
    if key in entry:
        entry[key] = value
    else:
        entry.insert(max(len(entry) - 1, 1), key, value)


def _approval(state: ForkState, ruling: Ruling, content: Any) -> None:
    reason, name, date = ruling.sign_off
    index = _index(state.ledgers.approvals.approvals, lambda each: each.id == ruling.name)
    _put(content, "approvals", index, {"status": ruling.choice, "reason": reason, "decided_by": name, "date": date})


def gap_entry(state: ForkState, content: Any, gap_id: str) -> Any:
    """A gap's mapping in the ledger that is being edited."""
    place = next(place for gap, place in state.ledgers.placed_gaps() if gap.id == gap_id)
    for step in place.location:
        content = content[step]
    return content


def _gap(state: ForkState, ruling: Ruling, content: Any) -> None:
    reason, name, date = ruling.sign_off
    entry = gap_entry(state, content, ruling.name)
    if ruling.choice != "reviewed":
        _set(entry, "status", ruling.choice)
    review = GapReview(upstream=state.tip, engine=GapChanges(state).newest_release, by=name, date=date, reason=reason)
    _set(entry, "reviewed", msgspec.to_builtins(review))


def _pr(state: ForkState, ruling: Ruling, content: Any) -> None:
    commit = state.find_commit(ruling.name)
    assert commit is not None
    reason, name, date = ruling.sign_off
    disposition, pr = cast(Disposition, ruling.choice), commit.label if commit.pr else commit.id
    decision = Decision(pr=pr, disposition=disposition, reason=reason, decided_by=name, date=date, gap=ruling.gap)
    index = _index(state.ledgers.dispositions.decisions, lambda each: is_named(commit, each.pr))
    _put(content, "decisions", index, decision)
    if index is not None and not ruling.gap:
        content["decisions"][index].pop("gap", None)


def _patch(state: ForkState, ruling: Ruling, content: Any) -> None:
    reason, name, date = ruling.sign_off
    judged = JudgedPatch(path=ruling.name, up_to=state.tip, reason=reason, decided_by=name, date=date)
    _put(content, "judged", _index(state.ledgers.patches.judged, lambda each: each.path == ruling.name), judged)


def _signed(ruling: Ruling) -> dict[str, Any]:
    return {"reason": ruling.sign_off.reason, "signed_off_by": ruling.sign_off.name, "date": ruling.sign_off.date}


def _divergence(state: ForkState, ruling: Ruling, content: Any) -> None:
    ours, theirs = map(content_digest, state.contents(ruling.name))
    index = _index(state.ledgers.divergences.divergences, lambda each: each.path == ruling.name)
    _put(content, "divergences", index, _signed(ruling) | {"fork": ours, "mirror": theirs})


def _rule(state: ForkState, ruling: Ruling, content: Any) -> None:
    ledger, rule = state.ledgers.sign_offs, state.fork.rules.get(ruling.name)
    if isinstance(rule, OwnRule) or (isinstance(rule, PrecedenceRule) and rule.take == "ours"):
        index = _index(ledger.overlays, lambda each: each.rule == ruling.name)
        _put(content, "overlays", index, Overlay(rule=ruling.name, **_signed(ruling)))
    else:
        index = _index(ledger.exclusions, lambda each: each.rule == ruling.name)
        _put(content, "exclusions", index, Exclusion(rule=ruling.name, seen=state.tip, **_signed(ruling)))


def _overlay(state: ForkState, ruling: Ruling, content: Any) -> None:
    index = _index(state.ledgers.sign_offs.overlays, lambda each: each.name == ruling.name)
    _put(content, "overlays", index, _signed(ruling))


_CHANGES: dict[ItemKind, tuple[str, Callable[[ForkState, Ruling, Any], None]]] = {
    "approval": (APPROVALS, _approval),
    "gap": (GAPS, _gap),
    "pr": (DISPOSITIONS, _pr),
    "patch": (PATCHES, _patch),
    "divergence": (DIVERGENCES, _divergence),
    "rule": (SIGN_OFFS, _rule),
    "overlay": (SIGN_OFFS, _overlay),
}
