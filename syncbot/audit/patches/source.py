"""The engine's source, in a folder or a wheel. It is only read."""

import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from syncbot.errors import SyncbotError
from syncbot.translate.paths import is_safe

_FIX = "Give a checkout of the engine, the folder that its package is installed in, or its wheel."


class EngineSource:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._members: set[str] | None = None
        if path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as wheel:
                self._members = set(wheel.namelist())
        elif not path.is_dir():
            raise SyncbotError(f"{path} is neither a folder nor a wheel", _FIX)

    def release(self, engine: str) -> str | None:
        """As the name of the package's metadata folder gives it. A checkout has none."""
        if self._members is None:
            folders = (self.path, self.path.parent) if self.path.name == engine else (self.path,)
            names = {each.name for folder in folders for each in folder.glob("*.dist-info")}
        else:
            names = {member.partition("/")[0] for member in self._members}
        pattern = re.compile(rf"{re.escape(engine.replace('-', '_'))}-(.+)\.dist-info", re.IGNORECASE)
        return next((match[1] for match in map(pattern.fullmatch, sorted(names)) if match), None)

    def has(self, name: str) -> bool:
        if self._members is not None:
            return name in self._members
        return is_safe(name) and "\0" not in name and (self.path / name).is_file()

    def read(self, name: str) -> bytes | None:
        if not self.has(name):
            return None
        if self._members is None:
            return (self.path / name).read_bytes()
        try:
            with zipfile.ZipFile(self.path) as wheel:
                return wheel.read(name)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise SyncbotError(f"{self.path} is damaged: {error}", "Download it again.") from None

    def folders_to_strip(self, paths: Iterable[str]) -> int:
        """A wheel, or a package's own folder, lacks the first folders of the paths in a checkout."""
        split = [path.split("/") for path in paths]
        if not split:
            return 0
        found = [sum(self.has("/".join(parts[depth:])) for parts in split) for depth in range(max(map(len, split)))]
        return found.index(max(found))
