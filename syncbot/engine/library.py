"""Finds the snapshots that a fork can use: its own, then the shipped ones."""

import re
from collections.abc import Sequence
from pathlib import Path

from syncbot.engine.surface import Program, Setting, Surface, read_surface
from syncbot.errors import SyncbotError
from syncbot.system.shipped import shipped

FORK_SURFACES = ".syncbot/surfaces"
DERIVED_SURFACES = f"{FORK_SURFACES}/derived"
"""Those that were read from source. They come last, since a recorded one is more certain."""


def surface_folders(root: Path | None) -> tuple[Path, ...]:
    """Where snapshots and descriptions lie for the checkout at `root`. The first that has a file wins."""
    if root is None:
        return (shipped("rules", "surfaces"),)
    return root / FORK_SURFACES, shipped("rules", "surfaces"), root / DERIVED_SURFACES


def find_description(engine: str | None, folders: Sequence[Path]) -> Path:
    """The file that says how to record an engine. Where only one is described, it need not be named."""
    described = {path.stem: path for folder in reversed(folders) for path in sorted(folder.glob("*.yaml"))}
    if engine is None and len(described) == 1:
        [engine] = described
    if engine is None or engine not in described:
        raise SyncbotError(
            f"there is no description of the engine `{engine}`" if engine else "no engine is named",
            f"Name one of: {', '.join(described)}; or describe yours in {FORK_SURFACES}/NAME.yaml.",
        )
    return described[engine]


def plain_release(release: str) -> str:
    """A release without its build label: `1.2.0+cpu` has the surface of `1.2.0`."""
    return release.partition("+")[0]


def snapshot_name(engine: str, release: str) -> str:
    return f"{engine}-{plain_release(release)}.json"


def recorded_releases(engine: str, folders: Sequence[Path]) -> dict[str, Path]:
    """The snapshot of each release, oldest first."""
    found = {
        path.stem.removeprefix(f"{engine}-"): path
        for folder in reversed(folders)
        for path in folder.glob(f"{engine}-[0-9]*.json")
    }
    return {release: found[release] for release in sorted(found, key=release_order)}


def neighbours(release: str, recorded: Sequence[str]) -> list[str]:
    """The recorded releases just before and just after one that is not recorded."""
    before = [each for each in recorded if release_order(each) <= release_order(release)]
    return [*before[-1:], *recorded[len(before) :][:1]]


def release_order(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)]


def read_union(paths: Sequence[Path]) -> Surface:
    """What any of these releases has, so that nothing is called missing which one of them would accept."""
    surface = read_surface(paths[0])
    for path in paths[1:]:
        surface = _union(surface, read_surface(path))
    return surface


def _union(older: Surface, newer: Surface) -> Surface:
    programs = older.programs | newer.programs
    for name in older.programs.keys() & newer.programs.keys():
        first, second = older.programs[name], newer.programs[name]
        flags, fields = _settings(first.flags, second.flags), _settings(first.fields, second.fields)
        programs[name] = Program(second.release, flags, fields, _both(first.routes, second.routes))
    modules = older.modules | newer.modules
    for name in older.modules.keys() & newer.modules.keys():
        names = older.modules[name], newer.modules[name]
        modules[name] = None if None in names else " ".join(filter(None, names))
    return Surface(
        version=newer.version,
        engine=newer.engine,
        release=f"{older.release.partition(' ')[0]} to {newer.release}",
        programs=programs,
        configs={
            name: _settings(older.configs.get(name, {}), newer.configs.get(name, {}))
            for name in older.configs | newer.configs
        },
        variables=_both(older.variables, newer.variables),
        unread_variables=tuple(name for name in newer.unread_variables if name in older.unread_variables),
        sampling_fields=_both(older.sampling_fields, newer.sampling_fields),
        modules=modules,
    )


def _settings(older: dict[str, Setting], newer: dict[str, Setting]) -> dict[str, Setting]:
    merged = older | newer
    for name in older.keys() & newer.keys():
        first, second = older[name].choices, newer[name].choices
        merged[name] = newer[name].with_choices(_both(first, second) if first and second else ())
    return merged


def _both(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({*first, *second}))
