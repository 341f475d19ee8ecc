"""The engine's surface through the real command line, in a real repository."""

import json

import pytest

from tests.engine import motor
from tests.repos import adopt

RULES = """\
version: 1
rules:
  - id: family
    kind: flag-family
    reason: The engine's flags.
    from: --turbine-
    to: --motor-
    examples: [{file: run.sh, before: serve --turbine-other}]
  - id: limit
    kind: flag
    reason: It has another name.
    from: limit
    to: TARGET
    examples: [{file: run.sh, before: serve --turbine-limit 2, after: serve --motor-TARGET 2}]
"""


@pytest.fixture
def fork_with(tmp_path):
    def build(target):
        ours = {"run.sh": "serve --motor-limit 2\n", "Dockerfile": "FROM motor:v1.2.0\n"}
        _, fork = adopt(tmp_path, {"run.sh": "serve --turbine-limit 2\n"}, ours, rules=RULES.replace("TARGET", target))
        motor.record(fork.root / ".syncbot/surfaces")
        config = fork.read(".syncbot/config.yaml") + f"engine: {json.dumps(motor.SETTINGS)}\n"
        fork.commit({".syncbot/config.yaml": config})
        return fork

    return build


def test_rules_check_passes_a_real_target(fork_with):
    run = fork_with("max-batch").syncbot("rules", "check", "--format", "json")
    assert (run.status, run.json["engine"], run.json["problems"]) == (0, "motor 1.2.0", [])


def test_rules_check_fails_on_an_invented_target_at_its_line(fork_with):
    run = fork_with("pool").syncbot("rules", "check")
    assert run.status == 1
    assert ".syncbot/rules/local.yaml:9: limit: writes `--motor-pool`, which motor 1.2.0 does not have" in run.out


def test_the_audit_finds_a_swapped_prefix_and_fixes_it_by_the_rule(fork_with):
    fork = fork_with("max-batch")
    for _ in ("cold", "from the cache"):
        findings = fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"]
        assert ("unknown-engine-flag", "run.sh", 1) in [
            (each["check"], each["path"], each["line"]) for each in findings
        ]
    fork.syncbot("audit", "whole-tree", "--fix")
    assert fork.read("run.sh") == "serve --motor-max-batch 2\n"


def test_the_audit_leaves_a_flag_that_the_fork_only_quotes_or_also_reads(fork_with):
    fork = fork_with("max-batch")
    flag = fork.read("run.sh").split()[1]
    ours = {
        "say.sh": f'echo "serve {flag} 2 is gone"\n',
        "check.py": f'def check(command):\n    assert "{flag}" not in command\n',
        "warn.py": f'print("Do not pass {flag} 2")\n',
        "read.py": f'def run(args):\n    return ["serve", "{flag}", args.{flag[2:].replace("-", "_")}]\n',
    }
    fork.write(ours)
    fork.syncbot("audit", "whole-tree", "--fix")
    assert {path: fork.read(path) for path in ours} == ours
