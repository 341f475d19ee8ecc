"""The pinned engine as the checks see it."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, wraps
from pathlib import PurePosixPath
from typing import Any, TypeVar

from syncbot.audit.context import Context
from syncbot.engine.config import ProgramConfig
from syncbot.engine.pinned import PinnedEngine, pinned_engine
from syncbot.engine.setup import EngineSetup
from syncbot.engine.surface import Program, Surface
from syncbot.formats.finding import Finding, Severity
from syncbot.rules.advice import Advice
from syncbot.text.source import SourceFile

T = TypeVar("T")

_CLOSE_NAMES = 0.82
_CLOSE_WORDS = 0.7


class EngineContext:
    """The engine's surface beside the fork that is checked against it."""

    def __init__(self, context: Context, setup: EngineSetup, surface: Surface, *, is_exact: bool) -> None:
        self.context = context
        self.config = setup.config
        self.hints = setup.hints
        self.surface = surface
        self._is_exact = is_exact
        self._files = [file for file in context.files() if file.language != "patch"]
        self._shared: dict[object, Any] = {}

    def shared(self, build: Callable[["EngineContext"], T]) -> T:
        """`build(self)`, computed once."""
        if build not in self._shared:
            self._shared[build] = build(self)
        result: T = self._shared[build]
        return result

    def programs(self) -> Iterator[tuple[str, ProgramConfig, Program]]:
        """The programs that are both configured and recorded."""
        for name, config in self.config.programs.items():
            if name in self.surface.programs:
                yield name, config, self.surface.programs[name]

    def title(self, program: str) -> str:
        """How messages name a program: with its own release, where that is not the engine's."""
        release = self.surface.programs[program].release
        return self.surface.title if self.surface.release.endswith(release) else f"the {program} ({release})"

    def files_with(self, *needles: str) -> Iterator[SourceFile]:
        """The files to report on that hold one of these texts. A patch is another project's code."""
        return (file for file in self._files if any(needle in file.text for needle in needles))

    def finding(
        self,
        check: str,
        *,
        severity: Severity,
        place: tuple[str, int],
        subject: str,
        message: str,
        replacement: str | None = None,
    ) -> Finding:
        """Against a release other than the pinned one, nothing is certain."""
        if not self._is_exact:
            severity, replacement = "warning" if severity == "error" else severity, None
        if replacement and not self._stands_once(subject, *place):
            replacement = None
        path, line = place
        return Finding(
            check=check,
            severity=severity,
            path=path,
            line=line,
            message=message,
            subject=subject,
            replacement=replacement,
        )

    def _stands_once(self, subject: str, path: str, line: int) -> bool:
        """`--fix` replaces the subject throughout its line, where it may also be part of a path."""
        return len(re.findall(rf"(?<!\w){re.escape(subject)}(?!\w)", self.context.fork[path].lines[line - 1])) == 1


def pinned(context: Context) -> PinnedEngine | None:
    """Use `context.shared(pinned)`."""
    if context.engine is None:
        return None
    if context.engine.surface:
        return PinnedEngine(None, context.engine.surface)

    def read(glob: str) -> dict[str, str]:
        start = re.split(r"[*?[]", glob)[0]
        paths = (path for path in context.fork if path.startswith(start))
        return {path: context.fork[path].text for path in paths if PurePosixPath("/", path).match(f"/{glob}")}

    return pinned_engine(context.engine.config, read, context.engine.folders)


def engine_of(context: Context) -> EngineContext | None:
    """None for a fork without an engine or without any snapshot of it. Use `context.shared(engine_of)`."""
    found = context.shared(pinned)
    if context.engine is None or found is None or found.surface is None:
        return None
    return EngineContext(context, context.engine, found.surface, is_exact=found.mismatch is None)


def engine_check(check: Callable[[EngineContext], Iterable[Finding]]) -> Callable[[Context], Iterable[Finding]]:
    """Makes a check of a function that needs the engine. It reports a fault once, however it was reached."""

    @wraps(check)
    def run(context: Context) -> Iterable[Finding]:
        engine = context.shared(engine_of)
        findings = dict.fromkeys(check(engine)) if engine else {}
        return sorted(findings, key=lambda finding: (finding.path, finding.line or 0))

    return run


def remedy(wrong: str, advice: Advice | None, known: Collection[str], prefix: str = "") -> str:
    """The end of a message: what a rule says to do, or else the nearest name that exists.

    A prefix that all the names share is left out of the comparison, as it would make any two look alike.
    """
    if advice and advice.target:
        return f"; use `{advice.target}`" + (f" ({advice.remark})" if advice.remark else "")
    if advice and advice.remark:
        return f"; {advice.remark}"
    stem = wrong.removeprefix(prefix)
    stems = {name.removeprefix(prefix): name for name in known}
    slips = sorted(each for each in stems if is_a_slip(stem, each))
    close = difflib.get_close_matches(stem, slips, n=1, cutoff=_CLOSE_NAMES)
    return f"; did you mean `{stems[close[0]]}`?" if close else ""


def is_a_slip(wrong: str, right: str) -> bool:
    """One word is extra, missing or misspelt. One that is swapped, as in `dp-size` and `pp-size`, is no slip."""
    extra, missing = _words(wrong) - _words(right), _words(right) - _words(wrong)
    if len(extra) > 1 or len(missing) > 1:
        return False
    return not extra or not missing or difflib.SequenceMatcher(None, min(extra), min(missing)).ratio() >= _CLOSE_WORDS


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z0-9]+", name.casefold()))
