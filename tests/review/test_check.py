import pytest

from syncbot.review.kinds import KINDS
from tests.ported_fork import ci_list, found, ledger, ported, result, sync

BASE = {"acme/core.py": "X = 1\n", "tests/test_a.py": "A = 1\n", "vendor/tool.py": "import oldmotor\n"}
GAP = {"id": "G1", "capability": "Replay"}
CHECK = ("ledger", "check")


@pytest.fixture
def pair(tmp_path):
    return ported(tmp_path, BASE | ci_list(unit=["test_a.py"]))


def test_a_fork_without_ledgers_is_in_order(pair):
    run = pair[1].syncbot(*CHECK)

    assert (run.status, run.out) == (0, "Ledgers: 0 errors, 0 warnings.\n")


def test_a_dangling_reference_has_its_line_and_a_suggestion(pair):
    _, fork = pair
    ledger(fork, "gaps", gaps=[{"id": "replay", "capability": "Replay"}])
    text = "version: 1\napprovals:\n  - id: A01\n    place: zenith\n    proposal: Tidy\n    gap: repley\n"
    fork.commit({".syncbot/ledgers/approvals.yaml": text})

    run = fork.syncbot(*CHECK)

    assert run.status == 1
    assert "approvals.yaml:6: there is no gap `repley`; did you mean `replay`?" in run.out


DECISION = {"disposition": "ported", "reason": "r", "decided_by": "tester"}
JUDGED = {"path": "acme/core.py", "up_to": "0123456", "reason": "r", "decided_by": "tester"}


@pytest.mark.parametrize(
    ("name", "sections", "check", "subject"),
    [
        ("gaps", {"gaps": [GAP | {"patches": ["no.patch"]}]}, "dangling-reference", "no.patch"),
        ("gaps", {"gaps": [GAP | {"reviewed": {"upstream": "0123456"}}]}, "dangling-reference", "0123456"),
        ("gaps", {"gaps": [GAP | {"items": [GAP]}]}, "duplicate-entry", "G1"),
        ("gaps", {"gaps": [GAP | {"tests": ["tests/test_no.py"]}]}, "matches-nothing", "tests/test_no.py"),
        ("gaps", {"gaps": [GAP | {"flags": ["--no-such"], "as_of": "1999-01"}]}, "matches-nothing", "--no-such"),
        ("gaps", {"gaps": [GAP | {"status": "closed", "items": [GAP | {"id": "G1.1"}]}]}, "closed-gap-in-use", "G1"),
        ("patches", {"judged": [JUDGED]}, "dangling-reference", "0123456"),
        ("ci", {"suites": [{"name": "unit"}, {"name": "unit"}]}, "duplicate-entry", "unit"),
        ("ci", {"overrides": [{"test": "tests/test_a.py", "reason": "r", "gap": "G9"}]}, "dangling-reference", "G9"),
        ("gap", {"gaps": []}, "unknown-ledger", "gap.yaml"),
        ("patches", {"patches": [{"path": "no.patch", "reason": "r"}]}, "matches-nothing", "no.patch"),
        ("prs", {"decisions": [DECISION | {"pr": "#77"}]}, "dangling-reference", "#77"),
        ("sign-offs", {"exclusions": [{"rule": "gone", "reason": "r"}]}, "dangling-reference", "gone"),
        ("sign-offs", {"overlays": [{"rule": "own-readme", "reason": "r"}]}, "matches-nothing", "own-readme"),
        ("sign-offs", {"overlays": [{"paths": ["/extra/"], "reason": "r"}]}, "matches-nothing", "/extra/"),
        ("approvals", {"approvals": [{"id": "A01", "place": "no.py:3", "proposal": "p"}]}, "matches-nothing", "no.py"),
        ("ci", {"suites": [{"name": "units"}]}, "matches-nothing", "units"),
        ("ci", {"overrides": [{"test": "zenith/core.py", "reason": "r"}]}, "matches-nothing", "zenith/core.py"),
        ("ci", {"additions": [{"test": "tests/no.py", "suite": "own"}]}, "matches-nothing", "tests/no.py"),
    ],
)
def test_entries_that_lead_nowhere(pair, name, sections, check, subject):
    ledger(pair[1], name, **sections)

    assert found(pair[1], *CHECK) == [(check, subject)]
    assert pair[1].syncbot(*CHECK, "--strict").status == 1


def test_findings_of_several_ledgers_are_grouped_by_name(pair):
    upstream, fork = pair
    upstream.commit({"new.py": "Y = 1\n"}, "New (#7)")
    waiting = DECISION | {"pr": "7", "disposition": "waiting-on-gap", "gap": "G1"}
    ledger(fork, "gaps", gaps=[GAP | {"status": "closed"}])
    ledger(fork, "prs", decisions=[DECISION | {"pr": "#7"}, waiting])
    ledger(fork, "approvals", approvals=[{"id": "G1", "place": "no.py", "proposal": "p", "gap": "G9"}])

    assert found(fork, *CHECK) == [
        ("dangling-reference", "G9"),
        ("duplicate-entry", "7"),
        ("duplicate-entry", "G1"),
        ("matches-nothing", "no.py"),
        ("closed-gap-in-use", "7"),
    ]


