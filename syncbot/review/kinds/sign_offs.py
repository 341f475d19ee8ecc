"""Who answers for the files that the fork leaves out, and for those that it owns."""

import posixpath
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Option

from syncbot.errors import InvalidValueError
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.documents import Record
from syncbot.formats.finding import Finding, Severity
from syncbot.ledgers.fields import check_as_of, check_patterns, names_any
from syncbot.ledgers.ledger import Ledger
from syncbot.review.claims import Claim, EntryReference, Mention
from syncbot.review.entries import put
from syncbot.review.kind import LedgerKind, NewEntry, Question, Ruling, Topic
from syncbot.review.matches import matches_a_file, matches_nothing
from syncbot.review.references import require_new
from syncbot.review.sign_off import SignOff, signed
from syncbot.rules.fields import NonEmptyText, listed
from syncbot.rules.kinds.name import NameRule
from syncbot.text.source import SourceFile
from syncbot.text.wording import listing
from syncbot.translate.mirror import Mirror, MirrorFile


class Signed(Record, kw_only=True):
    reason: NonEmptyText
    signed_off_by: str | None = None
    date: str | None = None
    as_of: str | None = None
    """When this was true. Until the cutoff is later, it need not match a file."""

    def __post_init__(self) -> None:
        check_as_of(self.as_of)


class Exclusion(Signed, kw_only=True):
    """The sign-off of a rule that keeps upstream's files out of the fork."""

    rule: NonEmptyText
    seen: str | None = None
    """The upstream commit whose files were looked at; by default the one at which the fork was adopted."""
    any_content: bool = False
    """It is meant to take in files that have nothing to do with the engine."""


