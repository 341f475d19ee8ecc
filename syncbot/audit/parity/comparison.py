"""What the comparisons of one pair of files share."""

import re
from collections.abc import Iterable
from functools import cached_property

from syncbot.audit.context import Context
from syncbot.audit.engine_text import EngineText
from syncbot.audit.parity.pairs import Pair, Pairs, Side
from syncbot.formats.finding import Finding, Severity
from syncbot.text.notebooks import generated_lines
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import ModuleSummary
from syncbot.text.source import words
from syncbot.text.wording import listing

_FILE_NAME = re.compile(r"[\w.-]+/|[\w.-]+\.\w+", re.ASCII)
_CALLED = re.compile(r"[A-Za-z_][\w.]*\.\w+(?=\()", re.ASCII)
_TERM = re.compile(r"(?<![\w-])(?:--[a-z][\w-]+|[A-Za-z_]\w*(?:[-./_]\w+)+|[A-Z]+[a-z]*[A-Z\d]\w*)", re.ASCII)


class FileComparison:
    """Named parts are compared first, then options and values, then lines; each leaves out what is settled."""

    def __init__(self, context: Context, pair: Pair) -> None:
        self.context = context
        self.pair = pair
        self.fork, self.mirror = pair.fork, pair.mirror
        self.engine = context.shared(EngineText)
        self.is_prose = pair.fork.file.language in ("markdown", "rst")
        self.owned = context.lineage.owned_lines(pair.mirror.file)
        self.settled = self.owned | generated_lines(pair.mirror.file)
        """The mirror's lines that are the fork's to change, that nobody wrote, or that a finding already covers."""
        self.reported_names: set[str] = set()
        self.ported = context.lineage.ported_lines(pair.path)

    def is_engine_line(self, number: int) -> bool:
        """Whether a line of the mirror names the engine or something of it, or needed more than a change of names."""
        line = self.mirror.file.lines[number - 1]
        return number in self.ported or self.engine.marks(line) or any(name in line for name in self._engine_imports)

    @cached_property
    def _engine_imports(self) -> set[str]:
        imports = self.summary(self.mirror).imports
        by_package = ((each.name, each.module.lstrip(".").partition(".")[0]) for each in imports)
        return {name for name, package in by_package if name and self.engine.marks(package)}

    def summary(self, side: Side) -> ModuleSummary:
        """An empty one for a file that is not Python."""
        is_python = side.file.language == "python"
        return self.context.cached(side.file, summarize_module, ModuleSummary) if is_python else ModuleSummary()

    def names_an_excluded_file(self, text: str) -> bool:
        return not self.context.shared(_excluded_names).isdisjoint(_FILE_NAME.findall(text))

    def open_lines(self, numbers: list[int]) -> list[int]:
        return [number for number in numbers if number not in self.settled]

    def was_moved(self, lines: list[int]) -> bool:
        return self.context.shared(Pairs).moved_to(self.mirror.text(lines), self.pair.path) is not None

    def lost_terms(self, lines: list[int], besides: str) -> str:
        """`, with ...`: the names by which a person would search for these lines, if the fork's file lacks them."""
        text = self.mirror.text(lines)
        terms = _TERM.findall(text)
        if not self.is_prose:
            terms = [
                *_CALLED.findall(text),
                *terms,
                *(word for word in words(text) if word.isidentifier() and len(word) > 3),
            ]
        lost = [term for term in terms if term not in self.fork.file.text and term not in besides]
        return f", with {listing(lost)}" if lost else ""

    def finding(
        self, check: str, *, lines: list[int], message: str, subject: str, severity: Severity = "warning"
    ) -> Finding:
        """A finding about these lines of the mirror."""
        path = self.pair.path
        origin = self.context.lineage.origin(path, lines)
        place = self.pair.place(lines[0])
        return Finding(
            check=check,
            severity=severity,
            path=path,
            line=place,
            message=message,
            subject=subject,
            upstream_text=self.mirror.text(lines),
            origin=origin,
        )


def _excluded_names(context: Context) -> set[str]:
    """The names of files, and of folders with their slash, that only excluded paths have. Mentions go with them."""

    def names(paths: Iterable[str]) -> set[str]:
        return {name for path in paths for name in _FILE_NAME.findall(path)}

    excluded = {path for path in context.mirror if context.lineage.is_excluded(path)}
    return names(excluded) - names(context.mirror.keys() - excluded) - names(context.fork)
