"""Accepting one finding hides no later one."""

import re

import pytest

from syncbot.audit.checks import AUDIT_FINDINGS
from syncbot.audit.occurrences import ABOUT_A_WHOLE_FILE, ONCE_A_FILE
from syncbot.ledgers.divergences import Divergences

IMPORT = "    from elm.engine import Gone\n"
GUARDED = f"try:\n{IMPORT}except ImportError:\n    pass\n"
DELETED = "def f(size):\n    del size\n    print(size)\n"
READ = "def f(args):\n    return args.depth\n"


def accept(fork, *arguments):
    assert "Accepted 0" not in fork.syncbot("audit", "accept", *arguments, "--reason", "Meant.").out


def open_lines(fork):
    return [each["line"] for each in fork.audit()["findings"] if each["severity"] != "note"]


@pytest.mark.parametrize(
    ("path", "accepted", "later"),
    [
        ("a.py", "print(depth)\n", "print(depth)\nprint(depth + 1)\n"),
        ("a.py", "print(depth)\n", "print(depth)\nprint(depth)\n"),
        ("a.py", READ, READ + READ.replace("f(", "g(")),
        ("a.py", "import elm\nelm.gone()\n", "import elm\nelm.gone()\nelm.gone(1)\n"),
        ("a.py", DELETED, f"{DELETED}    return size\n"),
        ("a.sh", "python elm/gone.py\n", "python elm/gone.py\npython elm/gone.py --again\n"),
        ("a.sh", "python -m elm.gone\n", "python -m elm.gone\npython -m elm.gone\n"),
        ("a.py", "def f(:\n", "def f(:\nclass\n"),
        ("a.py", f"def f():\n{IMPORT}", f"def f():\n    pass\n\n\ndef g():\n{IMPORT}"),
        ("a.py", GUARDED, GUARDED.replace("ImportError", "KeyError")),
    ],
    ids=[
        "use",
        "equal use",
        "attribute",
        "member",
        "deleted",
        "path",
        "module",
        "second syntax error",
        "other function",
        "now an error",
    ],
)
def test_what_came_after_the_acceptance_is_reported(elm, path, accepted, later):
    elm.write({path: accepted})
    before = elm.findings()
    accept(elm, path)
    assert elm.findings() == []
    elm.write({path: later})
    assert elm.findings() == before
    accept(elm, path)
    assert elm.findings() == []


def test_a_new_use_is_named_and_other_edits_change_nothing(elm):
    elm.write({"a.py": "def f():\n    print(depth)\n    return depth\n"})
    accept(elm, "a.py")
    edited = "import os\n\n\ndef f():\n    os.sync()  # no depth\n    print(depth)\n"
    elm.write({"a.py": edited.replace("\n", "\r\n")})
    assert elm.findings() == []
    elm.write({"a.py": f"{edited}    return -depth\n"})
    assert "a.py:6: `depth` is not defined; line 7 is not accepted yet" in elm.syncbot("audit", "whole-tree").out


def test_of_equal_findings_the_one_named_is_accepted(elm):
    elm.write({"a.sh": "date\npkill turbo\nsleep 1\npkill turbo\nexit\n"})
    accept(elm, "a.sh:4")
    assert open_lines(elm) == [2]
    elm.write({"a.sh": f"pkill turbo\n{elm.read('a.sh')}"})
    assert open_lines(elm) == [1, 3]


def test_a_new_finding_does_not_take_the_share_of_a_mended_one(elm):
    elm.write({"a.sh": "date\npkill turbo\nsleep 1\npkill turbo\nsync\nwait\nexit\n"})
    accept(elm, "a.sh")
    elm.write({"a.sh": "date\nsleep 1\npkill turbo\nsync\nwait\npkill turbo\nexit\n"})
    assert open_lines(elm) == [6]


def test_prune_takes_back_the_share_of_a_finding_that_is_gone(elm):
    elm.write({"a.sh": "pkill turbo\npkill turbo\n"})
    accept(elm, "a.sh")
    elm.write({"a.sh": "pkill turbo\n"})
    assert [each["check"] for each in elm.audit("a.sh")["findings"]] == ["unused-acceptance"]
    elm.syncbot("audit", "prune")
    assert elm.audit("a.sh")["findings"] == []
    elm.write({"a.sh": "pkill turbo\npkill turbo\n"})
    assert open_lines(elm) == [2]


def test_more_lines_that_upstream_deleted_come_up(elm):
    old = ["OLD_LIMIT = max(1, 2)\n", "OLD_FLOOR = min(3, 4)\n"]
    elm.upstream.commit({"limits.py": "KEPT = 1\n" + "".join(old)})
    elm.skip_to(elm.upstream.commit({"limits.py": "KEPT = 1\n"}))
    elm.write({"limits.py": f"KEPT = 1\n{old[0]}"})
    accept(elm, "limits.py")
    elm.write({"limits.py": "KEPT = 1\n" + "".join(old)})
    assert elm.findings() == [("kept-deleted-lines", "limits.py", old[0].strip())]


def test_a_divergence_covers_only_the_mode_that_it_was_accepted_with(elm):
    elm.write({"run.sh": "true\n"})
    elm.syncbot("audit", "accept-divergence", "run.sh", "--reason", "Ours.")
    (elm.upstream.root / "run.sh").chmod(0o755)
    elm.skip_to(elm.upstream.commit())
    assert elm.findings() == [("lost-executable-bit", "run.sh", "run.sh")]
    elm.syncbot("audit", "accept-divergence", "run.sh", "--reason", "Ours, and never run.")
    assert elm.findings() == []


def test_an_entry_with_only_a_line_and_a_count_still_holds(elm):
    elm.write({"a.py": f"{GUARDED}print(depth)\nprint(depth)\n"})
    accept(elm, "a.py")
    elm.write({Divergences.FILE: re.sub(r" +(severity|occurrences|neighbours):.*\n", "", elm.read(Divergences.FILE))})
    assert elm.audit("a.py")["findings"] == []


def test_the_tables_name_real_checks():
    assert AUDIT_FINDINGS.keys() >= ONCE_A_FILE | ABOUT_A_WHOLE_FILE
