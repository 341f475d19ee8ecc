"""A merge that is redone asks nothing twice, and never reuses an answer to another question."""

import pytest

from tests.repos import Executable, adopt

MIDDLE = "".join(f"line {number}\n" for number in range(6))


@pytest.fixture
def answered(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": f"old 1\n{MIDDLE}"}, {"a.txt": f"ours\n{MIDDLE}"})
    upstream.commit({"a.txt": f"old 2\n{MIDDLE}old tail\n"})
    fork.syncbot("merge")
    fork.write({"a.txt": f"ours 2\n{MIDDLE}old tail\n"})
    return upstream, fork


def redo(fork, *options):
    return fork.syncbot("merge", "--format", "json", *options).statuses["a.txt"], fork.read("a.txt")


def test_after_a_rebase(answered):
    _, fork = answered
    start = fork.head
    fork.syncbot("merge", "--continue")
    fork.git("reset", "--hard", start)
    changed = MIDDLE.replace("line 3", "line three")
    fork.commit({"a.txt": f"ours\n{changed}"})

    assert redo(fork) == ("resolved", f"ours 2\n{changed}old tail\n")


def test_after_an_abort_and_a_rule_change(answered):
    _, fork = answered
    fork.syncbot("merge", "--abort")
    fork.commit(
        {".syncbot/rules/local.yaml": "version: 1\nrules: [{id: r, kind: name, reason: r, from: old, to: new}]\n"}
    )

    assert redo(fork) == ("resolved", f"ours 2\n{MIDDLE}new tail\n")


@pytest.mark.parametrize("side", [0, 1])
def test_not_when_a_side_changed_those_lines_again(answered, side):
    answered[1].syncbot("merge", "--abort")
    answered[side].commit({"a.txt": f"something else\n{MIDDLE}"})

    assert redo(answered[1])[0] == "conflict"


def test_not_when_upstream_has_changed_the_mode_since(answered):
    upstream, fork = answered
    fork.syncbot("merge", "--abort")
    upstream.commit({"a.txt": Executable(upstream.read("a.txt"))})

    assert redo(fork)[0] == "conflict"


def test_not_when_switched_off(answered):
    _, fork = answered
    fork.syncbot("merge", "--abort")

    assert redo(fork, "--without", "remembered")[0] == "conflict"


def test_a_removal_is_remembered_too(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": "a\n", "b": "b"}, {"a.txt": "ours\n", "b": "b"})
    upstream.commit({"a.txt": None})
    fork.syncbot("merge")
    fork.git("rm", "--quiet", "a.txt")
    fork.syncbot("merge", "--abort")

    assert fork.syncbot("merge").status == 0
    assert "a.txt" not in fork.files()


def test_not_when_the_two_sides_have_a_new_conflict_elsewhere(answered):
    upstream, fork = answered
    fork.syncbot("merge", "--abort")
    fork.commit({"a.txt": "ours\n" + MIDDLE.replace("line 2", "the fork's 2")})
    upstream.commit({"a.txt": "old 2\n" + MIDDLE.replace("line 3", "upstream's 3") + "old tail\n"})

    assert redo(fork)[0] == "conflict"


def test_an_answer_is_kept_when_a_check_finds_a_fault_in_its_file(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.py": "A = 1\n"}, {"a.py": "A = 2\n"})
    upstream.commit({"a.py": "A = 3\n"})
    fork.syncbot("merge")
    fork.write({"a.py": "A = missing\n"})
    fork.syncbot("merge", "--abort")

    run = fork.syncbot("merge", "--format", "json")

    assert (run.status, run.statuses, fork.read("a.py")) == (1, {"a.py": "resolved"}, "A = missing\n")
