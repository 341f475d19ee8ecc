import json
import shlex
import sys
import time
from pathlib import Path

import pytest

from tests.conflicts.asking import ids, resolve, state
from tests.conflicts.conftest import CODE
from tests.merge.pull_requests import done, forked, land, rows

FRAME = """\
import json, sys
asked = json.load(sys.stdin)
open({log!r}, "a").write(json.dumps(asked) + "\\n")
print(json.dumps({reply}))
"""


@pytest.fixture
def program(tmp_path):
    """A command that prints the value of a Python expression over `asked`. Its requests are in `.requests()`."""
    log = tmp_path / "requests"

    def make(reply):
        (tmp_path / "agent.py").write_text(FRAME.format(log=str(log), reply=reply))
        return f"SECRET=hidden {shlex.join([sys.executable, str(tmp_path / 'agent.py')])}"

    make.requests = lambda: [json.loads(line) for line in log.read_text().splitlines()]
    return make


@pytest.mark.parametrize(
    "reply",
    [
        '{"take": "ours", "reason": "Done."}',
        '{"text": asked["ours"] or "", "reason": "Done."}',
        '{"text": "", "reason": "Done.", "drops": ["something else"]}',
        '{"file": "# nothing\\n", "reason": "Done."}',
    ],
)
def test_no_answer_is_kept_that_drops_a_side_without_saying_so(fork, program, reply):
    before = state(fork)

    report = resolve(fork, "--with", program(reply), "--tries", "2", status=1)

    assert (report["answered"], state(fork)) == ([], before)
    assert [each["tries"] for each in report["unanswered"]] == [2] * 5
    assert len(program.requests()) == 10


def test_a_program_is_told_why_and_finishes_once_it_names_what_it_drops(fork, program):
    reply = '{"take": "theirs", "reason": "Upstream is right.", "drops": (asked["refused"] or {}).get("drops", [])}'

    assert resolve(fork, "--with", program(reply))["left"] == 0
    finished = done(fork, "merge", "--continue")

    first, second = program.requests()[:2]
    assert (first["try"], first["refused"], second["id"], second["try"]) == (1, None, first["id"], 2)
    assert "the fork's `fork one` is missing" in second["refused"]["why"]
    assert {(it["by"], it["who"].split()[-1], it["reason"]) for it in finished["settled"]} == {
        ("program", "agent.py", "Upstream is right.")
    }
    assert [it["lines"] for it in finished["dropped"] if it["path"] == "a.txt"] == [["+ fork one"], ["+ fork two"]]
    assert "hidden" not in fork.read(".syncbot/ledgers/history.yaml")


def test_an_answer_that_joins_both_edits_needs_to_name_nothing(fork, program):
    resolve(fork, "pkg", "--with", program('{"text": "    return dict(size=2, depth=3)", "reason": "Both."}'))

    assert fork.read("pkg/code.py") == CODE.format("dict(size=2, depth=3)")


def test_a_whole_file_must_keep_upstreams_changes_outside_the_blocks(fork, program):
    text = rows(n2="fork one\nzenith first", n15="fork two\nsecond")

    resolve(fork, ids(fork)[0], "--with", program(repr({"file": text, "reason": "All."})), "--tries", "2", status=1)

    assert "clean" in program.requests()[1]["refused"]["drops"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("    return nowhere(size=2, depth=3)", "nowhere"),
        ("    return dict(size=2, depth=3", "the fast checks find"),
        ("<<<<<<< x\n    return dict(size=2, depth=3)", "conflict markers"),
    ],
)
def test_naming_what_it_drops_does_not_excuse_broken_code(fork, program, text, why):
    reply = f'{{"text": {text!r}, "reason": "So.", "drops": (asked["refused"] or {{}}).get("drops", [])}}'

    report = resolve(fork, "pkg", "--with", program(reply), status=1)

    assert (report["answered"], why in report["unanswered"][0]["why"]) == ([], True)


def test_an_error_that_no_side_would_avoid_is_reported_but_not_held_against_the_answer(tmp_path, program):
    def code(value, name="show", call="print"):
        return f"{name} = print\n\nA = 1\n\nSIZE = dict({value})\n\nB = 1\n\n{call}(SIZE)\n"

    upstream, fork = forked(tmp_path, {"a.py": code("a=1, b=1")}, {"a.py": code("a=2, b=1", name="tell")})
    land(upstream, 1, {"a.py": code("a=1, b=2", call="show")})
    fork.syncbot("merge")

    report = resolve(fork, "--with", program('{"text": "SIZE = dict(a=2, b=2)", "reason": "Both."}'), status=1)

    assert (report["staged"], [each["subject"] for each in report["errors"]]) == (["a.py"], ["show"])


