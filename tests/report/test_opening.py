"""What a reviewer must read comes first, and survives when the text is cut."""

import re
import subprocess

import pytest

from tests.merge.pull_requests import decide, done, forked, land
from tests.merge.pull_requests import rows as numbered
from tests.ported_fork import ledger, ported, result, sync
from tests.report.test_pull_request import rows

SIGNED = ("--reason", "Not yet.", "--by", "tester")


def sections(text):
    opening, *parts = re.split(r"(?m)^## (.*)\n", text)
    return {"": opening} | dict(zip(parts[::2], parts[1::2], strict=True))


def report(fork, *options):
    run = fork.syncbot("report", "pr", *options)
    assert run.status == 0, run.err
    return sections(run.out)


def places(errors):
    return re.findall(r"<br>at `(.*?)`", errors)


def test_choices_come_first_and_safe_joins_later(tmp_path):
    def files(value, module, comment):
        return {"a.py": f"A = {value}\n", "b.py": f"import os\n{module}\n", "c.py": f"# {comment}\nC = 1\n"}

    upstream, fork = forked(tmp_path, files(1, "", "One."), files(2, "import re\n", "Ours."))
    land(upstream, 1, files(3, "import sys\n", "Theirs.") | {"c.py": "# Theirs.\nC = 2\n"})
    fork.syncbot("merge")
    assert "Conflicts are left in 1 file:** `a.py`" in report(fork)[""]
    assert "New errors" not in report(fork)

    fork.syncbot("resolve", "a.py", "--take", "ours", "--reason", "Two is right.")
    during = report(fork)
    fork.syncbot("merge", "--continue")

    for shown in (during, report(fork)):
        assert list(shown)[1:4] == ["Conflicts settled by judgement", "Changes that were dropped", "Pull requests"]
        judged, safe = (rows(shown[f"Conflicts {it}"]) for it in ("settled by judgement", "that needed no choice"))
        assert [(row[0], row[2]) for row in judged] == [("a.py", "person"), ("c.py", "resolver comments")]
        assert [(row[0], row[2]) for row in safe] == [("b.py", "imports")]
        assert rows(shown["Changes that were dropped"])[0] == ["a.py", "person: Two is right.", "+ A = 3"]


def test_a_conflict_without_markers_is_left_too(tmp_path):
    upstream, fork = forked(tmp_path, dict.fromkeys("abcd", "base\n"), dict.fromkeys("abcd", "ours\n"))
    land(upstream, 1, dict.fromkeys("abcd"))
    fork.syncbot("merge")

    shown = report(fork)

    assert "Conflicts are left in 4 files:** `a`, `b`, `c` and 1 more" in shown[""]
    assert "- `d`" in shown["Conflicts that are left"]


@pytest.fixture
def broken(tmp_path):
    """The fork had two errors. The sync renames the file of one, edits the line of the other, and brings a third."""
    base = {"lib.py": "def helper():\n    return 1\n", "old.py": numbered().replace("row ", "A = ")}
    ours = {"old.py": base["old.py"] + "print(gone)\n", "own.py": "from lib import helper\n\nhelper(lost)\n"}
    upstream, fork = forked(tmp_path, base, ours)
    land(upstream, 1, {"lib.py": "def aide():\n    return 1\n", "old.py": None, "new.py": base["old.py"]})
    fork.syncbot("merge")
    fork.write({"own.py": "from lib import helper\n\nhelper(lost, 2)\n"})
    fork.git("add", "--all")
    fork.syncbot("merge", "--continue")
    return fork


def test_only_the_errors_that_the_sync_brought_are_new(broken):
    shown = report(broken)

    assert places(shown["New errors"]) == ["own.py:1"]
    assert "**New errors:** 1. The fork also has 2 older errors." in shown[""]


def test_a_new_error_that_was_accepted_is_still_shown(broken):
    broken.syncbot("audit", "accept", "--all", *SIGNED)

    shown = report(broken)

    assert "**New errors:** none, and 1 that the ledger accepts." in shown[""]
    assert places(shown["New errors"].partition("**Accepted**")[2]) == ["own.py:1"]


def test_a_clone_without_the_start_does_not_call_the_sync_clean(broken, tmp_path):
    subprocess.run(["git", "clone", "-q", "--depth=1", broken.root.as_uri(), tmp_path / "shallow"], check=True)

    assert "**New errors:** not known" in report(broken, "--repo", tmp_path / "shallow")[""]


def test_verify_counts_only_for_this_tree(broken):
    assert "verify`:** has not run on this tree.\n" in report(broken)[""]
    broken.syncbot("verify")
    assert f"verify`:** failed on `{broken.head[:9]}`" in report(broken)[""]
    broken.commit({"own.py": None})
    assert "has not run on this tree. Its last run does not count" in report(broken)[""]


