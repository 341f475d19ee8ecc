"""The schemas take what syncbot ships and writes, and catch a slip as it is typed."""

import subprocess
import sys
from pathlib import Path

import pytest

from syncbot.report.schemas import FORMATS
from tests.repos import adopt

SCHEMAS = Path(__file__).parent.parent / "schemas"


def validate(name, *files):
    command = [sys.executable, "-m", "check_jsonschema", "--schemafile", SCHEMAS / f"{name}.schema.json", *files]
    return subprocess.run(command, capture_output=True, text=True)


def test_everything_that_init_writes_fits_its_schema(tmp_path):
    _, fork = adopt(tmp_path, {"a": "a"}, {"a": "a"}, "--profile", "slime-vime", "--rename", "acme=zenith")
    home = fork.root / ".syncbot"
    files = {"config": [home / "config.yaml"], "rules": sorted((home / "rules").rglob("*.yaml"))}
    files |= {path.stem: [path] for path in (home / "ledgers").iterdir()}

    results = {name: validate(name, *paths) for name, paths in files.items()}

    assert files.keys() <= FORMATS.keys()
    assert {name: result.stdout for name, result in results.items() if result.returncode} == {}


@pytest.mark.parametrize("rule", ["kind: name, from: a, too: b", "kind: nmae, from: a, to: b"])
def test_a_slip_in_a_rule_does_not_fit(tmp_path, rule):
    (tmp_path / "a.yaml").write_text(f"version: 1\nrules: [{{id: a, reason: r, {rule}}}]\n")

    assert validate("rules", tmp_path / "a.yaml").returncode == 1
