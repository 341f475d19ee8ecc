"""All that works in the fork on one release and not on another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from syncbot.audit.checks.engine_imports import EngineReference, references
from syncbot.engine.config import EngineConfig
from syncbot.text.source import SourceFile, SourceTree
from syncbot.upgrade.code_breaks import CodeBreaks
from syncbot.upgrade.fork_code import ForkCode
from syncbot.upgrade.import_breaks import ImportBreaks
from syncbot.upgrade.line_edits import LineEdit
from syncbot.upgrade.mixins import mixin_hosts
from syncbot.upgrade.report import EngineBreak
from syncbot.upgrade.request_breaks import RequestBreaks
from syncbot.upgrade.setting_breaks import SurfaceAudit
from syncbot.upgrade.successors import Successors
from syncbot.upgrade.switched_routes import switched_routes
from syncbot.upgrade.views import ReleaseView


@dataclass
class FoundBreaks:
    breaks: list[EngineBreak]
    mends: list[LineEdit]


class BreakFinder:
    """Reads the fork once, for any number of comparisons with `base`, the engine as the fork has it today."""

    def __init__(self, files: SourceTree, config: EngineConfig, base: ReleaseView) -> None:
        self._files, self._base = files, base
        routes = {route for program in base.surface.programs.values() for route in program.routes}
        self.audit = SurfaceAudit(files, config, routes)
        self._engine = self.audit.engine(base.surface)
        self._code = ForkCode(files, base.files.package, mixin_hosts(files, base.guide))
        imports = {
            (module.path, line)
            for module in self._code.modules
            for site in module.imports
            for line in range(site.node.lineno, (site.node.end_lineno or 0) + 1)
        }
        self._references = [
            (file, use) for file, use in references(self._engine) if (file.path, use.line) not in imports
        ]
        self._references += _quoted_names(files, base.files.package)
        self._references += (
            (files[module.path], EngineReference(each.dotted, each.line, "warning" if each.is_guarded else "error"))
            for module in self._code.modules
            for each in module.quoted_paths
        )

    def against(self, view: ReleaseView) -> FoundBreaks:
        base = self._base
        imports = ImportBreaks(base, view, Successors(base.tracer, view.tracer))
        found = [each for module in self._code.modules for each in imports.in_statements(module)]
        in_text = [*imports.in_text(self._references), *imports.in_file_paths(self._files.written_in())]
        found += [
            *in_text,
            *CodeBreaks(self._code, base, view, imports.moved),
            *RequestBreaks(self._engine, base, view),
            *switched_routes(self._engine, base, view),
        ]
        found += self.audit.breaks(base, view)
        # A test that stubs or patches the old path would no longer meet the code that it tests.
        named = [f"{each.subject}." for each in in_text if self._files[each.path].language == "python"]
        mends = [
            (edit, mended) for edit, mended in imports.mends if not any(it.startswith(f"{edit.old}.") for it in named)
        ]
        for each in (each for _, mended in mends for each in mended):
            each.mended = True
        return FoundBreaks(_once_each(found), [edit for edit, _ in mends])


def _quoted_names(files: SourceTree, package: str) -> Iterator[tuple[SourceFile, EngineReference]]:
    """What the audit passes over: `module:name`, and paths of two parts. Here such a path must have been a module."""
    for file in files.written_in("python"):
        for match in re.finditer(rf"""["']({re.escape(package)}\.\w+)["':]""", file.text):
            yield file, EngineReference(match[1], file.line_at(match.start()), "warning", is_module=True)
        for match in re.finditer(rf"""["']({re.escape(package)}(?:\.\w+)+):(\w+)["']""", file.text):
            yield file, EngineReference(f"{match[1]}.{match[2]}", file.line_at(match.start()), "warning")


def last_word(subject: str) -> str:
    """The name at fault, without the path to it."""
    return str(re.findall(r"\w+", subject.replace("-", "_"))[-1]) if re.search(r"\w", subject) else subject


def _once_each(found: list[EngineBreak]) -> list[EngineBreak]:
    """Two readers may find one fault, as with a keyword of a config class. An error wins."""
    kept: dict[tuple[str, int, str], EngineBreak] = {}
    for each in sorted(found, key=lambda each: each.severity):
        kept.setdefault(
            (each.path, each.line, each.subject if each.kind == "import" else last_word(each.subject)), each
        )
    return sorted(kept.values(), key=lambda each: each.identity)


def providers(subject: str, added: Mapping[str, str], prefixes: list[str]) -> list[str]:
    """The patches whose added lines have the name. `prefixes` are those that the fork puts before a flag."""
    word = last_word(subject).lstrip("_")
    word = next((word.removeprefix(each) for each in prefixes if word.startswith(each)), word)
    pattern = re.compile(rf"(?<![^\W_]){re.escape(word).replace('_', '[_-]')}\b")
    return [path for path, text in added.items() if pattern.search(text)]