def test_a_program_may_leave_a_conflict_to_a_person(fork, program):
    report = resolve(fork, "pkg", "--with", program('{"reason": "I cannot tell."}'), status=1)

    assert [(each["tries"], each["why"]) for each in report["unanswered"]] == [(1, "it gave no answer: I cannot tell.")]


GOOD = """echo '{"text": "    return dict(size=2, depth=3)", "reason": "Both."}'"""


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("echo Sure, here it is", "not one JSON object"),
        ("echo '[1]'", "not one JSON object"),
        ("""echo '{"take": "ours"}'""", "reason"),
        (r"""echo '{"text": "\ud800", "reason": "So."}'""", "not one JSON object"),
        ("printf '\\377\\0'", "not one JSON object"),
        ("yes", "more than 8 MiB"),
        (f"{GOOD}; echo out of credit >&2; exit 3", "exited with 3: out of credit"),
        ("kill -SEGV $$", "exited with"),
        (f"echo x > a.txt; rm old.txt notes; {GOOD}", "it changed a.txt, notes, old.txt"),
        (f"echo x > kept.txt; {GOOD}", "it changed kept.txt"),
        ("echo x > a.txt; touch .git/index.lock; exit 1", "it changed a.txt"),
        (f"git add --update; {GOOD}", "it changed the index"),
        (f"git reset --quiet --hard; {GOOD}", "it changed .syncbot/merge.json"),
        (f"git commit --quiet --all -m x; git switch --quiet -c other; {GOOD}", "HEAD"),
    ],
)
def test_a_program_that_misbehaves_loses_nothing(pair, command, why):
    _, fork = pair
    fork.commit({"kept.txt": "not in the merge\n"})
    fork.syncbot("merge")
    fork.write({"notes": "not tracked\n", "a.txt": fork.read("a.txt") + "a person's edit\n"})
    before = state(fork)

    report = resolve(fork, "pkg", "--with", command, "--tries", "1", status=1)

    assert why in report["unanswered"][0]["why"]
    assert (state(fork), fork.git("branch", "--show-current")) == (before, "main")


def test_one_that_hangs_is_ended_with_its_children_and_not_asked_forever(fork, tmp_path):
    command = f"sleep 600 & echo $! >> {tmp_path}/children; wait"

    report = resolve(fork, "--with", command, "--tries", "1", "--timeout", "1", status=1)

    assert [each["tries"] for each in report["unanswered"]] == [1, 1, 1, 0, 0]
    for child in (tmp_path / "children").read_text().split():
        status = Path(f"/proc/{child}/cmdline")
        time.sleep(0.2 if status.exists() else 0)
        assert not status.exists() or status.read_bytes() == b""


@pytest.mark.parametrize(("text", "is_kept"), [("nowhere(size=2, depth=3)", True), ("dict(size=2, depth=3", False)])
def test_an_error_that_is_named_is_kept_and_reported_unless_the_file_does_not_parse(fork, program, text, is_kept):
    told = '(asked["refused"] or {"drops": [], "errors": []})'
    named = f'"drops": {told}["drops"], "leaves": [each["subject"] for each in {told}["errors"]]'

    report = resolve(
        fork, "pkg", "--with", program(f'{{"text": "    return {text}", "reason": "So.", {named}}}'), status=1
    )

    assert [each["reason"] for each in report["answered"]] == ["So. It knowingly leaves 1 error: `nowhere`."] * is_kept
    assert [each["subject"] for each in report["errors"]] == ["nowhere"] * is_kept


def test_a_change_whose_words_are_there_but_do_nothing_counts_as_dropped(tmp_path, program):
    call, added = ("x = g(x)", "x = g(x, fork=True)", "x = g(x, up=False)"), ("pass", "x.lock()", "g.run()")
    cases = {
        "comment.py": (call, "x = g(x, fork=True)  # up=False"),
        "swapped.py": (call, "x = g(x, fork=False, up=True)"),
        "argument.py": (call, "x = g(fork=True, up=False)"),
        "string.py": (added, 'x.lock()\n    """\n    g.run()\n    """'),
        "dead.py": (added, "x.lock()\n    return x\n    g.run()"),
        "joined.py": (call, "x = g(\n        x,\n        up=False,\n        fork=True,\n    )"),
        "both.py": (added, "g.run()\n    x.lock()"),
    }
    base, ours, theirs = (
        {path: f"def f(x, g):\n    {sides[n]}\n    print(x)\n" for path, (sides, _) in cases.items()} for n in range(3)
    )
    upstream, fork = forked(tmp_path, base, ours)
    land(upstream, 1, theirs)
    fork.syncbot("merge", "--without", "all")
    texts = {path: f"    {text}" for path, (_, text) in cases.items()}

    report = resolve(
        fork, "--with", program(f'{{"text": {texts!r}[asked["path"]], "reason": "So."}}'), "--tries", "1", status=1
    )

    assert report["staged"] == ["both.py", "joined.py"]
    assert all("drops what" in each["why"] for each in report["unanswered"])
