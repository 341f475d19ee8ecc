"""Whether a test may fail, what wraps its container, and tests that are chosen when the pipeline runs."""

import pytest
import yaml

from tests.ci.test_reading import WORKFLOW, A, B, C, in_script, read, unread_parts

BUILDKITE = ".buildkite/pipeline.yml"


@pytest.mark.parametrize(
    ("script", "allowed"),
    [
        ("python {A} || true\npython {B}", [True, False]),
        ("python {A} || exit 0\npython {B}", [True, False]),
        ("python {A} || exit 1; python {B} || :", [False, True]),
        ("python {A} ||\n  echo 'it is flaky' >&2\npython {B}", [True, False]),
        ("python {A} && python {B} || true", [True, True]),
        ("python {A} || true && python {B}", [True, False]),
        ("(python {A}; python {B}) || true", [True, True]),
        ("(python {A} || true); python {B}", [True, False]),
        ("(python {A})\npython {B} || true", [False, True]),
        ("{{ python {A}; }} || true; python {B}", [True, False]),
        ("for it in {A} {B}; do python $it || true; done", [True, True]),
        ("for it in {A} {B}; do\n  python $it\ndone || true", [True, True]),
        ("for it in {A} {B}; do python $it || exit $?; done || true", [False, False]),
        ("if [ -f x ]; then python {A} || true; else python {B}; fi", [True, False]),
        ("bash -c 'python {A} || true'; bash -c 'python {B}' || true", [True, True]),
        ("env X=1 python {A} || true; python {B} || false", [True, False]),
    ],
)
def test_an_allowed_failure_stays_allowed_and_no_other_becomes_so(script, allowed):
    reading = in_script(script.format(A=A, B=B))

    assert [(run.test, run.may_fail) for run in reading.runs] == list(zip([A, B], allowed, strict=True))
    assert [run.machine.before for run in reading.runs] == [[], []]
    assert reading.unread == []


@pytest.mark.parametrize(
    ("script", "may_fail", "said"),
    [
        ("python {A} || failed=1", False, "`|| failed=1` is not kept, so a test that was allowed"),
        ("python {A} || echo a >> failed.txt", False, "now must pass"),
        ("python {A} || [ $? -eq 5 ]", False, "now must pass"),
        ("python {A} || python {A}", False, "now must pass"),
        ("python {A} || {{ cat log; exit 1; }}", False, "but for whether the test may fail"),
        ("python {A} || {{ cat log; true; }}", True, "but for whether the test may fail"),
        ("set +e\npython {A}\nset -e", False, "`set +e` is not kept"),
        ("if ! python {A}; then cat log; exit 1; fi", False, "what follows from `if ! python"),
        ("until python {A}; do sleep 5; done", False, "what follows from `until python"),
    ],
)
def test_any_other_use_of_a_failure_is_named(script, may_fail, said):
    reading = in_script(f"{script.format(A=A)}\npython {B}")

    assert [(run.test, run.may_fail, run.machine.before) for run in reading.runs] == [(A, may_fail, []), (B, False, [])]
    assert [said in each.message for each in reading.unread] == [True]


@pytest.mark.parametrize(
    ("script", "before"),
    [
        ("for it in {A}; do stop-all || true; list | sort; python $it; done", ["stop-all || true", "list | sort"]),
        ("stop-all || echo none && python {A}", ["stop-all || echo none"]),
        ("if [ -f x ]; then exit 0; else python {A}; fi", []),
        ("for it in {B} {A}; do mkdir -p $it.d; python $it; done", [f"it={A}", "mkdir -p $it.d"]),
    ],
)
def test_a_preparation_beside_a_test_keeps_its_meaning(script, before):
    assert in_script(script.format(A=A, B=B)).runs[-1].machine.before == before


@pytest.mark.parametrize(
    ("setting", "may_fail", "is_said"),
    [
        (True, True, False),
        (False, False, False),
        ([{"exit_status": "*"}], True, False),
        ([{"exit_status": 1}], True, True),
        ([{"exit_status": 5}], False, True),
    ],
)
def test_buildkites_soft_fail(setting, may_fail, is_said):
    reading = read({BUILDKITE: yaml.safe_dump({"steps": [{"command": f"python {A}", "soft_fail": setting}]})})

    assert ([run.may_fail for run in reading.runs], bool(reading.unread)) == ([may_fail], is_said)


def test_adjustments_add_skip_and_excuse_entries_of_a_matrix():
    adjustments = [{"with": {"file": B}, "skip": True}, {"with": {"file": A}, "soft_fail": True}, {"with": {"file": C}}]
    step = {"command": "python {{matrix.file}}", "matrix": {"setup": {"file": [A, B]}, "adjustments": adjustments}}

    runs = read({BUILDKITE: yaml.safe_dump({"steps": [step]})}).runs

    assert [(run.test, run.may_fail) for run in runs if run.is_read] == [(A, True), (C, False)]


def test_githubs_continue_on_error():
    steps = [
        {"run": "stop-all", "continue-on-error": True},
        {"run": f"python {A}", "continue-on-error": "${{ true }}"},
        {"run": f"python {B}", "continue-on-error": "${{ vars.LAX }}"},
    ]

    reading = read({WORKFLOW: yaml.safe_dump({"on": "push", "jobs": {"tests": {"steps": steps}}})})

    assert [(run.may_fail, run.machine.setup) for run in reading.runs] == [
        (allowed, ["(\nstop-all\n) || true"]) for allowed in (True, False)
    ]
    assert ["`continue-on-error` is known only" in each.message for each in reading.unread] == [True]