def test_a_missing_history_is_not_taken_for_an_empty_one(pair):
    pair[1].write({".syncbot/ledgers/history.yaml": None})

    run = pair[1].syncbot(*CHECK)

    assert (run.status, "history.yaml: cannot read the file" in run.err) == (2, True)


def test_a_rule_may_point_only_to_a_recorded_gap(tmp_path):
    _, fork = ported(tmp_path, BASE, rules="  - {id: dog, kind: flag, reason: r, from: --dog, drop: true, gap: G1}\n")
    assert found(fork, *CHECK) == [("dangling-reference", "G1")]

    ledger(fork, "gaps", gaps=[GAP | {"flags": ["--dog"]}])
    assert found(fork, *CHECK) == []


def test_entries_about_a_later_time_raise_no_alarm(pair):
    upstream, fork = pair
    upstream.commit({"tests/test_coming.py": "B = 1\n"})
    item = {"id": "G1.1", "capability": "More", "paths": ["later.py"]}
    later = GAP | {"tests": ["tests/test_later.py"], "patches": ["motor.patch"], "as_of": "2999-09", "items": [item]}
    ledger(fork, "gaps", gaps=[later, {"id": "G2", "capability": "Soon", "tests": ["tests/test_coming.py"]}])
    ledger(fork, "patches", patches=[{"path": "patches/motor.patch", "reason": "r", "as_of": "2999-09"}])

    assert found(fork, *CHECK) == []


def test_an_accepted_divergence_comes_up_when_either_side_changes(pair):
    upstream, fork = pair
    path, accept = "zenith/core.py", ("--reason", "Ours.", "--by", "tester")
    fork.commit({path: "import motor\n\n\nX = 1\n"})
    fork.syncbot("audit", "accept-divergence", path, *accept)
    fork.commit()
    assert found(fork, *CHECK) == []

    upstream.commit({"acme/core.py": "X = 1\nY = 2\n"})
    sync(fork)
    [finding] = result(fork, *CHECK)["findings"]
    assert (finding["check"], "fork and upstream" in finding["message"]) == ("changed-divergence", True)

    fork.syncbot("ledger", "decide", path, "accepted", *accept)
    assert found(fork, *CHECK) == []
    assert found(fork, "audit", "whole-tree").count(("changed-divergence", path)) == 0

    fork.commit({path: "X = 1\nY = 2\n"})
    assert found(fork, *CHECK) == [("matches-nothing", path)]


def test_a_closed_gaps_test_must_run_again(pair):
    _, fork = pair
    test, off = "tests/test_a.py", [("closed-gap-test-off", "tests/test_a.py")]
    ledger(fork, "gaps", gaps=[GAP | {"tests": [test]}])
    fork.syncbot("ci", "matrix", "--for", "github")
    fork.syncbot("ledger", "decide", "G1", "closed", "--reason", "motor 2 has it.", "--by", "tester")
    assert found(fork, *CHECK) == off

    fork.syncbot("ci", "matrix", "--for", "github")
    assert found(fork, *CHECK) == []

    fork.write({test: 'pytest.skip("waits on G1")\n'})
    assert found(fork, *CHECK) == off

    fork.write({test: "A = 1\n"})
    ledger(fork, "ci", overrides=[{"test": test, "skip": True, "reason": "Hangs.", "gap": "G1"}])
    assert found(fork, *CHECK) == off


def test_an_exclusion_that_swallows_a_portable_file(pair):
    upstream, fork = pair
    engine_code = {"vendor/client.py": "import OldMotor\n", "vendor/logo.png": b"\0png"}
    upstream.commit({"vendor/release.py": "print('tag')\n", **engine_code})
    assert [each["severity"] for each in result(fork, *CHECK)["findings"]] == ["note"]

    sync(fork)
    assert found(fork, *CHECK) == [("swallowed-file", "vendor/release.py")]
    assert fork.syncbot(*CHECK).status == 1

    fork.syncbot("ledger", "decide", "vendor", "accepted", "--reason", "We release otherwise.", "--by", "tester")
    assert found(fork, *CHECK) == []

    upstream.commit({"vendor/notes.py": "print('notes')\n"})
    assert found(fork, *CHECK) == [("swallowed-file", "vendor/notes.py")]


@pytest.mark.parametrize("name", [kind.shape.FILE for kind in KINDS])
def test_every_ledger_is_read_and_a_broken_one_gets_file_line_and_fix(pair, name):
    _, fork = pair
    fork.write({name: "version: 1\n\nnonsense: 1\n"})

    run = fork.syncbot(*CHECK)

    assert run.status == 2
    assert run.err.startswith(f"error: {name}:3: unknown key `nonsense`\nfix: ")
