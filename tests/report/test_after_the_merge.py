"""What a merge doubted, and who dropped what, is the same during the merge and after it."""

import subprocess

import pytest

from tests.merge.pull_requests import done, forked, land, rows
from tests.ported_fork import result
from tests.report.test_opening import report


def doubts(fork, *options):
    return [(each["path"], each["reason"]) for each in result(fork, "report", "pr", *options)["notices"]]


@pytest.mark.parametrize("how", [(), ("--each",)])
def test_a_doubt_of_the_merge_is_kept_for_every_clone(tmp_path, how):
    upstream, fork = forked(tmp_path, ours={"b.txt": None, "mine\udce9.txt": rows(), "c.txt": rows(n1="ours")})
    land(upstream, 1, {"b.txt": rows(n5="five")})
    land(upstream, 2, {"c.txt": rows(n1="theirs")})
    fork.syncbot("merge", *how)
    fork.syncbot("resolve", "c.txt", "--take", "theirs")
    done(fork, "merge", "--continue")
    subprocess.run(["git", "clone", "-q", fork.root, tmp_path / "clone"], check=True)

    [(path, reason)] = doubts(fork, "--repo", tmp_path / "clone")

    assert (path, "Git took it for a renamed one" in reason) == ("mine\\udce9.txt", True)
    assert "**Places that the merge itself asks you to review:** 1" in report(fork)[""]
    land(upstream, 3, {"a.txt": rows(n1="one")})
    done(fork, "merge", "--commit")
    assert doubts(fork) == []


def test_a_warning_of_the_merge_is_shown_until_it_is_mended(tmp_path):
    page = "See [it](guide.md).\n"
    base = {"guide.md": "Text.\n"}
    upstream, fork = forked(tmp_path, base, {"own.md": page, "old.md": "See [it](never.md).\n"})
    land(upstream, 1, {"guide.md": None})
    [found] = result(fork, "merge")["findings"]
    assert (found["severity"], found["path"]) == ("warning", "own.md")
    during = report(fork)
    done(fork, "merge", "--continue")

    for shown in (during, report(fork)):
        assert "**New warnings:** 1." in shown[""]
        assert "`own.md:1`" in shown["New warnings"] and "old.md" not in shown["New warnings"]
    fork.commit({"own.md": "Nothing.\n"})
    assert "New warnings" not in report(fork)


def test_each_dropped_line_has_the_reason_of_its_own_conflict(tmp_path):
    def changed(word):
        return {"a.txt": rows(40, **{f"n{number}": f"{word} {number}" for number in (1, 11, 21, 31)})}

    upstream, fork = forked(tmp_path, {"a.txt": rows(40)}, changed("ours"))
    land(upstream, 1, changed("theirs"))
    fork.syncbot("merge")
    first, second, third, _ = (each["id"] for each in result(fork, "conflicts")["conflicts"])
    for conflict, side, reason in ((first, "ours", "One."), (second, "theirs", "Two."), (third, "ours", "Three.")):
        result(fork, "resolve", conflict, "--take", side, "--reason", reason)
    fork.write({"a.txt": rows(40, n1="ours 1", n11="theirs 11", n21="ours 21", n31="ours 31")})

    for _ in ("during", "after"):
        dropped = result(fork, "report", "pr")["dropped"]
        assert [(each["reason"], each["lines"]) for each in dropped] == [
            ("One.", ["+ theirs 1"]),
            ("Three.", ["+ theirs 21"]),
            ("It was resolved or edited by hand.", ["+ theirs 31"]),
            ("Two.", ["+ ours 11"]),
        ]
        fork.syncbot("merge", "--continue")


CONFLICTS = {
    "the fork deleted it": ({"a.txt": None}, {"a.txt": rows(n1="theirs")}),
    "the fork deleted what upstream renamed": ({"a.txt": None}, {"a.txt": None, "z.txt": rows()}),
    "upstream deleted it": ({"a.txt": rows(n1="ours")}, {"a.txt": None}),
    "both added a binary file": ({"z.bin": b"\0ours"}, {"z.bin": b"\0theirs"}),
    "both changed a line": ({"a.txt": rows(n1="ours")}, {"a.txt": rows(n1="theirs")}),
}


@pytest.mark.parametrize("is_cloned", [False, True])
@pytest.mark.parametrize("case", CONFLICTS)
def test_a_pull_request_in_conflict_is_neither_ported_nor_asked_about(tmp_path, case, is_cloned):
    ours, theirs = CONFLICTS[case]
    upstream, fork = forked(tmp_path, {"a.txt": rows(), "keep.txt": "Kept.\n"}, ours)
    land(upstream, 1, theirs)
    fork.syncbot("merge", *["--commit"] * is_cloned)
    if is_cloned:
        subprocess.run(["git", "clone", "-q", fork.root, tmp_path / "clone"], check=True)
        fork = type(fork)(tmp_path / "clone")

    def state():
        [pr], review = result(fork, "audit", "prs")["prs"], result(fork, "ledger", "review")
        return pr["disposition"], [each["id"] for each in review["items"]], review["in_conflict"]

    assert state() == ("omitted", [], ["#1"])
    assert "not asked about yet: #1." in fork.syncbot("ledger", "review").out
    result(fork, "resolve", ".", "--take", "ours" if is_cloned else "theirs")
    assert state() == (("omitted", ["#1"], []) if is_cloned else ("ported", [], []))