@pytest.mark.parametrize(
    ("wrapper", "kept", "gpus"),
    [
        ("flock /tmp/gpus", "flock /tmp/gpus", None),
        ("sudo -E timeout 1h", "sudo -E timeout 1h", None),
        ("gpu-lock --count 4 --", "gpu-lock --count {gpus} --", 4),
    ],
)
def test_what_stands_before_docker_run(wrapper, kept, gpus):
    reading = in_script(f"{wrapper} /usr/bin/docker run --gpus all zenith:1 bash -c 'pip install .; python {A}' || :")

    [run] = reading.runs
    assert (run.machine.container_wrapper, run.gpus, run.machine.image) == (kept, gpus, "zenith:1")
    assert (run.machine.command, run.may_fail, reading.unread) == ("python {test}", True, [])


@pytest.mark.parametrize(
    ("script", "tests"),
    [
        ("for it in $(ls tests/test_*.py); do python $it; done", [A, B]),
        ("for it in tests/*.py; do python $it; done", [A, B]),
        ("cd tests; for it in test_?.py; do python $it; done", [A, B]),
        ('ALL=(tests/unit/test_*.py); for it in "${ALL[@]}"; do python $it; done', [C]),
        (f'ALL=({A}); ALL+=({B}); for it in "${{ALL[@]}}"; do python $it; done', [A, B]),
        ("pytest $(find tests -name 'test_*.py' | sort)", [A, B, C]),
        ("pytest `git ls-files 'tests/*_c.py'`", [C]),
        ("for it in tests/*/; do pytest $it; done", [C]),
        ("for it in tests/u*; do pytest $it; done", [C]),
        ("for it in {a,b}; do python tests/test_$it.py; done", [A, B]),
        ("for it in tests/test_{a,b}.py; do python $it; done", [A, B]),
    ],
)
def test_a_listing_of_files_is_worked_out(script, tests):
    reading = in_script(script)

    assert ([run.test for run in reading.runs], reading.unread) == (tests, [])


@pytest.mark.parametrize("script", ["pytest tests/install", "source ci/all.sh", ". ci/all.sh"])
def test_a_sourced_script_and_a_folder_called_install_have_tests(script):
    reading = in_script(script, **{"tests/install/test_d.py": "", "ci/all.sh": "pytest tests/install/\n"})

    assert [run.test for run in reading.runs] == ["tests/install/test_d.py"]


def test_a_sourced_script_without_tests_stays_a_preparation():
    reading = in_script(f"source ci/env.sh\npython {A}", **{"ci/env.sh": "export A=1\nulimit -n 9999\n"})

    assert ([run.machine.before for run in reading.runs], reading.unread) == ([["source ci/env.sh"]], [])


DRIVERS = {
    "ci/all.py": "import glob\nfor it in glob.glob('tests/*.py'): start(it)\n",
    "ci/all.sh": "#!/bin/bash\npytest tests/unit\n",
    "ci/fetch.py": "# For pytest.\nfetch('models')\n",
}


@pytest.mark.parametrize(
    "script",
    [
        "for it in $(cat chosen); do timeout 60 python -u $it; done",
        "for it in $(find tests -name 'test_*.py' | shuf); do torchrun --nproc-per-node 2 $it; done",
        'cat chosen | while read it; do "$it"; done',
        "lock -- python tests/${{ needs.find.outputs.file }}",
        "${{ needs.find.outputs.command }} --quick",
        'eval "$CHOSEN"',
        'run() { python "$1"; }\nrun "$CHOSEN"',
        "python ci/all.py",
        "python -m ci.all",
        "flock /tmp/gpus bash ci/all.sh",
        "flock /tmp/gpus ./ci/all.sh",
        "flock /tmp/gpus -c 'pytest tests/unit'",
        "OUT=$(pytest tests/unit)",
        "timeout 1h make ci",
        "docker compose run --rm tests",
    ],
)
def test_tests_that_are_chosen_later_are_named_as_not_read(script):
    reading = in_script(script, **DRIVERS)

    named = [(None, each.message) for each in unread_parts(reading)]
    assert [(run.test, run.unknown) for run in reading.runs] == named != []


@pytest.mark.parametrize(
    "script",
    ["python ci/fetch.py $MODEL", "$SUDO apt-get update", 'python -c "print($X)"', "make docs", "ruff check tests"],
)
def test_a_preparation_is_not_taken_for_such_a_choice(script):
    reading = in_script(f"{script}\npython {A}", **DRIVERS)

    assert ([run.machine.before for run in reading.runs], reading.unread) == ([[script]], [])


@pytest.mark.parametrize(
    "files",
    [
        {WORKFLOW: "on: push\njobs: {a: {steps: [{uses: ./.github/actions/all}]}}"},
        {WORKFLOW: "on: push\njobs: {a: {steps: [{uses: some/retry@v1, with: {command: pytest}}]}}"},
        {WORKFLOW: "on: push\njobs: {a: {uses: some/where/.github/workflows/tests.yml@v1}}"},
        {".gitlab-ci.yml": "unit:\n  script:\n    - pip install pytest\n    - pytest tests/unit\n"},
        {BUILDKITE: "steps:\n  - command: make-steps | buildkite-agent pipeline upload --replace\n"},
        {BUILDKITE: "steps:\n  - command: make-steps | buildkite-agent pipeline upload\n"},
    ],
)
def test_a_part_that_is_not_followed_and_seems_to_run_tests_is_named(files):
    reading = read(files | {".github/actions/all/action.yml": "runs:\n  steps: [{run: pytest tests}]\n"})

    assert [run.unknown for run in reading.runs] == [each.message for each in unread_parts(reading)] != []
