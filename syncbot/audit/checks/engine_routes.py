"""HTTP routes that the engine's programs do not serve.

A URL may be for any service, so an unknown route is reported only when it is one of upstream's engine, or when
the address before it is the engine's.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.engine.context import EngineContext, engine_check, remedy
from syncbot.audit.engine.usage import severity_at, usage_at
from syncbot.audit.python.project import is_test
from syncbot.engine.patches import ROUTE_DEFINITION
from syncbot.formats.finding import Finding
from syncbot.rules.advice import Advice
from syncbot.rules.fields import listed
from syncbot.rules.kinds.route import RouteRule
from syncbot.text import lines
from syncbot.text.source import SourceFile

UNKNOWN_ROUTE = "unknown-engine-route"
REPORTS = {UNKNOWN_ROUTE: "A request goes to a route that the engine does not serve."}

_PATH = r"(?P<path>(?:/[a-z][\w-]*)+)(?![\w-]|\.\w)"
_ADDRESS = r"""https?://(?:[\w.:$<>\[\]-]|\{[^{}\n]*\})*:(?:\d+|\$?\{[^{}\n]*\}|\$\w+|<?\w+>?)"""
_URL_WORD = "(?i:url|base|endpoint|addr|router|worker|server)"
_URL_VARIABLE = r"(?:\$?\{|\$)[\w.]{0,60}" + _URL_WORD + r"\w{0,60}(?:[.:][^{}\n]{0,80})?\}?"
_URL = re.compile(rf"(?P<address>{_ADDRESS}|{_URL_VARIABLE}){_PATH}")
_QUOTED = re.compile(rf"""["'`](?:(?:GET|POST) )?{_PATH}(?:\?[^\s"'`]*)?["'`]""")
_IN_A_PAGE = re.compile(
    rf"(?:(?<![\w./~}}>*)-])|(?<=(?<![\w/])\*\*)|(?<=<code>)|(?<=localhost)|(?<=\w:\d{{4}})|(?<=\w:\d{{5}})|(?<=:<port>)){_PATH}(?!/)"
)


class Request(NamedTuple):
    path: str
    start: int
    address: str | None
    """What comes before the path; None for a path that stands alone."""
    is_the_engines: bool = False


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    routes = _Routes(engine)
    for file in engine.files_with("/", *engine.config.request_helpers):
        if file.language == "python" and engine.config.binding:
            continue  # its requests go through the runtime, and `engine_bindings` judges them
        if file.language not in ("json", "text", "toml"):
            yield from routes.unserved_in(file)


def written_paths(file: SourceFile) -> list[Request]:
    """For `context.cached`."""
    spans = list(lines.spans_with("/", file.text))

    def matches(pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return (match for start, end in spans for match in pattern.finditer(file.text, start, end))

    urls = [Request(match["path"], match.start("path"), match["address"]) for match in matches(_URL)]
    alone = [*matches(_QUOTED), *(matches(_IN_A_PAGE) if file.language in ("markdown", "rst") else ())]
    paths = {match.start("path"): Request(match["path"], match.start("path"), None) for match in alone}
    return list((paths | {url.start: url for url in urls}).values())


def requests_in(engine: EngineContext, file: SourceFile) -> Iterator[Request]:
    yield from engine.context.cached(file, written_paths, list[Request])
    for helper in () if is_test(file.path) else engine.config.request_helpers:
        for match in re.finditer(rf"""{re.escape(helper)}\(\s*["']/?([\w/-]+)["']""", file.text):
            yield Request(f"/{match[1]}", match.start(1), "", is_the_engines=True)


def _serves(routes: set[str], path: str) -> bool:
    """A path counts when it is a route, or the start or the end of one: a base URL and what is put after it."""
    return path in routes or any(_is_part_of(route, path) for route in routes)


def _is_part_of(route: str, path: str) -> bool:
    if route.endswith(path):
        return re.fullmatch(r"/v\d+", route.removesuffix(path)) is not None
    wanted, given = route.split("/"), path.split("/")
    matches = (part == other or part.startswith("{") for part, other in zip(wanted, given, strict=False))
    return len(given) <= len(wanted) and all(matches)


class _Routes:
    def __init__(self, engine: EngineContext) -> None:
        self._engine = engine
        self._upstream = {*engine.config.upstream_routes, *engine.hints.routes}
        kept = (rule for rule in engine.context.lineage.rules.of(RouteRule) if rule.keep)
        self._kept = {route for rule in kept for route in listed(rule.source)}
        self._served = engine.config.served_routes(engine.surface)
        self._anywhere = {route for routes in self._served.values() for route in routes}
        sources = (file for file in engine.context.fork.written_in("python") if not is_test(file.path))
        self._the_forks = {route for file in sources for route in file.scanned(_defined_in)}

    def unserved_in(self, file: SourceFile) -> Iterator[Finding]:
        for request in requests_in(self._engine, file):
            if request.address is None and request.path not in self._upstream:
                continue
            if request.path in self._kept and "curl " not in file.lines[file.line_at(request.start) - 1]:
                continue
            program = self._addressed(request.address)
            if _serves(self._served[program] if program else self._anywhere, request.path):
                continue
            if not _serves(file.scanned(_defined_in), request.path) and self._is_for_the_engine(file, request, program):
                yield from self._report(file, request, program)

    def _addressed(self, address: str | None) -> str | None:
        """The program that an address names. One that forwards comes first, as it accepts more."""
        programs = sorted(self._engine.programs(), key=lambda each: each[1].forwards_to is None)
        return next((name for name, config, _ in programs if config.is_named_by(address)), None)

    def _is_for_the_engine(self, file: SourceFile, request: Request, program: str | None) -> bool:
        if program or request.is_the_engines:
            return True
        name = self._engine.config.name.casefold()
        line = file.lines[file.line_at(request.start) - 1]
        if request.path in self._upstream:
            return request.path not in self._the_forks or name in f"{file.path} {line}".casefold()
        return name in file.path.casefold() and not is_test(file.path) and not _serves(self._the_forks, request.path)

    def _report(self, file: SourceFile, request: Request, program: str | None) -> Iterator[Finding]:
        engine, path = self._engine, request.path
        place = usage_at(file, request.start, request.start + len(path))
        line = file.line_at(request.start)
        text = file.lines[line - 1]
        is_about_upstream = place == "mention" and engine.hints.names_upstream(text)
        if place == "denial" or is_about_upstream or self._is_a_fallback(text, request):
            return
        served = self._served[program] if program else self._anywhere
        owner = engine.title(program) if program else engine.surface.title
        advice = engine.hints.routes.get(path)
        if advice and advice.target and advice.target not in served:
            advice = Advice(None, f"nor does it serve the counterpart, `{advice.target}`")
        message = f"{owner} does not serve `{path}`{remedy(path, advice, served)}"
        is_certain = request.address is not None and (program or request.is_the_engines or path in self._upstream)
        severity = severity_at(place) if is_certain else "warning"
        yield engine.finding(UNKNOWN_ROUTE, severity=severity, place=(file.path, line), subject=path, message=message)

    def _is_a_fallback(self, line: str, request: Request) -> bool:
        """Whether it stands in a list of routes to try, after one that exists."""
        earlier = re.search(rf"""["'](/[\w/]+)["'], ["']{request.path}["']""", line)
        return earlier is not None and earlier[1] in self._anywhere


def _defined_in(file: SourceFile) -> set[str]:
    return set(ROUTE_DEFINITION.findall(file.text)) if '"/' in file.text or "'/" in file.text else set()


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)
