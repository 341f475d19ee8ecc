"""The report says the same during a merge and after it, and the same as git."""

from tests.merge.pull_requests import decide, done, forked, land
from tests.merge.pull_requests import rows as numbered
from tests.ported_fork import ported, result
from tests.report.test_opening import report
from tests.report.test_pull_request import rows

RULES = """\
  - {id: turbo, kind: flag, reason: It has none., from: --turbo, takes: none, drop: true}
  - {id: news, kind: own, reason: Ours., scope: /guide.md, sections: [{heading: News}]}
"""


def treatments(fork):
    return {each["path"]: each["treatment"] for each in result(fork, "report", "pr")["files"]}


def test_what_rules_dropped_is_counted_alike_during_a_merge_and_after_it(tmp_path):
    def files(command):
        guide = f"# Guide\n\n## News\n\n```sh\n{command} --news\n```\n\n## Use\n\nRun it.\n"
        return {"run.sh": f"{command}\n", "gone.sh": f"{command} --gone\n", "guide.md": guide}

    upstream, fork = ported(tmp_path, files("serve --fast"), rules=RULES)
    fork.commit({"gone.sh": None})
    upstream.commit(files("serve --turbo --safe"), "Turbo (#1)")
    fork.syncbot("merge")

    def dropped():
        return sorted(it["path"] for it in result(fork, "report", "pr")["notices"] if it["action"] == "dropped")

    during = dropped()
    result(fork, "resolve", "gone.sh", "--take", "ours")
    assert result(fork, "merge", "--continue")["state"] == "finished"

    assert dropped() == during == ["gone.sh", "run.sh"]


def test_a_sync_that_left_a_pull_request_out_is_merged_and_so_are_its_files(tmp_path):
    upstream, fork = forked(tmp_path)
    land(upstream, 1, {"a.txt": numbered(n1="new")})
    land(upstream, 2, {"a.txt": numbered(n1="new", n15="unwanted"), "b.txt": numbered(n1="unwanted")})
    land(upstream, 3, {"c.txt": numbered(n1="new")})
    decide(fork, "2", "excluded")
    done(fork, "merge", "--commit")

    assert result(fork, "report", "pr")["state"] == "merged"
    assert treatments(fork) == {"a.txt": "taken from upstream", "b.txt": "left out", "c.txt": "taken from upstream"}


def test_a_file_is_not_called_joined_while_in_conflict_or_when_the_fork_kept_its_own(tmp_path):
    upstream, fork = forked(tmp_path, ours={"a.txt": numbered(n1="ours")})
    fork.commit({"b.txt": None})
    fork.git("switch", "--create", "sync")
    land(upstream, 1, {"c.txt": numbered(n1="new")})
    land(upstream, 2, {"a.txt": numbered(n1="theirs")})
    land(upstream, 3, {"b.txt": numbered(n1="theirs")})
    done(fork, "pick", "1")
    fork.syncbot("merge")

    assert treatments(fork) == {"a.txt": "conflict", "b.txt": "conflict", "c.txt": "taken from upstream"}
    is_open = [row[3].endswith("1 of its files is still in conflict") for row in rows(report(fork)["Pull requests"])]
    assert is_open == [False, True, True]

    result(fork, "resolve", "a.txt", "b.txt", "--take", "ours")
    fork.syncbot("merge", "--continue")
    assert treatments(fork)["a.txt"] == "kept from the fork"


def test_the_summary_names_what_the_merge_itself_doubts(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": "A = 1\n", "b.py": "import a\n"})
    land(upstream, 1, {"a.py": "A = 1\n\n\ndef helper():\n    return 1\n"})
    land(upstream, 2, {"b.py": "import a\n\na.helper()\n"})
    decide(fork, "1", "excluded")
    fork.syncbot("merge")

    assert "**Places that the merge itself asks you to review:** 1, in `b.py`." in report(fork)[""]
