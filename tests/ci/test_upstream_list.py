import pytest

from syncbot.ci.upstream_list import CiTest, read_list
from syncbot.errors import SyncbotError
from syncbot.fork.ci_config import CiConfig

TEMPLATE = """
<% set large = [
    {'test_file': 'test_save.py', 'num_gpus': 8, 'test_args': '--async', 'fast': '1'},
] %>
<% set jobs = {
    'nightly': {'always': true, 'tests': large + [{'test_file': 'tests/unit/test_x.py', 'num_gpus': 0}]},
} %>
    env:
      APP_FAST: ${{ matrix.info.fast || '0' }}
      GPUS: ${{ matrix.info.num_gpus }}
"""


def test_reads_suite_gpus_arguments_and_environment_from_a_template():
    assert read_list(TEMPLATE, CiConfig()) == [
        CiTest("nightly", "tests/test_save.py", 8, "--async", {"APP_FAST": "1"}),
        CiTest("nightly", "tests/unit/test_x.py", 0, "", {"APP_FAST": "0"}),
    ]


def test_reads_the_matrix_of_a_plain_workflow():
    workflow = "jobs:\n  gpu:\n    strategy:\n      matrix:\n        info: [{test_file: test_a.py, num_gpus: 2}]\n"
    assert read_list(workflow, CiConfig()) == [CiTest("gpu", "tests/test_a.py", 2, "", {})]


def test_arguments_may_follow_the_files_name():
    [test] = read_list("jobs: {a: [test_file: test_a.py --async]}", CiConfig())
    assert (test.path, test.arguments) == ("tests/test_a.py", "--async")


def test_never_evaluates_the_template(tmp_path):
    with pytest.raises(SyncbotError, match="no plain mapping named `jobs`"):
        read_list(f"{{% set jobs = open('{tmp_path}/ran', 'w') %}}", CiConfig())
    assert list(tmp_path.iterdir()) == []


def test_refuses_a_gpu_count_that_is_no_number():
    with pytest.raises(SyncbotError, match="no count"):
        read_list("<% set jobs = {'a': [{'test_file': 't.py', 'num_gpus': 'many'}]} %>", CiConfig())
