"""What `restore` takes by default is the same program; what only looks so stays."""

import pytest

from tests.divergence.forks import forked, listed, restored

FUNCTION = 'def area(side):\n    """{}"""\n    return side * side\n'

# Each case is a path, upstream's text, the fork's text, and the kind of the edit.
PROVED = [
    ("wrapped.py", "total = sum([1, 2])\n", "total = sum(\n    [1, 2],\n)\n", "layout"),
    ("quotes.py", "name = 'a'\n", 'name = "a"\n', "layout"),
    ("apart.py", "x = max(\n    1,\n    2\n)\n", "x = max((\n    1),\n    2,\n)\n", "layout"),
    ("rewrapped.py", "# One two\n# three.\nx = 1\n", "# One\n# two three.\nx = 1\n", "layout"),
    ("dropped.py", "# Start at one.\nx = 1\n", "x = 1\n", "comment"),
    ("respelt.py", "x = 1  # uses json\n", "x = 1  # Uses `JSON`.\n", "comment"),
    ("docstring.py", FUNCTION.format("of a square"), FUNCTION.format("Of a square."), "comment"),
    ("standard.py", "import json\nimport os\nimport re\n", "import os\nimport re\nimport json\n", "order"),
    ("names.py", "from typing import Any, List\n", "from typing import List, Any\n", "order"),
    ("own_names.py", "from quotes import a, b\n", "from quotes import b, a\n", "order"),
    (
        "defs.py",
        "def a():\n    return 1\ndef b():\n    return 2\n",
        "def b():\n    return 2\ndef a():\n    return 1\n",
        "order",
    ),
    ("dotted.py", "import os.path\nimport re\nimport os\n", "import os\nimport os.path\nimport re\n", "order"),
    ("licensed.py", "# Copyright Them\nx = [1,2]\n", "# Copyright Them\nx = [1, 2]\n", "layout"),
    ("continued.sh", "ls -l /tmp\n", "ls \\\n  -l /tmp\n", "layout"),
    ("remark.sh", "# List it.\nls\n", "ls\n", "comment"),
    ("indented.yaml", "a:\n  - 1\n", "a:\n- 1\n", "layout"),
    ("spaced.toml", "a=[1,2]\n", "a = [1, 2]\n", "layout"),
    ("spaced.json", '{"a": 1}\n', '{\n  "a": 1\n}\n', "layout"),
    ("page.md", "One two\nthree.\n", "One\ntwo three.\n", "layout"),
]
UNPROVED = [
    ("third_party.py", "import gevent\nimport socket\n", "import socket\nimport gevent\n", "order"),
    ("shadow/user.py", "import csv\nimport os\n", "import os\nimport csv\n", "order"),
    ("submodules.py", "from torch import a, b\n", "from torch import b, a\n", "order"),
    ("hooks.py", "@hook\ndef a(): ...\n@hook\ndef b(): ...\n", "@hook\ndef b(): ...\n@hook\ndef a(): ...\n", "order"),
    ("usage.py", '"""usage: run"""\nprint(__doc__)\n', '"""Usage: run"""\nprint(__doc__)\n', "comment"),
    ("command.py", "@command\n" + FUNCTION.format("of it"), "@command\n" + FUNCTION.format("Of it"), "comment"),
    ("model.py", 'class A(Model):\n    """a row"""\n', 'class A(Model):\n    """A row"""\n', "comment"),
    ("tool.py", 'def ask():\n    """say"""\nrun([ask])\n', 'def ask():\n    """Say"""\nrun([ask])\n', "comment"),
    ("tested.py", FUNCTION.format(">>> 'a'\n    'a'"), FUNCTION.format(">>> 'a'\n    'A'"), "comment"),
    ("plugin.py", 'def greet():\n    """say"""\n', 'def greet():\n    """Say"""\n', "comment"),
    ("members.py", 'def wave():\n    """say"""\n', 'def wave():\n    """Say"""\n', "comment"),
    ("inspected.py", "x = [1,2]\n", "x = [1, 2]\n", "layout"),
    ("opened.py", "x = [1,2]\n", "x = [1, 2]\n", "layout"),
    ("tests/fixtures/input.py", "x = [1,2]\n", "x = [1, 2]\n", "layout"),
    ("help.sh", '# Run it.\nhead -1 "$0"\n', 'head -1 "$0"\n', "comment"),
    ("flags.sh", "A=(\n  --a 1\n  --b\n  --a 2\n)\n", "A=(\n  --b\n  --a 2\n  --a 1\n)\n", "order"),
    ("Makefile", "all:\n\ttrue\n", "all:\n    true\n", "layout"),
    ("template.yaml", "a:  {{ b }}\n", "a: {{ b }}\n", "layout"),
    ("old.py", "print  'a'\n", "print 'a'\n", "layout"),
]
OWN = [
    ("package.yaml", "# @package _global_\na: 1\n", "a: 1\n"),
    ("noqa.py", "import os\n", "import os  # noqa: F401\n"),
    ("typed.py", "x = f()  # type: ignore\n", "x = f()\n"),
    ("covered.py", "f()  # pragma: no cover\n", "f()\n"),
    ("unknown_tool.py", "f()  # mytool: off\n", "f()\n"),
    ("moved_noqa.py", "f(a, b)  # noqa\n", "f(\n    a, b\n)  # noqa\n"),
    ("shebang.py", "#!/usr/bin/python\nx = 1\n", "x = 1\n"),
    ("late_shebang.sh", "\n#!/bin/bash\nls\n", "#!/bin/bash\nls\n"),
    ("coding.py", "# coding: latin-1\nx = 1\n", "x = 1\n"),
    ("notice.py", "x = 1\n", "# Copyright 2026 Us\nx = 1\n"),
    ("unformatted.py", "# fmt: off\nx = [1,2]\n# fmt: on\n", "# fmt: off\nx = [1,  2]\n# fmt: on\n"),
    (
        "script.py",
        '# /// script\n# dependencies = [\n#   "a",\n# ]\n# ///\n',
        "# /// script\n# dependencies = [\n# ]\n# ///\n",
    ),
    ("job.sh", "#SBATCH --nodes 2\nls\n", "ls\n"),
    ("Dockerfile", "# syntax=docker/dockerfile:1\nFROM a\n", "FROM a\n"),
    ("indent.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"),
    ("string.py", 'x = """a\n b"""\n', 'x = """a\nb"""\n'),
    ("hash.py", 'x = """\n# a\n"""\n', 'x = """\n"""\n'),
    ("tuple.py", "x = (1)\n", "x = (1,)\n"),
    ("shown.py", 'f"{x=}"\n', 'f"{x = }"\n'),
    ("statements.py", "a()\nb()\nc()\n", "b()\nc()\na()\n"),
    ("one_name.py", "from os import open\nfrom io import open\n", "from io import open\nfrom os import open\n"),
    ("default.py", "def a(): ...\ndef b(x=a): ...\n", "def b(x=a): ...\ndef a(): ...\n"),
    ("heredoc.sh", "cat <<E\n a\nE\n", "cat <<E\na\nE\n"),
    ("heredoc_hash.sh", "cat <<E\n# a\nE\n", "cat <<E\nE\n"),
    ("quoted.sh", "echo 'a  b'\n", "echo 'a b'\n"),
    ("cut.sh", "ls \\\n  -l\n", "ls \\\n\n  -l\n"),
    ("cut_by_remark.sh", "ls \\\n  # all\n  -l\n", "ls \\\n  -l\n"),
    ("assigned.sh", "A=b c\n", "A= b c\n"),
    ("descriptor.sh", "ls 10>x\n", "ls 10 >x\n"),
    ("pattern.sh", "[[ $a =~ (b  c) ]]\n", "[[ $a =~ (b c) ]]\n"),
    ("key.sh", "a[b  c]=1\n", "a[b c]=1\n"),
    ("front.md", "---\nabout: |\n  a\n  b\n---\n", "---\nabout: |\n  a b\n---\n"),
    ("nested.yaml", "a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n"),
    ("number.yaml", "a: 1\n", "a: '1'\n"),
    ("block.yaml", "a: |\n  # b\n  c\n", "a: |\n  c\n"),
    ("keys.json", '{"a": 1, "b": 2}\n', '{"b": 2, "a": 1}\n'),
    ("break.md", "a  \nb\n", "a\nb\n"),
    ("fence.md", "```\na\n\nb\n```\n", "```\na\nb\n```\n"),
    ("box.md", "!!! note\n    Text.\n", "!!! note Text.\n"),
]
AROUND = {
    "shadow/csv.py": "print('mine')\n",
    "checks.py": "import inspect, inspected\nassert ',2' not in inspect.getsource(inspected)\n",
    "loader.py": "load('plugin.greet')\n",
    "manual.py": "import members\nprint([each.__doc__ for each in vars(members).values()])\n",
    "version.py": "text = open('opened.py').read()\n",
}


