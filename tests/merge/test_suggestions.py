"""A suggestion is offered only if its file then parses and passes the fast checks."""

import os

import pytest

from tests.repos import adopt

CALL = "def send(a, b, c=0, d=0):\n    return a, b, c, d\n\n\n"
SCRIPT = "serve --env '{\n  \"a\": 1%s\n}'\n"
FILES = {
    "lines.py": ("A = 1\nB = A\n", "A = 2\nB = A\n", "A = 1\nB = -A\n"),
    "words.py": (CALL + "send(1, 2)\n", CALL + "send(3, 2)\n", CALL + "send(1, 4)\n"),
    "deletion.py": ("print(0)\nprint(1)\nprint(2)\n", "print(0)\nprint(2)\n", "print(0)\nprint(1)\n"),
    "indentation.py": ("if id:\n    print(1)\n", "if id:\n    print(1)\nelse:\n    print(2)\n", "print(1)\n"),
    "dedented.py": ("if id:\n    print(1)\n", "if id:\n    print(1)\n    print(2)\n", "print(1)\n"),
    "keyword.py": (CALL + "send(1, 2, d=1)\n", CALL + "send(1, 2, c=1, d=1)\n", CALL + "send(1, 2, d=1, c=2)\n"),
    "renamed.py": ("old = 1\nprint(1)\n", "new = 1\nprint(1)\n", "old = 1\nprint(old)\n"),
    "branch.sh": ("if a; then\n  b\nfi\n", "if a; then\n  b\nelse\n  c\nfi\n", "if a; then\n  b\nelse\n  d\nfi\n"),
    "comma.sh": (SCRIPT % ',\n  "z": 2', SCRIPT % ",", SCRIPT % ',\n  "b": 3,\n  "z": 2'),
    "comma.json": ("[\n1,\n2\n]\n", "[\n0,\n1,\n2\n]\n", "[\n3,\n1,\n2\n]\n"),
    "rewritten.txt": ("use the old pool\n", "set a flag pool\n", "use the old queue\n"),
    "two.py": tuple(
        f"{first}\n\n\n# Then.\n\n\n{second}\n"
        for first, second in (
            ("A = 1\nB = A", "old = 1\nprint(1)"),
            ("A = 2\nB = A", "new = 1\nprint(1)"),
            ("A = 1\nB = -A", "old = 1\nprint(old)"),
        )
    ),
}


@pytest.mark.parametrize("state", ["--dry-run", "--commit"])
def test_only_what_passes_is_offered(state, tmp_path):
    base, ours, theirs = ({path: sides[index] for path, sides in FILES.items()} for index in range(3))
    upstream, fork = adopt(tmp_path, base, ours)
    upstream.commit(theirs)

    files = fork.syncbot("merge", state, "--format", "json").json["files"]

    assert {file["path"]: [each["suggestion"] for each in file["conflicts"]] for file in files} == {
        "lines.py": ["A = 2\nB = -A\n"],
        "words.py": ["send(3, 4)\n"],
        "deletion.py": [""],
        "comma.json": ["0,\n3,\n"],
        "two.py": ["A = 2\nB = -A\n", None],
        **{
            path: [None]
            for path in ("indentation.py", "dedented.py", "keyword.py", "renamed.py", "branch.sh", "comma.sh")
        },
        "rewritten.txt": [None],
    }


def test_one_that_breaks_a_caller_in_another_file_is_not_offered(tmp_path):
    text = "def send(\n    %s,\n    %s,\n):\n    pass\n"
    caller = {"use.py": "from lib import send\n\nsend(size=1)\n"}
    upstream, fork = adopt(tmp_path, {"lib.py": text % ("size=0", "seed=0")}, {"lib.py": text % ("size=0", "seed=1")})
    fork.commit(caller)
    upstream.commit({"lib.py": text % ("count=0", "seed=0")})

    (file,) = fork.syncbot("merge", "--format", "json").json["files"]

    assert [each["suggestion"] for each in file["conflicts"]] == [None]


@pytest.mark.parametrize("cores", [{0}, {0, 1, 2}])
def test_a_conflict_that_the_checks_bring_back_is_explained_like_the_others(cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: cores)
    use, lib = "import os\n%s\n\nprint(os)\n", "def kept():\n    pass\n"
    base = {"use.py": use % "", "lib.py": lib + "\n\ndef gone():\n    pass\n", "lines.py": FILES["lines.py"][0]}
    ours = {"use.py": use % "from lib import kept\n", "lib.py": lib, "lines.py": FILES["lines.py"][1]}
    upstream, fork = adopt(tmp_path, base, ours)
    upstream.commit({"use.py": use % "from lib import gone\n", "lines.py": FILES["lines.py"][2]}, "Use it (#7)")

    report = fork.syncbot("merge", "--dry-run", "--format", "json").json

    assert [(each["path"], "failed a check" in each["reason"]) for each in report["notices"]] == [("use.py", True)]
    described = {
        file["path"]: [(each["upstream_commits"], each["suggestion"]) for each in file["conflicts"]]
        for file in report["files"]
    }
    assert described == {"lines.py": [(["#7"], "A = 2\nB = -A\n")], "use.py": [(["#7"], None)]}
