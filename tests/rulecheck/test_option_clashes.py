"""No rule or merge may quietly define an option that the engine adds to the same parser."""

import pytest

from syncbot.audit.checks import engine_flags
from syncbot.engine.setup import EngineSetup
from syncbot.git.runner import Git
from syncbot.rulecheck.pinned_targets import check_targets
from syncbot.translate.mirror import Mirror
from tests.audit.engines import audit, found
from tests.audit.helpers import tree
from tests.engine import motor
from tests.repos import Repo
from tests.rulecheck.test_targets import rules
from tests.translate.helpers import translated

OPENING = "from motor.config import ServerConfig as Config\nimport trainer\n"


@pytest.mark.parametrize(
    "body",
    [
        'p.add_argument("--motor-max-batch")\nConfig.add_options(p)\n',
        'p.add_argument("-b", "--motor-max-batch")\nConfig.add_options(parser=p)\n',
        'g = p.add_argument_group(); g.add_argument("--motor-max-batch")\nConfig.add_options(p)\n',
    ],
)
def test_an_option_that_the_engine_adds_too_is_an_error(body):
    findings = audit(engine_flags, {"cli.py": OPENING + body})

    assert found(findings) == [("duplicate-option", "error", 3, "--motor-max-batch")]


@pytest.mark.parametrize(
    "body",
    [
        'early.add_argument("--motor-max-batch")\nConfig.add_options(p)\n',
        'p.add_argument("--motor-max-batch")\ntrainer.add_options(p)\n',
        'p.add_argument("--motor-port")\nConfig.add_options(p)\n',
        'p.add_argument("--router-timeout")\nConfig.add_options(p)\n',
    ],
    ids=["another parser", "another package", "withheld", "another program"],
)
def test_other_definitions_pass(body):
    assert audit(engine_flags, {"cli.py": OPENING + body}) == []


def test_the_shipped_rules_leave_the_name_of_the_routers_timeout_to_the_router():
    assert '"--router-' not in translated("a.py", 'p.add_argument("--sglang-router-request-timeout-secs")\n')


DEFINES = 'import turbine\np.add_argument("--turbine-limit")\n'
HANDS_OVER = "motor.add_options(p)\n"


@pytest.mark.parametrize(
    ("upstream", "fork", "errors", "warnings"),
    [
        (DEFINES + "turbine.add_options(p)\n", "", ["r2"], []),
        (DEFINES, 'p.add_argument("--motor-limit")\n' + HANDS_OVER, ["r2"], []),
        (DEFINES, "", [], ["r2"]),
        ('add_argument(\n    # An old name.\n    "--turbine-limit")\n', "", [], ["r2"]),
        ('run(["--turbine-limit", "2"])\n', HANDS_OVER, [], []),
        ('early.add_argument("--turbine-backend")\nturbine.add_options(p)\n', "", [], []),
        ('p.add_argument("--turbine-backend")\nturbine.add_options(p)\n', "", ["r3"], []),
    ],
    ids=[
        "upstream's parser",
        "the fork's parser",
        "any parser",
        "after a comment",
        "only passed",
        "read early",
        "the prefix alone",
    ],
)
def test_rules_check_names_the_rule_behind_a_clash(upstream, fork, errors, warnings, tmp_path):
    motor.record(tmp_path)
    repo = Repo(tmp_path / "up")
    repo.commit({"cli.py": upstream})
    ruleset = rules("kind: flag, from: limit, to: max-batch", "kind: flag, from: backend")
    files = tree({"Dockerfile": "FROM motor:v1.2.0", "cli.py": fork})
    mirror = Mirror(Git(repo.root), "HEAD", ruleset)

    report = check_targets(ruleset, EngineSetup(motor.CONFIG, (tmp_path,)), files, mirror)

    assert ([each.rule for each in report.errors], [each.rule for each in report.warnings]) == (errors, warnings)
