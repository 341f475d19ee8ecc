import pytest

from tests.ported_fork import ledger, pass_over, ported, result, sync
from tests.repos import Executable, Repo, adopt

CODE = "".join(f"def step_{number}():\n    return acme_value({number})\n\n\n" for number in range(8))
OURS = CODE.replace("acme", "zenith")
BASE = {"acme/core.py": CODE, "README.md": "acme\n", "vendor/tool.py": "import oldmotor\n"}


@pytest.fixture
def pair(tmp_path):
    return ported(tmp_path, BASE, {"zenith/core.py": OURS, "README.md": "Ours\n"})


def audit(fork, *arguments):
    return {pr["label"]: pr for pr in result(fork, "audit", "prs", *arguments)["prs"]}


def dispositions(fork, *arguments):
    return {label: pr["disposition"] for label, pr in audit(fork, *arguments).items()}


def test_a_change_waits_until_it_is_merged_and_is_omitted_if_it_is_lost(pair):
    upstream, fork = pair
    upstream.commit({"acme/core.py": CODE + "LIMIT = acme_limit(3)\n"}, "Add a limit (#1)")

    run = fork.syncbot("audit", "prs", "upstream-range", "--format", "json")
    assert (run.status, run.json["findings"], run.json["counts"]["waiting"]) == (0, [], 1)

    sync(fork)
    assert dispositions(fork) == {"#1": "ported"}
    assert fork.syncbot("audit", "prs").status == 0

    fork.commit({"zenith/core.py": OURS})
    run = fork.syncbot("audit", "prs", "--format", "json")
    [finding] = run.json["findings"]
    assert run.status == 1
    assert (finding["check"], finding["severity"], finding["path"]) == ("omitted-pr", "error", "zenith/core.py")
    assert "LIMIT = zenith_limit(3)" in finding["message"]


def test_a_part_that_was_lost_after_the_merge_is_named(pair):
    upstream, fork = pair
    upstream.commit({"acme/core.py": CODE + "FIRST = 1\nSECOND = 2\n", "acme/new.py": "NEW = 1\n"}, "Two (#1)")
    sync(fork)
    fork.commit({"zenith/core.py": OURS + "FIRST = 1\n# SECOND = 2\n"})

    pr = audit(fork)["#1"]

    assert pr["disposition"] == "partly-ported"
    assert [(file["disposition"], file["missing"]) for file in pr["files"]] == [
        ("partly-ported", ["+ SECOND = 2"]),
        ("ported", []),
    ]


def test_squashed_merged_and_direct_commits_each_get_a_row(pair):
    upstream, fork = pair
    upstream.commit({"a.py": "A = 1\n"}, "Squashed (#1)")
    upstream.git("switch", "--quiet", "--create", "topic")
    upstream.commit({"b.py": "B = 1\n"}, "On the branch")
    upstream.commit({"c.py": "C = 1\n"}, "More on the branch")
    upstream.git("switch", "--quiet", "main")
    direct = upstream.commit({"d.py": "D = 1\n"}, "Direct")
    upstream.git("merge", "--no-ff", "topic", "-m", "Merge pull request #2 from topic\n\nMerged")
    empty = upstream.commit({}, "Empty")
    sync(fork)

    prs = audit(fork)

    assert list(prs) == ["#1", direct[:9], "#2", empty[:9]]
    assert [file["path"] for file in prs["#2"]["files"]] == ["b.py", "c.py"]
    assert list(audit(fork, "--last", "2")) == ["#2", empty[:9]]


def test_what_a_later_commit_removed_is_no_omission(pair):
    upstream, fork = pair
    start = upstream.head
    first = upstream.commit({"acme/core.py": CODE + "TRIAL = 1\n", "trial.py": "X = 1\n"}, "Try (#1)")
    upstream.commit({"acme/core.py": CODE, "trial.py": None}, "Revert (#2)")
    upstream.commit({"other.py": "Y = 1\n"}, "Other (#3)")
    sync(fork)

    pr = audit(fork, f"{start}..{first}")["#1"]

    assert pr["disposition"] == "superseded"
    assert [file["superseded_by"] for file in pr["files"]] == [["#2"], ["#2"]]


def test_a_revert_that_the_fork_missed_is_omitted(pair):
    upstream, fork = pair
    upstream.commit({"acme/core.py": CODE + "TRIAL = 1\n"}, "Try (#1)")
    upstream.commit({"acme/core.py": CODE}, "Revert (#2)")
    pass_over(upstream, fork)
    fork.commit({"zenith/core.py": OURS + "TRIAL = 1\n"})

    assert dispositions(fork) == {"#1": "superseded", "#2": "omitted"}


