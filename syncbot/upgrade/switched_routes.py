"""Routes that a release still has, but serves only behind a flag that is new."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from syncbot.audit.checks.engine_routes import requests_in
from syncbot.audit.engine.context import EngineContext
from syncbot.audit.python.project import is_test
from syncbot.upgrade.report import EngineBreak
from syncbot.upgrade.views import ReleaseView


def switched_routes(engine: EngineContext, before: ReleaseView, after: ReleaseView) -> Iterator[EngineBreak]:
    """Warnings, since which server a request goes to, and how that was started, is not known."""
    old, new = (view.surface.programs.get(view.guide.program) for view in (before, after))
    if not (old and new):
        return
    for flag, globs in after.guide.route_switches.items():
        if flag in old.flags or flag not in new.flags:
            continue
        routes = {route for route in new.routes if route in old.routes and any(fnmatchcase(route, it) for it in globs)}
        for file in (file for file in engine.context.files("python", "shell") if not is_test(file.path)):
            for request in (each for each in requests_in(engine, file) if each.path in routes):
                yield EngineBreak(
                    kind="route",
                    severity="warning",
                    path=file.path,
                    line=file.line_at(request.start),
                    subject=request.path,
                    message=f"{after.title} refuses `{request.path}` unless `{flag}` is on",
                )
