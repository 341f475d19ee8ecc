import pytest

from tests.ported_fork import AWKWARD, ported, result

GAPS = ".syncbot/ledgers/gaps.yaml"
BY_HAND = """\
# Our gaps.
version: 1
gaps:
  # The hard one.
  - id: G1
    capability: Replay  # for now
    status: open  # since spring
    flags: [--one, --two]
    tests:
      - a.py  # slow
      - b.py  # flaky
    items:
      - {id: G1.1, capability: A part, as_of: 2026-09}
"""


@pytest.fixture
def fork(tmp_path):
    _, fork = ported(tmp_path, {"acme/core.py": "X = 1\n"})
    fork.commit({GAPS: BY_HAND})
    return fork


def test_only_the_text_of_what_changed_is_replaced(fork):
    lists = ("--remove-flag=--one", "--add-flag=--three", "--flag=--two", "--remove-test", "a.py", "--add-test", "c.py")
    run = fork.syncbot("ledger", "edit", "gap", "G1", "--title", "Exact replay", "--status", "partial", *lists)
    fork.syncbot("ledger", "edit", "gap", "G1.1", "--as-of", "", "--add-path", "core.py")

    assert run.out == f"Changed capability, status, flags, tests of G1 in {GAPS}.\n"
    assert fork.read(GAPS) == (
        BY_HAND.replace("Replay ", "Exact replay ")
        .replace("open ", "partial ")
        .replace("--one, --two", "--two, --three")
        .replace("      - a.py  # slow\n", "")
        .replace("# flaky\n", "# flaky\n      - c.py\n")
        .replace("as_of: 2026-09", "paths: [core.py]")
    )


def test_any_text_is_stored_as_it_was_given(fork):
    fork.syncbot("ledger", "edit", "gap", "G1", "--reason", AWKWARD, "--add-evidence", "no: #1")

    again = result(fork, "ledger", "edit", "gap", "G1", "--reason", AWKWARD)

    assert (again["changed"], again["entry"]["reason"], again["entry"]["evidence"]) == ([], AWKWARD, ["no: #1"])


def test_the_last_value_of_a_list_takes_its_key_along(fork):
    fork.syncbot("ledger", "edit", "gap", "G1", "--remove-flag=--one", "--remove-flag=--two")

    assert fork.read(GAPS) == BY_HAND.replace("    flags: [--one, --two]\n", "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["G11", "--title", "New"], "there is no gap `G11`"),
        (["G1"], "nothing to change"),
        (["G1", "--title", " "], "would have no title"),
        (["G1", "--title", "New", "--as-of", "spring"], "is no date"),
        (["G1", "--title", "New", "--status", "done"], "done"),
        (["G1", "--title", "New", "--remove-test", "aa.py"], "did you mean `a.py`"),
        (["G1", "--add-test", "a.py", "--remove-test", "a.py"], "both added to and removed"),
        (["G1", "--add-path", ""], "is empty"),
    ],
)
def test_bad_input_changes_nothing(fork, arguments, cause):
    run = fork.syncbot("ledger", "edit", "gap", *arguments)

    assert (run.status, fork.read(GAPS)) == (2, BY_HAND)
    assert cause in run.err
