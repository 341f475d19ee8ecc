"""The shipped ledgers as a fork gets them: without what stems from a later time than its cutoff."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from syncbot.fork.pack_record import ledger_folders, read_pack_record
from syncbot.fork.repository import HOME
from syncbot.fork.state import ForkState
from syncbot.formats import documents
from syncbot.formats.entries import split_entries
from syncbot.formats.three_way import by_name, item_name
from syncbot.git.history import read_commit
from syncbot.git.runner import Git
from syncbot.ledgers.fields import names_any
from syncbot.ledgers.gaps import Gaps
from syncbot.rules.fields import listed
from syncbot.rules.packs import Edition, current_edition
from syncbot.rules.profiles import Profile, all_profiles
from syncbot.rules.scope import is_within
from syncbot.translate.mirror import Mirror

LEDGERS = f"{HOME}/ledgers"

_SUBJECT_KEYS = ("paths", "tests", "test")
"""The files that an entry is about."""
_PATCH_KEYS = ("path", "patches")
"""A patch keeps its name while its content grows, so that it is there does not date an entry."""


class EntryName(NamedTuple):
    file: str
    key: str
    name: str

    @classmethod
    def of_gap(cls, gap_id: str) -> "EntryName":
        return cls(Gaps.FILE, "gaps", gap_id)


class Moment(NamedTuple):
    """What a fork has reached."""

    date: str
    """Of the cutoff."""
    paths: Collection[str]
    """The fork's, and upstream's at the cutoff under both of their names."""

    @classmethod
    def of(cls, fork: Git, mirror: Mirror) -> "Moment":
        paths = {*fork.records("ls-files", "-z"), *mirror.files, *(it.upstream_path for it in mirror.files.values())}
        return cls(read_commit(mirror.upstream, mirror.commit).commit_date, paths)

    def has_reached(self, entry: Mapping[str, Any]) -> bool:
        subjects, patches = _values(entry, _SUBJECT_KEYS), _values(entry, _PATCH_KEYS)
        if not all(name.startswith("!") or names_any([name], self.paths) for name in (*subjects, *patches)):
            return False
        as_of: str = entry.get("as_of", "")
        then = self.date[: len(as_of)]
        return not as_of or then > as_of or bool(subjects) or (then == as_of and bool(patches))


def _values(entry: Mapping[str, Any], keys: Collection[str]) -> list[str]:
    return [value for key in keys for value in listed(entry.get(key))]


def whole_ledgers(edition: Edition, profile: Profile) -> dict[str, bytes]:
    """By their paths in a fork."""
    own, *of_packs = [*map(edition.under, ledger_folders(profile))] or [{}]
    files = {f"{LEDGERS}/{name}": data for name, data in own.items()}
    for data in filter(None, (each.get(posixpath.basename(Gaps.FILE)) for each in of_packs)):
        ledger, other = (split_entries(each, Gaps.FILE, "gaps") for each in (files.get(Gaps.FILE, data), data))
        known = {each.data["id"] for each in ledger.entries}
        added = (each for each in other.entries if each.data["id"] not in known)
        files[Gaps.FILE] = ledger._replace(entries=[*ledger.entries, *added]).text().encode()
    return files


def ledger_entries(files: Mapping[str, bytes]) -> dict[EntryName, dict[str, Any]]:
    return {
        EntryName(path, key, name): entry
        for path, data in files.items()
        for key, value in (documents.parse(data, path).data or {}).items()
        for name, entry in by_name(value if isinstance(value, list) else []).items()
        if isinstance(entry, dict)
    }


def referred_to(entry: Mapping[str, Any], entries: Mapping[EntryName, Mapping[str, Any]]) -> Iterator[EntryName]:
    """Those of `entries` that an entry or a rule names. A gap's sub-item stands for the gap."""
    gaps, patches = _values(entry, ("gap", "gaps")), _values(entry, ("patches",))
    for name, other in entries.items() if gaps or patches else ():
        is_its_patch = "path" in other and names_any(patches, [other["path"]])
        if is_its_patch or (name.file == Gaps.FILE and any(each in gaps for each in _ids(other))):
            yield name


def _ids(gap: Mapping[str, Any]) -> Iterator[str]:
    yield gap["id"]
    for item in gap.get("items", ()):
        yield from _ids(item)


def ledgers_at(moment: Moment, files: Mapping[str, bytes], needed: Collection[EntryName]) -> dict[str, bytes]:
    """The entries that are `needed` stay in any case, with those that they name."""
    entries = ledger_entries(files)
    named = {name: set(referred_to(entry, entries)) for name, entry in entries.items()}
    due = {name for name, entry in entries.items() if moment.has_reached(entry)}
    kept = entries.keys() & needed
    while more := {other for name in kept for other in named[name]} - kept:
        kept |= more
    while early := {name for name in due if not named[name] <= due | kept}:
        due -= early
    result = dict(files)
    for path, key in {(name.file, name.key) for name in entries.keys() - due - kept}:
        ledger = split_entries(result[path], path, key)
        staying = [each for each in ledger.entries if EntryName(path, key, item_name(each.data)) in due | kept]
        result[path] = ledger._replace(entries=staying).text().encode()
    return result


def entries_come_due(state: ForkState) -> list[EntryName]:
    """Those that the fork was not given because of its cutoff, and that `rules update` would add now."""
    edition, record = current_edition(), read_pack_record(state.fork)
    profile = all_profiles(edition).get(record.profile) if record else None
    if record is None or profile is None or record.is_later_than(edition) or state.fork.is_on_the_runtime:
        return []
    given = ledger_entries({path: text.encode() for path, text in record.files.items() if is_within(path, LEDGERS)})
    whole = whole_ledgers(edition, profile)
    if ledger_entries(whole).keys() <= given.keys():
        return []
    due = ledgers_at(Moment.of(state.fork.git, state.mirror), whole, given)
    return [name for name in ledger_entries(due) if name not in given]
