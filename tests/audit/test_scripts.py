import pytest

from syncbot.audit.checks import scripts
from tests.audit.helpers import brief, run


@pytest.mark.parametrize(
    ("path", "text", "line", "subject"),
    [
        ("a.sh", "train \\\n  --a 1\n  --b 2\n", 2, "--b"),
        ("a.sh", "train \\\n  --a $(( 1 + 2 ))\n  ${ARGS[@]} \\\n  --b\n", 2, "${ARGS[@]}"),
        ("a.sh", "train \\\n  --a 1\n  --b $(nproc)\n", 2, "--b"),
        ("a.sh", "train \\\n  # why\n  --b 2\n", 2, "--b"),
        ("a.sh", "train \\ \n  b\n", 1, "train \\"),
        ("a.md", "Run:\n```bash\ntrain \\\n  --a 1\n  --b 2\n```\n", 4, "--b"),
        ("Dockerfile", "RUN pip install a\n  --no-deps\n", 1, "--no-deps"),
    ],
)
def test_reports_a_lost_continuation(path, text, line, subject):
    assert brief(run(scripts, {path: text})) == [("lost-continuation", path, line, subject)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "ARGS=(\n  --a $(seq 1 2)\n  # )\n  --b 2\n)\n"),
        ("a.sh", "case $1 in\n  --a) x=1;;\n  -b|--bee)\n    x=2;;\nesac\n"),
        ("a.sh", 'X="--a 1\n  --b 2"\ncat <<EOF\nusage\n  --a  sets a\nEOF\n'),
        ("a.sh", "train \\\n  --a 1 \\\n  --b 2\n"),
        ("a.md", "```bash\n--a 1\n--b 2\n```\n"),
        ("Dockerfile", "RUN pip install a \\\n  # why\n  --no-deps\n"),
    ],
)
def test_keeps_quiet_on_options_that_need_no_backslash(path, text):
    assert run(scripts, {path: text}) == []


@pytest.mark.parametrize(("data", "line"), [(b"\n#!/bin/bash\n", 2), (b"\xef\xbb\xbf#!/bin/bash\n", 1)])
def test_reports_a_shebang_that_is_not_first(data, line):
    assert brief(run(scripts, {"a.sh": data})) == [("misplaced-shebang", "a.sh", line, "#!/bin/bash")]


def test_a_shebang_that_a_script_writes_out_is_in_place():
    assert run(scripts, {"a.sh": "#!/bin/bash\ncat > b.sh <<EOF\n#!/bin/bash\nEOF\n"}) == []


def test_reports_an_unquoted_version_bound_with_its_fix():
    [finding] = run(scripts, {"Dockerfile": "RUN pip install a \\\n  pkg[extra]>=0.3 b\n"})
    assert (finding.check, finding.line, finding.replacement) == ("unquoted-version-bound", 2, '"pkg[extra]>=0.3"')


def test_keeps_quiet_on_quoted_bounds_and_redirections():
    assert run(scripts, {"a.sh": "pip install 'a>=1' \"b<2\" c==3 2>&1 >log\necho a>1\n"}) == []