def test_undoing_what_the_fork_never_had_does_not_soften_an_omission(pair):
    upstream, fork = pair
    upstream.commit({"acme/core.py": CODE + "ONE = 1\nTWO = 2\n"}, "Try (#1)")
    upstream.commit({"acme/core.py": CODE + "BETTER = 3\n"}, "Do better (#2)")
    sync(fork)
    fork.commit({"zenith/core.py": OURS})

    assert dispositions(fork) == {"#1": "superseded", "#2": "omitted"}


def test_it_follows_upstreams_renames_and_the_forks(pair):
    upstream, fork = pair
    upstream.commit({"acme/core.py": CODE + "LIMIT = 3\n"}, "Add a limit (#1)")
    upstream.commit({"acme/core.py": None, "acme/kernel.py": CODE + "LIMIT = 3\n"}, "Rename (#2)")
    pass_over(upstream, fork)

    fork.commit({"zenith/core.py": OURS + "LIMIT = 3\n"})
    assert dispositions(fork) == {"#1": "ported", "#2": "omitted"}

    fork.commit({"zenith/core.py": None, "zenith/kernel.py": OURS + "LIMIT = 3\n"})
    assert dispositions(fork) == {"#1": "ported", "#2": "ported"}

    fork.commit({"zenith/kernel.py": None, "zenith/heart.py": OURS + "LIMIT = 3\n"})
    assert [file["path"] for file in audit(fork)["#1"]["files"]] == ["zenith/heart.py"]
    assert dispositions(fork) == {"#1": "ported", "#2": "ported"}


def test_rules_and_gaps_account_for_what_is_not_carried(pair):
    upstream, fork = pair
    upstream.commit({"vendor/tool.py": "import oldmotor.more\n"}, "Vendor (#1)")
    upstream.commit({"README.md": "acme, again\n"}, "Readme (#2)")
    upstream.commit({"patches/oldmotor.patch": "+x\n"}, "Patch (#3)")
    upstream.commit({"acme/replay.py": "REPLAY = 1\n"}, "Replay (#4)")
    pass_over(upstream, fork)
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "Replay", "paths": ["acme/replay.py"]}])

    assert dispositions(fork) == {"#1": "excluded", "#2": "held", "#3": "held", "#4": "waiting-on-gap"}
    assert fork.syncbot("audit", "prs").status == 0

    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "Replay", "status": "closed", "paths": ["acme/replay.py"]}])
    assert dispositions(fork)["#4"] == "omitted"


def test_a_flag_that_a_rule_drops_waits_on_its_gap(tmp_path):
    rule = "  - {id: dog, kind: flag, reason: No watchdog., from: --watchdog, drop: true, gap: G1}\n"
    upstream, fork = ported(tmp_path, {"run.sh": "serve --port 1\n"}, rules=rule)
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "A watchdog"}])
    upstream.commit({"run.sh": "serve --watchdog 5 --port 1\n"}, "Watch (#1)")

    [file] = audit(fork)["#1"]["files"]

    assert (file["disposition"], file["gap"], file["rule"]) == ("waiting-on-gap", "G1", "dog")


def test_a_change_in_an_owned_section_is_held(tmp_path):
    rule = "  - {id: intro, kind: own, reason: Ours., scope: /guide.md, sections: [{heading: Intro}]}\n"
    upstream, fork = ported(tmp_path, {"guide.md": "# Intro\nHello\n# Use\nRun\n"}, rules=rule)
    upstream.commit({"guide.md": "# Intro\nHello there\n# Use\nRun\n"}, "Intro (#1)")
    upstream.commit({"guide.md": "# Intro\nHello there\n# Use\nRun it twice\n"}, "Use (#2)")
    pass_over(upstream, fork)

    assert dispositions(fork) == {"#1": "held", "#2": "omitted"}


def test_an_accepted_divergence_holds_a_change_until_the_file_changes(pair):
    upstream, fork = pair
    upstream.commit({"acme/core.py": CODE + "LIMIT = 3\n"}, "Add a limit (#1)")
    sync(fork)
    fork.commit({"zenith/core.py": OURS})
    fork.syncbot("audit", "accept-divergence", "zenith/core.py", "--reason", "No limit.", "--by", "tester")
    assert dispositions(fork) == {"#1": "held"}

    fork.commit({"zenith/core.py": OURS + "OTHER = 1\n"})
    assert dispositions(fork) == {"#1": "omitted"}


