"""What is found in a pipeline, without a repository."""

import textwrap

import pytest
import yaml

from syncbot.ci.reading.all_pipelines import read_pipelines
from syncbot.ci.reading.expressions import UNDECIDED, OpenContext, evaluate
from syncbot.ci.reading.github import matrix_entries
from syncbot.fork.ci_config import CiConfig
from syncbot.text.source import SourceTree

TESTS = dict.fromkeys(("tests/test_a.py", "tests/test_b.py", "tests/unit/test_c.py", "tests/unit/helper.py"), "")
A, B, C = list(TESTS)[:3]
WORKFLOW = ".github/workflows/ci.yml"


def read(files):
    contents = {path: textwrap.dedent(text).encode() for path, text in (TESTS | files).items()}
    return read_pipelines(SourceTree.of(contents), CiConfig())


def unread_parts(reading):
    """Without the line that names a job of which nothing is kept."""
    return [each for each in reading.unread if not each.message.endswith("since no test was read in it")]


def in_script(script, **files):
    job = {"runs-on": "ubuntu-latest", "steps": [{"run": script}]}
    return read({WORKFLOW: yaml.safe_dump({"on": "push", "jobs": {"tests": job}}), **files})


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"python {A} --x 'a b'", [(A, "python {test}", "--x 'a b'", None)]),
        (f"lock --count 4 -- python \\\n  ./{A}", [(A, "lock --count {gpus} -- python {test}", "", 4)]),
        (f"torchrun --nproc-per-node=2 {A}", [(A, "torchrun --nproc-per-node={gpus} {test}", "", 2)]),
        (f"retry -n 3 python {A}", [(A, "retry -n 3 python {test}", "", None)]),
        (f"NUM_GPUS=2 python {A} $LATER", [(A, "python {test} $LATER", "", 2)]),
        ("python -m pytest -x tests/unit", [(C, "python -m pytest {test}", "-x", None)]),
        (f"pytest --ignore={A} --ignore {B}", [(C, "pytest {test}", f"--ignore={A} --ignore {B}", None)]),
        (f"pytest {A}::Case -k fast", [(A, "pytest {test}::Case", "-k fast", None)]),
        ("pytest tests/test_[ab].py", [(it, "pytest {test}", "", None) for it in (A, B)]),
        ("pytest tests/{test_a,unit/test_c}.py", [(it, "pytest {test}", "", None) for it in (A, C)]),
        (f"sudo -u ci python {A}", [(A, "sudo -u ci python {test}", "", None)]),
        (f"docker container run zenith:1 python {A}", [(A, "python {test}", "", None)]),
        ("cd tests && python test_a.py", [(A, "python ../{test}", "", None)]),
        ('for it in tests/test_*.py; do python "$it"; done', [(it, "python {test}", "", None) for it in (A, B)]),
        (
            "T=a; if [ $T = b ]; then T=c; elif [ -n $T ]; then T=b; else T=c; fi; python tests/test_$T.py",
            [(B, "python {test}", "", None)],
        ),
        (
            f'X="-a 1"; read -ra Y <<< "$X"; Z=(-b); python {A} "${{Y[@]}}" "${{Z[@]}}"',
            [(A, "python {test}", "-a 1 -b", None)],
        ),
        (f"if [ -f x ]; then python {A}; else python {B}; fi", [(it, "python {test}", "", None) for it in (A, B)]),
        ("pip install pytest\nruff check tests\necho pytest", []),
    ],
)
def test_commands(script, expected):
    reading = in_script(script)

    assert [(run.test, run.machine.command, run.arguments, run.gpus) for run in reading.runs] == expected
    assert unread_parts(reading) == []


def test_what_prepares_a_test_is_kept_as_written_and_plumbing_is_not():
    kept = [
        'WHEEL="$(ls dist)"',
        'if [ -f x ]; then\n  pip install "$WHEEL"\nfi',
        "cat <<END > a.ini\n[a]\nEND",
        "serve &",
    ]
    script = "\n".join(["set -e", "NAME=a", *kept, "export MODE=fast", "LEVEL=2 python tests/test_$NAME.py"])

    [run] = in_script(script).runs

    assert (run.machine.before, run.environment) == (kept, {"MODE": "fast", "LEVEL": "2"})


