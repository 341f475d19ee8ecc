"""Runs the syncbot command, which lives in the other environment."""

import json
import subprocess
from pathlib import Path

SYNCBOT = Path(__file__).parents[3] / ".venv/bin/syncbot"


def syncbot(*arguments, statuses=(0,)):
    """Its JSON report. By default it must find nothing that needs a person."""
    done = subprocess.run([SYNCBOT, *map(str, arguments), "--format", "json"], capture_output=True, text=True)
    assert done.returncode in statuses, done.stderr + done.stdout[-3000:]
    return json.loads(done.stdout)
