"""What shows that a piece of code talks to an engine: upstream's through the runtime, or the fork's own directly."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from syncbot.adoption.hand_port.pieces import Code, Piece
from syncbot.audit.engine.http_calls import Route, http_scopes
from syncbot.engine.config import EngineConfig
from syncbot.rules.fields import listed
from syncbot.rules.kinds.call import CallRule
from syncbot.rules.kinds.module import ModuleRule
from syncbot.rules.kinds.route import RouteRule
from syncbot.rules.ruleset import RuleSet
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.outline import statements
from syncbot.text.python.summary import Import
from syncbot.text.python.syntax import ImportNode
from syncbot.text.source import SourceFile


class FileSigns(NamedTuple):
    """Those of one version of a file."""

    routes: list[Route]
    imported: dict[str, str]
    """The dotted name behind each local one."""

    def routes_in(self, code: Code) -> set[str]:
        return {route.path for route in self.routes if route.line in code.lines}

    def names_in(self, code: Code) -> set[str]:
        return self.imported.keys() & (code.variables | {each.local_name for each in code.imports})


def imports_in(file: SourceFile) -> Iterator[Import]:
    for statement, _ in statements(file.syntax):
        if isinstance(statement, ImportNode):
            yield from imports_of(statement)


class EngineSigns:
    """`rules` and `config` are those of the fork on the runtime. `native` is the routes that the engine itself has."""

    def __init__(
        self,
        rules: RuleSet,
        config: EngineConfig,
        runtime_packages: Collection[str],
        protocol_words: Mapping[str, Collection[str]],
        native: Collection[str],
    ) -> None:
        self._config = config
        self._runtime_packages = runtime_packages
        self._protocol_words = protocol_words
        self._native = native
        self._settings = {name for program in config.programs.values() for name in program.own_fields}
        commands = (command for program in config.programs.values() for command in program.commands if "." in command)
        self._engine_packages = {config.name, *(command.partition(".")[0] for command in commands)}
        self._clients = {rule.to.partition(".")[0] for rule in rules.of(CallRule) if rule.to and rule.imports}
        self._gap_modules = {rule.to: rule.gap for rule in rules.of(ModuleRule) if rule.gap and rule.to}
        self._routes = {route: rule.gap for rule in rules.of(RouteRule) for route in listed(rule.source)}
        self._passed_on: dict[str, str] = {}

    def learn_reexports(self, mirror_files: Iterable[SourceFile]) -> None:
        """Upstream may gather its engine's names in one module, from which its other files import them."""
        for file in mirror_files:
            if any(package in file.text for package in self._runtime_packages):
                self._passed_on |= {it.local_name: it.dotted for it in imports_in(file) if self._is_runtimes(it)}

    def _is_runtimes(self, statement: Import) -> bool:
        """A client is no sign, since the rules put one into every request, whatever it is for."""
        return statement.module.partition(".")[0] in self._runtime_packages and statement.name not in self._clients

    def bound(self, file: SourceFile) -> FileSigns:
        """The requests and imports that the runtime answers or refuses."""
        imported = {}
        for each in imports_in(file):
            if self._is_runtimes(each):
                imported[each.local_name] = each.dotted
            elif each.name in self._passed_on and self._is_named_after_the_engine(each.module):
                imported[each.local_name] = self._passed_on[each.name]
        return FileSigns([route for route in self._requests(file) if route.path in self._routes], imported)

    def direct(self, file: SourceFile) -> FileSigns:
        """The requests and imports that go to the fork's engine itself."""
        imports = (each for each in imports_in(file) if each.module.partition(".")[0] in self._engine_packages)
        routes = (route for route in self._requests(file) if route.path not in self._routes)
        return FileSigns(
            [route for route in routes if self._is_for_the_engine(file, route)],
            {each.local_name: each.dotted for each in imports},
        )

    def _requests(self, file: SourceFile) -> Iterator[Route]:
        routes = (route for scope in http_scopes(file) for route in scope.routes)
        return (route for route in routes if not route.helper or route.helper in self._config.request_helpers)

    def _is_for_the_engine(self, file: SourceFile, route: Route) -> bool:
        """Other servers have routes such as `/health` too, so the address or the file must then say whose it is."""
        if route.helper:
            return True
        is_addressed = any(program.is_named_by(route.address) for program in self._config.programs.values())
        is_distinct = "_" in route.path or self._is_named_after_the_engine(file.path)
        return route.path in self._native and (is_addressed or is_distinct)

    def _is_named_after_the_engine(self, name: str) -> bool:
        return self._config.name in name.casefold()

    def gap_of(self, route_or_dotted: str) -> str | None:
        modules = (gap for to, gap in self._gap_modules.items() if f"{route_or_dotted}.".startswith(f"{to}."))
        return self._routes.get(route_or_dotted) or next(modules, None)

    def replaced_words(self, piece: Piece) -> set[str]:
        """The fields and settings of upstream's engine, and the attributes and functions named after the engine."""
        mirror, fork = piece.mirror, piece.fork
        named = filter(self._is_named_after_the_engine, mirror.attributes | mirror.calls.keys())
        fields = (
            word
            for word, counterparts in self._protocol_words.items()
            if word in mirror.uses and (not counterparts or not fork.uses.isdisjoint(counterparts))
        )
        settings = (self._settings & (mirror.strings | mirror.keywords)) - fork.uses - fork.keywords
        # One alone, such as `log_level`, may well be something else's.
        return {*named, *fields, *(settings if len(settings) > 1 else ())} - fork.uses
