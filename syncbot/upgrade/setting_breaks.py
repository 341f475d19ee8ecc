"""Flags, values, config fields, variables and routes: what the audit finds against the new surface and not the old."""

from collections.abc import Iterator

from msgspec.structs import replace

from syncbot.audit.checks import engine_attributes, engine_fields, engine_flags, engine_routes, engine_sampling
from syncbot.audit.checks.engine_variables import is_test_input, variable_mentions
from syncbot.audit.context import Context
from syncbot.audit.engine import entries
from syncbot.audit.engine.context import EngineContext, engine_of
from syncbot.audit.reading_cache import ReadingCache
from syncbot.engine.config import EngineConfig
from syncbot.engine.flags import field_of
from syncbot.engine.setup import EngineSetup
from syncbot.engine.surface import Surface
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceTree
from syncbot.upgrade.report import BreakKind, EngineBreak
from syncbot.upgrade.setting_successors import SettingSuccessors
from syncbot.upgrade.views import ReleaseView

_CHECKS = (engine_flags, engine_fields, engine_attributes, engine_routes, engine_sampling)
_KINDS: dict[str, BreakKind] = {
    engine_flags.UNKNOWN_FLAG: "flag",
    engine_flags.WITHHELD_FLAG: "flag",
    engine_flags.DUPLICATE_FLAG: "flag",
    engine_attributes.UNKNOWN_ATTRIBUTE: "flag",
    entries.INVALID_VALUE: "value",
    entries.UNKNOWN_FIELD: "config-field",
    engine_routes.UNKNOWN_ROUTE: "route",
    engine_sampling.UNKNOWN_KEY: "request-field",
}


class SurfaceAudit:
    """Runs the audit's engine checks on the fork, once for each surface. `routes` are those of all the surfaces."""

    def __init__(self, files: SourceTree, config: EngineConfig, routes: set[str]) -> None:
        self.files = files
        # The runtime's own requests count too, and a route that stands alone counts if it was ever the engine's.
        self.config = replace(config, binding=None, upstream_routes=sorted(routes))
        self._readings = ReadingCache()
        self._findings: dict[ReleaseView, dict[tuple[str, str, int | None, str], Finding]] = {}

    def engine(self, surface: Surface) -> EngineContext:
        setup = EngineSetup(self.config, (), surface=surface)
        engine = Context(self.files, SourceTree({}), engine=setup, readings=self._readings).shared(engine_of)
        assert engine is not None
        return engine

    def _found(self, view: ReleaseView) -> dict[tuple[str, str, int | None, str], Finding]:
        if view not in self._findings:
            context = self.engine(view.surface).context
            found = (each for module in _CHECKS for each in module.CHECK.run(context) if each.check in _KINDS)
            self._findings[view] = {(each.check, each.path, each.line, each.subject): each for each in found}
        return self._findings[view]

    def breaks(self, before: ReleaseView, after: ReleaseView) -> Iterator[EngineBreak]:
        successors = SettingSuccessors(before, after, self.config.variable_prefixes)
        earlier = self._found(before)
        for key, finding in self._found(after).items():
            # An abbreviation that stops working is found against both, as a warning and as an error.
            if key not in earlier or (earlier[key].severity, finding.severity) == ("warning", "error"):
                # The audit's hint picks among all names. A successor must be new, or be named by the engine.
                message, _, hint = finding.message.partition("; ")
                yield EngineBreak(
                    kind=_KINDS[finding.check],
                    severity="error" if finding.severity == "error" else "warning",
                    path=finding.path,
                    line=finding.line or 1,
                    subject=finding.subject,
                    message=message if hint.startswith("did you mean") else finding.message,
                    successor=self._successor(finding, successors),
                )
        yield from self._variables(before, after, successors)

    def _successor(self, finding: Finding, successors: SettingSuccessors) -> str | None:
        kind, name = _KINDS[finding.check], finding.subject
        if kind != "flag":
            return {"value": successors.value, "route": successors.route}.get(kind, successors.field)(name)
        if finding.check in (engine_flags.DUPLICATE_FLAG, engine_flags.WITHHELD_FLAG):
            return None
        is_attribute = not name.startswith("-")
        written = f"--{name.replace('_', '-')}" if is_attribute else name
        prefixes = (each.flag_prefix for each in self.config.programs.values() if each.flag_prefix)
        prefix = next((each for each in prefixes if written.startswith(each)), "--")
        found = successors.flag(f"--{written.removeprefix(prefix)}")
        if found is None or not found.startswith("--"):
            return found
        return field_of(prefix + found[2:]) if is_attribute else prefix + found[2:]

    def _variables(
        self, before: ReleaseView, after: ReleaseView, successors: SettingSuccessors
    ) -> Iterator[EngineBreak]:
        """The audit passes a variable that the fork reads itself. Here it is known that the engine read it as well."""
        old, new = (set(view.surface.variables) - set(view.surface.unread_variables) for view in (before, after))
        if not (old - new and self.config.variable_prefixes):
            return
        for name, mentions in variable_mentions(self.engine(after.surface), self.config.variable_prefixes).items():
            for each in mentions if name in old - new else ():
                if each.file.language != "patch" and not is_test_input(each):
                    yield EngineBreak(
                        kind="variable",
                        severity="error" if each.role == "sets" else "warning",
                        path=each.file.path,
                        line=each.line,
                        subject=name,
                        message=f"{after.title} does not read `{name}`",
                        successor=successors.variable(name),
                    )
