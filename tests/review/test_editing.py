import pytest

from syncbot.fork.repository import Fork
from syncbot.ledgers.approvals import Approvals
from syncbot.ledgers.dispositions import Dispositions
from syncbot.ledgers.patches import Patches
from syncbot.review.kinds.sign_offs import SignOffs
from tests.ported_fork import AWKWARD, ported, result

GAPS = ".syncbot/ledgers/gaps.yaml"
SIGNED = ("--reason", "Looked.", "--by", "tester")
BY_HAND = """\
# Our gaps.
version: 1
gaps:
  - id: G2  # out of order on purpose
    capability: 'no'
    engine_prs: [0123456]

  # The hard one.
  - id: G1
    capability: Replay
    status: open  # since spring
    paths: [acme/core.py]
"""


@pytest.fixture
def fork(tmp_path):
    upstream, fork = ported(tmp_path, {"acme/core.py": "X = 1\n"})
    upstream.commit({"new.py": "Y = 1\n"}, "New (#7)")
    fork.commit({GAPS: BY_HAND})
    return fork


def test_changes_keep_comments_order_and_spelling(fork):
    fork.syncbot("ledger", "decide", "G2", "native", *SIGNED)
    fork.syncbot("ledger", "decide", "G1", "reviewed", *SIGNED)
    fork.syncbot("ledger", "add", "gap", "A part", "--parent", "G1")
    fork.syncbot("ledger", "add", "gap", "Another")

    text = fork.read(GAPS)
    remaining = iter(text.split("\n"))
    assert all(line in remaining for line in BY_HAND.split("\n")), text
    assert "  # The hard one.\n  - id: G1\n" in text
    assert [(gap["id"], gap["status"]) for gap in result(fork, "status")["gaps"]] == [
        ("G1", "open"),
        ("G1.1", "open"),
        ("G3", "open"),
    ]
    assert "Open gaps: 3\n  G1    open     Replay\n" in fork.syncbot("status").out


@pytest.mark.parametrize("text", [AWKWARD + "\nsecond: line", "on", "0.10", "#12", "null", "- x"])
def test_any_text_comes_back_as_it_was_typed(fork, text):
    fork.syncbot("ledger", "add", "approval", "--", "run.sh", text)
    fork.syncbot("ledger", "decide", "A01", "approved", f"--reason={text}", "--by", "tester")

    [approval] = Fork(fork.root).ledgers.read(Approvals).approvals

    assert (approval.proposal, approval.reason) == (text, text)


def test_a_second_decision_replaces_the_first(fork):
    fork.syncbot("ledger", "decide", "7", "waiting-on-gap", "--gap", "G1", *SIGNED)
    fork.syncbot("ledger", "decide", "pr:#7", "ported", *SIGNED)

    [decision] = Fork(fork.root).ledgers.read(Dispositions).decisions

    assert (decision.pr, decision.disposition, decision.gap) == ("#7", "ported", None)


@pytest.mark.parametrize("command", [("add", "gap", "More"), ("decide", "G1", "closed", *SIGNED)])
def test_a_broken_ledger_is_not_overwritten(fork, command):
    fork.write({GAPS: BY_HAND.replace("status: open", "status: opne")})
    before = fork.state()

    run = fork.syncbot("ledger", *command)

    assert run.status == 2
    assert f"{GAPS}:11: `status` cannot be 'opne'\nfix: Use one of: carried, closed," in run.err
    assert fork.state() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("decide", "G9", "closed", *SIGNED), "no entry is called `G9`"),
        (("decide", "G1", "approved", *SIGNED), "`approved` is no decision about the gap G1"),
        (("decide", "7", "waiting-on-gap", *SIGNED), "waits on a gap that is not named"),
        (("decide", "7", "waiting-on-gap", "--gap", "G9", *SIGNED), "there is no gap `G9`"),
        (("decide", "G1", "closed", "--reason", " ", "--by", "tester"), "no reason"),
        (("add", "gap", "Again", "--id", "G1"), "has an entry already"),
        (("add", "gap", "Odd", "--id", "a b"), "`a b` is no id"),
        (("add", "gap", "Orphan", "--parent", "G9"), "there is no gap `G9`"),
        (("add", "approval", "run.sh", "Tidy", "--gap", "G9"), "there is no gap `G9`"),
        (("add", "override", "t.py", "--reason", "r", "--gap", "G9"), "there is no gap `G9`"),
        (("decide", "G1", "closed", "--gap", "G2", *SIGNED), "--gap is for a pull request"),
        (("add", "gap", ""), "capability"),
        (("add", "patch", "../x.patch", "--reason", "r"), "is no path in the fork"),
        (("add", "patch", "x.patch", "--reason", "r"), "the fork has no file"),
        (("add", "test", "t.py", "--suite", "s", "--env", "A B=1"), "no name of a variable"),
        (("add", "run", "unit", "passed", "--image", "zenith:latest"), "has no digest"),
        (("add", "run", "unit", "passed", "--image", "none", "--commit", "nowhere"), "has no commit nowhere"),
    ],
)
def test_bad_input_changes_nothing(fork, command, cause):
    before = fork.state()

    run = fork.syncbot("ledger", *command)

    assert (run.status, cause in run.err) == (2, True), run.err
    assert fork.state() == before