def test_what_rules_dropped_is_still_there_after_the_merge(tmp_path):
    rule = "  - {id: turbo, kind: flag, reason: It has none., from: --turbo, takes: none, drop: true, gap: G1}\n"
    upstream, fork = ported(tmp_path, {"run.sh": "serve --fast\n"}, rules=rule)
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "Turbo"}])
    upstream.commit({"run.sh": "serve --turbo --fast --safe\n"}, "Turbo (#1)")
    sync(fork)

    shown = report(fork)

    assert "by rules at 1 place" in shown[""]
    assert "`run.sh:1` `--turbo`" in shown["What the rules dropped or want reviewed"]


def test_only_the_gaps_that_the_sync_touches_are_listed(tmp_path):
    upstream, fork = forked(tmp_path)
    named = {"path": {"paths": ["a.txt"]}, "flag": {"flags": ["--replay"]}, "idle": {"paths": ["c.txt"]}}
    gaps = [{"id": name, "capability": "X", **named.get(name, {})} for name in (*named, "waited", "gone", "closing")]
    ledger(fork, "gaps", gaps=gaps)
    land(upstream, 1, {"a.txt": numbered(n1="new")})
    land(upstream, 2, {"run.sh": "serve --replay\n"})
    land(upstream, 3, {"x.txt": "x\n"})
    decide(fork, "3", "waiting-on-gap", "--gap", "waited")
    sync(fork)
    ledger(fork, "gaps", gaps=[*gaps[:4], gaps[5] | {"status": "closed"}, {"id": "new", "capability": "X"}])

    shown = report(fork)

    assert {row[0]: row[3] for row in rows(shown["Gaps that this sync touches"])} == {
        "path": "its files change in #1",
        "flag": "its flags change in #2",
        "waited": "it holds up #3",
        "closing": "it was open before this sync",
        "new": "it was recorded in this sync",
        "gone": "it was deleted from the ledger in this sync",
    }
    assert "`#3` is left out" in shown["Changes that were dropped"]
    assert "idle" in [gap["id"] for gap in result(fork, "report", "pr")["gaps"]]


def test_the_opening_is_cut_last_and_each_cut_is_named(tmp_path):
    names = [f"{'deep/' * 8}part_{number}.txt" for number in range(60)]
    upstream, fork = forked(tmp_path, dict.fromkeys(names, "base\n"), dict.fromkeys(names, "ours\n"))
    land(upstream, 1, dict.fromkeys(names, numbered()))
    fork.syncbot("merge")
    fork.syncbot("resolve", "deep", "--take", "ours", "--reason", "Ours is right. " * 10)
    fork.syncbot("merge", "--continue")
    whole = report(fork, "--limit", "1000000")

    for limit in (40_000, 8000, 2500):
        fork.syncbot("report", "pr", "--limit", limit, "--out", tmp_path / "pr.md")
        text, details = ((tmp_path / name).read_text() for name in ("pr.md", "pr-details.md"))
        shown = sections(text)
        cut = {name for name in whole if shown.get(name, "").strip() != whole[name].strip()}
        assert len(text) <= limit and shown[""] == whole[""]
        assert set(re.findall(r"(?m)^- (.*): ", shown["What was cut"])) == cut
        assert all(whole[name].strip() in details for name in cut)
        assert ("Conflicts settled by judgement" in cut) == (limit < 40_000)


class TestSeveralPicks:
    @pytest.fixture
    def fork(self, tmp_path):
        upstream, fork = forked(tmp_path)
        for number in range(1, 5):
            land(upstream, number, {f"{number}.txt": "new\n"})
        land(upstream, 5, {"2.txt": "newer\n"})
        return fork

    def covered(self, fork, *command):
        found = done(fork, *(command or ("report", "pr")))["prs"]
        return {pr["pr"]: pr["disposition"] for pr in (found["prs"] if isinstance(found, dict) else found)}

    def test_all_of_a_branch_are_covered_and_none_from_before_it(self, fork):
        done(fork, "pick", "1")
        fork.git("switch", "--quiet", "--create", "ports")
        done(fork, "pick", "4")
        fork.commit({"own.txt": "x\n"})
        done(fork, "pick", "2", "5")

        assert list(self.covered(fork).items()) == [(2, "superseded"), (4, "ported"), (5, "ported")]
        assert self.covered(fork, "audit", "prs") == self.covered(fork)
        assert report(fork)[""].startswith("# Port `#2`, `#4`, `#5` from upstream")
        assert list(self.covered(fork, "report", "pr", "--base", "HEAD^")) == [5]

    def test_without_a_branch_those_in_a_row_are(self, fork):
        done(fork, "pick", "1")
        fork.commit({"own.txt": "x\n"})
        done(fork, "pick", "2", "4")

        assert list(self.covered(fork)) == [2, 4]

    @pytest.mark.parametrize("options", [("--base", "nowhere"), ("--base", "main"), ("--base", "main^", "--last", "1")])
    def test_a_base_that_tells_nothing_is_refused(self, fork, options):
        done(fork, "pick", "1")

        assert fork.syncbot("report", "pr", *options).status == 2