@pytest.mark.parametrize("script", ["(\n flock 9\n {}\n) 9>/tmp/gpus", "{{ flock 9; {}; }} 9>/tmp/gpus"])
def test_the_file_of_a_lock_stays_open(script):
    [run] = in_script(script.format(f"python {A}")).runs

    assert run.machine.before == ["exec 9>/tmp/gpus", "flock 9"]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        (f"flock /tmp/gpus -c 'python {A}'", A),
        ("python -m tests.test_a", A),
        ("python tests/unit/helper.py", "tests/unit/helper.py"),
    ],
)
def test_a_test_that_becomes_no_job_is_named_even_if_another_job_runs_its_folder(command, named):
    jobs = {"cpu": {"steps": [{"run": "pytest tests"}]}, "gpu": {"steps": [{"run": command}]}}

    reading = read({WORKFLOW: yaml.safe_dump({"on": "push", "jobs": jobs})})

    assert [named in each.message for each in unread_parts(reading)] == [True]


def test_a_jobs_queue_approval_and_login_are_named_as_not_kept():
    container = {"image": "zenith:1", "credentials": {"username": "ci"}}
    job = {"concurrency": "gpus", "environment": "lab", "container": container, "steps": [{"run": f"python {A}"}]}

    reading = read({WORKFLOW: yaml.safe_dump({"on": "push", "jobs": {"gpu": job}})})

    assert [each.message.split("`")[1] for each in reading.unread] == ["concurrency", "environment", "credentials"]


def test_a_container_that_a_script_of_the_repository_starts():
    script = f"""\
        #!/bin/bash
        cd "$(dirname "$0")/.."
        docker login
        export FAST=1 UNSEEN=1
        docker run --rm -it --name ci --gpus all -e FAST -e PROXY -e FILE={A} -v "$GITHUB_WORKSPACE:/w" \\
          "${{IMAGE:-zenith:1}}" bash -lc 'cd /w; pip install .; python "$FILE"'
    """

    [run] = in_script("bash ci/run.sh", **{"ci/run.sh": script}).runs

    machine = run.machine
    assert (run.test, run.environment, machine.image, machine.login_shell) == (A, {"FAST": "1"}, "zenith:1", True)
    assert machine.container_options == '--gpus all -e PROXY -v "$PWD:/w"'
    assert (machine.on_host, machine.before) == (["docker login"], ["pip install ."])


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("make cluster-tests MODE=2", "`make cluster-tests` chooses its tests"),
        ("python tests/run_suite.py --all", "`python tests/run_suite.py` chooses"),
        ("pytest $(git diff --name-only)", "chooses its tests"),
        ("cat chosen.txt | xargs pytest", "`xargs pytest` chooses"),
        ("find tests/unit -type f -exec python {} +", "chooses its tests"),
        ('cd "$ELSEWHERE"; pytest', "`pytest` chooses"),
        (f"python {A} --seed ${{{{ github.run_id }}}}", f"a part of the command for {A}"),
        (f"lock take\npython {A}\nlock release\nexit 0", "`lock release` comes after the last test"),
        (f"submit --job {A}", f"it names {A}"),
        (f"docker run $IMAGE python {A}", "the image `$IMAGE`"),
    ],
)
def test_what_cannot_be_read_is_said(script, said):
    reading = in_script(script)

    assert [said in str(each) for each in unread_parts(reading)] == [True]
    assert [run.test for run in reading.runs] == [A if A in script else None]


def test_a_workflow_with_a_matrix_that_calls_another():
    caller = """\
        on: {pull_request: }
        jobs:
          big:
            if: contains(github.event.pull_request.labels.*.name, 'go')
            strategy: {matrix: {case: [{file: test_a.py, gpus: 4, fast: 1}, {file: test_b.py, gpus: 8}]}}
            uses: ./.github/workflows/run.yml
            with:
              command: FAST=${{ matrix.case.fast || '0' }} python tests/${{ matrix.case.file }}
              runner: '["h100", "big"]'
    """
    called = """\
        on: {workflow_call: {inputs: {image: {default: "zenith:1"}}}}
        env: {KEY: "${{ secrets.TOKEN }}", AT: "${{ github.sha }}"}
        jobs:
          run:
            runs-on: ${{ fromJSON(inputs.runner) }}
            timeout-minutes: 9
            container: {image: "${{ inputs.image }}", options: --gpus all, volumes: ["/a:/b"]}
            steps:
              - uses: actions/checkout@v4
              - uses: some/action@v1
              - run: cd $GITHUB_WORKSPACE && pip install .
              - run: ${{ inputs.command }}
    """

    reading = read({WORKFLOW: caller, ".github/workflows/run.yml": called})

    found = [(run.suite, run.test, run.gpus, run.environment, run.manual, run.label) for run in reading.runs]
    assert found == [("big", A, 4, {"FAST": "1"}, True, "go"), ("big", B, 8, {"FAST": "0"}, True, "go")]
    machine = reading.runs[0].machine
    assert (machine.runs_on, machine.image, machine.timeout_minutes) == (["h100", "big"], "zenith:1", 9)
    assert (machine.container_options, machine.setup) == ("--gpus all -v /a:/b", ["pip install ."])
    assert machine.secrets == {"KEY": "TOKEN"}
    assert [each.message[:22] for each in reading.unread] == ["the action some/action", "the value of AT is kno"]


