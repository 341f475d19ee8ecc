"""Derives the surface of a release that nobody has recorded, from its source alone."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import permutations
from typing import Literal, NamedTuple

from msgspec.structs import replace

from syncbot.engine.surface import Program, Setting, Surface
from syncbot.text.python import syntax
from syncbot.text.python.scopes import Deferred
from syncbot.upgrade.endpoints import Endpoints
from syncbot.upgrade.guide import SourceGuide
from syncbot.upgrade.python_modules import ParsedModule
from syncbot.upgrade.tracing import Expression, TracedClass, TracedFunction, Tracer, items_of

_READ = re.compile(r"""(?:getenv\(|environ\.get\(|environ\[)\s*["']([A-Z]\w+)["']""")
_SWITCHES = ("store_true", "store_false", "store_const", "count", "help", "version")
_SEQUENCES = {"list", "tuple", "set"}
_HELP = Setting(takes="nothing", standalone_only=True)


class _ParserCode(NamedTuple):
    """Code that adds flags."""

    module: ParsedModule
    node: ast.AST
    owner: TracedClass | None = None
    """The class whose fields it may turn into flags."""
    is_standalone: bool = False


class Derivation:
    """`surface` lists the modules without their names, which take long to read."""

    def __init__(self, engine: str, release: str, tracer: Tracer, guide: SourceGuide, prefixes: list[str]) -> None:
        self._tracer, self._guide = tracer, guide
        self._configs: dict[str, dict[str, Setting]] = {}
        self.not_found: list[str] = []
        """What the guide names and this release lacks."""
        program = self._program(release)
        sampling = self._class(guide.sampling_class) if guide.sampling_class else None
        sampling_fields = sorted(self._public_fields(sampling)) if sampling else []
        if sampling:
            self._configs[sampling.node.name] = dict.fromkeys(sampling_fields, Setting())
        variables, unread = self._variables(prefixes)
        self.surface = Surface(
            version=1,
            engine=engine,
            release=release,
            programs={guide.program: program},
            configs=self._configs,
            variables=tuple(sorted(variables)),
            unread_variables=tuple(sorted(unread)),
            sampling_fields=tuple(sampling_fields),
            modules=dict.fromkeys(tracer.files.paths),
        )

    def _class(self, name: str) -> TracedClass | None:
        if isinstance(found := self._tracer.named(name), TracedClass):
            return found
        self.not_found.append(name)
        return None

    def _program(self, release: str) -> Program:
        guide = self._guide
        classes = [each for name in guide.argument_classes if (each := self._class(name))]
        fields = {name: setting for each in classes for name, setting in self._config(each).items()}
        for name, config in guide.field_classes.items():
            if name in fields and (found := self._class(config)):
                self._config(found)
                fields[name] = Setting(config=config)
        for name, table in guide.registries.items():
            if name in fields:
                choices = self._listed(table)
                fields[name] = Setting(choices=choices, extensible=bool(choices))
        flags = {"--help": _HELP, "-h": replace(_HELP, alias_of="--help")}
        for code in self._parser_code(classes):
            for names, dest, setting in self._options(code, fields):
                fields.setdefault(dest, Setting())
                main = next((name for name in names if name.startswith("--")), "".join(names[:1]))
                for name in names:
                    flags[name] = replace(
                        setting, alias_of=None if name == main else main, standalone_only=code.is_standalone
                    )
        flags = dict(self._opposites(flags)) | flags
        routes = {*Endpoints(self._tracer, guide).handlers, *guide.framework_routes}
        return Program(release, flags, fields, tuple(sorted(routes)))

    def _opposites(self, flags: dict[str, Setting]) -> Iterator[tuple[str, Setting]]:
        for name, prefixes in self._guide.opposite_switches.items():
            for one, other in permutations(prefixes) if self._tracer.files.defining(name) else ():
                switches = (flag for flag in flags if flag.startswith(one) and flags[flag].negatable)
                yield from (
                    (other + flag.removeprefix(one), replace(flags[flag], negatable=False)) for flag in switches
                )

    def _parser_code(self, classes: list[TracedClass]) -> Iterator[_ParserCode]:
        files = self._tracer.files
        if len(classes) < len(self._guide.argument_classes) or not classes:
            for module in filter(None, map(files.parsed, files.having("add_argument("))):
                yield from [_ParserCode(module, module.tree)] if module.tree else ()
        for name in self._guide.parser_functions:
            found = (self._tracer.dotted(f"{each.module.name}.{name}") for each in classes)
            function = next((each for each in found if isinstance(each, TracedFunction)), None) or self._tracer.named(
                name
            )
            if isinstance(function, TracedFunction):
                yield _ParserCode(function.module, function.node, is_standalone=True)
            else:
                self.not_found.append(name)
        for owner in classes:
            for above in self._tracer.ancestry(owner):
                yield from (_ParserCode(above.module, each, owner) for each in above.node.body)

    def _options(self, code: _ParserCode, fields: dict[str, Setting]) -> Iterator[tuple[tuple[str, ...], str, Setting]]:
        module, owner = code.module, code.owner
        scope = module.function_scopes.get(code.node, module.module)
        calls = (each for each in ast.walk(code.node) if isinstance(each, ast.Call))
        for call in (each for each in calls if syntax.last_name(each.func) == "add_argument"):
            if option := syntax.option(call):
                setting = self._as_flag(
                    fields.get(option.dest, Setting()), self._source_field(Expression(call, scope, module))
                )
                yield option.flags, option.dest, self._as_written(setting, Expression(call, scope, module))
            elif owner and any(isinstance(each, ast.JoinedStr) for each in call.args):
                for name, annotation in self._public_fields(owner).items():
                    yield (f"--{name.replace('_', '-')}",), name, self._as_flag(fields[name], annotation)

    def _source_field(self, call: Expression) -> Expression | None:
        """The annotation behind `**options["name"]`, where `options` was made from a config class."""
        assert isinstance(call.node, ast.Call)
        for unpacked in (each.value for each in call.node.keywords if each.arg is None):
            for node in ast.walk(_assigned(call.at(unpacked))):
                if isinstance(node, ast.Subscript) and (name := syntax.string(node.slice)):
                    for argument in getattr(_assigned(call.at(node.value)), "args", ())[:1]:
                        config = self._tracer.value(call.at(argument))
                        if isinstance(config, TracedClass) and (found := self._tracer.fields(config).get(name)):
                            return found.annotation
        return None

    def _as_flag(self, setting: Setting, annotation: Expression | None) -> Setting:
        members = list(self._tracer.alternatives(annotation)) if annotation else []
        kinds = {syntax.last_name(each.node) for each in members}
        if any(self._is_a_config(self._tracer.value(each)) for each in members):
            return setting
        if kinds == {"bool", "str"}:
            return replace(setting, takes="optional")
        if "bool" in kinds:
            return replace(setting, takes="nothing", negatable=True)
        if "Literal" in kinds:
            return setting if "str" in kinds else setting.with_choices(self._literals(members) or setting.choices)
        return replace(setting, takes="many") if kinds & _SEQUENCES else setting

    def _as_written(self, setting: Setting, call: Expression) -> Setting:
        """With what the call itself says."""
        assert isinstance(call.node, ast.Call)
        keywords = {each.arg: each.value for each in call.node.keywords}
        if "action" in keywords:
            if syntax.last_name(keywords["action"]) == "BooleanOptionalAction":
                setting = replace(setting, takes="nothing", negatable=True)
            elif syntax.string(keywords["action"]) in _SWITCHES:
                setting = replace(setting, takes="nothing", negatable=False)
        if "nargs" in keywords:
            takes: Literal["optional", "many"] = "optional" if syntax.string(keywords["nargs"]) == "?" else "many"
            setting = replace(setting, takes=takes)
        listed = getattr(keywords.get("choices"), "elts", [])
        if listed and all(isinstance(each, ast.Constant) for each in listed):
            setting = setting.with_choices(tuple(sorted(str(each.value) for each in listed)))
        return setting

    def _public_fields(self, owner: TracedClass) -> dict[str, Expression]:
        return {name: each.annotation for name, each in self._tracer.fields(owner).items() if not name.startswith("_")}

    def _config(self, owner: TracedClass) -> dict[str, Setting]:
        if owner.node.name not in self._configs:
            described = self._configs[owner.node.name] = {}
            for name, annotation in self._public_fields(owner).items():
                described[name] = self._as_field(annotation, name in self._guide.pluggable_fields)
        return self._configs[owner.node.name]

    def _is_a_config(self, found: object) -> bool:
        """A decorator such as `dataclass` has made a record of it."""
        line = self._tracer.ancestry(found) if isinstance(found, TracedClass) else []
        return any(name in ("dataclass", "config") for each in line for name in syntax.decorators(each.node))

    def _as_field(self, annotation: Expression, is_pluggable: bool) -> Setting:
        members = list(self._tracer.alternatives(annotation))
        for member in members:
            found = None if isinstance(member.node, ast.Subscript) else self._tracer.value(member)
            if isinstance(found, TracedClass) and self._is_a_config(found):
                self._config(found)
                return Setting(config=found.node.name)
            if isinstance(found, TracedClass) and any("Enum" in ast.unparse(each) for each in found.node.bases):
                return Setting(choices=self._spellings(found.node), any_case=True)
        kinds = [syntax.last_name(each.node) for each in members]
        if set(kinds) == {"Literal"} or (is_pluggable and "Literal" in kinds):
            return Setting(choices=self._literals(members), extensible=set(kinds) != {"Literal"})
        return Setting(number=kinds in (["int"], ["float"]))

    def _spellings(self, enum: ast.ClassDef) -> tuple[str, ...]:
        found = set(self._guide.extra_choices.get(enum.name, ()))
        for statement in enum.body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if not name.startswith("_"):
                    written = str(value.value) if isinstance(value, ast.Constant) else name
                    found |= {name, written} if re.fullmatch(r"\w+", written) else {name}
        return tuple(sorted(found))

    def _literals(self, members: list[Expression]) -> tuple[str, ...]:
        """The values of the `Literal`s among them. If any cannot be read there are none, so that all are accepted."""
        found: set[str] = set()
        for member in members:
            if isinstance(member.node, ast.Subscript) and syntax.last_name(member.node) == "Literal":
                for item in items_of(member.node.slice):
                    if isinstance(item, ast.Constant | ast.UnaryOp):
                        found.add(str(item.value) if isinstance(item, ast.Constant) else ast.unparse(item))
                    elif inner := self._literals(list(self._tracer.alternatives(member.at(item)))):
                        found.update(inner)
                    else:
                        return ()
        return tuple(sorted(found))

    def _listed(self, table: str) -> tuple[str, ...]:
        found = self._tracer.named(table)
        if not isinstance(found, Expression):
            self.not_found.append(table)
            return ()
        if isinstance(found.node, ast.Dict):
            return tuple(sorted(filter(None, map(syntax.string, found.node.keys))))
        return self._literals([found])

    def _variables(self, prefixes: list[str]) -> tuple[set[str], set[str]]:
        """All that it declares or names, and those of the declared that nothing uses."""
        files, table = self._tracer.files, self._guide.variable_table
        declared = self._listed(table) if table else ()
        home = files.defining(table)[0] if table and declared else ""
        reads = Counter(_READ.findall(files.text(home)))
        variables, used = {*declared, *reads}, {name for name, times in reads.items() if times > 1}
        named = re.compile(rf"""((?:{"|".join(map(re.escape, prefixes)) or "(?!)"})[A-Z0-9_]*[A-Z0-9])(["']?)""")
        for text in (files.text(module) for module in files.paths if module != home):
            variables.update(_READ.findall(text) if "env" in text else ())
            for match in named.finditer(text):
                used.add(match[1])
                variables.update([match[1]] if match[2] and text[match.start() - 1] in "\"'" else ())
        used.update(name for name in declared for glob in self._guide.build_variables if fnmatchcase(name, glob))
        return variables, {name for name in declared if name.startswith(tuple(prefixes))} - used


def _assigned(expression: Expression) -> ast.expr:
    """What a local variable was first set to; any other expression as it is."""
    name = expression.node.id if isinstance(expression.node, ast.Name) else ""
    first = next(iter(expression.scope.values.get(name, ())), None)
    return first.node if isinstance(first, Deferred) else expression.node
