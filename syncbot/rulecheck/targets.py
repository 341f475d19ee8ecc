"""Checks what each rule writes against the engine's surface: a rule must never invent."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, assert_never

import msgspec

from syncbot.engine.config import EngineConfig
from syncbot.engine.flags import FlagTable, field_of
from syncbot.engine.modules import missing_part
from syncbot.engine.surface import Program, Setting, Surface
from syncbot.rules.ruleset import RuleSet
from syncbot.rules.written import (
    PLACEHOLDER,
    Written,
    WrittenFlag,
    WrittenFlagPrefix,
    WrittenKeyword,
    WrittenPath,
    WrittenRequestKey,
    WrittenRoute,
    WrittenText,
    WrittenVariable,
)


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
    written = [(rule.id, each) for rule in rules.rules for each in rule.writes()]
    prefix = next((each.prefix for _, each in written if isinstance(each, WrittenFlagPrefix)), "--")
    judge = _Judge(config, surface, flags, prefix)
    return list(dict.fromkeys(WrongTarget(rule, message) for rule, each in written for message in judge.faults(each)))


class _Judge:
    def __init__(self, config: EngineConfig, surface: Surface, flags: FlagTable, prefix: str) -> None:
        self._config = config
        self._surface = surface
        self._prefixed = flags
        self._prefix = prefix
        self._server = Program("")
        self._own_fields: list[str] = []
        for name, settings in config.programs.items():
            if settings.flag_prefix == self._prefix and name in surface.programs:
                self._server, self._own_fields = surface.programs[name], settings.own_fields

    def faults(self, written: Written) -> Iterator[str]:
        match written:
            case WrittenFlag():
                return self._flag(written)
            case WrittenFlagPrefix(prefix):
                return self._flag_prefix(prefix)
            case WrittenVariable(name):
                return self._variable(name)
            case WrittenRoute(route):
                return self._route(route)
            case WrittenRequestKey(key):
                return self._request_key(key)
            case WrittenKeyword(callee, name):
                return self._keyword(callee.rpartition(".")[2], name)
            case WrittenPath(path):
                return self._path(path)
            case WrittenText(text):
                return self._text(text)
            case _:
                assert_never(written)

    def _flag(self, flag: WrittenFlag) -> Iterator[str]:
        if flag.name.startswith("--") and not flag.name.startswith(self._prefixes()):
            return
        written, setting = self._look_up(flag)
        values = flag.values
        if written in self._prefixed.withheld and setting is None:
            yield f"writes `{written}`, which the fork sets itself and does not take; limit it with `places`"
        elif setting is None:
            yield self._lacks(written)
        elif flag.is_negated and not setting.negatable and written.startswith("--"):
            yield f"writes the `--no-` form of `{written}`, which has none"
        elif values is not None and not values and setting.takes == "one" and written.startswith("--"):
            yield f"writes `{written}` without the value that it takes"
        elif values and setting.takes == "nothing":
            yield f"gives a value to `{written}`, which takes none; set `switch: true` or `takes: none`"
        elif values and flag.has_many_values and setting.takes == "one":
            yield f"gives several values to `{written}`, which takes one"
        else:
            for value in values or ():
                yield from self._value(written, _decoded(value) if setting.config else value, setting)

    def _flag_prefix(self, prefix: str) -> Iterator[str]:
        """A config that gives no program a prefix says nothing about the fork's command line."""
        configured = self._prefixes()
        if configured and not any(flag.startswith(prefix) for flag in (*configured, *self._prefixed.settings)):
            yield f"writes flags that start with `{prefix}`, which is no program's `flag_prefix` in the config"

    def _prefixes(self) -> tuple[str, ...]:
        return tuple(each.flag_prefix for each in self._config.programs.values() if each.flag_prefix)

    def _look_up(self, flag: WrittenFlag) -> tuple[str, Setting | None]:
        """In the narrowest place that the rule applies to: what is valid with the prefix is valid elsewhere."""
        name = flag.name
        if name.startswith("--"):
            return name, self._prefixed.settings.get(name)
        if not flag.places or "prefixed" in flag.places:
            written = self._prefix + name
            return written, self._prefixed.settings.get(written)
        if "server" in flag.places:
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

    def _route(self, route: str) -> Iterator[str]:
        if not any(route.partition("?")[0] in served for served in self._config.served_routes(self._surface).values()):
            yield self._lacks(route)

    def _request_key(self, dotted: str) -> Iterator[str]:
        parent, _, key = dotted.rpartition(".")
        if parent == self._config.sampling_key and key not in self._surface.sampling_fields:
            yield self._lacks(dotted)

    def _keyword(self, callee: str, name: str) -> Iterator[str]:
        if callee in self._surface.configs:
            yield from self._keys({name: None}, callee)

    def _path(self, path: str) -> Iterator[str]:
        """A Python file in one of the engine's packages. Any other path is the fork's own."""
        package, _, file = path.partition("/")
        if package in self._surface.modules and file.endswith(".py"):
            module = path.removesuffix(".py").replace("/", ".")
            if missing_part(self._surface.modules, module, is_module=True):
                yield self._lacks(path)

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


def _decoded(template: str) -> Any:
    """A JSON value in which a placeholder may stand without quotes."""
    try:
        return json.loads(re.sub(r'(?<!")<[\w-]+>(?!")', "null", template))
    except ValueError:
        return template
