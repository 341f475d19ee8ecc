"""Lets a ledger entry follow a file that upstream has renamed."""

from functools import cached_property

from syncbot.fork.state import ForkState
from syncbot.git.line_history import LineHistory
from syncbot.ledgers.fields import names_any


class Renames:
    """Upstream's history is read only when an entry names something that is not there."""

    def __init__(self, state: ForkState) -> None:
        self._state = state
        self._matches: dict[tuple[str, ...], frozenset[str]] = {}

    @cached_property
    def _files(self) -> dict[str, tuple[str, ...]]:
        state = self._state
        return {path: state.spellings(path) for path in (*state.files, *state.mirror.files)}

    @cached_property
    def _earlier_names(self) -> dict[str, tuple[str, ...]]:
        state = self._state
        translate = state.mirror.translator.paths.translate
        earlier: dict[str, tuple[str, ...]] = {}
        for old, (_, new) in LineHistory.of(state.fork.upstream, state.cutoff).gone.items():
            if new and translate(new) in state.mirror.files:
                earlier[translate(new)] = (*earlier.get(translate(new), ()), old, translate(old))
        return earlier

    def matching(self, *patterns: str) -> frozenset[str]:
        """The files of the fork and the mirror that .gitignore patterns name; failing that, that they once named."""
        if patterns not in self._matches:
            found = _named(patterns, self._files)
            self._matches[patterns] = found or (_named(patterns, self._earlier_names) if patterns else found)
        return self._matches[patterns]

    def matching_each(self, patterns: list[str]) -> frozenset[str]:
        """Like `matching`, but each pattern follows its own renames."""
        exceptions = [pattern for pattern in patterns if pattern.startswith("!")]
        return frozenset().union(*(self.matching(each, *exceptions) for each in patterns if each not in exceptions))


def _named(patterns: tuple[str, ...], files: dict[str, tuple[str, ...]]) -> frozenset[str]:
    return frozenset(path for path, spellings in files.items() if names_any(patterns, spellings))