@pytest.fixture
def fork(tmp_path):
    cases = [*PROVED, *UNPROVED, *OWN]
    return forked(tmp_path, AROUND | {case[0]: case[1] for case in cases}, {case[0]: case[2] for case in cases})[1]


def test_each_edit_has_its_kind_and_only_some_have_a_proof(fork):
    found = {}
    for edit in listed(fork):
        found.setdefault(edit["path"], set()).add(
            (edit["kind"], tuple(edit["needs"] or ()) or None, bool(edit["proof"]))
        )

    expected = {path: {(kind, None, True)} for path, *_, kind in PROVED}
    expected |= {path: {(kind, ("unproved",), False)} for path, *_, kind in UNPROVED}
    assert found == expected | {path: {("own", None, False)} for path, *_ in OWN}


def test_by_default_only_what_is_proved_is_taken_back(fork):
    result = restored(fork)

    assert {path: fork.read(path) for path, *_ in PROVED} == {path: text for path, text, *_ in PROVED}
    assert [path for path, _, text, *_ in (*UNPROVED, *OWN) if fork.read(path) != text] == []
    assert all(edit["proof"] for edit in result["restored"])
    assert {each["edit"]["path"] for each in result["left"] if each["edit"]["remark"]} == {case[0] for case in UNPROVED}


def test_no_option_takes_back_the_forks_own_work(fork):
    restored(fork, *(f"--also={name}" for name in ("own-comment", "unproved", "stale", "rule")))

    assert [path for path, _, text in OWN if fork.read(path) != text] == []
    assert fork.read("third_party.py") == "import gevent\nimport socket\n"


def test_among_many_edits_of_layout_the_one_that_only_looks_so_stays(tmp_path):
    def module(comma):
        calls = [f"f{number}(1{comma}2)\npass\n" for number in range(300)]
        calls[123] = f"f('1{comma}2')\npass\n"
        return "".join(calls)

    _, fork = forked(tmp_path, {"a.py": module(",")}, {"a.py": module(", ")})

    assert len(restored(fork)["restored"]) == 299
    assert fork.read("a.py") == module(",").replace("'1,2'", "'1, 2'")
