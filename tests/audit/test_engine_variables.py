import pytest

from syncbot.audit.checks import engine_variables
from tests.audit.engines import audit, found
from tests.engine.motor import patch


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("run.sh", 'export MOTOR_WARMUP="${MOTOR_WARMUP:-1}"'),
        ("run.sh", "MOTOR_WARMUP=1 python train.py"),
        ("run.sh", r'ENV="{\"MOTOR_WARMUP\": \"${MOTOR_WARMUP}\"}"'),
        ("run.sh", "docker run -e MOTOR_WARMUP=1"),
        ("app.py", 'env = {"MOTOR_WARMUP": "1"}'),
        ("app.py", 'os.environ["MOTOR_WARMUP"] = "1"'),
        ("app.py", 'env.setdefault("MOTOR_WARMUP", "1")'),
        ("ci.yaml", "MOTOR_WARMUP: 1"),
        ("Dockerfile.gpu", "ENV MOTOR_WARMUP=1"),
    ],
)
def test_reports_a_variable_that_nothing_reads(path, text):
    assert found(audit(engine_variables, {path: text})) == [("unknown-engine-variable", "error", 1, "MOTOR_WARMUP")]


def test_a_page_that_recommends_it_is_a_warning():
    assert found(audit(engine_variables, {"a.md": "Raise `MOTOR_WARMUP`."})) == [
        ("unknown-engine-variable", "warning", 1, "MOTOR_WARMUP")
    ]


@pytest.mark.parametrize(
    "reader",
    [
        {"app.py": 'os.environ.get("MOTOR_WARMUP")'},
        {"app.py": 'PREFIX = "MOTOR_WARM_"', "run.sh": "export MOTOR_WARM_UP=1"},
        {"other.sh": 'train --steps "$MOTOR_WARMUP"'},
        {"patches/motor.patch": patch("motor/envs.py", 'os.getenv("MOTOR_WARMUP")')},
    ],
)
def test_a_reader_in_the_fork_or_its_patch_settles_it(reader):
    assert audit(engine_variables, {"run.sh": "export MOTOR_WARMUP=1", **reader}) == []


def test_keeps_quiet_on_real_local_and_plugin_variables():
    fork = {
        "run.sh": "export MOTOR_LOG_LEVEL=1 \nMOTOR_ARGS=(a b)\nexport MOTOR_NPU_MODE=1\nexport APP_MOTOR_X=1\n",
        "app.py": 'MOTOR_KEYS = ("a",)\n',
    }
    assert audit(engine_variables, fork) == []


def test_reports_a_variable_that_the_engine_only_declares():
    [finding] = audit(engine_variables, {"run.sh": "export MOTOR_OLD_TIMEOUT=9"})
    assert (finding.check, finding.severity) == ("unused-engine-variable", "warning")


def test_suggests_the_real_name():
    [finding] = audit(engine_variables, {"run.sh": "export MOTOR_LOG_LEVELS=1"})
    assert "`MOTOR_LOG_LEVEL`" in finding.message
