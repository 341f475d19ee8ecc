#!/usr/bin/env python3
"""Records what a release stores and offers, under tests/compatibility/REV/, where the tests find it.

usage: .venv/bin/python scripts/record_release.py REV

It takes the release from git's history and runs it through tests/compatibility/scenarios/. The tests then need only
the recording, so they also run in a shallow clone. Names and dates are fixed: recording again gives the same bytes.

It also keeps the release's packs, profiles and ledgers under rules/editions/. That numbers today's as later ones, and
`rules update` takes them for the base of a fork that has no record of its own.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from syncbot.rules.packs import archive_edition

ROOT = Path(__file__).resolve().parent.parent
_IDENTITY = {"NAME": "Test", "EMAIL": "test@localhost", "DATE": "2020-01-01T00:00:00Z"}


def record(revision: str) -> int:
    archive = subprocess.run(
        ["git", "archive", revision, ":!tests"], cwd=ROOT, stdout=subprocess.PIPE, check=True
    ).stdout
    with tempfile.TemporaryDirectory() as scratch:
        release = Path(scratch, "release")
        release.mkdir()
        subprocess.run(["tar", "-x"], cwd=release, input=archive, check=True)
        archive_edition(release)
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "SYNCBOT_"))}
        environment |= {
            f"GIT_{role}_{key}": text for role in ("AUTHOR", "COMMITTER") for key, text in _IDENTITY.items()
        }
        environment |= {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "XDG_CACHE_HOME": str(Path(scratch, "cache")),
            "PYTHONPATH": os.pathsep.join([str(release), str(ROOT)]),
        }
        out = ROOT / "tests/compatibility" / revision
        return subprocess.run(
            [sys.executable, "-P", "-m", "tests.compatibility.recorder", out], env=environment
        ).returncode


if __name__ == "__main__":
    sys.exit(record(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