def test_a_persons_decision_wins_and_is_shown_as_theirs(pair):
    upstream, fork = pair
    upstream.commit({"acme/core.py": CODE + "LIMIT = 3\n"}, "Add a limit (#1)")
    pass_over(upstream, fork)
    fork.syncbot("ledger", "decide", "#1", "natively-equivalent", "--reason", "motor limits.", "--by", "tester")

    pr = audit(fork)["#1"]
    run = fork.syncbot("audit", "prs")

    assert (pr["disposition"], pr["computed"]) == ("natively-equivalent", "omitted")
    assert run.status == 0
    assert "decided by tester: motor limits." in run.out


@pytest.mark.parametrize(
    ("old", "new", "ours", "expected"),
    [
        ("x = 1\n", "x = 1\ncall(first, 'two')\n", 'x = 1\ncall(\n    first,\n    "two",\n)\n', "ported"),
        ("wait = 300\n", "wait = 30\n", "wait = 300\n", "omitted"),
        ("return a + 1\n", "return a\n", "return a + 1\n", "omitted"),
        ("first()\nsecond()\n", "second()\nfirst()\n", "first()\nsecond()\n", "omitted"),
        ("if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", "omitted"),
        ("x = 1\n", "x = 1\n# Why.\ny = 2\n", "x = 1\r\n# In our words.\r\ny = 2\r\n", "ported"),
        ("a()\nstop()\nb()\n", "a()\nstop()\nb()\nstop()\n", "a()\nb()\nstop()\n", "ported"),
        ("a()\nstop()\nb()\n", "a()\nstop()\nb()\nstop()\n", "a()\nstop()\nb()\n", "omitted"),
        ("x = 1\n", "x = 2\n", "<<<<<<< ours\nx = 3\n||||||| base\nx = 1\n=======\nx = 2\n>>>>>>> up\n", "omitted"),
        ("x = 1\n", Executable("x = 1\n"), "x = 1\n", "omitted"),
        ("x = 1\n", Executable("x = 1\n"), Executable("x = 1\n"), "ported"),
        (b"\0old", b"\0new", b"\0old", "omitted"),
        (b"\0old", b"\0new", b"\0new", "ported"),
        ("x = 1\n", None, "x = 1\n", "omitted"),
        (None, "", None, "omitted"),
        (None, "", "", "ported"),
    ],
)
def test_one_change_against_one_version_of_the_fork(tmp_path, old, new, ours, expected):
    upstream, fork = adopt(tmp_path, {"file.py": old, "keep": "k\n"}, {"file.py": ours, "keep": "k\n"})
    upstream.commit({"file.py": new}, "Change (#1)")
    pass_over(upstream, fork)

    assert dispositions(fork) == {"#1": expected}


def test_a_clone_that_lacks_a_blob_still_gives_every_disposition(pair):
    upstream, fork = pair
    upstream.commit({"old.bin": b"\0old"}, "Old data (#1)")
    upstream.commit({"old.bin": None, "big.bin": b"\0big"}, "Big data (#2)")
    upstream.commit({"acme/core.py": None, "acme/kernel.py": CODE + "X = 1\n"}, "Rename (#3)")
    pass_over(upstream, fork)
    blob = upstream.git("rev-parse", "HEAD:big.bin")
    (upstream.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    Repo(fork.root).commit({"big.bin": b"\0big"})

    prs = audit(fork)

    assert [pr["disposition"] for pr in prs.values()] == ["superseded", "ported", "omitted"]
    assert [file["path"] for file in prs["#3"]["files"]] == ["zenith/core.py"]


def test_an_unknown_range_is_bad_input(pair):
    run = pair[1].syncbot("audit", "prs", "nowhere..HEAD")

    assert run.status == 2
    assert "unknown revision nowhere" in run.err


def test_a_fault_of_the_whole_file_comes_first_and_is_said_once(pair):
    upstream, fork = pair
    long_name = f"{'long_' * 20}name.py"
    upstream.commit({"new.py": "NEW = 1\n"}, "Add (#1)")
    upstream.commit({"acme/core.py": None, long_name: CODE + "LIMIT = 3\n"}, "Rename (#2)")
    pass_over(upstream, fork)

    report = result(fork, "audit", "prs")
    shown = fork.syncbot("audit", "prs", "--verbose").out

    assert report["prs"][0]["files"][0]["missing"] == ["the fork lacks the file", "+ NEW = 1"]
    assert [finding["message"] for finding in report["findings"]] == [
        "#1: the fork lacks the file: `+ NEW = 1`",
        f"#2: the file was not renamed to {long_name}: `+ LIMIT = 3`",
    ]
    assert (shown.count("the fork lacks the file"), shown.count("was not renamed")) == (1, 1)
