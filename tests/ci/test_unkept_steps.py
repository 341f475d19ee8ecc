"""Each step or job of the fork's pipelines that does not become jobs of the matrix is named."""

import pytest
import yaml

from tests.ci.test_importing import BUILDKITE, GITHUB, LEDGER, fork_with
from tests.ci.test_reading import WORKFLOW, A, B, read
from tests.ported_fork import result

PIPELINE = ".buildkite/pipeline.yml"
NO_TEST = "is not kept, since no test was read in it"
TEST = {"key": "unit", "command": f"python {A}"}
JOB = {"steps": [{"run": f"python {A}"}]}


def said(reading):
    return [each.message for each in reading.unread]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([{"key": "style", "command": "ruff check ."}], [f"the step `style` {NO_TEST}"]),
        ([{"command": "ruff check ."}, {"command": "ruff check ."}], [f"the step `ruff check .` {NO_TEST}"] * 2),
        ([{"group": "More", "steps": [{"label": "Wheel", "commands": ["build"]}]}], [f"the step `Wheel` {NO_TEST}"]),
        ([{"trigger": "publish"}], [f"the step `publish` {NO_TEST}"]),
        ([{"plugins": [{"spelling#v1": {"words": "en"}}]}], [f"the step `spelling#v1` {NO_TEST}"]),
        ([{"key": "off", "command": "slow", "skip": "Broken."}], ["the step `off` is skipped, and is not kept"]),
        (
            [{"key": "old", "command": "python tests/test_gone.py"}],
            ["the step `old` is not kept, since the fork has none of its tests"],
        ),
        (
            [{"key": "both", "command": "{{matrix}}", "matrix": ["ruff check .", f"python {B}"]}],
            ["the step `both` is kept only for the entries of its matrix that run a test"],
        ),
        (
            [{"key": "first", "commands": ["ruff check .", "buildkite-agent pipeline upload"]}],
            ["the step `first` is not kept, but for what it uploads"],
        ),
        ([{"command": "buildkite-agent pipeline upload"}, "wait", {"wait": None}, {"block": "Go on"}], []),
    ],
)
def test_buildkites_steps(steps, expected):
    assert said(read({PIPELINE: yaml.safe_dump({"steps": [TEST, *steps]})})) == expected


@pytest.mark.parametrize(
    ("before", "more", "is_said"),
    [
        ("wait", {}, True),
        ({"block": "Go", "key": "gate"}, {"depends_on": "gate"}, False),
        ({}, {"depends_on": "unit"}, True),
    ],
)
def test_the_order_of_steps_is_named(before, more, is_said):
    reading = read({PIPELINE: yaml.safe_dump({"steps": [TEST, before, {"command": f"python {B}", **more}]})})

    assert ["no longer wait" in each for each in said(reading)] == [True] * is_said


def test_a_programs_steps_are_named_and_not_their_parts():
    program = f"""\
        USUAL = {{"plugins": [{{"cache#v1": None}}]}}
        box = {{"image": "zenith:9", "command": ["warm-up"]}}
        test = {{"command": "python {A}", "plugins": [{{"boxes#v1": {{"beside": [box]}}}}]}}
        print([test, {{**USUAL, "label": "Style", "command": "ruff check ."}}, {{"trigger": "publish"}}])
    """

    assert said(read({".buildkite/steps.py": program})) == [f"the step `{it}` {NO_TEST}" for it in ("Style", "publish")]


@pytest.mark.parametrize(
    ("jobs", "expected"),
    [
        ({"style": {"steps": [{"run": "ruff check ."}]}}, [f"the job `style` {NO_TEST}"]),
        ({"style": {"steps": [{"uses": "some/linter@v1"}]}}, [f"the job `style` {NO_TEST}"]),
        (
            {"style": {"steps": [{"run": "ruff check ."}]}, "later": JOB | {"needs": "style"}},
            ["`needs` is not kept, so tests no longer wait for other jobs", f"the job `style` {NO_TEST}"],
        ),
        (
            {"both": {"strategy": {"matrix": {"it": ["ruff", f"python {B}"]}}, "steps": [{"run": "${{ matrix.it }}"}]}},
            ["the job `both` is kept only for the entries of its matrix that run a test"],
        ),
        (
            {"more": {"steps": [*JOB["steps"], {"name": "Cover", "run": "cover"}, {"run": "send"}]}},
            [f"the step `{it}` comes after a job's last test, and is not kept" for it in ("Cover", "send")],
        ),
    ],
)
def test_githubs_jobs(jobs, expected):
    assert said(read({WORKFLOW: yaml.safe_dump({"on": "push", "jobs": {"unit": JOB, **jobs}})})) == expected


def test_a_workflow_that_is_only_called():
    shared = yaml.safe_dump({"on": "workflow_call", "jobs": {"style": {"steps": [{"run": "ruff"}]}, "unit": JOB}})
    caller = yaml.safe_dump({"on": "push", "jobs": {"all": {"uses": "./.github/workflows/used.yml"}}})

    reading = read({WORKFLOW: caller, ".github/workflows/used.yml": shared, ".github/workflows/idle.yml": shared})

    assert [(each.pipeline, each.message) for each in reading.unread] == [
        (".github/workflows/used.yml", f"the job `style` {NO_TEST}"),
        (".github/workflows/idle.yml", "no job calls this workflow, so none of its own is kept"),
    ]


@pytest.mark.parametrize("command", [BUILDKITE, GITHUB])
@pytest.mark.parametrize("more", ["", "  - command: python tests/test_own.py\n"])
def test_it_is_printed_and_stands_in_the_ledger_even_if_no_step_runs_a_test(tmp_path, command, more):
    _, fork = fork_with(tmp_path, {PIPELINE: f"steps:\n  - {{key: style, command: ruff check .}}\n{more}"})
    named = f"{PIPELINE}:2: the step `style` {NO_TEST}"

    assert f"Not taken: {named}" in fork.syncbot(*command).out
    assert yaml.safe_load(fork.read(LEDGER))["unread"] == [named]
    assert result(fork, "ci", "import")["status"] == "current"
