"""Names that lead nowhere, and names that lead to two places."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import get_args

from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.patches import Patches
from syncbot.review.claims import Claim, EntryKey, EntryReference, Referable
from syncbot.text.wording import suggestion


def dangling(state: ForkState, claims: Sequence[Claim]) -> Iterator[Finding]:
    for referent in get_args(Referable):
        references = (each for each in claims if isinstance(each, EntryReference) and each.to == referent)
        named = [(each.name, each.spot) for each in references if each.name is not None]
        known = _known(state, referent, {name for name, _ in named}) if named else ()
        for name, spot in named:
            if name not in known:
                message = (
                    f"upstream's branch has no pull request or commit `{name}`"
                    if referent == "pull request"
                    else f"there is no {referent} `{name}`{suggestion(name, known)}"
                )
                yield spot.finding("dangling-reference", severity="error", message=message, subject=name)


def _known(state: ForkState, referent: Referable, wanted: Collection[str]) -> Collection[str]:
    """The names that exist. Upstream's are too many, so only those that are wanted are looked up."""
    match referent:
        case "gap":
            return gap_ids(state)
        case "patch":
            paths = {patch.path for patch in state.ledgers.read(Patches).patches}
            paths.update(file.path for file in state.files.written_in("patch"))
            return paths | {posixpath.basename(path) for path in paths}
        case "rule":
            return [rule.id for rule in state.fork.rules.rules]
        case "upstream commit":
            return [name for name in wanted if name and state.fork.upstream.git.resolve(name)]
        case "pull request":
            return [name for name in wanted if state.find_commit(name)]


def gap_ids(state: ForkState) -> list[str]:
    return [gap.id for gap in state.ledgers.read(Gaps).walk()]


def require_gap(state: ForkState, name: str | None) -> None:
    if name and name not in (known := gap_ids(state)):
        raise SyncbotError(f"there is no gap `{name}`{suggestion(name, known)}", "Add it with `ledger add gap`.")


def require_active_gap(state: ForkState, name: str | None) -> None:
    require_gap(state, name)
    if name and (ending := state.ledgers.read(Gaps).ending(name)):
        raise SyncbotError(
            f"{name} {ending}, so nothing stays accepted under it",
            f"Leave --gap out, or run `syncbot ledger edit gap {name} --status open` first.",
        )


def duplicates(claims: Iterable[Claim]) -> Iterator[Finding]:
    seen = set()
    for group, name, spot in (each for each in claims if isinstance(each, EntryKey)):
        if (group, name) in seen:
            message = f"`{name}` has an earlier entry; keep one"
            yield spot.finding("duplicate-entry", severity="error", message=message, subject=name)
        seen.add((group, name))


def require_new(name: str, taken: Iterable[str]) -> None:
    if name in taken:
        raise SyncbotError(f"`{name}` has an entry already", "Edit that one, or use `syncbot ledger decide`.")
