"""The attribute `conflict-marker-size`."""

import pytest

from tests.repos import adopt


def block(size):
    return f"{'<' * size} HEAD\na\n{'=' * size}\nb\n{'>' * size} topic\n"


def marked_files(fork):
    findings = fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"]
    return [finding["path"] for finding in findings if finding["check"] == "conflict-marker"]


@pytest.fixture(params=[1, 3, 20])
def sized(request, tmp_path):
    ours = {"a.txt": "2\n", "b.cfg": "2\n", ".gitattributes": f"*.txt conflict-marker-size={request.param}\n"}
    upstream, fork = adopt(tmp_path, {"a.txt": "1\n", "b.cfg": "1\n"}, ours)
    upstream.commit({"a.txt": "3\n", "b.cfg": "3\n"})
    return fork, request.param


def test_markers_are_written_in_each_files_size(sized):
    fork, size = sized
    fork.syncbot("merge")

    for path, length in ("a.txt", size), ("b.cfg", 7):
        starts = [line.split()[0] for line in fork.read(path).splitlines()]
        assert starts == ["<" * length, "2", "|" * length, "1", "=" * length, "3", ">" * length]
    assert marked_files(fork) == ["a.txt", "b.cfg"]


def test_continue_refuses_markers_of_that_size_only(sized):
    fork, size = sized
    fork.syncbot("merge")
    fork.write({"b.cfg": "3\n"})

    for text in fork.read("a.txt"), block(size), f"2\n{'=' * size}\n3\n":
        fork.write({"a.txt": text})
        assert "still has conflict markers" in fork.syncbot("merge", "--continue").out
    fork.write({"a.txt": block(7)})
    assert fork.syncbot("merge", "--continue").status == 0


def test_the_audit_takes_other_sizes_for_text(sized):
    fork, size = sized
    fork.commit({"real.txt": block(size), "example.txt": block(7), "banner.cfg": block(size)})

    assert marked_files(fork) == ["real.txt"]


def test_what_a_person_dropped_is_listed(sized):
    fork, _ = sized
    fork.syncbot("merge", "--commit")
    fork.write({"a.txt": "2\n", "b.cfg": "3\n"})

    [dropped] = fork.syncbot("merge", "--continue", "--format", "json").json["dropped"]

    assert (dropped["path"], "+ 3" in dropped["lines"]) == ("a.txt", True)


def test_a_conflict_that_a_driver_hid_comes_back_in_that_size_outside_a_sparse_checkout(tmp_path):
    ours = {"d/a.txt": "2\n", ".gitattributes": "*.txt merge=keep conflict-marker-size=12\n"}
    upstream, fork = adopt(tmp_path, {"d/a.txt": "1\n"}, ours)
    upstream.commit({"d/a.txt": "3\n"})
    fork.git("config", "merge.keep.driver", "true")
    fork.git("sparse-checkout", "set", ".syncbot")

    assert fork.syncbot("merge").status == 1
    assert fork.read("d/a.txt").startswith("<" * 12 + " fork (ours)\n2\n")


def test_a_settled_block_leaves_the_others_in_that_size_and_their_place_is_named(tmp_path):
    text = "import os\n%s\n\ndef wait():\n    a = 1\n    b = 2\n    return %d\n"
    ours = {"m.py": text % ("import re\n", 2), ".gitattributes": "*.py conflict-marker-size=12\n"}
    upstream, fork = adopt(tmp_path, {"m.py": text % ("", 1)}, ours)
    upstream.commit({"m.py": text % ("import sys\n", 3)})
    fork.syncbot("merge")
    lines = fork.read("m.py").splitlines()

    assert [line.split()[0] for line in lines if line.startswith("<")] == ["<" * 12]
    place = f"m.py:{lines.index('    return 3') + 1}"
    assert fork.syncbot("explain", place, "--format", "json").json["where"] == "wait"
