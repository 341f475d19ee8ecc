"""The config and the ledgers of a fork once it is on the runtime. Comments and other entries stay."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

import msgspec

from syncbot.adoption.hand_port.report import AdoptedFile
from syncbot.audit.past import lost_names
from syncbot.fork.config import Config
from syncbot.fork.merge_report import Notice
from syncbot.fork.repository import CONFIG, Fork
from syncbot.formats import documents, editing
from syncbot.formats.finding import Finding
from syncbot.ledgers.divergences import Divergences
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.ledgers.history import DroppedChanges, History, Sync
from syncbot.merge.accounting.listing import dropped_entry
from syncbot.review.kinds.sign_offs import SignOffs
from syncbot.text.wording import first_few, listing

_NAMES_RECORDED = 12


class Records:
    """`files` has the new content of each of these files that changes."""

    def __init__(self, fork: Fork) -> None:
        self._fork = fork
        self.files: dict[str, bytes] = {}
        self.notices: list[Notice] = []

    def _edit(self, name: str, shape: type, change: Callable[[Any], object]) -> None:
        path = self._fork.root / name
        data = self.files.get(name) or (path.read_bytes() if path.exists() else b"")
        self.files[name] = editing.edited(data, name, shape, change)

    def set_config(self, profile: dict[str, Any]) -> Config:
        """The engine is now addressed as the profile says. Of the rest, only what the fork lacks is filled in."""

        def change(content: Any) -> None:
            old = content.get("engine") or {}
            if lost := list(_lost_keys(old, profile["engine"], "engine")):
                reason = "The runtime's settings of the engine replace the fork's."
                self.notices.append(
                    Notice(action="dropped", path=CONFIG, reason=reason, detail=listing(lost, len(lost)))
                )
            _fill_in(content, {key: value for key, value in profile.items() if key != "engine"})
            content["engine"] = profile["engine"]

        self._edit(CONFIG, Config, change)
        return documents.parse(self.files[CONFIG], CONFIG).convert(Config)

    def set_new_gaps(self, gaps: Iterable[Gap]) -> None:
        """In place of those of an earlier call."""
        ledger = self._fork.ledgers.read(Gaps)
        self.files.pop(Gaps.FILE, None)
        if new := [msgspec.to_builtins(gap) for gap in gaps if ledger.get(gap.id) is None]:
            self._edit(Gaps.FILE, Gaps, lambda content: content.setdefault("gaps", []).extend(new))

    def remove_sign_offs(self, rules: Collection[str]) -> None:
        """Those of rules that the fork no longer has."""
        ledger = self._fork.ledgers.read(SignOffs)
        self._remove(SignOffs, "exclusions", [index for index, it in enumerate(ledger.exclusions) if it.rule in rules])
        self._remove(SignOffs, "overlays", [index for index, it in enumerate(ledger.overlays) if it.rule in rules])

    def remove_divergences(self, paths: Collection[str]) -> None:
        """Those of files that are now the mirror's."""
        entries = self._fork.ledgers.read(Divergences).divergences
        self._remove(Divergences, "divergences", [index for index, it in enumerate(entries) if it.path in paths])

    def _remove(self, shape: type[SignOffs | Divergences], key: str, indexes: Sequence[int]) -> None:
        if indexes:
            self._edit(shape.FILE, shape, lambda content: [content[key].pop(index) for index in reversed(indexes)])

    def add_sync(self, start: str, rules: str, files: Iterable[AdoptedFile], findings: Sequence[Finding]) -> None:
        """With the new rules on record, the next merge takes the new mirror for its base."""
        sync = Sync(cutoff=self._fork.cutoff, date=datetime.date.today().isoformat(), fork=start, rules=rules)
        sync.dropped, sync.lost = [entry for file in files for entry in _dropped(file)], lost_names(findings)
        self._edit(History.FILE, History, lambda content: editing.append(content, "syncs", sync))


def _dropped(file: AdoptedFile) -> Iterator[DroppedChanges]:
    """Only the names, since the commit before has the lines."""
    names = first_few(file.undone_names, _NAMES_RECORDED)
    changes = [(line[0], line[2:]) for edit in file.undone for line in edit.lines]
    for entry in dropped_entry(file.path, "fork", changes, by="runtime adopt", reason=f"The hand port of {names}."):
        yield msgspec.structs.replace(entry, lines=[])


def _fill_in(content: Any, defaults: dict[str, Any]) -> None:
    for key, value in defaults.items():
        match content.get(key), value:
            case None, _:
                content[key] = value
            case dict(), dict():
                _fill_in(content[key], value)
            case list(), list():
                content[key].extend(item for item in value if item not in content[key])


def _lost_keys(old: Any, new: Any, name: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from _lost_keys(value, new.get(key), f"{name}.{key}")
    elif old != new and not (isinstance(old, list) and isinstance(new, list) and all(it in new for it in old)):
        yield name
