"""Runs an engine check on a fork that pins the made-up engine."""

import tempfile
from pathlib import Path

from syncbot.engine.setup import EngineSetup
from syncbot.rules.advice import Hints
from tests.audit.helpers import run
from tests.engine import motor


def audit(module, fork, mirror=None, hints=None, **context):
    with tempfile.TemporaryDirectory() as folder:
        motor.record(Path(folder))
        setup = EngineSetup(motor.CONFIG, (Path(folder),), hints or Hints())
        return run(module, {"Dockerfile": "FROM motor:v1.2.0\n", **fork}, mirror, engine=setup, **context)


def found(findings):
    return [(finding.check, finding.severity, finding.line, finding.subject) for finding in findings]
