"""What a merge tells a person: notices, and the explanation of each conflict."""

import sys

import pytest

from tests.repos import adopt

ENGINE = ("--profile", "sglang-vllm")


def only_conflict(run):
    (conflict,) = (conflict for file in run.json["files"] for conflict in file["conflicts"])
    return conflict


def test_only_what_upstream_added_is_dropped_or_sent_to_review(tmp_path):
    base = "A=(\n  --sglang-enable-metrics\n  --size 1\n)\n"
    upstream, fork = adopt(tmp_path, {"a.sh": base}, {"a.sh": "# ours\nA=(\n  --size 1\n)\n"}, *ENGINE)
    upstream.commit({"a.sh": base.replace(")", "  --sglang-page-size 8\n  --sglang-novel 1\n)")})

    run = fork.syncbot("merge", "--dry-run", "--format", "json")

    notices = [(each["action"], each["rule"], each["line"], each["text"]) for each in run.json["notices"]]
    assert notices == [
        ("dropped", "kernel-settings", 4, "--sglang-page-size 8"),
        ("review", "engine-flags", 4, "--sglang-novel"),
    ]
    summary = fork.syncbot("merge", "--verbose").out
    assert "a.sh:4  --sglang-page-size 8" in summary
    assert "syncbot merge --continue" in summary


def test_a_held_change_names_its_pr_and_the_reason(tmp_path):
    rules = "version: 1\nrules: [{id: mine, kind: own, reason: We say it better., scope: a.md}]\n"
    upstream, fork = adopt(tmp_path, {"a.md": "a\n"}, {"a.md": "ours\n"}, rules=rules)
    upstream.commit({"a.md": "b\n"}, "Reword (#31)")

    summary = fork.syncbot("merge", "--verbose").out

    assert "owned by the fork: We say it better.\n      a.md  #31" in summary


def test_a_conflict_names_its_function_the_commits_behind_it_and_a_suggestion(tmp_path):
    text = "class Pool:\n    def size(self):\n        low = {}\n        high = {}\n        return low\n\n\nLAST = {}\n"
    upstream, fork = adopt(tmp_path, {"a.py": text.format(1, 1, 1)}, {"a.py": text.format(1, 1, 1)})
    upstream.commit({"a.py": text.format(1, 2, 1)}, "Raise high (#1)")
    upstream.commit({"a.py": text.format(1, 2, 2)}, "Something else (#2)")
    fork.commit({"a.py": text.format(5, 1, 1)}, "Raise low")
    fork.commit({"a.py": "# A remark.\n" + text.format(5, 1, 1)}, "Remark")

    conflict = only_conflict(fork.syncbot("merge", "--format", "json"))

    assert (conflict["line"], conflict["where"], conflict["upstream_commits"]) == (4, "Pool.size", ["#1"])
    assert [label.split(" ", 1)[1] for label in conflict["fork_commits"]] == ["Raise low"]
    assert conflict["suggestion"] == "        low = 5\n        high = 2\n"


def test_a_conflict_says_where_upstream_moved_the_code(tmp_path):
    moved = "".join(f"STEP_{number} = {number}\n" for number in range(4))
    rest = "".join(f"OTHER_{number} = {number}\n" for number in range(9))
    upstream, fork = adopt(tmp_path, {"a.py": moved + rest}, {"a.py": moved.replace("= 2", "= 22") + rest})
    upstream.commit({"a.py": rest, "b.py": moved})

    assert only_conflict(fork.syncbot("merge", "--format", "json"))["moved_to"] == "b.py"


def test_a_pr_that_the_fork_took_early_does_not_conflict_with_its_sequel(tmp_path):
    upstream, fork = adopt(tmp_path, {"a.txt": "top\nfirst\nend\n"}, {"a.txt": "top\nsecond\nend\n"})
    upstream.commit({"a.txt": "top\nsecond\nend\n"})
    upstream.commit({"a.txt": "top\nthird\nend\n"})

    run = fork.syncbot("merge", "--format", "json")

    assert run.json["files"][0]["resolutions"][0]["resolver"] == "already-ported"
    assert fork.read("a.txt") == "top\nthird\nend\n"


