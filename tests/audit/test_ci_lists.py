from syncbot.audit.checks import ci_lists
from syncbot.fork.ci_config import CiConfig
from tests.audit.helpers import brief, run

TESTS = {"tests/test_a.py": "", "tests/test_b.py": "", "tests/unit/test_c.py": ""}
LIST = "<% set jobs = {'cpu': {'tests': [{'test_file': 'test_a.py'}, {'test_file': 'test_b.py'}, "
LIST += "{'test_file': 'unit/test_c.py'}, {'test_file': 'test_left_out.py'}]}} %>"
CONFIG = CiConfig(upstream_list="list.j2")


def audit(pipeline, upstream_list=LIST):
    return brief(run(ci_lists, TESTS | {".buildkite/ci.yml": pipeline}, {"list.j2": upstream_list}, ci=CONFIG))


def test_reports_a_test_that_only_upstream_runs():
    pipeline = "- pip install pytest\n- python tests/test_a.py\n# python tests/test_b.py\n- pytest -q tests/unit\n"
    assert audit(pipeline) == [("unregistered-test", "tests/test_b.py", None, "test_b.py")]


def test_reports_a_listed_test_that_is_gone():
    assert audit("- pytest tests\n- ('test_old.py', 8)\n") == [
        ("listed-test-gone", ".buildkite/ci.yml", 2, "test_old.py")
    ]


def test_keeps_quiet_when_every_carried_test_runs():
    assert audit("- test_a.py\n- tests/test_b.py\n- unit/test_c.py\n- git diff -- 'tests/test_*.py'\n") == []


def test_without_a_list_it_reads_the_names_in_upstreams_pipelines():
    fork = TESTS | {".github/workflows/ci.yml": "run: python tests/test_a.py\n"}
    mirror = TESTS | {".github/workflows/ci.yml": "run: python tests/test_a.py tests/test_b.py\n"}
    assert [finding.path for finding in run(ci_lists, fork, mirror)] == ["tests/test_b.py"]


def test_says_so_when_the_list_cannot_be_read():
    assert [each[0] for each in audit("- pytest\n", "<% set jobs = load() %>")] == ["unreadable-ci-list"]
