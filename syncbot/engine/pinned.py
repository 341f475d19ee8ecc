"""The engine as one fork has it: the release that it pins, with its patches applied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from syncbot.engine.config import EngineConfig
from syncbot.engine.library import neighbours, plain_release, read_union, recorded_releases
from syncbot.engine.patches import with_patches
from syncbot.engine.surface import Surface
from syncbot.text.patterns import find_first

ReadFiles = Callable[[str], dict[str, str]]
"""Gives the text of each of the fork's files that matches a glob."""


@dataclass(frozen=True)
class Pin:
    release: str
    path: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class PinnedEngine:
    pin: Pin | None
    surface: Surface | None
    """None when the engine has no snapshot at all."""
    mismatch: str | None = None
    """Why the surface is not that of the pinned release, and what to do about it."""


def files_under(root: Path) -> ReadFiles:
    def read(glob: str) -> dict[str, str]:
        paths = (path for path in sorted(root.glob(glob)) if path.is_file())
        return {path.relative_to(root).as_posix(): path.read_text("utf-8", errors="replace") for path in paths}

    return read


def find_pin(config: EngineConfig, read: ReadFiles) -> Pin | None:
    if config.release:
        return Pin(config.release)
    if config.pin is None:
        return None
    for path, text in read(config.pin.path).items():
        for number, line in enumerate(text.split("\n"), 1):
            match = None if line.lstrip().startswith("#") else find_first(config.pin.pattern, line)
            if match and match[1]:
                return Pin(match[1], path, number)
    return None


def pinned_engine(config: EngineConfig, read: ReadFiles, folders: Sequence[Path]) -> PinnedEngine:
    """Without a snapshot of the pin, the surface is the union of the nearest recorded releases."""
    pin = find_pin(config, read)
    recorded = recorded_releases(config.name, folders)
    if not recorded:
        fix = f"record one with `syncbot engine snapshot {config.name} --python PYTHON`"
        return PinnedEngine(
            pin, None, f"there is no snapshot of {config.name}, so nothing is checked against it; {fix}"
        )
    if pin is None:
        releases, mismatch = list(recorded), _no_pin(config)
    elif plain_release(pin.release) in recorded:
        releases, mismatch = [plain_release(pin.release)], None
    else:
        releases = neighbours(pin.release, list(recorded))
        mismatch = (
            f"there is no snapshot of {config.name} {pin.release}, so the fork is checked against "
            f"{' and '.join(releases)} and faults are only warnings; record one with `syncbot engine snapshot`"
        )
    patches = [text for glob in config.patches for text in read(glob).values()]
    return PinnedEngine(pin, with_patches(read_union([recorded[each] for each in releases]), patches), mismatch)


def _no_pin(config: EngineConfig) -> str:
    where = f"`{config.pin.pattern}` matches nothing in {config.pin.path}" if config.pin else "the config names none"
    return (
        f"the release of {config.name} is unknown ({where}), so the fork is checked against every recorded release "
        "and faults are only warnings; set `engine.pin` or `engine.release`"
    )
