"""A rename moves a name with all its uses or none, and follows what the fork has already swapped."""

import itertools

import pytest

from tests.merge.test_rule_changes import RULES, rules
from tests.repos import adopt

RENAME = ("--rename", "heron=egret")
NEW_RULE = rules("kind: name, from: spool, to: tray")
FILLER = "echo 1\necho 2\n"


def merged(fork):
    """The details or reasons of the notices of a merge that has no conflict, by path."""
    report = fork.syncbot("merge", "--format", "json").json
    assert "conflict" not in [file["status"] for file in report["files"]]
    return {notice["path"]: notice["detail"] or notice["reason"] for notice in report["notices"]}


def synced(tmp_path, base, ours, *options):
    upstream, fork = adopt(tmp_path, base, ours, *options)
    upstream.commit({"first.txt": "1\n"})
    assert fork.syncbot("merge", "--commit").status == 0
    return upstream, fork


@pytest.mark.parametrize(
    ("path", "base", "own"),
    [
        ("a.sh", f"SPOOL_DIR=/var\n{FILLER}", 'du "$SPOOL_DIR"\r\n'),
        ("a.sh", f"spool=/var\n{FILLER}", "du ${spool}\n"),
        ("a.py", "jobs = {'spool_size': 1}\nx = 1\ny = 2\n", "print(jobs['spool_size'])\n"),
        ("a.sh", f"serve --spool-size 1\n{FILLER}", "serve --spool-size 2\n"),
        ("a.py", "parser.add_argument('--spool-size')\nx = 1\ny = 2\n", "print(args.spool_size)\n"),
        ("a.py", "print(args.spool_size)\nx = 1\ny = 2\n", "parser.add_argument('--spool-size')\n"),
        ("Makefile", "SPOOL = a\nX = 1\nY = 2\n", "Z = $(SPOOL)\n"),
    ],
)
def test_a_new_name_rule_takes_the_forks_own_uses_along(tmp_path, path, base, own):
    comment = "# our spool\n"
    _, fork = synced(tmp_path, {path: base}, {path: base + own + comment})
    fork.commit({RULES: NEW_RULE})

    assert "in the fork's own lines" in merged(fork)[path]
    assert fork.read(path) == (base + own).replace("spool", "tray").replace("SPOOL", "TRAY") + comment


def test_a_word_of_upstreams_comment_is_not_the_forks_variable(tmp_path):
    base = "# the spool\nx = 1\ny = 2\n"
    _, fork = synced(tmp_path, {"a.py": base}, {"a.py": base + "spool = 3\n"})
    fork.commit({RULES: NEW_RULE})

    merged(fork)
    assert fork.read("a.py") == "# the tray\nx = 1\ny = 2\nspool = 3\n"


def test_a_new_name_rule_leaves_a_file_in_which_the_fork_has_the_new_name(tmp_path):
    base = f"SPOOL_DIR=/var\n{FILLER}"
    ours = base + "TRAY_DIR=/srv\ncp $SPOOL_DIR $TRAY_DIR\n"
    _, fork = synced(tmp_path, {"a.sh": base}, {"a.sh": ours})
    fork.commit({RULES: NEW_RULE})

    assert "already has `TRAY_DIR`" in merged(fork)["a.sh"]
    assert fork.read("a.sh") == ours


def test_a_use_that_another_kind_of_rule_leaves_behind_is_listed(tmp_path):
    base = f"SPOOL_DIR=/var\n{FILLER}"
    _, fork = synced(tmp_path, {"a.sh": base}, {"a.sh": base + "du $SPOOL_DIR\n"})
    fork.commit({RULES: rules("kind: text, pattern: SPOOL_DIR, to: WORK")})

    assert merged(fork)["a.sh"] == "the fork's own line 4 still uses `SPOOL_DIR`"


def test_a_new_name_rule_moves_no_file_onto_one_of_the_forks(tmp_path):
    ours = {"spool.txt": "theirs\n", "tray.txt": "ours\n"}
    _, fork = synced(tmp_path, {"spool.txt": "theirs\n"}, ours)
    fork.commit({RULES: NEW_RULE})

    assert "the fork has both files" in merged(fork)["tray.txt"]
    assert {path: fork.read(path) for path in ours} == ours


def test_a_name_that_upstream_takes_later_is_listed(tmp_path):
    base = f"HERON_DIR=a\n{FILLER}"
    upstream, fork = adopt(tmp_path, {"a.sh": base}, {"a.sh": base.replace("HERON", "EGRET")}, *RENAME)
    upstream.commit({"a.sh": base + "EGRET_DIR=b\n"})

    assert "`HERON_DIR` keeps its name" in merged(fork)["a.sh"]
    assert fork.read("a.sh") == base + "EGRET_DIR=b\n"


HEADER = "# Copyright 2021 Heron GmbH\nA=1\n# https://heron.example/a\npip install mock-heron==1.0\n"


def swapped(text):
    return text.replace("heron", "egret").replace("Heron", "Egret")


@pytest.mark.parametrize("start", [adopt, synced])
@pytest.mark.parametrize(
    ("old", "new"), [("A=1", "A=2"), ("2021", "2021-2022"), ("1.0", "1.1\npip install mock-heron")]
)
def test_what_the_fork_has_swapped_stays_swapped(tmp_path, start, old, new):
    upstream, fork = start(tmp_path, {"a.sh": HEADER}, {"a.sh": swapped(HEADER)}, *RENAME)
    upstream.commit({"a.sh": HEADER.replace(old, new), "b.sh": HEADER})

    merged(fork)
    assert (fork.read("a.sh"), fork.read("b.sh")) == (swapped(HEADER.replace(old, new)), HEADER)


def test_a_notice_that_upstream_rewrites_gets_its_name_back_and_is_listed(tmp_path):
    upstream, fork = synced(tmp_path, {"a.sh": HEADER}, {"a.sh": swapped(HEADER)}, *RENAME)
    upstream.commit({"a.sh": HEADER.replace("GmbH", "AG")})

    assert "upstream's name again" in merged(fork)["a.sh"]
    assert fork.read("a.sh") == swapped(HEADER).replace("Egret GmbH", "Heron AG")


def test_a_swapped_notice_is_a_note_and_no_difference(tmp_path):
    _, fork = adopt(tmp_path, {"a.sh": HEADER}, {"a.sh": swapped(HEADER)}, *RENAME)
    report = fork.syncbot("audit", "whole-tree", "--format", "json").json
    assert [(each["check"], each["severity"], each["line"]) for each in report["findings"]] == [
        ("translated-provenance", "note", 1)
    ]


@pytest.mark.parametrize("order", list(itertools.permutations(["Heron=EgRet", "heron=egret", "HERON=EG"]))[::2])
def test_the_order_of_renames_does_not_matter(tmp_path, order):
    upstream, fork = adopt(tmp_path, {"a.txt": "a\n"}, {"a.txt": "a\n"}, *(f"--rename={each}" for each in order))
    upstream.commit({"a.py": "heron = HeronError = HERON_HOME = 1\n"})

    merged(fork)
    assert fork.read("a.py") == "egret = EgRetError = EG_HOME = 1\n"


def test_two_new_names_for_one_are_refused(tmp_path):
    with pytest.raises(AssertionError, match="makes heron both egret and crane"):
        adopt(tmp_path, {"a.txt": "a\n"}, {"a.txt": "a\n"}, *RENAME, "--rename", "heron=crane")
