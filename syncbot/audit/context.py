"""What a check reads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from syncbot.audit.source import Language, SourceFile, Tree

T = TypeVar("T")


@dataclass
class Context:
    """The fork's work tree beside the mirror of its cutoff."""

    fork: Tree
    mirror: Tree
    only: frozenset[str] | None = None
    """The paths to report on; None for all. Other files are still read, for what they define."""
    _shared: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def files(self, *languages: Language) -> list[SourceFile]:
        """The fork's files to report on, in these languages (none: all text). Those in conflict are left out."""
        return [
            file for file in self.fork.written_in(*languages) if self.covers(file.path) and file.conflict_line is None
        ]

    def covers(self, path: str) -> bool:
        return self.only is None or path in self.only

    def shared(self, build: Callable[["Context"], T]) -> T:
        """`build(self)`, computed once, for an index that several checks use."""
        if build not in self._shared:
            self._shared[build] = build(self)
        result: T = self._shared[build]
        return result

    def facts(self, file: SourceFile, extract: Callable[[SourceFile], T], shape: type[T]) -> T:
        """`extract(file)`, cached by content across runs, so that a warm audit parses nothing.

        `extract` is a module-level function that reads only the file's content and language, and `shape` is
        its return type, which msgspec must be able to store.
        """
        key = (extract, shape, file.language, file.digest)
        if key not in self._shared:
            self._shared[key] = extract(file)
        result: T = self._shared[key]
        return result
