"""The rule packs that ship with syncbot, with their profiles and ledgers: today's, and those of earlier releases."""

import gzip
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from syncbot.rules.ruleset import rule_files
from syncbot.system.cache import digest
from syncbot.system.shipped import shipped

_NO_PACKS = ("rules/implied/", "rules/surfaces/")
_ARCHIVE = ".json.gz"


class Edition(NamedTuple):
    """What one release ships. A fork that has no record of its packs took them from one of these."""

    number: int
    """A later release has a higher one."""
    files: Mapping[str, bytes]
    """By their paths in syncbot's repository."""

    def under(self, folder: str) -> dict[str, bytes]:
        inside = (path for path in sorted(self.files) if path.startswith(f"{folder}/"))
        return {path.removeprefix(f"{folder}/"): self.files[path] for path in inside}

    def pack_files(self, packs: Sequence[str]) -> dict[str, bytes]:
        """Their folders are numbered, since the order of rules is that of their paths.

        `PACK/NAME.yaml` stands for that file and for the folder `PACK/NAME/`, into which it may grow.
        """
        folders = list(dict.fromkeys(pack.partition("/")[0] for pack in packs))
        return {
            f"{number}-{folder}/{name}": data
            for number, folder in enumerate(folders, 1)
            for name, data in self.under(f"rules/{folder}").items()
            if any(f"{folder}/{name}" == pack or f"{folder}/{name}".startswith(_folder_of(pack)) for pack in packs)
        }

    @property
    def digest(self) -> str:
        return digest(*(part for item in sorted(self.files.items()) for part in item))


def _folder_of(pack: str) -> str:
    return f"{pack.removesuffix('.yaml').rstrip('/')}/"


def _edition_files(root: Path) -> dict[str, bytes]:
    files = {f"{top}/{name}": data for top in ("rules", "ledgers") for name, data in rule_files(root / top).items()}
    return {path: data for path, data in files.items() if not path.startswith(_NO_PACKS)}


def _archives() -> dict[int, Path]:
    paths = shipped("rules", "editions").glob(f"*{_ARCHIVE}")
    return dict(sorted((int(path.name.removesuffix(_ARCHIVE)), path) for path in paths))


def current_edition() -> Edition:
    return Edition(max(_archives(), default=0) + 1, _edition_files(shipped()))


def earlier_editions() -> list[Edition]:
    """Oldest first."""
    editions = []
    for number, path in _archives().items():
        texts = msgspec.json.decode(gzip.decompress(path.read_bytes()), type=dict[str, str])
        editions.append(Edition(number, {name: text.encode() for name, text in texts.items()}))
    return editions


def archive_edition(release: Path) -> None:
    """Add what the release in this folder ships to the earlier editions, unless it is one of them."""
    files = _edition_files(release)
    if all(files != edition.files for edition in earlier_editions()):
        path = shipped("rules", "editions", f"{current_edition().number}{_ARCHIVE}")
        path.parent.mkdir(exist_ok=True)
        texts = {name: data.decode() for name, data in files.items()}
        path.write_bytes(gzip.compress(msgspec.json.encode(texts, order="sorted"), mtime=0))


def pack_files(packs: Sequence[str]) -> dict[str, bytes]:
    """The files of today's packs, under the names that they get in a fork."""
    return current_edition().pack_files(packs)
