from unittest import mock

import pytest

from syncbot.audit.prs.todo import open_todos
from syncbot.fork.repository import Fork
from syncbot.fork.state import ForkState
from tests.ported_fork import ledger, ported, result, sync

RULES = """\
  - {id: ours, kind: own, reason: Ours., scope: /own/}
  - {id: intro, kind: own, reason: Ours., scope: /guide.md, sections: [{heading: Intro}]}
"""
TOOL = "import acme\n\nDEPTH = 1\n"
GUIDE = "# Intro\nHello\n# Use\nRun\n"
BASE = {"lib.py": "SIZE = 1\n", "own/tool.py": TOOL, "vendor/kit.py": "A = 1\nB = 2\n", "guide.md": GUIDE}
SIGNED = ("--reason", "Looked.", "--by", "tester")


@pytest.fixture
def pair(tmp_path):
    upstream, fork = ported(tmp_path, BASE, rules=RULES)
    fork.commit({"vendor/kit.py": None})
    return upstream, fork


@pytest.fixture
def held(pair):
    upstream, fork = pair
    upstream.commit({"own/tool.py": TOOL + "acme.warm_up()\n", "tests/test_tool.py": "assert 1\n"}, "Warm up (#1)")
    sync(fork)
    return pair


def todos(fork):
    return {todo.label: (todo.paths, todo.rules) for todo in open_todos(ForkState(Fork(fork.root)))}


def questions(fork):
    return {item["id"]: item["why"] for item in result(fork, "ledger", "review")["items"] if item["kind"] == "pr"}


def test_a_held_change_outlives_later_syncs_until_it_is_ported(held):
    upstream, fork = held
    upstream.commit({"lib.py": "SIZE = 2\n"}, "Grow (#2)")
    sync(fork)
    assert questions(fork) == {
        "#1": [
            "to port: the rule ours kept out own/tool.py: `+ zenith.warm_up()`",
            "for upstream's diff, run `syncbot ledger diff 1 --todo`",
        ]
    }

    fork.write({"own/tool.py": "import zenith\nzenith.warm_up(\n)\nOURS = 1\n"})
    assert questions(fork) == {}

    fork.write({"own/tool.py": "import zenith\n"})
    assert list(questions(fork)) == ["#1"]


def test_a_decision_dismisses_it_and_a_gap_only_puts_it_off(held):
    _, fork = held
    fork.syncbot("ledger", "add", "gap", "Warming up")
    fork.syncbot("ledger", "decide", "1", "waiting-on-gap", "--gap", "G1", *SIGNED)
    assert todos(fork) == {}

    fork.syncbot("ledger", "decide", "G1", "closed", *SIGNED)
    assert todos(fork) == {"#1": (["own/tool.py"], ["ours"])}

    fork.syncbot("ledger", "decide", "1", "held", *SIGNED)
    assert (todos(fork), questions(fork)) == ({}, {})


def test_the_report_names_an_owned_file_that_keeps_a_pull_request_from_being_whole(pair):
    upstream, fork = pair
    upstream.commit({"own/tool.py": TOOL + "LATE = 1\n", "lib.py": "SIZE = 2\n"}, "Both (#1)")
    sync(fork)

    lacks = fork.syncbot("report", "pr").out.partition("## What the fork lacks")[2]

    assert "`own/tool.py`" in lacks
    assert "`+ LATE = 1`" in lacks


def test_signing_the_rule_dismisses_nothing(held):
    _, fork = held
    fork.syncbot("ledger", "decide", "ours", "accepted", *SIGNED)

    assert list(todos(fork)) == ["#1"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"own/new.py": "NEW = 1\n"}, (["own/new.py"], ["ours"])),
        ({"own/logo.png": b"\0new"}, (["own/logo.png"], ["ours"])),
        ({"own/tool.py": None}, (["own/tool.py"], ["ours"])),
        ({"own/tool.py": "import acme\n"}, (["own/tool.py"], ["ours"])),
        ({"vendor/kit.py": "A = 1\nB = 3\n", "lib.py": "SIZE = 2\n"}, (["vendor/kit.py"], ["vendor"])),
        ({"guide.md": "# Intro\nHello there\n# Use\nRun\n"}, (["guide.md"], ["intro"])),
        ({"guide.md": "# Intro\nHello there\n# Use\nRun twice\n"}, (["guide.md"], ["intro"])),
        ({"guide.md": "# Intro\nHello\n# Use\nRun twice\n"}, None),
        ({"vendor/kit.py": None}, None),
        ({"vendor/kit.py": "A = 1\n"}, None),
        ({"vendor/kit.py": None, "vendor/set.py": "A = 1\nB = 2\n"}, None),
        ({"patches/oldmotor.patch": "+x\n"}, None),
    ],
)
def test_what_is_left_to_port_once_a_sync_has_passed_it(pair, change, expected):
    upstream, fork = pair
    upstream.commit(change, "Change (#1)")
    assert todos(fork) == {}

    sync(fork)
    assert todos(fork).get("#1") == expected


