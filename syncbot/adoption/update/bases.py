"""Finds what was shipped when the fork last took it: from its records, or else from what it has."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from syncbot.adoption.shipment import shipment
from syncbot.adoption.shipped_ledgers import whole_ledgers
from syncbot.adoption.update.renames import folder_of
from syncbot.adoption.update.report import BaseSource
from syncbot.adoption.update.rule_files import FileContents
from syncbot.adoption.update.rule_folder import RuleFolder
from syncbot.errors import SyncbotError
from syncbot.fork.pack_record import PackRecord, pack_name
from syncbot.fork.repository import CONFIG, HOME
from syncbot.formats import documents
from syncbot.git.runner import Git
from syncbot.merge.runtime_bundle import BUNDLE, FOLDER, Bundle
from syncbot.rules.packs import Edition, current_edition, earlier_editions
from syncbot.rules.profiles import all_profiles, port_profiles, runtime_profile_with
from syncbot.rules.scope import is_within

_Facts = dict[tuple[str, str], Any]


class UpdateBase(NamedTuple):
    profile: str
    source: BaseSource
    versions: Sequence[FileContents]
    """Oldest first. There are several where the evidence leaves a choice."""


def find_base(git: Git, ours: FileContents, record: PackRecord | None, bundle: Bundle | None) -> UpdateBase | None:
    """None for a fork that has no shipped pack."""
    bundled = {path: text.encode() for path, text in (bundle.files if bundle else {}).items()}
    bundled = {path: data for path, data in bundled.items() if not is_within(path, FOLDER)}
    if record:
        recorded = {path: text.encode() for path, text in record.files.items()}
        return UpdateBase(record.profile, "record", [recorded | bundled])
    editions = [*earlier_editions(), current_edition()]
    return _of_runtime(git, ours, bundle, bundled, editions) if bundle else _of_port(git, ours, editions)


def _of_port(git: Git, ours: FileContents, editions: Sequence[Edition]) -> UpdateBase | None:
    now, first = _rule_facts(ours), {}
    with suppress(SyncbotError, LookupError, TypeError, AttributeError):  # Its files may have been broken then.
        first = _rule_facts(_first_files(git, CONFIG))
    packs = {pack_name(folder_of(name)) for name in RuleFolder.read(ours).files}
    found, best = None, (0, 0, 0)
    for name, profile in port_profiles(editions[-1]).items():
        shipments = _shipments(editions, name)
        facts = {number: _rule_facts(files) for number, files in shipments.items()}
        shared = len({key for each in (first, now) for key, _ in _witnesses(each, facts)})
        score = shared, len(packs.intersection(profile.packs)), -len(profile.packs)
        if score > best:
            found, best = _judged(name, shipments, facts, first, now, editions[-1].number), score
    return found


def _of_runtime(
    git: Git, ours: FileContents, bundle: Bundle, bundled: FileContents, editions: Sequence[Edition]
) -> UpdateBase:
    """Its record has the rules. Merges renew those but not the config, which may stem from any release up to theirs."""
    profile = runtime_profile_with(bundle.packs)
    if profile is None or profile.name is None:
        raise SyncbotError("no shipped profile has the packs of this fork", "Upgrade syncbot.", file=BUNDLE)
    shipments = _shipments(editions, profile.name)
    latest = max(_fitting(_rule_facts(bundled), {it: _rule_facts(shipments[it]) for it in shipments}) or shipments)
    shipments = {number: {**bundled, CONFIG: files[CONFIG]} for number, files in shipments.items() if number <= latest}
    facts, first = {number: _config_facts(files) for number, files in shipments.items()}, {}
    with suppress(SyncbotError, LookupError, AttributeError):
        first = _config_facts(_first_files(git, BUNDLE))
    return _judged(profile.name, shipments, facts, first, _config_facts(ours), editions[-1].number)


def _shipments(editions: Sequence[Edition], name: str) -> dict[int, dict[str, bytes]]:
    profiles = ((edition, all_profiles(edition).get(name)) for edition in editions)
    return {it.number: shipment(it, profile, whole_ledgers(it, profile)) for it, profile in profiles if profile}


def _judged(
    name: str,
    shipments: Mapping[int, FileContents],
    facts: Mapping[int, _Facts],
    first: _Facts,
    now: _Facts,
    today: int,
) -> UpdateBase:
    """Today's edition would have left a record, so it counts only where nothing earlier explains the files."""
    then, still = _fitting(first, facts), _fitting(now, facts)
    source: BaseSource = "history" if then else "files"
    # Where the two disagree, the fork has copied later packs by hand, or was adopted again.
    numbers = then if then & still else then | still
    if not numbers:
        has_todays = any(fitting == {today} for each in (first, now) for _, fitting in _witnesses(each, facts))
        numbers = {number for number in shipments if number != today or has_todays}
    elif numbers != {today}:
        numbers.discard(today)
    versions = [shipments[number] for number in sorted(numbers or shipments)]
    return UpdateBase(name, source if all(each == versions[0] for each in versions) else "uncertain", versions)


def _witnesses(found: _Facts, editions: Mapping[int, _Facts]) -> Iterator[tuple[tuple[str, str], set[int]]]:
    """Each thing that the fork has exactly as it was shipped, with the editions that shipped it so."""
    for key, value in found.items():
        if numbers := {number for number, facts in editions.items() if facts.get(key) == value}:
            yield key, numbers


def _fitting(found: _Facts, editions: Mapping[int, _Facts]) -> set[int]:
    """The editions that explain all of those things."""
    witnesses = [numbers for _, numbers in _witnesses(found, editions)]
    return set.intersection(*witnesses) if witnesses else set()


def _rule_facts(files: FileContents) -> _Facts:
    """Each rule, and each file as a whole, which also tells what it lacks."""
    folder = RuleFolder.read(files)
    facts: _Facts = {("rule", rule_id): rule.meaning for rule_id, rule in folder.rules.items()}
    return facts | {
        ("file", name): [it.data for it in file.entries] for name, file in folder.files.items() if file.entries
    }


def _config_facts(files: FileContents) -> _Facts:
    return {("config", key): value for key, value in documents.parse(files[CONFIG], CONFIG).data.items()}


def _first_files(git: Git, path: str) -> dict[str, bytes]:
    """The fork's own folder in the commit that last added this file. In a shallow clone, that may be a later one."""
    added = git.attempt(
        "log", "-1", "--format=%H", "--no-show-signature", "--no-renames", "--diff-filter=A", "--", path
    )
    if not added.output:
        return {}
    tree = git.tree(f"{added.output.decode().strip()}:{HOME}")
    blobs = git.blobs(entry.oid for name, entry in tree.items() if name.endswith((".yaml", ".yml")))
    return {f"{HOME}/{name}": blobs[entry.oid] for name, entry in tree.items() if entry.oid in blobs}
