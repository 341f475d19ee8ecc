import pytest

from tests.learn.ported import PROJECT, page, ported, proposals, script
from tests.repos import Link, adopt

LEARNED = ".syncbot/rules/learned.yaml"


@pytest.fixture
def pair(tmp_path):
    base = PROJECT | {"blog/a.md": page("a")} | {f"{n}.sh": script("--memory 0.7") for n in "ab"}
    return adopt(tmp_path, base, ported(PROJECT) | {f"{n}.sh": script("--heap 0.7") for n in "ab"})


def test_learning_changes_nothing_and_prints_a_rule_file(pair):
    _, fork = pair
    state = fork.state()
    run = fork.syncbot("rules", "learn")
    assert fork.state() == state
    assert "# Support: 15 lines in 3 files." in run.out
    fork.write({".syncbot/rules/mine.yaml": run.out})
    checked = fork.syncbot("rules", "check", "--format", "json").json
    assert (checked["rules"], checked["problems"], checked["unused"]) == (3, [], [])


def test_accepted_rules_explain_the_fork_and_carry_the_next_change(pair):
    upstream, fork = pair
    learned = fork.syncbot("rules", "learn", "--accept", "--format", "json").json
    assert (learned["written"], learned["unexplained_after"]) == (LEARNED, 0)
    assert learned["unexplained_before"] > 0
    assert proposals(fork) == {}
    fork.commit()
    upstream.commit({"tadpole/go.sh": script("--memory $TADPOLE_SHARE"), "blog/b.md": page("b")})
    assert fork.syncbot("merge", "--format", "json").statuses == {"newt/go.sh": "added", "blog/b.md": "held"}
    assert fork.read("newt/go.sh") == script("--heap $NEWT_SHARE")


def test_accepting_in_steps_keeps_what_the_user_wrote_between(pair):
    _, fork = pair
    fork.syncbot("rules", "learn", "--accept", "--only", "name")
    fork.write({LEARNED: "# Checked on Monday.\n" + fork.read(LEARNED)})
    assert set(proposals(fork, "--accept", "--skip", "exclude-top")) == {"flag-memory"}
    assert fork.read(LEARNED).startswith("# Checked on Monday.\n")
    checked = fork.syncbot("rules", "check", "--format", "json").json
    assert (checked["rules"], checked["problems"]) == (2, [])


def test_an_unknown_choice_is_refused_and_nothing_is_written(pair):
    _, fork = pair
    state = fork.state()
    run = fork.syncbot("rules", "learn", "--accept", "--only", "rename-frog")
    assert (run.status, fork.state()) == (2, state)
    assert "no proposal has the id or kind rename-frog" in run.err


def test_a_rule_that_would_break_the_example_of_another_is_left_out(tmp_path):
    rules = (
        "version: 1\nrules:\n- {id: rename-tadpole, kind: text, reason: R., pattern: pond, to: river, examples: [%s]}"
    )
    _, fork = adopt(tmp_path, PROJECT, ported(PROJECT), rules=rules % "{before: tadpole pond, after: tadpole river}")
    learned = fork.syncbot("rules", "learn", "--only", "name", "--format", "json").json
    assert ([rejection["rule"] for rejection in learned["rejected"]], learned["proposals"]) == (
        ["rename-tadpole-2"],
        [],
    )


def test_upstreams_text_cannot_leave_its_comment(tmp_path):
    odd = {"odd.txt": "tadpole\rdisable: [x]\u2028rules: []\x1b[2J \udcff\n".encode(errors="surrogateescape")}
    others = {"link": Link("LICENSE"), "empty": "", "bad\nname": "x\n"}
    _, fork = adopt(tmp_path, PROJECT | odd | others, ported(PROJECT) | odd)
    assert fork.syncbot("rules", "learn", "--accept").status == 0
    assert "odd.txt:1: tadpole?disable" in fork.read(LEARNED)
    assert fork.syncbot("rules", "check").status == 0


def test_an_unrelated_upstream_is_refused(tmp_path):
    _, fork = adopt(tmp_path, PROJECT, {"main.c": "int main(void);\n"})
    run = fork.syncbot("rules", "learn")
    assert run.status == 2
    assert "no file of the fork resembles" in run.err
