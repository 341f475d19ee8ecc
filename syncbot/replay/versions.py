"""The versions of a sync's files that a replay compares."""

from collections.abc import Mapping
from typing import NamedTuple

from syncbot.git.runner import SUBMODULE, Git, TreeEntry
from syncbot.system.encoding import decode, encode
from syncbot.text.language import is_binary
from syncbot.text.moves import distinct_lines
from syncbot.translate.mirror import Mirror


class Version(NamedTuple):
    entry: TreeEntry
    text: str | None
    """None for a binary file, a submodule, or a blob that the clone lacks."""


def read_versions(git: Git, tree: Mapping[str, TreeEntry], paths: set[str]) -> dict[str, Version]:
    entries = {path: tree[path] for path in paths & tree.keys()}
    blobs = git.blobs(entry.oid for entry in entries.values() if entry.mode != SUBMODULE)
    texts = {oid: decode(data) for oid, data in blobs.items() if not is_binary(data)}
    return {path: Version(entry, texts.get(entry.oid)) for path, entry in entries.items()}


def version_lines(versions: Mapping[str, Version], path: str) -> set[str]:
    return distinct_lines(versions[path].text or "") if path in versions else set()


class UpstreamLines:
    """The lines of some files of one upstream commit, by their path in the fork."""

    def __init__(self, mirror: Mirror, paths: set[str]) -> None:
        self.mirror = mirror
        paths = paths & mirror.files.keys()
        self._translated = mirror.read(paths)
        self._renamed = Mirror(mirror.upstream, mirror.commit, mirror.translator.rules.names_only())
        self._renamed.translations(paths & self._renamed.files.keys())
        self._blobs = mirror.upstream.blobs(mirror.files[path].source.oid for path in self._translated)

    def translated(self, path: str) -> set[str]:
        return distinct_lines(decode(self._translated.get(path, b"")))

    def renamed(self, path: str) -> set[str]:
        """With only names swapped."""
        return distinct_lines(decode(self._renamed.read({path} & self._renamed.files.keys()).get(path, b"")))

    def with_names_swapped(self, path: str, line: str) -> str:
        return decode(self._renamed.translator.translate(self.mirror.files[path].upstream_path, encode(line)).data)

    def original(self, path: str) -> list[str]:
        data = self._blobs[self.mirror.files[path].source.oid] if path in self._translated else b""
        return [line.strip() for line in decode(data).split("\n")]
