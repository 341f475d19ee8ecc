"""For a fork on the runtime: calls to upstream's engine that no rule binds to it, and those that fall under a gap."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.engine.context import EngineContext, engine_check
from syncbot.audit.engine.http_calls import HttpScope, Route, http_scopes
from syncbot.audit.python.project import is_test
from syncbot.engine.config import BindingConfig
from syncbot.engine.patches import ROUTE_DEFINITION
from syncbot.formats.finding import Finding
from syncbot.rules.fields import listed
from syncbot.rules.kinds.module import ModuleRule
from syncbot.rules.kinds.route import RouteRule
from syncbot.rules.rule import Rule
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import Import, ModuleSummary
from syncbot.text.source import SourceFile

UNCOVERED = "uncovered-engine-call"
UNDER_A_GAP = "engine-call-under-gap"
REPORTS = {
    UNCOVERED: "An import of upstream's engine, or a request to it, that no rule binds to the runtime.",
    UNDER_A_GAP: "An import or a request that the runtime refuses, under a named gap.",
}


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    if engine.config.binding is None:
        return
    judge = _Judge(engine, engine.config.binding)
    for file in engine.context.files("python"):
        yield from judge.imports(file)
        if not is_test(file.path):  # tests send to stand-ins of their own
            for scope in engine.context.cached(file, http_scopes, list[HttpScope]):
                yield from judge.requests(file, scope)


def _imports(context: Context, file: SourceFile | None) -> list[Import]:
    return context.cached(file, summarize_module, ModuleSummary).imports if file else []


def _under_a_gap(rule: Rule, path: str, line: int, subject: str) -> Finding:
    return Finding(
        check=UNDER_A_GAP,
        severity="note",
        path=path,
        line=line,
        message=f"`{subject}` falls under the gap `{rule.gap}`",
        subject=subject,
    )


class _Judge:
    def __init__(self, engine: EngineContext, binding: BindingConfig) -> None:
        self._engine = engine
        self._binding = binding
        lineage = engine.context.lineage
        self._swapped_modules = {lineage.names.in_identifier(name) for name in binding.upstream_modules}
        self._gap_modules = [rule for rule in lineage.rules.of(ModuleRule) if rule.gap and rule.to]
        answering = (rule for rule in lineage.rules.of(RouteRule) if rule.keep or rule.gap)
        self._answered = {route: rule for rule in answering for route in listed(rule.source)}
        self._native = {route for routes in engine.config.served_routes(engine.surface).values() for route in routes}

    def imports(self, file: SourceFile) -> Iterator[Finding]:
        context = self._engine.context
        for statement in _imports(context, file):
            dotted, package = statement.dotted, statement.module.partition(".")[0]
            if package in self._binding.upstream_modules or self._is_only_renamed(file, statement):
                message = f"no rule binds `{dotted}` to the runtime; add a `module` rule to its counterpart or to a gap"
                yield Finding(
                    check=UNCOVERED,
                    severity="error",
                    path=file.path,
                    line=statement.line,
                    message=message,
                    subject=dotted,
                )
            elif rule := next((each for each in self._gap_modules if f"{dotted}.".startswith(f"{each.to}.")), None):
                yield _under_a_gap(rule, file.path, statement.line, dotted)
            elif self._runtime_lacks(statement):
                message = f"the runtime has no `{dotted}`; add it there, or send it to a gap with a `module` rule"
                yield Finding(
                    check=UNCOVERED,
                    severity="error",
                    path=file.path,
                    line=statement.line,
                    message=message,
                    subject=dotted,
                )

    def _runtime_lacks(self, statement: Import) -> bool:
        """A rule for a whole module also moves the names that upstream imports from it later."""
        context, root = self._engine.context, self._binding.source_root
        if f"{root}/{statement.module.partition('.')[0]}/__init__.py" not in context.fork:
            return False

        def source_of(dotted: str) -> SourceFile | None:
            stem = f"{root}/{dotted.replace('.', '/')}"
            return context.fork.get(f"{stem}.py") or context.fork.get(f"{stem}/__init__.py")

        module = source_of(statement.module)
        if module is None or source_of(statement.dotted):
            return module is None
        return statement.name not in context.cached(module, summarize_module, ModuleSummary).bindings

    def _is_only_renamed(self, file: SourceFile, statement: Import) -> bool:
        """It names the fork's engine only through a swap of words: neither upstream nor the fork meant to import it."""
        if statement.module.partition(".")[0] not in self._swapped_modules:
            return False
        context, lineage = self._engine.context, self._engine.context.lineage
        original = lineage.originals.get(lineage.upstream_path(file.path))
        translated, written = (
            {each.dotted for each in _imports(context, version)}
            for version in (context.mirror.get(file.path), original)
        )
        return statement.dotted in translated - written

    def requests(self, file: SourceFile, scope: HttpScope) -> Iterator[Finding]:
        clients = self._binding.plain_clients
        plain = next((call for call in scope.calls if any(fnmatchcase(call, glob) for glob in clients)), None)
        for route in scope.routes:
            if not self._is_for_the_engine(file, route):
                continue
            rule = self._answered.get(route.path)
            if not rule and any(f"{native}/".startswith(f"{route.path}/") for native in self._native):
                continue  # one of the fork's own engine, or the start of one
            if rule is None:
                message = (
                    f"no rule covers the route `{route.path}`; map it in the runtime, or give it a gap, and a rule"
                )
                yield Finding(
                    check=UNCOVERED,
                    severity="error",
                    path=file.path,
                    line=route.line,
                    message=message,
                    subject=route.path,
                )
            elif plain:
                message = f"`{route.path}` is sent by `{plain}`, which bypasses the runtime; use one of its clients"
                yield Finding(
                    check=UNCOVERED,
                    severity="error",
                    path=file.path,
                    line=route.line,
                    message=message,
                    subject=route.path,
                )
            elif rule.gap:
                yield _under_a_gap(rule, file.path, route.line, route.path)
            else:
                yield from self._refused_fields(file, route)

    def _refused_fields(self, file: SourceFile, route: Route) -> Iterator[Finding]:
        taken = self._binding.request_fields.get(route.path, route.fields)
        for field in route.fields:
            if field not in taken:
                message = f"the runtime refuses the field `{field}` of `{route.path}`; map it, and list it"
                yield Finding(
                    check=UNCOVERED, severity="error", path=file.path, line=route.line, message=message, subject=field
                )

    def _is_for_the_engine(self, file: SourceFile, route: Route) -> bool:
        config = self._engine.config
        if route.helper:
            return route.helper in config.request_helpers
        if route.path in ROUTE_DEFINITION.findall(file.text):
            return False
        if route.path in self._answered or route.path in config.upstream_routes:
            return True
        if route.address is None:
            return False
        programs = config.programs.values()
        return config.name in file.path.casefold() or any(each.is_named_by(route.address) for each in programs)


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)