class Overlay(Signed, kw_only=True):
    """Files whose text is the fork's: those of an `own` rule, or files that upstream does not have."""

    rule: str | None = None
    paths: list[str] = []
    introduced_by: str | None = None
    """The fork's pull request that brought it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_patterns(self.paths)
        if bool(self.rule) == bool(self.paths):
            raise InvalidValueError("it is unclear which files the overlay is", "Give either `rule` or `paths`.")

    @property
    def name(self) -> str:
        return self.rule or self.paths[0]


class SignOffs(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/sign-offs.yaml"
    ORDER = 50

    exclusions: list[Exclusion] = []
    overlays: list[Overlay] = []


def _claims(ledger: SignOffs, top: LedgerSpot) -> Iterator[Claim]:
    for exclusion, spot in top.each("exclusions", ledger.exclusions):
        yield EntryReference("rule", exclusion.rule, spot.at("rule"))
        yield EntryReference("upstream commit", exclusion.seen, spot)
    for overlay, spot in top.each("overlays", ledger.overlays):
        yield EntryReference("rule", overlay.rule, spot.at("rule"))
        yield from (Mention("path", *each, overlay.as_of) for each in spot.each("paths", overlay.paths))


def _check(state: ForkState, ledger: SignOffs, top: LedgerSpot) -> Iterator[Finding]:
    renames = Renames(state)
    entries: list[tuple[Exclusion | Overlay, LedgerSpot]] = [
        *top.each("exclusions", ledger.exclusions),
        *top.each("overlays", ledger.overlays),
    ]
    for entry, spot in entries:
        rule = state.fork.rules.get(entry.rule or "")
        if rule and not state.is_ahead(entry.as_of) and not matches_a_file(state, renames, *listed(rule.scope)):
            yield matches_nothing(spot, message=f"the rule `{rule.id}` matches no file", subject=rule.id)
    yield from _swallowed_files(state)


def _swallowed_files(state: ForkState) -> Iterator[Finding]:
    doubt = "has no engine code" if _engine_words(state) else "the fork may want"
    for rule, files in _swallowed(state).items():
        origin = state.fork.rules.origins[rule]
        for file in files:
            is_merged = file.path in state.mirror.files
            severity: Severity = "note" if not is_merged else "error" if _engine_words(state) else "warning"
            message = (
                f"the rule {rule} {'keeps' if is_merged else 'will keep'} out the new `{file.upstream_path}`, which "
                f"{doubt}; narrow its scope, or run `syncbot ledger decide {rule} accepted --reason TEXT`"
            )
            yield Finding(
                check="swallowed-file",
                severity=severity,
                path=origin.file,
                line=origin.line,
                message=message,
                subject=file.upstream_path,
            )


def _swallowed(state: ForkState) -> dict[str, list[MirrorFile]]:
    """For each rule, the portable text files that it excludes and that upstream added after it was last looked at."""
    git, words = state.fork.upstream.git, _engine_words(state)
    entries = {entry.rule: entry for entry in state.ledgers.read(SignOffs).exclusions}
    found = {}
    for rule, files in _excluded(state.mirror_of_tip, state.mirror).items():
        entry = entries.get(rule)
        if entry and entry.any_content:
            continue
        seen = git.tree((entry and entry.seen and git.resolve(entry.seen)) or state.adopted_at)
        blobs = {each.oid for each in seen.values()}
        new = [file for file in files if file.upstream_path not in seen and file.source.oid not in blobs]
        contents = git.blobs(file.source.oid for file in new if file.source.is_file)
        if portable := [file for file in new if _is_portable(file, contents.get(file.source.oid), words)]:
            found[rule] = portable
    return found


def _excluded(*mirrors: Mirror) -> dict[str, list[MirrorFile]]:
    files = {path: file for mirror in mirrors for path, file in mirror.files.items()}
    by_rule: dict[str, list[MirrorFile]] = {}
    for file in files.values():
        if file.rule and file.treatment in ("excluded", "dropped"):
            by_rule.setdefault(file.rule, []).append(file)
    return by_rule


def _engine_words(state: ForkState) -> list[str]:
    """The configured words, and the names of both engines."""
    config = state.fork.config
    names = [config.engine.name] if config.engine else []
    names += [rule.source for rule in state.fork.rules.of(NameRule) if rule.to in names]
    return [word.lower() for word in (*config.audit.engine_words, *names)]


def _is_portable(file: MirrorFile, data: bytes | None, words: list[str]) -> bool:
    text = SourceFile(file.path, data).text if data else ""
    searched = f"{posixpath.basename(file.upstream_path)}\n{text}".lower()
    return bool(text.strip()) and not any(word in searched for word in words)


def _rule_ids(state: ForkState) -> list[str]:
    return [rule.id for rule in state.fork.rules.rules if rule.sign_off()]


def _rule_questions(state: ForkState, _: object) -> Iterator[Question]:
    ledger, taken_in = state.ledgers.read(SignOffs), _swallowed(state)
    entries: list[Exclusion | Overlay] = [*ledger.exclusions, *ledger.overlays]
    signatures = {
        entry.rule: signed("signed off", entry.signed_off_by, entry.date, entry.reason)
        for entry in entries
        if entry.signed_off_by
    }
    for rule in (rule for rule in state.fork.rules.rules if rule.sign_off()):
        why = []
        if rule.id in taken_in:
            paths = listing(file.upstream_path for file in taken_in[rule.id])
            why.append(f"it takes in new files{' with no engine code' if _engine_words(state) else ''}: {paths}")
        held = [file.path for file in state.mirror.files.values() if rule.covers(file.upstream_path, file.path)]
        if held and rule.id not in signatures:
            why.append(f"nobody has signed it off; it holds back {len(held)} of upstream's files")
        if why:
            file, line = state.fork.rules.origins[rule.id]
            facts = [f"the rule is at {file}:{line}", *([signatures[rule.id]] if rule.id in signatures else ())]
            files = dict.fromkeys([*(each.path for each in taken_in.get(rule.id, ())), *held])
            yield Question(rule.id, rule.reason, why, facts=facts, files=list(files))


def _sign_rule(state: ForkState, ruling: Ruling, content: Any) -> None:
    ledger, rule = state.ledgers.read(SignOffs), state.fork.rules.get(ruling.name)
    if rule and rule.sign_off() == "overlay":
        overlay = Overlay(rule=ruling.name, **ruling.sign_off.fields())
        put(content, "overlays", ledger.overlays, lambda each: each.rule == ruling.name, overlay)
    else:
        exclusion = Exclusion(rule=ruling.name, seen=state.tip, **ruling.sign_off.fields())
        put(content, "exclusions", ledger.exclusions, lambda each: each.rule == ruling.name, exclusion)


def _overlay_names(state: ForkState) -> list[str]:
    return [each.name for each in state.ledgers.read(SignOffs).overlays if each.paths]


def _overlay_questions(state: ForkState, _: object) -> Iterator[Question]:
    for overlay in state.ledgers.read(SignOffs).overlays:
        if overlay.paths and not overlay.signed_off_by:
            facts = [f"introduced by {overlay.introduced_by}"] if overlay.introduced_by else []
            files = [path for path in state.files if names_any(overlay.paths, [path])]
            yield Question(overlay.name, overlay.reason, ["nobody has signed it off"], facts=facts, files=files)


def _sign_overlay(state: ForkState, ruling: Ruling, content: Any) -> None:
    overlays = state.ledgers.read(SignOffs).overlays
    put(content, "overlays", overlays, lambda each: each.name == ruling.name, ruling.sign_off.fields())


def _add_overlay(
    state: ForkState,
    paths: Annotated[list[str], Argument(help="Give the files as patterns, as in .gitignore.")],
    reason: str,
    introduced_by: Annotated[str | None, Option(metavar="PR", help="Name the pull request that added them.")] = None,
    by: str | None = None,
) -> NewEntry:
    """Sign off files that only the fork has."""
    overlay = Overlay(paths=paths, introduced_by=introduced_by, **SignOff.today(state.fork, reason, by).fields())
    # This is no `EntryKey`: overlays that were written by hand may start with the same path.
    require_new(overlay.name, (each.name for each in state.ledgers.read(SignOffs).overlays))
    return NewEntry("overlays", overlay)


KIND = LedgerKind(
    SignOffs,
    claims=_claims,
    check=_check,
    reports={"swallowed-file": "An exclusion takes in a new upstream file that the fork may want."},
    topics=[
        Topic("rule", ("accepted",), _rule_questions, _sign_rule, ids=_rule_ids, order=60),
        Topic("overlay", ("accepted",), _overlay_questions, _sign_overlay, ids=_overlay_names, order=70),
    ],
    add={"overlay": _add_overlay},
)
