"""Holds what each rule writes against the engine's surface: a rule must never invent."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import msgspec

from syncbot.engine.config import EngineConfig
from syncbot.engine.flags import FlagTable, field_of
from syncbot.engine.modules import missing_part
from syncbot.engine.surface import Program, Setting, Surface
from syncbot.rules.model import (
    PLACEHOLDER,
    CallRule,
    EnvRule,
    FlagFamilyRule,
    FlagRule,
    ModuleRule,
    RouteRule,
    Rule,
    ShellRule,
    TextRule,
    listed,
)
from syncbot.rules.ruleset import RuleSet


class WrongTarget(msgspec.Struct, frozen=True):
    rule: str
    message: str


def configured_flags(config: EngineConfig, surface: Surface, own: Collection[str] = ()) -> FlagTable:
    """The fork's command line as far as the config tells it, with the flags that its `own` parsers define."""
    table = FlagTable.of(dict.fromkeys(own, Setting(takes="optional")))
    for name, program in config.programs.items():
        if program.flag_prefix and name in surface.programs:
            table.embed(surface.programs[name].flags, program.flag_prefix, program.withheld)
    return table


def wrong_targets(rules: RuleSet, config: EngineConfig, surface: Surface, flags: FlagTable) -> list[WrongTarget]:
    """`flags` is the fork's command line."""
    judge = _Judge(rules, config, surface, flags)
    return [WrongTarget(rule.id, message) for rule in rules.rules for message in dict.fromkeys(judge.faults(rule))]


