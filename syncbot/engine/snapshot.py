"""Takes a snapshot: runs an engine's probe in the engine's interpreter, then reads the packages that it names."""

import os
import subprocess
import tempfile
from pathlib import Path

import msgspec

from syncbot.engine.modules import list_modules
from syncbot.engine.surface import Surface
from syncbot.errors import SyncbotError
from syncbot.formats import documents

_PROBE_SECONDS = 600
_LINES_OF_OUTPUT_SHOWN = 12


class Description(documents.Record, kw_only=True):
    """How to record one engine."""

    version: int
    probe: str
    """A Python script, relative to the description, that writes a `_Report` to the path given as its argument."""
    environment: dict[str, str] = {}
    modules_without_names: tuple[str, ...] = ()


class _Report(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    surface: Surface
    packages: dict[str, str] = {}
    """The folder of each of the engine's top-level packages."""


def take_snapshot(description_path: Path, python: str) -> Surface:
    """The surface of the engine that is installed for the interpreter `python`."""
    description = documents.load(description_path, Description)
    report = _run_probe(description_path.parent / description.probe, python, description.environment)
    modules: dict[str, str | None] = {}
    for package, folder in report.packages.items():
        modules |= list_modules(package, Path(folder), description.modules_without_names)
    return msgspec.structs.replace(report.surface, modules=modules)


def _run_probe(probe: Path, python: str, environment: dict[str, str]) -> _Report:
    fix = "Pass --python with the interpreter of an environment in which the engine imports."
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        try:
            finished = subprocess.run(
                [python, str(probe), str(report)],
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=_PROBE_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SyncbotError(f"cannot run the probe with {python}: {error}", fix) from error
        if finished.returncode != 0:
            output = "\n".join(finished.stdout.splitlines()[-_LINES_OF_OUTPUT_SHOWN:])
            raise SyncbotError(f"the probe {probe.name} failed under {python}:\n{output}", fix)
        try:
            return msgspec.json.decode(report.read_bytes(), type=_Report)
        except (OSError, msgspec.DecodeError) as error:
            raise SyncbotError(
                f"the probe wrote no valid report: {error}",
                "Make it write the JSON that docs/engine-surface.md describes.",
                file=str(probe),
            ) from error
