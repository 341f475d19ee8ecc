"""A folder of rule files as text, taken apart into rules."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import fields

from syncbot.fork.repository import RULES
from syncbot.formats.entries import EntryFile, ListEntry, split_entries
from syncbot.rules.fields import listed
from syncbot.rules.rule_file import KINDS
from syncbot.rules.ruleset import file_order
from syncbot.rules.scope import EVERYWHERE

_SWITCHES = {field.encode_name for kind in KINDS for field in fields(kind) if field.type is bool}


class FiledRule(NamedTuple):
    file: str
    entry: ListEntry
    file_scope: list[str]
    """The scope that it has unless it gives its own."""

    @property
    def meaning(self) -> dict[str, Any]:
        """Equal for two rules that differ only in their file, comments and layout."""
        data = {key: str(value).lower() if key in _SWITCHES else value for key, value in self.entry.data.items()}
        return data | {"scope": listed(data.get("scope")) or self.file_scope}

    @property
    def text(self) -> str:
        return self.entry.text_at(0)

    def meaning_instead(self, meaning: dict[str, Any]) -> "FiledRule":
        """With its comments, and as much of its text as still holds."""
        data = dict(meaning)
        if "scope" not in self.entry.data:
            return self._replace(file_scope=data.pop("scope"), entry=self.entry.with_data(data))
        if data["scope"] == self.meaning["scope"]:
            data["scope"] = self.entry.data["scope"]
        return self._replace(entry=self.entry.with_data(data))


def meaning_of(rule: FiledRule | None) -> dict[str, Any] | None:
    return rule.meaning if rule else None


def scope_of(settings: Mapping[str, Any]) -> list[str]:
    return listed(settings.get("scope")) or list(EVERYWHERE)


class RuleFolder:
    """`files` and `rules` are in the order in which they apply."""

    def __init__(self, files: Mapping[str, EntryFile]) -> None:
        self.files = {name: files[name] for name in sorted(files, key=file_order)}

    @classmethod
    def read(cls, files: Mapping[str, bytes]) -> "RuleFolder":
        """From the files that lie in the fork's folder of rules, by their paths from the fork's top."""
        inside = {path: data for path, data in files.items() if path.startswith(f"{RULES}/")}
        return cls({path.removeprefix(f"{RULES}/"): split_entries(inside[path], path, "rules") for path in inside})

    @cached_property
    def rules(self) -> dict[str, FiledRule]:
        return {
            entry.data["id"]: FiledRule(name, entry, scope_of(file.settings))
            for name, file in self.files.items()
            for entry in file.entries
        }

    @cached_property
    def disabled(self) -> set[str]:
        return {each for file in self.files.values() for each in file.settings.get("disable", ())}

    def active(self, rule_id: str) -> FiledRule | None:
        return None if rule_id in self.disabled else self.rules.get(rule_id)

    def with_files_named(self, names: Mapping[str, str]) -> "RuleFolder":
        return RuleFolder({names.get(name, name): file for name, file in self.files.items()})

    def with_ids(self, ids: Mapping[str, str]) -> "RuleFolder":
        """The lists under `disable` follow."""
        files = {}
        for name, file in self.files.items():
            entries = [it.with_data(it.data | {"id": ids.get(it.data["id"], it.data["id"])}) for it in file.entries]
            disable = [ids.get(each, each) for each in file.settings.get("disable", ())]
            files[name] = file._replace(
                entries=entries, settings=file.settings | ({"disable": disable} if disable else {})
            )
        return RuleFolder(files)