def with_formatter(tmp_path, command):
    upstream, fork = adopt(tmp_path, {"a.py": "A=1\nB=1\nC=1\nD=1\n"}, {"a.py": "A = 5\nB = 1\nC = 1\nD = 1\n"})
    config = fork.read(".syncbot/config.yaml") + f"merge:\n  formatters:\n    - scope: '*.py'\n      run: {command}\n"
    fork.commit({".syncbot/config.yaml": config})
    upstream.commit({"a.py": "A=1\nB=1\nC=1\nD=2\n"})
    return fork, fork.syncbot("merge", "--format", "json")


def test_the_mirror_is_formatted_as_the_fork_is(tmp_path):
    fork, run = with_formatter(tmp_path, f"{sys.executable} -m ruff format --no-cache --stdin-filename {{path}} -")

    assert (run.statuses, fork.read("a.py")) == ({"a.py": "resolved"}, "A = 5\nB = 1\nC = 1\nD = 2\n")


def test_a_formatter_that_is_missing_leaves_the_conflict_with_a_note(tmp_path):
    _, run = with_formatter(tmp_path, "no-such-formatter")

    assert run.statuses == {"a.py": "conflict"}
    assert "no-such-formatter" in run.json["notices"][0]["detail"]


def test_a_change_that_the_rules_translate_away_is_listed(tmp_path):
    base, ours = (
        {"run.sh": "serve --sglang-tool-call-parser qwen\n"},
        {"run.sh": "serve --vllm-tool-call-parser hermes\n"},
    )
    upstream, fork = adopt(tmp_path, base, ours, "--profile", "sglang-vllm")
    upstream.commit({"run.sh": "serve --sglang-tool-call-parser qwen25\n"})

    run = fork.syncbot("merge", "--format", "json")

    assert run.statuses == {"run.sh": "unchanged"}
    assert [(notice["action"], notice["path"]) for notice in run.json["notices"]] == [("note", "run.sh")]


def test_a_long_expression_does_not_stop_the_resolvers(tmp_path):
    chain = "x = " + " + ".join(["1"] * 1500) + "\n\n\n"
    upstream, fork = adopt(tmp_path, {"a.py": f"{chain}print(1)\n"}, {"a.py": f"{chain}print( 1 )\n"})
    upstream.commit({"a.py": f"{chain}print(2)\n"})

    assert fork.syncbot("merge", "--format", "json").statuses == {"a.py": "conflict"}


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "is_listed"),
    [
        ("# About\na\n", "# About\nmine\n", "# Story\na\n", True),
        ("# Story\na\n", "# Story\na\n", "# Story\nb\n", True),
        ("# Use\na\n", "# About\nmine\n\n# Use\na\n", "# Use\nb\n", False),
    ],
    ids=["upstream renamed it", "nobody has it", "only the fork has it"],
)
def test_an_owned_section_that_is_not_found_is_listed(tmp_path, base, ours, theirs, is_listed):
    rules = "version: 1\nrules: [{id: about, kind: own, reason: Ours., scope: a.md, sections: [{heading: About}]}]\n"
    upstream, fork = adopt(tmp_path, {"a.md": base}, {"a.md": ours}, rules=rules)
    upstream.commit({"a.md": theirs})

    notices = fork.syncbot("merge", "--format", "json").json["notices"]

    assert [(notice["path"], notice["rule"]) for notice in notices] == [("a.md", "about")] * is_listed


def test_a_path_with_two_of_gits_messages_is_one_conflict_everywhere(tmp_path):
    rows = "".join(f"row {number}\n" for number in range(20))
    upstream, fork = adopt(tmp_path, {"old.txt": rows, "other.txt": "x\n"}, {"other.txt": "x\n"})
    upstream.commit({"old.txt": None, "new.txt": rows + "more\n"})

    files = fork.syncbot("merge", "--dry-run", "--format", "json").json["files"]
    shown = fork.syncbot("merge", "--verbose").out

    assert [each["kind"] for file in files for each in file["conflicts"]] == ["rename/delete", "modify/delete"]
    assert "You have 1 conflict to resolve" in shown and "Conflicts (1 in 1 file):" in shown
    assert "1 conflict left." in fork.syncbot("conflicts").out
