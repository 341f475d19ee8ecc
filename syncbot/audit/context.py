"""What a check reads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from syncbot.audit.lineage import Lineage
from syncbot.audit.reading_cache import ReadingCache
from syncbot.engine.setup import EngineSetup
from syncbot.fork.audit_config import AuditConfig
from syncbot.fork.ci_config import CiConfig
from syncbot.ledgers.gaps import Gaps
from syncbot.system.cache import digest
from syncbot.system.encoding import decode, encode
from syncbot.text.language import Language
from syncbot.text.python.summary import ModuleSummary
from syncbot.text.source import SourceFile, SourceTree

T = TypeVar("T")


def cached_renaming(lineage: Lineage, readings: ReadingCache, path: str, text: str) -> bytes:
    key = digest("renamed", lineage.rules.digest, lineage.upstream_path(path), text)
    return readings.get(key, lambda: encode(lineage.renamed(path, text)), bytes)


@dataclass
class Context:
    """The fork's work tree beside the mirror of its cutoff."""

    fork: SourceTree
    mirror: SourceTree
    """All of upstream, translated: also the files that the fork does not carry."""
    only: frozenset[str] | None = None
    """The paths to report on; None for all. Other files are still read, for what they define."""
    earlier: SourceTree = field(default_factory=lambda: SourceTree({}))
    """The fork before a merge. Like the mirror, it shows that a name which is gone was the project's own."""
    read_past: Callable[[], list[SourceTree]] = list
    """What the fork and the mirror had at earlier syncs, and have no longer. It tells the audit the same."""
    read_earlier_upstream: Callable[[], list[SourceTree]] = list
    """The mirror's part of that, which shows that it was upstream that removed a name. In a merge, the old mirror's."""
    lacking: list[tuple[str, ModuleSummary]] = field(default_factory=list)
    """What is known of the part of the past which this clone does not have."""
    unread: frozenset[tuple[str, str]] = frozenset()
    """The file and name of each value that a merge reported as no longer read."""
    lineage: Lineage = field(default_factory=Lineage)
    settings: AuditConfig = field(default_factory=AuditConfig)
    ci: CiConfig = field(default_factory=CiConfig)
    engine: EngineSetup | None = None
    gaps: Gaps = field(default_factory=lambda: Gaps(version=1))
    identity: str | None = None
    """A digest of all that the checks read besides the fork's files. With it, findings can be cached."""
    readings: ReadingCache = field(default_factory=ReadingCache)
    _shared: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def files(self, *languages: Language) -> list[SourceFile]:
        """The fork's files to report on, in these languages (none: all text). Those in conflict are left out."""
        return [file for file in self._reported if file.language in languages or not languages]

    @cached_property
    def _reported(self) -> list[SourceFile]:
        files = (self.fork[path] for path in self.fork if self.covers(path))
        return [file for file in files if file.language != "binary" and file.conflict_line is None]

    def carried(self, *languages: Language) -> list[SourceFile]:
        """The mirror's files that the fork is meant to follow."""
        return [file for file in self.mirror.written_in(*languages) if self.lineage.is_carried(file.path)]

    @cached_property
    def past(self) -> list[SourceTree]:
        return self.read_past()

    def covers(self, path: str) -> bool:
        return self.only is None or path in self.only

    def renamed(self, path: str, text: str) -> str:
        """`lineage.renamed`, cached, for a text of many lines."""
        return decode(cached_renaming(self.lineage, self.readings, path, text))

    def shared(self, build: Callable[["Context"], T]) -> T:
        """`build(self)`, computed once, for an index that several checks use."""
        if build not in self._shared:
            self._shared[build] = build(self)
        result: T = self._shared[build]
        return result

    def cached(self, file: SourceFile, extract: Callable[[SourceFile], T], shape: type[T]) -> T:
        """`extract(file)`, cached by content across runs, so that a warm audit parses nothing.

        `extract` is a module-level function that reads only the file's content and language, and `shape` is
        its return type, which msgspec must be able to store.
        """
        return self.readings.of_file(file, extract, shape)

    def derived(self, compute: Callable[..., T], shape: type[T], *inputs: SourceFile | str) -> T:
        """`compute(*inputs)`, cached likewise. It may read the files' paths too, and nothing but its inputs."""
        keys = (each if isinstance(each, str) else f"{each.language} {each.digest} {each.path}" for each in inputs)
        key = digest(compute.__module__, compute.__qualname__, *keys)
        return self.readings.get(key, lambda: compute(*inputs), shape)
