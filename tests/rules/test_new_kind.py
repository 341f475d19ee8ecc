"""A new kind of rule is one module. Each test runs the real command line with such a module among the kinds."""

import json
import subprocess
import sys

import pytest

from tests.engine import motor
from tests.repos import Run, adopt

WRITES = """
    def writes(self):
        return [WrittenFlag(self.to, values=[])]
"""
KIND = f'''
from syncbot.rewrite.draft import Changes
from syncbot.rewrite.search import find_pattern
from syncbot.rules.rule import Rule, Stage
from syncbot.rules.written import WrittenFlag


class SwitchRule(Rule, tag="switch", kw_only=True):
    """Replaces a pattern with one of the engine's switches."""

    pattern: str
    to: str
    """The whole flag."""

    stage = Stage.TEXT
{WRITES}
    def rewrite(self, draft):
        changes = Changes()
        for match in find_pattern(self.pattern, draft):
            if draft.is_free(*match.span()):
                changes.replace(match.span(), self.to, self.id)
        draft.apply(changes)


KIND = SwitchRule
'''
RULES = """\
version: 1
rules:
  - id: slow
    kind: switch
    reason: It is a flag here.
    pattern: turbine-slow
    to: {to}
    examples: [{{before: serve turbine-slow, after: serve {after}}}]
"""
MAIN = "from syncbot.rules import kinds; kinds.__path__.append({!r}); from syncbot.cli import main; main()"


@pytest.fixture
def run(tmp_path):
    upstream, ours = {"run.sh": "turbine turbine-slow\n"}, {"Dockerfile": "FROM motor:v1.2.0\n"}
    _, fork = adopt(tmp_path, upstream, ours, "--rename", "turbine=motor")
    motor.record(fork.root / ".syncbot/surfaces")
    fork.commit({".syncbot/config.yaml": fork.read(".syncbot/config.yaml") + f"engine: {json.dumps(motor.SETTINGS)}\n"})
    folder = tmp_path / "kinds"
    folder.mkdir()

    def with_the_kind(*arguments, kind=KIND, to="--motor-eager", after=None):
        (folder / "switch.py").write_text(kind)
        fork.write({".syncbot/rules/switch.yaml": RULES.format(to=to, after=after or to)})
        command = [sys.executable, "-c", MAIN.format(str(folder)), *map(str, arguments)]
        done = subprocess.run(command, cwd=fork.root, capture_output=True, text=True)
        return Run(done.returncode, done.stdout, done.stderr)

    return with_the_kind


def test_it_loads_and_translates_at_its_stage(run, tmp_path):
    assert run("translate", "HEAD", "--out", tmp_path / "out").status == 0
    assert (tmp_path / "out/run.sh").read_text() == "motor --motor-eager\n"


def test_it_is_in_the_schema_with_its_docstrings(run):
    schema = run("schema", "rules").json["$defs"]["SwitchRule"]
    assert schema["description"] == "Replaces a pattern with one of the engine's switches."
    assert schema["properties"]["to"]["description"] == "The whole flag."


@pytest.mark.parametrize(
    ("rule", "problems"),
    [
        ({}, []),
        ({"after": "--other"}, ["'serve turbine-slow' becomes 'serve --motor-eager', not 'serve --other'"]),
        ({"to": "--motor-lazy"}, ["writes `--motor-lazy`, which motor 1.2.0 does not have"]),
    ],
)
def test_its_examples_run_and_what_it_writes_is_checked_against_the_engine(run, rule, problems):
    checked = run("rules", "check", "--format", "json", **rule)
    assert [problem["message"] for problem in checked.json["problems"]] == problems
    assert (checked.status, checked.json["unused"]) == (1 if problems else 0, [])


@pytest.mark.parametrize("base", ["Rule", "TextRule"])
def test_it_does_not_load_without_saying_what_it_writes(run, base):
    kind = KIND.replace(WRITES, "").replace("(Rule,", f"({base},")
    checked = run("rules", "check", kind=f"from syncbot.rules.kinds.text import TextRule\n{kind}")
    assert checked.status == 3
    assert "SwitchRule does not define `writes`" in checked.err
