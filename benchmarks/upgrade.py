"""Holds what `syncbot engine upgrade` reports on vime against real vLLM, and derived surfaces against recorded ones.

python benchmarks/upgrade.py SLIME_CLONE VIME_CLONE [RELEASE=PYTHON...] [--derivation]

Each PYTHON has that release of vLLM. The first is the release that vime pins.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import adopted, syncbot

from syncbot.engine.library import recorded_releases, surface_folders
from syncbot.engine.surface import Surface, read_surface
from syncbot.system.cache import cache_folder
from syncbot.upgrade.deriving import Derivation
from syncbot.upgrade.fetching import get_release
from syncbot.upgrade.guide import load_guide
from syncbot.upgrade.python_modules import PackageFiles
from syncbot.upgrade.tracing import Tracer

FORK, CUTOFF = "d16d1dc8a", "a897e1f4"
FOLDERS = surface_folders(None)
GUIDE = load_guide("vllm", FOLDERS)
ENVIRONMENT = {
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "VLLM_SERVER_DEV_MODE": "1",
    "VLLM_PLUGINS": "",
}


def probe(python: str, checkout: Path, breaks: list[Any]) -> list[Any]:
    given, out = checkout.with_name("breaks.json"), checkout.with_name("trials.json")
    given.write_text(json.dumps(breaks))
    command = [python, "-P", Path(__file__).with_name("upgrade_probe.py"), checkout, given, out]
    subprocess.run(command, env=os.environ | ENVIRONMENT | {"PYTHONPATH": ""}, check=True)
    return list(json.loads(out.read_text()))


def judge(breaks: list[Any], old: list[Any], new: list[Any]) -> dict[str, int]:
    """A break is confirmed if a trial of its name at its line passes on the old release and fails on the new."""

    def key(each: Any) -> tuple[str, int, str]:
        return each["path"], each["line"], each["subject"].rpartition(".")[2]

    passed = {key(each) for each in old} - {key(each) for each in old if each["failure"]}
    broken = {key(each): each for each in new if each["failure"] and key(each) in passed}
    reported, tried = set(map(key, breaks)), set(map(key, new))
    lines = {each[:2] for each in reported}
    missed = [
        each for name, each in broken.items() if name not in reported and (name[1] or tuple(each["at"]) not in lines)
    ]
    # A compiled kernel that does not load without CUDA says nothing about the release.
    untold = [each for each in missed if "Could not load this library" in each["failure"]]
    missed = [each for each in missed if each not in untold]
    for label, found in (
        ("not confirmed", sorted(reported - broken.keys())),
        ("missed", missed),
        ("needs CUDA", untold),
    ):
        for each in found:
            print(f"  {label}: {each}")
    return {
        "reported": len(reported),
        "checked": len(reported & tried),
        "confirmed": len(reported & broken.keys()),
        "uses that work on the pin": len(passed),
        "modules that import on the pin": sum(each[2] == "the module" for each in passed),
        "modules that do not": sum(each["subject"] == "the module" and bool(each["failure"]) for each in old),
        "modules that no longer import": sum(each[2] == "the module" for each in broken),
        "missed": len(missed),
    }


def names(surface: Surface) -> dict[str, set[Any]]:
    server = surface.programs["server"]
    configs = {name: fields for name, fields in surface.configs.items() if name != "RouterArgs"}
    return {
        "flags": set(server.flags),
        "values": {(flag, value) for flag, each in server.flags.items() for value in each.choices if value != "None"},
        "fields": {(name, field) for name, fields in configs.items() for field in fields},
        "variables": set(surface.variables),
        "routes": set(server.routes),
    }


def compare_derivations(scratch: Path) -> None:
    for release, path in recorded_releases("vllm", FOLDERS).items():
        files = PackageFiles(get_release(GUIDE, release, None, scratch, "--source").root, "vllm")
        derived, recorded = (
            names(Derivation("vllm", release, Tracer(files), GUIDE, ["VLLM_"]).surface),
            names(read_surface(path)),
        )
        found = (
            f"{kind} {len(real & derived[kind])}/{len(real)} +{len(derived[kind] - real)}"
            for kind, real in recorded.items()
        )
        print(f"{release}: {', '.join(found)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slime", type=Path)
    parser.add_argument("vime", type=Path)
    parser.add_argument("engines", nargs="*", metavar="RELEASE=PYTHON")
    parser.add_argument("--derivation", action="store_true", help="Download each recorded release, and derive it.")
    arguments = parser.parse_args()
    pythons = dict(each.split("=", 1) for each in arguments.engines)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.derivation:
            compare_derivations(Path(folder))
        if not pythons:
            return
        pinned = pythons.pop(next(iter(pythons)))
        checkout = adopted(
            arguments.vime, FORK, arguments.slime, CUTOFF, Path(folder, "vime"), "--profile", "slime-vime"
        )
        runs = {
            each: syncbot(checkout, cache_folder().parent, "engine", "upgrade", each, "--dry-run") for each in pythons
        }
        old = probe(pinned, checkout, [each for run in runs.values() for each in run.result["breaks"]])
        for release, run in runs.items():
            counts = judge(run.result["breaks"], old, probe(pythons[release], checkout, run.result["breaks"]))
            print(f"{release}: {counts}, in {run.seconds:.0f} s and {run.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
