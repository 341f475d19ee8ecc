"""The checks that read shell, in the corners of its syntax."""

import pytest

from syncbot.audit.checks import ci_lists, engine_flags, script_paths, scripts
from tests.audit.engines import audit
from tests.audit.helpers import run


@pytest.mark.parametrize(
    ("path", "text", "subjects"),
    [
        ("a.sh", "train --motor-max-batch 4 2>&1", []),
        ("a.sh", "train --motor-eager 2 > log", ["--motor-eager"]),
        ("a.sh", 'train --motor-backend "fa"$N', []),
        ("a.sh", "train --motor-max-batch $(seq 1 4) 8", ["--motor-max-batch"]),
        ("a.sh", "A=(\n  --motor-max-batch # how many\n  --motor-eager\n)", ["--motor-max-batch"]),
        ("a.sh", 'A="--motor-backend fa3" B="c"', ["fa3"]),
        ("a.sh", 'A="$(train --motor-backend fa3)"', ["fa3"]),
        ("a.sh", "train ${FAST:+--motor-backend=fa3}", ["fa3"]),
        ("a.sh", """train --motor-draft-config '{"method": "tree", "x": "}", "depth": 2}'""", ["x", "depth"]),
        ("a.md", """```\ntrain --motor-draft-config '{\n  "depth": 2\n}'\n```""", ["depth"]),
        ("a.py", 'a = (f"--b {c}"\n  "--motor-backend fa3")', ["fa3"]),
        ("a.py", 'a = ("--motor-backend " "fla"  "sh")', []),
        ("a.py", 'a = ["--motor-backend",  # why\n  "fa3"]', ["fa3"]),
        ("a.py", 'a = ["--motor-backend", "fla" + rest]', []),
        ("a.py", 'a.append("--motor-backend=fa3")', ["fa3"]),
        ("a.sh", 'motor serve "a; b # c" --pool-size 4', ["--pool-size"]),
        ("a.sh", "motor serve m > log --pool-size 4 | tee --append", ["--pool-size"]),
        ("a.sh", 'motor serve $(pick --newest) "a --b" ${BIG:+--pool-size 4}', ["--pool-size"]),
        ("a.sh", 'ssh host "motor serve m" --verbose', []),
        ("a.md", "```\nmotor serve <model> --pool-size 4\n```", ["--pool-size"]),
        ("a.md", "The motor-router gets what you pass as `--router-timeout`.", []),
        ("a.py", 'run("motor serve m", "train --epochs 2")', []),
        ("a.py", 'run("motor serve " + model + " --pool-size 4 | tee --append")', ["--pool-size"]),
        ("a.py", 'a = [b[0], "motor", "serve", "c]", "--pool-size"]\na.append("--size")', ["--pool-size", "--size"]),
    ],
)
def test_engine_flags(path, text, subjects):
    assert [finding.subject for finding in audit(engine_flags, {path: text + "\n"})] == subjects


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("echo $'it\\'s'\ntrain\n  --b 'c'\n", [2]),
        ("a=$((1 << N))\ntrain\n  --b\nN\n", [2]),
        ("a=${b// #/} train \\\n  --b\n", []),
        ("train \\\n  `# why` \\\n  --b\n", []),
        ("cat <<'THE END'\nusage\n  --b\nTHE END\n", []),
        ("cat <<END\n  END\nusage\n  --b\nEND\n", []),
        ("A=(\n  $(case $a in b) c ;; esac)\n  d\n  --b\n)\n", []),
        ("a=$(train\n  --b\n)\n", [1]),
    ],
)
def test_lost_continuations(text, lines):
    assert [finding.line for finding in run(scripts, {"a.sh": text})] == lines


@pytest.mark.parametrize(
    ("path", "text", "subjects"),
    [
        ("a.sh", "true # was: bash tools/gone.sh\n", []),
        ("a.sh", "echo ' #' && bash tools/gone.sh\n", ["tools/gone.sh"]),
        ("Dockerfile", 'COPY tools/a.sh \\\n  "tools/gone.sh" /bin/\n', ["tools/gone.sh"]),
        ("Dockerfile", "COPY --chown=1 --from=build out/a /bin/\nCOPY <<END /a\nCOPY b c\nEND\n", []),
    ],
)
def test_dead_paths(path, text, subjects):
    assert [finding.subject for finding in run(script_paths, {"tools/a.sh": "", path: text})] == subjects


@pytest.mark.parametrize(
    ("name", "text", "is_run"),
    [
        ("ci.yml", "run: pytest -q > log", True),
        ("ci.yml", "run: |\n  pytest \\\n    tests\n", True),
        ("ci.yml", 'run: bash -c "pytest tests" && echo "done"', True),
        ("ci.yml", 'command: ["pytest", "tests"]', True),
        ("ci.yml", "run: pytest 'more tests'", False),
        ("ci.yml", "run: cat pytest.ini", False),
        ("ci.yml", "- name: Set up (with pytest)\n  run: pip install \\\n    pytest", False),
        ("ci.sh", "echo 'step #1' ' #' && pytest tests", True),
    ],
)
def test_what_pytest_collects(name, text, is_run):
    tests = {"tests/test_a.py": ""}
    mirror = tests | {".buildkite/ci.yml": "run: python tests/test_a.py"}
    findings = run(ci_lists, tests | {f".buildkite/{name}": text}, mirror)
    assert [finding.check for finding in findings] == ([] if is_run else ["unregistered-test"])
