"""The versions that upstream's files passed through inside the range of a merge."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from syncbot.git.history import Commit
from syncbot.system.cache import digest
from syncbot.system.encoding import decode, encode
from syncbot.text import lines
from syncbot.translate.mirror import Mirror

_TRIED = 50


class EarlierVersions:
    def __init__(self, new: Mirror, commits: Sequence[Commit]) -> None:
        self._new = new
        self._commits = commits
        self._states: dict[str, list[bytes]] = {}

    def prepare(self, paths: Iterable[str]) -> None:
        """Read each state, and the one before the range, in one batch."""
        names: dict[str, list[str]] = {}
        for file in (self._new.files[path] for path in paths if path in self._new.files):
            parents = [commit.parent for commit in self._commits if file.upstream_path in commit.paths]
            if len(parents) > 1 and "\n" not in file.upstream_path:
                names[file.path] = [f"{parent}:{file.upstream_path}" for parent in parents]
        found = self._new.upstream.blobs(name for group in names.values() for name in group)
        self._states = {path: [found.get(name, b"") for name in group] for path, group in names.items()}

    def digest(self, path: str) -> str:
        """Identifies what `translated` reads, but for the rules."""
        states = self._states.get(path)
        return digest(self._new.files[path].upstream_path, *states) if states else ""

    def translated(self, path: str, wanted: Sequence[str]) -> Iterator[str]:
        """The states that could have brought these lines."""
        first, *later = self._states.get(path, [b""])
        for state in later:
            if text := self._translate(self._new.files[path].upstream_path, first, state, wanted):
                yield text

    def _translate(self, upstream_path: str, first: bytes, state: bytes, wanted: Sequence[str]) -> str:
        """Nothing, unless the state has the wanted lines. Whole files are slow to translate, so lines go first."""
        translator, fresh = self._new.translator, set(lines.split(state)) - set(lines.split(first))

        def is_fresh(line: str) -> bool:
            words = set(encode(line).split())
            alike = (other for other in fresh if 2 * len(words.intersection(other.split())) >= len(words) - 1)
            translations = (translator.translate(f"{upstream_path}.txt", other).data for other in alike)
            return encode(line) in fresh or encode(line) in islice(translations, _TRIED)

        has_them = all(is_fresh(line) for line in wanted if line.strip())
        return decode(translator.translate(upstream_path, state).data) if has_them else ""
