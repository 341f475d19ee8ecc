"""Puts merged rules into files. Each goes where it is shipped, unless the fork gave it a place."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from syncbot.adoption.update.rule_folder import RuleFolder, scope_of
from syncbot.adoption.update.rule_merge import MergedRules
from syncbot.adoption.update.subjects import RuleSubjects
from syncbot.formats.entries import EntryFile, ListEntry, split_entries
from syncbot.formats.three_way import woven
from syncbot.rules.ruleset import file_order
from syncbot.text.lines import matches

_OWN_FILE = "local.yaml"


def _ids(folder: RuleFolder, name: str) -> list[str]:
    return [entry.data["id"] for entry in folder.files[name].entries] if name in folder.files else []


class Filing:
    """`places` has the ids of the rules by file, all in the order in which they will apply."""

    def __init__(self, merged: MergedRules) -> None:
        self._merged = merged
        self._ours, self._theirs = merged.ours.with_ids(merged.own_ids), merged.theirs
        self._subjects = RuleSubjects(self._ours.rules.values())
        homes, placed = self._homes()
        names = sorted({*homes.values(), *filter(self._stays_when_empty, self._ours.files | self._theirs.files)})
        self.places: dict[str, list[str]] = {}
        for name in sorted(names, key=file_order):
            shipped, own = ([each for each in it.rules if homes.get(each) == name] for it in (self._theirs, self._ours))
            self.places[name] = self._in_order(shipped, own, placed.intersection(own))

    @property
    def order(self) -> list[str]:
        return [rule_id for ids in self.places.values() for rule_id in ids]

    def _homes(self) -> tuple[dict[str, str], set[str]]:
        """The file of each rule, and the rules whose place in it is the fork's choice."""
        homes = {each: rule.file for each, rule in self._theirs.rules.items() if each in self._merged.rules}
        placed = self._reordered()
        neighbours: dict[str, str] = {}
        for rule_id, rule in self._ours.rules.items():
            if rule_id not in self._merged.rules:
                continue
            shipped_in = [each.file for each in self._merged.versions(rule_id) if each]
            is_moved = rule.file not in shipped_in if shipped_in else self._merged.is_the_forks(rule_id)
            if rule_id not in homes or is_moved:
                # Where the shipped file is gone, it stays behind the rule that it followed there.
                is_gone = rule.file not in self._theirs.files and rule.file in self._merged.bases[-1].files
                home = neighbours.get(rule.file, rule.file) if is_gone else rule.file
                homes[rule_id] = max([home, *(homes[each] for each in self._overridden_by(rule_id))], key=file_order)
                placed.add(rule_id)
            neighbours[rule.file] = homes[rule_id]
        return homes, placed

    def _overridden_by(self, rule_id: str) -> list[str]:
        """The rules before it in the fork that have one of its subjects."""
        rules, own = self._ours.rules, self._subjects.of(self._ours.rules[rule_id])
        earlier = takewhile(lambda each: each != rule_id, rules)
        return [each for each in earlier if each in self._merged.rules and own & self._subjects.of(rules[each])]

    def _reordered(self) -> set[str]:
        base, moved = self._merged.bases[-1], set()
        for name in self._ours.files:
            shipped, own = _ids(base, name), _ids(self._ours, name)
            shipped, own = [each for each in shipped if each in own], [each for each in own if each in shipped]
            in_place = matches(own, shipped)
            moved |= {each for index, each in enumerate(own) if index not in in_place}
        return moved

    def _in_order(self, shipped: Sequence[str], own: Sequence[str], placed: set[str]) -> list[str]:
        """What the fork has at the end of a file stays there, behind new rules too."""
        last = len(own)
        while last and own[last - 1] in placed:
            last -= 1
        return [*(each for each in woven(shipped, own, placed) if each not in own[last:]), *own[last:]]

    def _stays_when_empty(self, name: str) -> bool:
        was_shipped = [name in base.files for base in self._merged.bases]
        if name not in self._ours.files:
            return not all(was_shipped) and not self._theirs.files[name].entries
        return name in self._theirs.files or self._has_own_frame(name)

    def _has_own_frame(self, name: str) -> bool:
        ours = self._ours.files[name]
        shipped = (base.files[name] for base in self._merged.bases if name in base.files)
        return all((each.head, each.tail) != (ours.head, ours.tail) for each in shipped)

    def folder(self) -> RuleFolder:
        files = {name: self._file(name, ids) for name, ids in self.places.items()}
        listed = {each for file in files.values() for each in file.settings.get("disable", ())}
        if unlisted := sorted(self._merged.disabled - listed):
            own = files.get(_OWN_FILE) or split_entries(b"", _OWN_FILE, "rules")
            disable = [*own.settings.get("disable", ()), *unlisted]
            files[_OWN_FILE] = own._replace(settings=own.settings | {"disable": disable})
        return RuleFolder(files)

    def _file(self, name: str, ids: Sequence[str]) -> EntryFile:
        ours, theirs = self._ours.files.get(name), self._theirs.files.get(name)
        frame = ours if ours and (theirs is None or self._has_own_frame(name)) else theirs
        assert frame is not None
        settings = dict(frame.settings)
        if frame is ours and theirs and "scope" in theirs.settings and self._has_shipped_scope(name):
            settings["scope"] = theirs.settings["scope"]
        written = [*settings.get("disable", ()), *(theirs.settings.get("disable", ()) if theirs else ())]
        if (disable := [each for each in dict.fromkeys(written) if each in self._merged.disabled]) or written:
            settings["disable"] = disable
        return frame._replace(entries=[self._entry(each, name, settings) for each in ids], settings=settings)

    def _has_shipped_scope(self, name: str) -> bool:
        shipped = (base.files[name].settings for base in self._merged.bases if name in base.files)
        return scope_of(self._ours.files[name].settings) in map(scope_of, shipped)

    def _entry(self, rule_id: str, name: str, settings: dict[str, Any]) -> ListEntry:
        """A rule keeps its scope in a file that has another. A new one gets that which the fork gave the file."""
        rule, ours = self._merged.rules[rule_id], self._ours.rules.get(rule_id)
        entry = rule.entry
        if "scope" not in entry.data and rule.file_scope != scope_of(settings) and ours:
            entry = entry.with_data(entry.data | {"scope": rule.file_scope})
        is_spaced_by_the_fork = ours and ours.file == name and self._is_respaced(rule_id, ours.entry)
        shipped = self._theirs.rules.get(rule_id, rule)
        return entry._replace(spacing=(ours if ours and is_spaced_by_the_fork else shipped).entry.spacing)

    def _is_respaced(self, rule_id: str, ours: ListEntry) -> bool:
        return all(each is None or each.entry.spacing != ours.spacing for each in self._merged.versions(rule_id))
