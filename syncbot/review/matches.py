"""Paths and flags that neither the fork nor upstream has."""

from collections.abc import Iterable, Iterator

from syncbot.fork.ledger_renames import Renames
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.fields import names_any
from syncbot.review.claims import Claim, Mention
from syncbot.rules.kinds.flag import FlagRule
from syncbot.text.wording import suggestion


def unmatched(state: ForkState, claims: Iterable[Claim]) -> Iterator[Finding]:
    renames = Renames(state)
    for of, name, spot, as_of in (each for each in claims if isinstance(each, Mention)):
        if state.is_ahead(as_of):
            continue
        if of == "flag" and not _is_known_flag(state, name):
            yield matches_nothing(spot, message=f"no rule and no file has the flag `{name}`", subject=name)
        if of == "path" and not (name.startswith("!") or matches_a_file(state, renames, name)):
            close = suggestion(name.lstrip("/"), state.files)
            yield matches_nothing(spot, message=f"no file matches `{name}`{close}", subject=name)


def matches_nothing(spot: LedgerSpot, *, message: str, subject: str) -> Finding:
    return spot.finding("matches-nothing", severity="warning", message=message, subject=subject)


def matches_a_file(state: ForkState, renames: Renames, *patterns: str) -> bool:
    """An entry may name a file that upstream has since renamed, or one that the next sync will bring."""
    if renames.matching(*patterns):
        return True
    return any(names_any(patterns, (file.path, file.upstream_path)) for file in state.mirror_of_tip.files.values())


def _is_known_flag(state: ForkState, flag: str) -> bool:
    names = (name.lstrip("-") for rule in state.fork.rules.of(FlagRule) for name in rule.names)
    if any(f"-{flag}".endswith(f"-{name}") for name in names) or any(
        flag in file.text for file in state.files.values()
    ):
        return True
    return bool(state.fork.upstream.git.attempt("grep", "-lF", "-e", flag, state.tip, "--").output)
