"""Holds the keys and values of a mapping against a set of fields, whether it was JSON, YAML or Python."""

import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import yaml

from syncbot.audit.engine.context import EngineContext, remedy
from syncbot.engine.surface import Setting
from syncbot.formats.finding import Finding, Severity
from syncbot.text.wording import listing

UNKNOWN_FIELD = "unknown-engine-field"
INVALID_VALUE = "invalid-engine-value"
REPORTS = {
    UNKNOWN_FIELD: "A config key, override or attribute that the engine's config does not have.",
    INVALID_VALUE: "A value that the engine does not accept for this flag or field.",
}

_LITERAL = re.compile(r"[A-Za-z0-9]\w*(?:[-.,]\w+)*")
_NOT_A_VALUE = frozenset({"None", "null", "xxx", "XXX"})
_WORDS_FOR_NUMBERS = frozenset({"auto", "inf"})
_DEEPEST_MAPPING = 8


class MappingEntry(msgspec.Struct, frozen=True, array_like=True):
    key: str
    line: int
    value: "str | list[MappingEntry] | None" = None
    """None where it is not written out."""


def parse_entries(text: str, first_line: int) -> list[MappingEntry]:
    """The mapping in a piece of YAML or JSON; nothing when it is not one."""
    try:
        return _entries(yaml.compose(text, Loader=yaml.BaseLoader), first_line, depth=0)
    except (yaml.YAMLError, RecursionError):
        return []


def _entries(node: yaml.Node | None, first_line: int, depth: int) -> list[MappingEntry]:
    if not isinstance(node, yaml.MappingNode) or depth > _DEEPEST_MAPPING:
        return []
    return [
        MappingEntry(
            key.value,
            first_line + key.start_mark.line,
            value.value if isinstance(value, yaml.ScalarNode) else _entries(value, first_line, depth + 1),
        )
        for key, value in node.value
        if isinstance(key, yaml.ScalarNode) and re.fullmatch(r"[A-Za-z_][\w-]*", key.value)
    ]


class EntryChecker:
    """Reports on the entries of one file."""

    def __init__(self, engine: EngineContext, path: str, severity: Severity) -> None:
        self._engine = engine
        self._path = path
        self._severity = severity

    def fields(self, entries: Sequence[MappingEntry], fields: Mapping[str, Setting], owner: str) -> Iterator[Finding]:
        for entry in entries:
            name = entry.key.replace("-", "_")
            if name in fields:
                yield from self.value(entry, fields[name])
            elif not name.startswith("_"):
                yield self._unknown(entry, fields, owner, {each.key for each in entries})

    def _unknown(self, entry: MappingEntry, fields: Mapping[str, Setting], owner: str, taken: set[str]) -> Finding:
        name = entry.key.replace("-", "_")
        advice = self._engine.hints.fields.get(name)
        if advice and advice.target and advice.target not in fields:
            advice = None
        message = f"`{entry.key}` is no field of {owner}{remedy(name, advice, fields)}"
        replacement = advice.replacement if advice and advice.target not in taken else None
        place = self._path, entry.line
        return self._engine.finding(
            UNKNOWN_FIELD,
            severity=self._severity,
            place=place,
            subject=entry.key,
            message=message,
            replacement=replacement,
        )

    def value(self, entry: MappingEntry, setting: Setting) -> Iterator[Finding]:
        """Checks what one flag or field is set to."""
        surface = self._engine.surface
        if setting.config in surface.configs:
            value = entry.value
            inner = parse_entries(value, entry.line) if isinstance(value, str) else value or []
            yield from self.fields(inner, surface.configs[setting.config], f"{setting.config} in {surface.title}")
        elif isinstance(entry.value, str) and _LITERAL.fullmatch(entry.value) and entry.value not in _NOT_A_VALUE:
            if not setting.allows(entry.value):
                yield self._not_a_choice(entry, entry.value, setting)
            elif setting.number and re.fullmatch(r"[a-z_]{3,}", entry.value) and entry.value not in _WORDS_FOR_NUMBERS:
                yield self.invalid(entry, entry.value, f"`{entry.key}` takes a number, not `{entry.value}`")

    def _not_a_choice(self, entry: MappingEntry, value: str, setting: Setting) -> Finding:
        advice = self._engine.hints.values.get(value)
        if advice and not (advice.target and setting.allows(advice.target)):
            advice = None
        hint = remedy(value, advice, setting.choices) or f"; it takes {listing(setting.choices)}"
        unless = " unless a plugin adds it" if setting.extensible else ""
        message = f"`{entry.key}` cannot be `{value}`{unless}{hint}"
        severity = "warning" if setting.extensible else self._severity
        replacement = advice.replacement if advice else None
        return self._engine.finding(
            INVALID_VALUE,
            severity=severity,
            place=(self._path, entry.line),
            subject=value,
            message=message,
            replacement=replacement,
        )

    def invalid(self, entry: MappingEntry, subject: str, message: str) -> Finding:
        return self._engine.finding(
            INVALID_VALUE, severity=self._severity, place=(self._path, entry.line), subject=subject, message=message
        )
