"""Merges the profile's config and ledgers into the fork's, key by key."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from syncbot.adoption.shipped_ledgers import LEDGERS, EntryName, ledger_entries, referred_to
from syncbot.adoption.update.answers import TakenSides
from syncbot.adoption.update.report import UpdateConflict, UpdatedSetting
from syncbot.adoption.update.rule_files import FileContents
from syncbot.adoption.update.rule_merge import MESSAGES, conflict_kind
from syncbot.formats import documents, editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.formats.three_way import Disagreement, KeyPath, assign, by_name, merge_data, typed
from syncbot.formats.yaml_writing import inline
from syncbot.ledgers.gaps import Gaps


def _data(files: FileContents, path: str) -> Any:
    return (documents.parse(files[path], path).data or {"version": str(FORMAT_VERSION)}) if path in files else None


def ledgers_in(files: FileContents) -> dict[str, bytes]:
    return {path: data for path, data in files.items() if path.startswith(f"{LEDGERS}/")}


def entries_in_use(shipped: FileContents, bases: Sequence[FileContents], ours: FileContents) -> set[EntryName]:
    """The shipped entries that the fork has edited, or that an entry of its own names."""
    entries, earlier = ledger_entries(shipped), [ledger_entries(ledgers_in(base)) for base in bases]
    found = set()
    for name, entry in ledger_entries(ledgers_in(ours)).items():
        if all(base.get(name) != entry for base in earlier):
            found |= {*referred_to(entry, entries), *([name] if name in earlier[-1] else [])}
    return found


class MergedSettings:
    """`files` has the fork's config and ledgers as they become. `ids` is the rules that get another id."""

    def __init__(self, ours: FileContents, ids: Mapping[str, str], sides: TakenSides) -> None:
        self._ours, self._ids, self._sides = ours, ids, sides
        self.files = with_rules_renamed(ours, ids)

    def merge(self, path: str, bases: Sequence[FileContents], theirs: FileContents) -> None:
        ours, bases = self.files.get(path), [with_rules_renamed(base, self._ids) for base in bases]
        if ours is not None and path.startswith(LEDGERS):
            text = documents.decode_document(ours, path).encode()
            if all(base.get(path) == text for base in bases):
                self.files[path] = editing.saved_like(theirs[path].decode(), ours)
                return
        earlier, shipped = [_data(base, path) for base in bases], _data(theirs, path)
        merged = merge_data(earlier, _data(self.files, path), shipped, partial(self._settle, path))
        if merged is not None and ours is None:
            self.files[path] = theirs[path]
        elif merged is not None:
            self._write(path, merged)

    def _write(self, path: str, data: Any) -> None:
        if data != _data(self.files, path):
            self.files[path] = editing.edited(
                self.files.get(path, b""), path, editing.AnyFile, partial(assign, wanted=data)
            )

    def _settle(self, path: str, disagreement: Disagreement) -> Any:
        place, bases, ours, theirs = disagreement
        kind = conflict_kind(bases, ours, theirs)
        conflict = UpdateConflict(
            id=f"{PurePosixPath(path).stem}:{'.'.join(place)}",
            kind=kind,
            file=path,
            message=MESSAGES[kind],
            choices={
                "ours": "leaves it out" if ours is None else "keeps the fork's value",
                "theirs": "removes it" if theirs is None else "takes the shipped value",
            },
        )
        texts = (None if each is None else f"{inline(typed(each))}\n" for each in (bases[-1], ours, theirs))
        conflict.base, conflict.ours, conflict.theirs = texts
        return ours if self._sides.ask(conflict) == "ours" else theirs

    def keep_gaps_in_use(self, named: Collection[str], newly_named: Collection[str], theirs: FileContents) -> None:
        """A gap that a rule or an entry names stays. One that a rule has begun to name comes even if it was deleted."""
        entries = ledger_entries(ledgers_in(self.files))
        own, shipped = (ledger_entries({Gaps.FILE: each.get(Gaps.FILE, b"")}) for each in (self._ours, theirs))
        wanted = {name for entry in [*entries.values(), {"gaps": list(named)}] for name in referred_to(entry, own)}
        wanted |= set(referred_to({"gaps": list(newly_named)}, shipped))
        if added := [gap for name, gap in (own | shipped).items() if name in wanted and name not in entries]:
            ledger = _data(self.files, Gaps.FILE) or {"version": str(FORMAT_VERSION)}
            self._write(Gaps.FILE, ledger | {"gaps": [*ledger.get("gaps", ()), *added]})

    def changes(self) -> list[UpdatedSetting]:
        changed = (path for path, data in self.files.items() if data != self._ours.get(path))
        pairs = ((path, _data(self._ours, path) or {}, _data(self.files, path)) for path in changed)
        return [each for path, old, new in pairs for each in _changes(path, old, new, ())]


def with_rules_renamed(files: FileContents, ids: Mapping[str, str]) -> dict[str, bytes]:
    """The entries of ledgers that name a rule, such as sign-offs, follow it to its new id."""

    def follow(ledger: Any) -> None:
        for entry in (entry for value in ledger.values() if isinstance(value, list) for entry in value):
            if isinstance(entry, dict) and entry.get("rule") in ids:
                entry["rule"] = ids[entry["rule"]]

    naming = {name.file for name, entry in ledger_entries(ledgers_in(files)).items() if entry.get("rule") in ids}
    return {**files, **{path: editing.edited(files[path], path, editing.AnyFile, follow) for path in naming}}


def _changes(path: str, old: Any, new: Any, place: KeyPath) -> Iterator[UpdatedSetting]:
    """Down to the keys of mappings, and to the entries of a ledger."""
    is_list = len(place) == 1 and any(isinstance(it, list) and it and isinstance(it[0], dict) for it in (old, new))
    if is_list:
        old, new = by_name(old), by_name(new)
        differing = ((name, old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name))
        yield from (_change(path, name, *sides) for name, *sides in differing)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in (key for key in old | new if key != "version"):
            yield from _changes(path, old.get(key), new.get(key), (*place, key))
    elif (old or None) != (new or None):
        yield _change(path, ".".join(place), old, new)


def _change(path: str, key: str, old: Any, new: Any) -> UpdatedSetting:
    return UpdatedSetting(path, key, "added" if old is None else "removed" if new is None else "changed")
