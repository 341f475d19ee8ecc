"""Gets the source of one release of the engine into a folder. None of it is run."""

import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.parser import BytesHeaderParser
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from syncbot.engine.library import plain_release, release_order
from syncbot.errors import SyncbotError
from syncbot.git.runner import without_credentials
from syncbot.system.cache import cache_folder
from syncbot.system.progress import step
from syncbot.text.language import MAX_FILE_BYTES
from syncbot.translate.paths import is_safe
from syncbot.upgrade.guide import SourceGuide

NEWEST = "latest"

_DOWNLOAD_SECONDS = 3600
_RELEASES_NAMED = 5
_COMPILED = (".so", ".pyd", ".cubin")
# The fork runs on Linux, whatever machine this is. pip takes the older `manylinux` names for part of the last.
_PLATFORMS = (*(f"manylinux_2_{minor}_x86_64" for minor in range(50, 16, -1)), "manylinux2014_x86_64", "linux_x86_64")


@dataclass(frozen=True)
class ReleaseSource:
    release: str
    root: Path
    """The folder that holds the package."""
    requirements: tuple[str, ...] = ()


def release_named(text: str) -> str:
    """A release as a user types it, as in `v1.2.0`."""
    release = text.strip().removeprefix("v")
    if release != NEWEST and not re.fullmatch(r"\d+(?:\.\d+)*(?:[.-]?[a-z]+\d*)*(?:\+\w[\w.]*)?", release):
        raise SyncbotError(f"`{text}` is no release", f"Give a number such as 1.2.0, or `{NEWEST}`.")
    return plain_release(release)


def is_same_release(one: str, other: str) -> bool:
    """As for pip, `1.2` is `1.2.0`."""
    first, second = (re.sub(r"(?:\.0)+$", "", plain_release(each)) for each in (one, other))
    return first == second


def get_release(guide: SourceGuide, release: str, local: Path | None, scratch: Path, option: str) -> ReleaseSource:
    """From `local`, which the user named with `option`, or else from the package index by way of the cache."""
    if local is None:
        return _read(guide, release, _downloaded(guide, release, scratch, option), option)
    if local.is_dir():
        return _read(guide, release, local.absolute(), option)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    _unpack(local, folder, f"Give {option} a wheel, a source archive or a folder of {guide.distribution}.")
    return _read(guide, release, folder, option, shown=local)


def _read(guide: SourceGuide, release: str, folder: Path, option: str, shown: Path | None = None) -> ReleaseSource:
    patterns = (f"{start}{guide.package}/__init__.py" for start in ("", "src/", "*/", "*/src/"))
    root = next((path.parents[1] for pattern in patterns for path in sorted(folder.glob(pattern))), None)
    if root is None and folder.name == guide.package and (folder / "__init__.py").is_file():
        root = folder.parent
    if root is None:
        raise SyncbotError(
            f"{shown or folder} has no package `{guide.package}`",
            f"Give {option} a wheel, a source archive or a folder of {guide.distribution}.",
        )
    metadata = _metadata(guide, root)
    stated = plain_release(metadata.get("Version", release))
    if stated == NEWEST:
        raise SyncbotError(f"{shown or folder} does not say which release it is", "Give the release's number.")
    if release != NEWEST and not is_same_release(stated, release):
        raise SyncbotError(
            f"{shown or folder} holds {guide.distribution} {stated}, not {release}",
            f"Give {option} the source of {release}.",
        )
    return ReleaseSource(release_named(stated), root, tuple(metadata.get_all("Requires-Dist", ())))


def _metadata(guide: SourceGuide, root: Path) -> Message:
    """That of a wheel, an installation or a source archive. A checkout has none."""
    stem = guide.distribution.replace("-", "_")
    paths = [*sorted(root.glob(f"{stem}-[0-9]*.dist-info/METADATA")), *root.glob("PKG-INFO")]
    return BytesHeaderParser().parsebytes(paths[0].read_bytes() if paths else b"")


def _downloaded(guide: SourceGuide, release: str, scratch: Path, option: str) -> Path:
    store = cache_folder() / "engines"
    if (store / f"{guide.distribution}-{release}").is_dir():
        return store / f"{guide.distribution}-{release}"
    with tempfile.TemporaryDirectory(dir=scratch) as downloads, step(f"Downloading {guide.distribution} {release}"):
        wheel = _download(guide, release, Path(downloads), option)
        kept = store / f"{guide.distribution}-{release_named(wheel.name.split('-')[1])}"
        fix = f"Try again, or give a copy with {option}."
        with suppress(OSError):  # Without a cache, the next run only takes longer.
            store.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=store) as aside:
                _unpack(wheel, Path(aside, "whole"), fix)
                Path(aside, "whole").rename(kept)
        if not kept.is_dir():
            _unpack(wheel, kept := Path(tempfile.mkdtemp(dir=scratch)), fix)
    return kept


def _download(guide: SourceGuide, release: str, folder: Path, option: str) -> Path:
    """pip knows the user's index, proxy and certificates. It gets only a wheel: it would run a source archive."""
    fix = f"Check pip's index and the network, or give a wheel or folder of the release with {option}."
    # An environment that uv or pipx has made has no pip of its own.
    pip = [sys.executable, "-P", "-m", "pip"] if find_spec("pip") else ["pip3"]
    if not shutil.which(pip[0]):
        raise SyncbotError("there is no pip to download with", f"Install pip, or use {option}.")
    wanted = guide.distribution if release == NEWEST else f"{guide.distribution}=={release}"
    command = [*pip, "download", "--quiet", "--no-input", "--disable-pip-version-check"]
    command += ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", f"--dest={folder}"]
    command += [f"--platform={each}" for each in _PLATFORMS]
    command += [f"--python-version={guide.python}"] if guide.python else []
    try:
        done = subprocess.run(
            [*command, "--", wanted], capture_output=True, errors="replace", timeout=_DOWNLOAD_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise SyncbotError(f"the download of {wanted} did not end", fix) from None
    if done.returncode == 0 and (wheel := next(folder.glob("*.whl"), None)):
        return wheel
    if listed := re.search(r"\(from versions: (\d[^)]*)\)", done.stderr):
        newest = ", ".join(sorted(listed[1].split(", "), key=release_order)[-_RELEASES_NAMED:])
        raise SyncbotError(
            f"the package index has no wheel of {guide.distribution} {release}",
            f"Its newest releases are {newest}. For one that is not published, use {option}.",
        )
    last = without_credentials(done.stderr.strip().rpartition("\n")[2])
    raise SyncbotError(f"cannot download {wanted}: {last}", fix)


def _unpack(archive: Path, folder: Path, fix: str) -> None:
    """Only plain files, and only inside the folder. Compiled and huge ones are left empty."""
    if not archive.is_file():
        raise SyncbotError(f"{archive} does not exist", fix)
    try:
        for name, size, read in _members(archive):
            if is_safe(name) and "\0" not in name:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(b"" if size > MAX_FILE_BYTES or name.endswith(_COMPILED) else read())
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError):
        raise SyncbotError(f"{archive.name} is damaged, or is no archive", fix) from None


def _members(archive: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as wheel:
            files = (each for each in wheel.infolist() if not each.is_dir())
            yield from ((each.filename, each.file_size, partial(wheel.read, each)) for each in files)
        return
    with tarfile.open(archive) as packed:
        for member in packed:
            if member.isfile() and (stream := packed.extractfile(member)):
                yield member.name.removeprefix("./"), member.size, stream.read