def test_an_input_that_a_person_gives_is_not_taken_for_empty():
    job = {"steps": [{"run": "pytest ${{ inputs.file }}"}]}
    workflow = {"on": {"workflow_dispatch": {"inputs": {"file": {"required": True}}}}, "jobs": {"one": job}}

    assert [run.test for run in read({WORKFLOW: yaml.safe_dump(workflow)}).runs] == [None]


def test_a_matrix_is_combined_as_github_does():
    matrix = {"a": [1, 2], "b": [3, 4], "exclude": [{"a": 2, "b": 4}], "include": [{"a": 1, "c": 5}, {"a": 9}]}

    assert matrix_entries(matrix) == [{"a": 1, "b": 3, "c": 5}, {"a": 1, "b": 4, "c": 5}, {"a": 2, "b": 3}, {"a": 9}]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("a.none || 'it''s'", "it's"),
        ("a.word == 'YES' && 1 || 2", 1),
        ("!(a.none != '')", True),
        ("open.it || 'x'", UNDECIDED),
        ("open.it && a.word == 'no'", False),
        ("hashFiles('x')", UNDECIDED),
        ("a.word >", UNDECIDED),
    ],
)
def test_expressions(expression, value):
    assert evaluate(expression, {"a": {"word": "yes"}, "open": OpenContext()}) == value


def test_a_step_that_is_shared_among_jobs_is_named():
    reading = read({".buildkite/pipeline.yml": f"steps:\n  - {{command: pytest {A}, parallelism: 4}}"})

    assert ["`parallelism` is not kept" in each.message for each in reading.unread] == [True]


def test_buildkites_gates_groups_matrix_and_docker_plugin():
    pipeline = """\
        agents: {queue: small}
        env: {MODE: a$$b}
        steps:
          - {label: ":python: Unit", command: "python tests/test_{{matrix}}.py", matrix: [a, b]}
          - block: Go?
          - group: Big
            steps:
              - command: python tests/unit/test_c.py
                agents: [queue=big, os=linux]
                plugins:
                  - docker#v5.0.0: {image: "zenith:1", gpus: 2, privileged: true, environment: [A=1, KEY]}
    """

    runs = read({".buildkite/pipeline.yml": pipeline}).runs

    found = [(run.suite, run.test, run.manual, run.machine.queue, run.gpus) for run in runs]
    assert found == [("Unit", A, False, "small", None), ("Unit", B, False, "small", None), ("Big", C, True, "big", 2)]
    docker = {"image": "{image}", "gpus": "{gpus}", "privileged": True, "environment": ["KEY"]}
    plugins = [{"docker#v5.0.0": docker | {"propagate-environment": True}}]
    assert runs[2].machine.buildkite_step == {"agents": {"os": "linux"}, "plugins": plugins}
    assert runs[2].environment == {"MODE": "a$b", "A": "1"}


@pytest.mark.parametrize(
    "loop",
    [
        "steps = [step(*row) for name in TABLE if name in ask() for row in TABLE[name]]",
        "for name in ask():\n    for file, cards in TABLE[name]:\n        show(step(file, cards=cards))",
        "for name, rows in TABLE.items():\n    if not wanted(name):\n        continue\n"
        "    out += [step(*it) for it in rows]",
    ],
)
def test_a_generator_is_folded_and_never_run(tmp_path, loop):
    generator = f"""\
import os
open({str(tmp_path / "ran")!r}, "w")
TABLE = {{"one": [("a", 1)], "two": [("b", 2)]}}
def step(file, cards=8):
    queue = os.environ.get("QUEUE", "big")
    return dict(command=f"lock --gpus {{cards}} python tests/test_" + file + ".py", agents={{"queue": queue}})
{loop}
"""

    runs = read({".buildkite/steps.py": generator}).runs

    assert [(run.suite, run.test, run.gpus, run.machine.queue) for run in runs] == [
        ("one", A, 1, "big"),
        ("two", B, 2, "big"),
    ]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".buildkite/steps.py", f"def again():\n    again()\nagain()\nTEST = '{A}'\n"),
        (WORKFLOW, f"jobs: [\n{A}\n"),
        (".gitlab-ci.yml", f"unit:\n  script: python {A}\n"),
    ],
)
def test_a_test_is_found_in_a_file_that_cannot_be_read(path, text):
    reading = read({path: text})

    assert [(run.test, run.is_read) for run in reading.runs if run.test] == [(A, False)]
    assert f"it names {A}" in reading.unread[-1].message