def test_a_section_and_an_excluded_file_can_be_ported_by_hand(pair):
    upstream, fork = pair
    upstream.commit({"guide.md": "# Intro\nHello\nBe welcome\n# Use\nRun\n"}, "Welcome (#1)")
    upstream.commit({"vendor/new.py": "FIRST = 1\nSECOND = 2\n"}, "New (#2)")
    sync(fork)
    assert list(todos(fork)) == ["#1", "#2"]

    fork.commit({"guide.md": "# Intro\nOurs\nBe welcome\n# Use\nRun\n", "extra.py": "FIRST = 1\nSECOND = 2\n"})

    assert todos(fork) == {}
    assert [pr["disposition"] for pr in result(fork, "audit", "prs")["prs"]] == ["ported", "ported"]


def test_a_revert_takes_it_off_once_that_is_merged(held):
    upstream, fork = held
    upstream.commit({"own/tool.py": TOOL}, "Revert (#2)")
    assert list(todos(fork)) == ["#1"]

    sync(fork)
    assert todos(fork) == {}


def test_a_file_that_waits_on_a_gap_is_listed_when_that_closes(held):
    _, fork = held
    gap = {"id": "G1", "capability": "Warming up", "paths": ["/own/tool.py"]}
    ledger(fork, "gaps", gaps=[gap])
    assert todos(fork) == {}

    ledger(fork, "gaps", gaps=[gap | {"status": "closed"}])
    assert list(todos(fork)) == ["#1"]


def test_an_edit_of_another_file_compares_nothing_again(held):
    _, fork = held
    first = todos(fork)
    fork.commit({"lib.py": "SIZE = 9\n", "mine.py": "MINE = 1\n"})

    with mock.patch("syncbot.audit.prs.tally.traces", side_effect=AssertionError):
        assert todos(fork) == first == {"#1": (["own/tool.py"], ["ours"])}


def test_the_diff_is_translated_and_applying_it_ports_the_change(held):
    _, fork = held
    before = fork.state()

    patch = fork.syncbot("ledger", "diff", "#1", "--todo").out

    assert fork.state() == before
    assert "+zenith.warm_up()\n" in patch
    assert result(fork, "ledger", "diff", "1")["paths"] == ["own/tool.py", "tests/test_tool.py"]
    fork.git("apply", stdin=patch.encode())
    assert todos(fork) == {}


def test_the_diff_of_an_unknown_or_finished_pull_request_is_bad_input(held):
    _, fork = held
    fork.syncbot("ledger", "decide", "1", "held", *SIGNED)

    unknown, finished = fork.syncbot("ledger", "diff", "7"), fork.syncbot("ledger", "diff", "1", "--todo")

    assert (unknown.status, finished.status) == (2, 2)
    assert "no pull request or commit `7`" in unknown.err
    assert "#1 is not on the to-do list" in finished.err


def test_versions_and_changelog_entries_are_no_work_to_port(tmp_path):
    rules = """\
  - {id: version, kind: release, reason: Ours., scope: [/lib.py, /README.md], stamps: ['VERSION = "<version>"']}
  - {id: log, kind: release, reason: Ours., scope: /CHANGES.md, changelog: '## <version>'}
"""
    old, new = 'VERSION = "1.0"\n', 'VERSION = "1.1"\n'
    upstream, fork = ported(tmp_path, {"lib.py": old, "README.md": old, "CHANGES.md": "## 1.0\nFirst\n"}, rules=rules)
    release = {"lib.py": new, "README.md": new, "CHANGES.md": "## 1.1\nSecond\n## 1.0\nFirst\n"}
    upstream.commit(release, "Release (#1)")
    upstream.commit({"lib.py": 'VERSION = "1.2"\n', "tests/test_lib.py": "assert 1\n"}, "Test (#2)")
    sync(fork)

    assert (todos(fork), questions(fork)) == ({}, {})
    assert [pr["disposition"] for pr in result(fork, "audit", "prs")["prs"]] == ["held", "ported"]


def test_status_lists_what_is_left_to_port(held):
    _, fork = held

    assert [(each["pr"], each["files"][0]["path"]) for each in result(fork, "status")["todo"]] == [(1, "own/tool.py")]
    assert "#1  Warm up  [ours kept out own/tool.py]" in fork.syncbot("status").out

    fork.syncbot("ledger", "decide", "1", "held", *SIGNED)
    assert "To port" not in fork.syncbot("status").out


def test_a_pull_request_that_was_left_out_is_offered_whole_and_not_as_a_to_do(pair):
    upstream, fork = pair
    upstream.commit({"own/tool.py": TOOL + "acme.warm_up()\n", "lib.py": "SIZE = 2\n"}, "Warm up (#1)")
    fork.syncbot("ledger", "add", "gap", "Warming up")
    fork.syncbot("ledger", "decide", "1", "waiting-on-gap", "--gap", "G1", *SIGNED)
    fork.commit({})
    sync(fork)
    fork.syncbot("ledger", "decide", "G1", "closed", *SIGNED)
    fork.commit({})

    assert todos(fork) == {}
    assert [(pr["merged"], pr["computed"]) for pr in result(fork, "audit", "prs")["prs"]] == [(False, "waiting")]

    assert fork.syncbot("pick", "1").status == 0
    assert todos(fork) == {"#1": (["own/tool.py"], ["ours"])}
