"""A new kind of ledger is one module: nothing else has to know of it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from syncbot.ledgers import ledger_formats
from syncbot.ledgers.ledger import Ledger
from syncbot.review.kinds import KINDS, TOPICS
from tests.ported_fork import ledger, ported
from tests.repos import Run

MODULE = '''
from typing import Annotated

from typer import Argument

from syncbot.formats.documents import Record
from syncbot.ledgers.ledger import Ledger
from syncbot.review.claims import EntryKey, EntryReference, Mention
from syncbot.review.entries import put
from syncbot.review.kind import LedgerKind, NewEntry, Question, Topic


class Risk(Record, kw_only=True):
    path: str
    """The file that is at risk."""
    gap: str | None = None
    status: str = "open"


class Risks(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/risks.yaml"

    risks: list[Risk] = []


def claims(ledger, top):
    for risk, spot in top.each("risks", ledger.risks):
        yield EntryKey("risk", risk.path, spot)
        yield EntryReference("gap", risk.gap, spot.at("gap"))
        yield Mention("path", risk.path, spot)


def check(state, ledger, top):
    for risk, spot in top.each("risks", ledger.risks):
        if risk.status == "feared":
            yield spot.finding("feared-risk", severity="warning", message="it is feared", subject=risk.path)


def risks(state):
    return state.ledgers.read(Risks).risks


def questions(state, prs):
    return [Question(risk.path, "A risk", ["it is open"]) for risk in risks(state) if risk.status == "open"]


def write(state, ruling, content):
    put(content, "risks", risks(state), lambda risk: risk.path == ruling.name, {"status": ruling.choice})


def add(state, path: Annotated[str, Argument(help="Name the file.")], gap: str | None = None):
    """Record a risk."""
    return NewEntry("risks", Risk(path=path, gap=gap))


KIND = LedgerKind(
    Risks,
    claims=claims,
    check=check,
    reports={"feared-risk": "A risk is feared."},
    topics=[Topic("risk", ("taken", "feared"), questions, write, ids=lambda state: [r.path for r in risks(state)])],
    add={"risk": add},
)
'''
# The package finds its modules while it is imported, so the folder joins its path before that.
MAIN = """
import importlib.util, sys
spec = importlib.util.find_spec("syncbot.review.kinds")
spec.submodule_search_locations.append(sys.argv.pop(1))
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
from syncbot.cli import main
main()
"""
CORE = "zenith/core.py"


@pytest.fixture
def fork(tmp_path):
    return ported(tmp_path, {"acme/core.py": "X = 1\n"})[1]


def python(code, *arguments):
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    return Run(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def syncbot(tmp_path, fork):
    """The command line with the new module."""
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds/risks.py").write_text(MODULE)
    return lambda *arguments: python(MAIN, tmp_path / "kinds", *arguments, "--repo", fork.root, "--format", "json")


def test_it_is_read_and_checked(fork, syncbot):
    ledger(fork, "risks", risks=[{"path": CORE, "gap": "G9"}, {"path": CORE}, {"path": "no.py", "status": "feared"}])

    findings = syncbot("ledger", "check").json["findings"]

    assert [(each["check"], each["subject"], each["line"]) for each in findings] == [
        ("dangling-reference", "G9", 4),
        ("duplicate-entry", CORE, 5),
        ("matches-nothing", "no.py", 6),
        ("feared-risk", "no.py", 6),
    ]


def test_it_is_added_to_reviewed_and_decided(fork, syncbot):
    file = ".syncbot/ledgers/risks.yaml"
    assert "there is no gap `G9`" in syncbot("ledger", "add", "risk", CORE, "--gap", "G9").err
    assert syncbot("ledger", "add", "risk", CORE).json == {"ledger": file, "entry": {"path": CORE}}
    assert "has an entry already" in syncbot("ledger", "add", "risk", CORE).err
    commands = {choice: f"syncbot ledger decide {CORE} {choice} --reason TEXT" for choice in ("taken", "feared")}
    assert syncbot("ledger", "review").json["items"] == [
        {"kind": "risk", "id": CORE, "title": "A risk", "why": ["it is open"], "choices": ["taken", "feared"]}
        | {"facts": [], "files": [], "command": commands["taken"], "commands": commands}
    ]

    assert syncbot("ledger", "decide", CORE, "taken", "--reason", "Small.", "--by", "tester").json["ledger"] == file

    assert fork.read(file) == f"version: 1\nrisks:\n  - path: {CORE}\n    status: taken\n"
    assert syncbot("ledger", "review").json["items"] == []


def test_it_has_a_schema(syncbot):
    schema = syncbot("schema", "risks").json

    assert schema["$defs"]["Risk"]["properties"]["path"]["description"] == "The file that is at risk."


def test_no_kind_takes_anothers_file_topic_or_command():
    commands = [name for kind in KINDS for name in kind.add]

    assert len({kind.shape.FILE for kind in KINDS}) == len(KINDS)
    assert len(TOPICS) == sum(len(kind.topics) for kind in KINDS)
    assert len(set(commands)) == len(commands)


def test_a_ledger_that_speaks_of_files_is_where_the_merge_finds_it():
    speaking = {kind.shape for kind in KINDS if kind.shape.concerning is not Ledger.concerning}

    assert speaking and speaking <= set(ledger_formats())


@pytest.mark.parametrize("arguments", [["--help"], ["ledger", "--help"]])
def test_help_does_not_import_the_kinds(arguments):
    report = "atexit.register(lambda: print(json.dumps(list(sys.modules)), file=sys.stderr))"
    run = python(f"import atexit, json, sys; {report}; from syncbot.cli import main; main()", *arguments)

    assert run.status == 0
    assert "syncbot.review.kinds" not in json.loads(run.err)
