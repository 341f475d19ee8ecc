"""The recordings of scripts/record_release.py. Each folder here that has an `interface.yaml` is a release."""

from functools import cache
from pathlib import Path

import yaml

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/interface.yaml"))
SCENARIOS = [
    (release, path.stem)
    for release in RELEASES
    for path in sorted(HERE.glob(f"{release}/*.yaml"))
    if path.stem != "interface"
]
assert SCENARIOS, "without a recording, these tests would be skipped"


@cache
def recorded(release, name):
    return yaml.load((HERE / release / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)


def lost(released, today, place=""):
    """Where today's value is not the released one. A mapping may have gained keys."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key, value in released.items():
            if key in today:
                yield from lost(value, today[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for number, pair in enumerate(zip(released, today, strict=True)):
            yield from lost(*pair, f"{place}[{number}]")
    elif released != today:
        yield f"{place} was {released!r}, and is {today!r}"