class _Judge:
    def __init__(self, rules: RuleSet, config: EngineConfig, surface: Surface, flags: FlagTable) -> None:
        self._config = config
        self._surface = surface
        self._prefixed = flags
        self._prefix = next((family.to for family in rules.of(FlagFamilyRule)), "--")
        self._server = Program("")
        self._own_fields: list[str] = []
        for name, settings in config.programs.items():
            if settings.flag_prefix == self._prefix and name in surface.programs:
                self._server, self._own_fields = surface.programs[name], settings.own_fields

    def faults(self, rule: Rule) -> Iterator[str]:
        match rule:
            case FlagRule():
                yield from self._flag_rule(rule)
            case EnvRule(to=str(name)):
                yield from self._variable(name)
            case ModuleRule(to=str(dotted)):
                yield from self._text(dotted)
            case CallRule():
                yield from self._call_rule(rule)
            case RouteRule():
                yield from self._route_rule(rule)
            case ShellRule():
                yield from self._text(" ".join(rule.to))
            case TextRule():
                yield from self._text(rule.to)

    def _flag_rule(self, rule: FlagRule) -> Iterator[str]:
        for name in rule.attributes.values():
            yield from self._flag(rule, name, None)
        for case in rule.cases:
            for option in case.emit:
                name, _, value = option.partition(" ")
                yield from self._flag(rule, name, [value] if value else [])
        if not (rule.drop or rule.cases or rule.only_asks):
            for name in listed(rule.to) or rule.names:
                yield from self._flag(rule, name, _values_written(rule))

    def _flag(self, rule: FlagRule, name: str, values: list[str] | None) -> Iterator[str]:
        """`values` is empty for a flag that is written alone, and None where only the name matters."""
        if name.startswith("--") and not name.startswith(self._prefixes()):
            return
        written, setting = self._look_up(rule, name)
        if written in self._prefixed.withheld and setting is None:
            yield f"writes `{written}`, which the fork sets itself and does not take; limit it with `places`"
        elif setting is None:
            yield self._lacks(written)
        elif values == [] and setting.takes == "one" and written.startswith("--"):
            yield f"writes `{written}` without the value that it takes"
        elif values and setting.takes == "nothing":
            yield f"gives a value to `{written}`, which takes none; set `switch: true` or `takes: none`"
        elif values and rule.takes == "many" and setting.takes == "one" and not rule.cases:
            yield f"gives several values to `{written}`, which takes one"
        else:
            for value in values or ():
                yield from self._value(written, _decoded(value) if setting.config else value, setting)

    def _prefixes(self) -> tuple[str, ...]:
        return tuple(each.flag_prefix for each in self._config.programs.values() if each.flag_prefix)

    def _look_up(self, rule: FlagRule, name: str) -> tuple[str, Setting | None]:
        """In the narrowest place that the rule applies to: what is valid with the prefix is valid elsewhere."""
        if name.startswith("--"):
            return name, self._prefixed.settings.get(name)
        if not rule.places or "prefixed" in rule.places:
            written = self._prefix + name
            return written, self._prefixed.settings.get(written)
        if "server" in rule.places:
            return f"--{name}", FlagTable.of(self._server.flags).settings.get(f"--{name}")
        fields = dict.fromkeys(self._own_fields, Setting()) | self._server.fields
        return field_of(name), fields.get(field_of(name))

    def _value(self, name: str, value: Any, setting: Setting) -> Iterator[str]:
        if setting.config and isinstance(value, dict):
            yield from self._keys(value, setting.config)
        elif isinstance(value, str) and not PLACEHOLDER.search(value) and not setting.allows(value):
            yield f"sets `{name}` to `{value}`, which {self._surface.title} does not accept"

    def _keys(self, values: Mapping[str, Any], config: str) -> Iterator[str]:
        fields = self._surface.configs[config]
        for key, value in values.items():
            if key in fields:
                yield from self._value(key, value, fields[key])
            else:
                yield self._lacks(f"{config}.{key}")

    def _variable(self, name: str) -> Iterator[str]:
        config, surface = self._config, self._surface
        if not name.startswith(tuple(config.variable_prefixes)) or name.startswith(
            tuple(config.plugin_variable_prefixes)
        ):
            return
        if name in surface.unread_variables:
            yield f"writes `{name}`, which {surface.title} declares but never uses"
        elif name not in surface.variables:
            yield self._lacks(name)

    def _call_rule(self, rule: CallRule) -> Iterator[str]:
        yield from self._text(rule.to or "")
        if statement := re.fullmatch(r"from ([\w.]+) import (\w+).*", rule.imports or ""):
            yield from self._text(f"{statement[1]}.{statement[2]}")
        else:
            yield from self._text(rule.imports or "")
        callee = (rule.to or rule.callee).rpartition(".")[2]
        if callee in self._surface.configs:
            yield from self._keys(dict.fromkeys(rule.keywords.values()), callee)

    def _route_rule(self, rule: RouteRule) -> Iterator[str]:
        served = {route for routes in self._config.served_routes(self._surface).values() for route in routes}
        if rule.to and rule.to.partition("?")[0] not in served:
            yield self._lacks(rule.to)
        for target in rule.payload.values():
            parent, _, key = (target if isinstance(target, str) else target.to).rpartition(".")
            if parent == self._config.sampling_key and key not in self._surface.sampling_fields:
                yield self._lacks(f"{parent}.{key}")

    def _text(self, text: str) -> Iterator[str]:
        """Dotted paths into the engine's packages and prefixed flags, in free text."""
        for dotted in re.findall(r"(?<![\w./-])\w+(?:\.\w+)+(?![\w/-])", text):
            if dotted.partition(".")[0] in self._surface.modules and missing_part(self._surface.modules, dotted):
                yield self._lacks(dotted)
        for flag in re.findall(r"(?<![\w-])--[\w-]*\w(?![\w*\\-])", text):
            if flag.startswith(self._prefixes()) and flag not in self._prefixed.settings:
                yield self._lacks(flag)

    def _lacks(self, name: str) -> str:
        return f"writes `{name}`, which {self._surface.title} does not have"


def _values_written(rule: FlagRule) -> list[str] | None:
    """None for a flag that keeps its name: one rule may list switches and options together."""
    if rule.values:
        return list(rule.values.values())
    if rule.switch or rule.takes == "none":
        return []
    return ["<value>"] if rule.to else None


def _decoded(template: str) -> Any:
    """A JSON value in which a placeholder may stand without quotes."""
    try:
        return json.loads(re.sub(r'(?<!")<[\w-]+>(?!")', "null", template))
    except ValueError:
        return template
