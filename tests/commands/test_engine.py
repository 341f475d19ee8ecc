import json
import subprocess

import msgspec
import pytest
import typer
from typer.testing import CliRunner

from syncbot.commands import engine
from syncbot.engine.surface import read_surface
from syncbot.errors import SyncbotError
from tests.engine import motor

PROBE = """
import json, os, pathlib, sys
here = pathlib.Path(__file__).parent
print("the engine logs on import")
surface = json.loads((here / "surface.txt").read_text()) | {"release": os.environ["RELEASE"]}
pathlib.Path(sys.argv[1]).write_text(json.dumps({"surface": surface, "packages": {"motor": str(here / "motor")}}))
"""


@pytest.fixture
def fork(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    files = {
        "config.yaml": "version: 1\nupstream: {source: ../up}\nengine: {name: motor}\n",
        "surfaces/motor.yaml": "version: 1\nprobe: probe.py\nenvironment: {RELEASE: 1.10+cpu}\n",
        "surfaces/probe.py": PROBE,
        "surfaces/surface.txt": msgspec.json.encode(motor.SURFACE).decode(),
        "surfaces/motor/__init__.py": "class Client: ...\n",
    }
    for name, text in files.items():
        (tmp_path / ".syncbot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / ".syncbot" / name).write_text(text)
    return tmp_path


def snapshot(fork, *arguments):
    app = typer.Typer()
    app.add_typer(engine.app, name="engine")
    return CliRunner().invoke(app, ["engine", "snapshot", "--repo", str(fork), *arguments], catch_exceptions=False)


def test_records_the_configured_engine_in_the_fork(fork):
    summary = json.loads(snapshot(fork, "--format", "json").stdout)
    surface = read_surface(fork / ".syncbot/surfaces/motor-1.10.json")
    assert (summary["release"], summary["modules"]) == ("1.10+cpu", 1)
    assert (surface.programs, surface.modules) == (motor.SURFACE.programs, {"motor": "Client"})


def test_writes_where_it_is_told_to(fork):
    assert "Recorded motor 1.10+cpu" in snapshot(fork, "--out", str(fork / "out")).stdout
    assert [path.name for path in fork.rglob("motor-*.json")] == ["motor-1.10.json"]
    assert (fork / "out/motor-1.10.json").is_file()


@pytest.mark.parametrize(
    ("probe", "arguments", "cause"),
    [
        (PROBE, ["turbine"], "no description of the engine `turbine`"),
        (PROBE, ["--python", "/no/such/python"], "cannot run the probe"),
        ("import motor_that_is_not_installed", [], "No module named 'motor_that_is_not_installed'"),
        ("", [], "wrote no valid report"),
        (PROBE.replace('os.environ["RELEASE"]', '"../../1"'), [], "wrote no valid report"),
    ],
)
def test_a_failure_names_its_cause_and_writes_nothing(fork, probe, arguments, cause):
    (fork / ".syncbot/surfaces/probe.py").write_text(probe)
    with pytest.raises(SyncbotError, match=cause):
        snapshot(fork, *arguments)
    assert list(fork.rglob("*.json")) == []