def test_patches_and_overlays_can_be_added(fork):
    fork.commit({"patches/motor.patch": "x\n", "Dockerfile": "FROM motor:1.0\n"})
    fork.syncbot("ledger", "add", "patch", "patches/motor.patch", "--reason", "Replays.", "--gap", "G1")
    fork.syncbot("ledger", "add", "overlay", "/patches/", "--introduced-by", "#4", *SIGNED)

    ledgers = Fork(fork.root).ledgers

    assert [(patch.pin, patch.gaps) for patch in ledgers.read(Patches).patches] == [("1.0", ["G1"])]
    assert [(each.introduced_by, each.signed_off_by) for each in ledgers.read(SignOffs).overlays] == [("#4", "tester")]


def test_an_override_takes_each_of_its_options(fork):
    options = ("--suite", "unit", "--gpus", "2", "--arguments", "-k fast", "--env", "A=1", "--skip", "--gap", "G1")

    entry = result(fork, "ledger", "add", "override", "t.py", "--reason", "Slow.", *options)["entry"]

    assert entry == {
        "test": "t.py",
        "reason": "Slow.",
        "suite": "unit",
        "gpus": 2,
        "arguments": "-k fast",
        "environment": {"A": "1"},
        "skip": True,
        "gap": "G1",
    }
    assert "--arguments TEXT" in fork.syncbot("ledger", "add", "override", "--help").out


def test_a_name_of_two_entries_needs_its_topic(fork):
    fork.syncbot("ledger", "add", "gap", "Vendoring", "--id", "vendor")

    assert "Write gap:vendor or rule:vendor." in fork.syncbot("ledger", "decide", "vendor", "accepted", *SIGNED).err
    assert result(fork, "ledger", "decide", "gap:vendor", "closed", *SIGNED)["ledger"] == GAPS


def test_a_ledger_is_read_again_after_an_edit(fork):
    ledgers = Fork(fork.root).ledgers
    assert ledgers.read(Patches).dockerfile is None

    ledgers.edit(Patches, lambda content: content.update(dockerfile="Containerfile"))

    assert ledgers.read(Patches).dockerfile == "Containerfile"


def test_the_ledgers_give_the_entries_that_concern_a_file(fork):
    fork.syncbot("ledger", "add", "approval", "zenith", "Tidy up")
    fork.write({".syncbot/ledgers/runs.yaml": "broken, but it says nothing about files"})

    ledgers = Fork(fork.root).ledgers

    assert list(map(str, ledgers.concerning("zenith/core.py", "acme/core.py"))) == [
        "gap G1 (open): Replay",
        "approval A01 (proposed): Tidy up",
    ]
    assert ledgers.concerning("zenith2/core.py") == []


def test_closing_a_gap_never_closes_one_that_takes_its_values(fork):
    shared = "version: 1\ngaps:\n- &first {id: G1, capability: Replay, status: open}\n- <<: *first\n  id: G2\n"
    fork.commit({GAPS: shared})

    refused = fork.syncbot("ledger", "decide", "G1", "closed", *SIGNED)

    assert (refused.status, fork.read(GAPS)) == (2, shared)
    assert f"{GAPS}:4: the edit would leave a wrong `status` here, through an anchor\nfix: Write" in refused.err

    fork.syncbot("ledger", "decide", "G2", "closed", *SIGNED)

    assert fork.read(GAPS).startswith(shared)
    assert [gap["id"] for gap in result(fork, "status")["gaps"]] == ["G1"]


def test_a_ledger_behind_a_link_is_edited_where_it_is(fork):
    (fork.root / GAPS).rename(fork.root / "gaps.yaml")
    (fork.root / GAPS).symlink_to("../../gaps.yaml")

    fork.syncbot("ledger", "add", "gap", "More")

    assert (fork.root / GAPS).is_symlink()
    assert fork.read("gaps.yaml").startswith(f"{BY_HAND}  - id: G3\n")
