"""Findings that one decision settles are one group."""

from syncbot.audit import causes
from syncbot.audit.checks import AUDIT_FINDINGS
from tests.audit.test_printed_findings import SETTINGS, fork_with
from tests.ported_fork import result

CALL = "from elm.engine import TURBOEngine\n\nTURBOEngine().load(path=1, {}=2)\n"


def test_what_the_fork_lacks_of_one_pull_request_is_one_group_and_one_decision(elm):
    engine = elm.upstream.read("oak/engine.py")
    elm.upstream.commit({"oak/engine.py": f"{engine}\n\nRETRIES = 3\n", "retry.sh": "retry\n"}, "Retry (#4)")
    later = elm.upstream.commit({"other.sh": "other\n"}, "Another")
    elm.skip_to(later)

    assert elm.audit()["causes"] == {"pr:4": 2, f"commit:{later[:9]}": 1}
    text = elm.syncbot("audit", "whole-tree").out
    assert text.startswith("warning: cause pr:4 (2)\n  elm/engine.py:")
    assert "(upstream #4: Retry) [omitted-file]\n\nwarning: omitted-file (1)" in text
    assert "The 3 errors and warnings have 2 causes." in text

    elm.syncbot("audit", "accept", "--cause", "pr:4", "--reason", "We never retry.")

    assert elm.findings() == [("omitted-file", "other.sh", "other.sh")]


def test_a_later_member_of_an_accepted_group_comes_up(elm):
    elm.write({"a.sh": "pkill turbo\n", "b.sh": "pkill turbo\n"})
    assert "cause 'bad-idiom:pkill turbo' (2)" in elm.syncbot("audit", "whole-tree").out
    elm.syncbot("audit", "accept", "--cause", "bad-idiom:pkill turbo", "--reason", "Stubs.")
    assert elm.findings() == []

    elm.write({"a.sh": "pkill turbo\ndate\npkill turbo\n", "c.sh": "pkill turbo\n"})

    assert [(each["path"], each["line"]) for each in elm.audit("a.sh", "c.sh")["findings"]] == [
        ("a.sh", 3),
        ("c.sh", 1),
    ]


def test_the_cause_is_the_thing_to_mend(elm):
    elm.write({"a.py": CALL.format("size"), "b.py": CALL.format("mode")})
    elm.write({"a.md": "[a](elm/gone.py)\n", "docs/b.md": "[b](../elm/gone.py)\n", "c.sh": "python elm/gone.py\n"})

    assert elm.audit()["causes"] == {"dead-path:elm/gone.py": 3, "wrong-arguments:elm/engine.py:TURBOEngine.load": 2}


def test_things_that_only_look_alike_stay_apart(elm):
    elm.write({"a.py": "print(depth)\n", "b.py": "print(depth)\n", "run.sh": None, "train.py": None})
    elm.write({"a/a.md": "[a](x.png)\n", "b/b.md": "[b](x.png)\n"})

    assert list(elm.audit()["causes"].values()) == [1] * 6


def test_each_spelling_of_an_engines_option_has_one_cause(tmp_path):
    files = {
        "flag": ("flag.sh", None, "train --motor-pool-size 4\n"),
        "field": ("groups.yaml", None, "role: a\noverrides:\n  pool_size: 1\n"),
        "attribute": ("read.py", None, "def f(args):\n    return args.motor_pool_size\n"),
    }
    _, fork = fork_with(files, tmp_path, SETTINGS)

    assert result(fork, "audit", "whole-tree")["causes"]["engine-option:pool_size"] == 3


def test_the_tables_name_real_checks():
    assert AUDIT_FINDINGS.keys() >= causes.ABOUT_ENGINE_OPTIONS | causes.ABOUT_ONE_FILE | causes.NAMING_AN_OWNER
