"""Works out the whole update, without writing to the fork."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from syncbot.adoption.shipment import record_of, shipment
from syncbot.adoption.shipped_ledgers import EntryName, Moment, ledger_entries, ledgers_at, whole_ledgers
from syncbot.adoption.update.answers import TakenSides
from syncbot.adoption.update.bases import UpdateBase, find_base
from syncbot.adoption.update.mirror_changes import mirror_changes
from syncbot.adoption.update.report import RulesUpdate
from syncbot.adoption.update.rule_files import FileContents, merge_rule_files
from syncbot.adoption.update.rule_folder import RuleFolder
from syncbot.adoption.update.settings import MergedSettings, entries_in_use, ledgers_in
from syncbot.errors import SyncbotError
from syncbot.fork.config import Config
from syncbot.fork.pack_record import PACK_RECORD, PackRecord, read_pack_record
from syncbot.fork.repository import CONFIG, RULES, Fork
from syncbot.fork.taken import TakenCommits
from syncbot.formats import documents
from syncbot.ledgers.gaps import Gaps
from syncbot.merge.runtime_bundle import BUNDLE, FOLDER, Bundle, parse_bundle, shipped_bundle
from syncbot.review.kinds import KINDS
from syncbot.rulecheck.examples import Problem, check_examples
from syncbot.rules.packs import current_edition
from syncbot.rules.profiles import Profile, all_profiles
from syncbot.rules.ruleset import RuleSet
from syncbot.rules.scope import is_within
from syncbot.system.progress import step
from syncbot.translate.mirror import Mirror

_SHAPES: dict[str, type] = {CONFIG: Config} | {kind.shape.FILE: kind.shape for kind in KINDS}


class UpdatePlan(NamedTuple):
    report: RulesUpdate
    contents: Mapping[str, bytes | None] = {}
    """Of the files that change; None for one that goes."""


def plan_update(fork: Fork, sides: TakenSides) -> UpdatePlan:
    settings = _read_settings(fork)
    ours = {f"{RULES}/{name}": data for name, data in fork.rules.files.items()} | settings
    record, path = read_pack_record(fork), fork.root / BUNDLE
    bundle = parse_bundle(path.read_bytes()) if path.is_file() else None
    base = find_base(fork.git, ours, record, bundle)
    if base is None:
        return UpdatePlan(RulesUpdate())
    profile = _todays_profile(base, record)
    runtime = _todays_runtime(profile, bundle) if bundle else None
    mirror = TakenCommits(fork).mirror()
    ledgers = {Gaps.FILE: runtime.files[Gaps.FILE].encode()} if runtime else _ledgers(fork, mirror, profile, base, ours)
    theirs = shipment(current_edition(), profile, ledgers)
    records = _records(record, record_of(profile, ledgers, record.digests if record else ()), bundle, runtime)
    report = RulesUpdate(profile=base.profile, base=base.source)
    if record and records.keys() == {BUNDLE} and _has_other_rules(base, theirs):
        # It last took this very profile, so the merge of a later syncbot has changed them since.
        raise _newer_rules()
    if not records:
        return UpdatePlan(report)

    rules = merge_rule_files(base.versions, ours, theirs, sides)
    merged = MergedSettings(settings, rules.ids, sides)
    for name in (CONFIG, *ledgers):
        merged.merge(name, base.versions, theirs)
    gaps = _gaps_named(rules.files)
    merged.keep_gaps_in_use(gaps, gaps - _gaps_named(ours), theirs)
    sides.require_all_used()
    after = rules.files | merged.files
    contents = {name: after.get(name) for name in ours | after if after.get(name) != ours.get(name)} | records
    report.rules, report.kept, report.settings = rules.changes, rules.kept, merged.changes()
    report.conflicts, report.files = sides.conflicts, sorted(contents)
    report.needs_the_runtime = bool(bundle and runtime and _code(bundle) != _code(runtime))
    try:
        _try_out(fork, after, mirror, report)
    except SyncbotError as error:
        if not report.open_conflicts:  # Otherwise an answer may mend it.
            raise SyncbotError(
                f"the fork would not work with the update, so nothing was changed: {error.message}",
                f"{error.fix} Make that change in the fork and commit it, or answer a conflict otherwise.",
            ) from None
    return UpdatePlan(report, contents)


def _read_settings(fork: Fork) -> dict[str, bytes]:
    """The config and the ledgers. A fault in one is reported here, at its line."""
    files = {name: (fork.root / name).read_bytes() for name in _SHAPES if (fork.root / name).is_file()}
    _require_readable(files)
    return files


def _require_readable(files: FileContents) -> None:
    for name in (name for name in _SHAPES if name in files):
        documents.parse(files[name], name).convert(_SHAPES[name])


def _newer_rules() -> SyncbotError:
    return SyncbotError("the fork has newer rules than this syncbot ships, so they stay", "Upgrade syncbot.")


def _has_other_rules(base: UpdateBase, theirs: FileContents) -> bool:
    taken = base.versions[0]
    return any(taken.get(path) != theirs.get(path) for path in {*taken, *theirs} if is_within(path, RULES))


def _todays_profile(base: UpdateBase, record: PackRecord | None) -> Profile:
    edition = current_edition()
    if record and record.is_later_than(edition):
        raise _newer_rules()
    if (profile := all_profiles(edition).get(base.profile)) is None:
        raise SyncbotError(f"the profile {base.profile} is no longer shipped", "Keep the rules as the fork's own.")
    return profile


def _todays_runtime(profile: Profile, bundle: Bundle) -> Bundle:
    runtime = shipped_bundle(profile.packs)
    if bundle.is_newer_than(runtime):
        raise SyncbotError(
            f"the fork has the rules of runtime {bundle.release}, and this syncbot ships only {runtime.release}",
            "Upgrade syncbot.",
        )
    return runtime


def _ledgers(fork: Fork, mirror: Mirror, profile: Profile, base: UpdateBase, ours: FileContents) -> dict[str, bytes]:
    """What a record has was due once, and stays so. Without a record, the fork got later entries too."""
    edition = current_edition()
    whole = whole_ledgers(edition, profile)
    gaps = _gaps_named(ours) | _gaps_named(shipment(edition, profile, {}))
    needed = entries_in_use(whole, base.versions, ours) | set(map(EntryName.of_gap, gaps))
    if base.source == "record":
        needed |= ledger_entries(ledgers_in(base.versions[0])).keys()
    return ledgers_at(Moment.of(fork.git, mirror), whole, needed)


def _gaps_named(files: FileContents) -> set[str]:
    return {rule.entry.data["gap"] for rule in RuleFolder.read(files).rules.values() if "gap" in rule.entry.data}


def _code(bundle: Bundle) -> dict[str, str]:
    return {path: text for path, text in bundle.files.items() if is_within(path, FOLDER)}


def _records(
    old: PackRecord | None, new: PackRecord, bundle: Bundle | None, runtime: Bundle | None
) -> dict[str, bytes | None]:
    """Those that change. The runtime's keeps its old code, as the base from which the next merge brings the new."""
    files: dict[str, bytes | None] = {}
    if old is None or replace(old, edition=new.edition) != new:
        files[PACK_RECORD] = new.to_json()
    if bundle and runtime:
        shipped = {path: text for path, text in runtime.files.items() if path not in _code(runtime)}
        if (texts := _code(bundle) | shipped) != bundle.files:
            files[BUNDLE] = replace(runtime, files=texts).to_json()
    return files


def _try_out(fork: Fork, after: FileContents, mirror: Mirror, report: RulesUpdate) -> None:
    _require_readable(after)
    inside = {path.removeprefix(f"{RULES}/"): data for path, data in after.items() if is_within(path, RULES)}
    rules = RuleSet(inside, RULES)
    if rules.rules != fork.rules.rules:
        with step("Running the examples"):
            report.problems = _new_problems(fork.rules, rules)
        report.mirror = list(mirror_changes(mirror, rules, {it.id for it in report.rules if it.change != "moved"}))


def _new_problems(before: RuleSet, after: RuleSet) -> list[Problem]:
    problems = check_examples(after)
    known = {(each.rule, each.message) for each in check_examples(before)} if problems else set()
    return [each for each in problems if (each.rule, each.message) not in known]
