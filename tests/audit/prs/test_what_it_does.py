import pytest

from tests.ported_fork import pass_over, ported, result, sync

OWN = "  - {id: ours, kind: own, reason: Ours., scope: /own/}\n"
BASE = {"lib.py": "SIZE = 1\n", "own/tool.py": "DEPTH = 1\n", "vendor/kit.py": "WIDTH = 1\n", "README.md": "Hello\n"}
CODE = {"lib.py": "SIZE = 2\n"}
OWNED = {"own/tool.py": "DEPTH = 2\n"}
EXCLUDED = {"vendor/kit.py": "WIDTH = 2\n"}
TEST = {"tests/test_size.py": "assert SIZE\n"}
PAGE = {"docs/size.md": "The size has doubled.\n"}
PIPELINE = {".github/workflows/size.yml": "run: size\n"}


def only_pr(fork):
    [pr] = result(fork, "audit", "prs")["prs"]
    return pr


def judged(tmp_path, base, change, ours):
    upstream, fork = ported(tmp_path, base, rules=OWN)
    upstream.commit(change, "Change (#1)")
    fork.commit(ours)
    pass_over(upstream, fork)
    return only_pr(fork)


@pytest.mark.parametrize(
    ("arrived", "absent", "expected"),
    [
        (TEST, CODE, "omitted"),
        (PAGE | PIPELINE, CODE, "omitted"),
        ({"lib_test.go": "check(size)\n", "src/lib.spec.ts": "check(size)\n"}, CODE, "omitted"),
        (PIPELINE, TEST, "omitted"),
        (TEST, OWNED, "held"),
        (PAGE, OWNED, "held"),
        (TEST, EXCLUDED, "excluded"),
        (CODE, TEST, "partly-ported"),
        (CODE, OWNED, "partly-ported"),
        (CODE, EXCLUDED, "ported"),
        (CODE, {"README.md": "Hello again\n"}, "ported"),
        (TEST, {"README.md": "Hello again\n"}, "ported"),
        (TEST | OWNED, {}, "ported"),
        (TEST, {}, "ported"),
        (PAGE, {}, "ported"),
        ({}, PAGE, "omitted"),
    ],
)
def test_code_decides_before_tests_and_tests_before_docs(tmp_path, arrived, absent, expected):
    assert judged(tmp_path, BASE, arrived | absent, arrived)["disposition"] == expected


def test_the_summary_says_what_arrived_without_the_code(tmp_path):
    pr = judged(tmp_path, BASE, CODE | TEST | PAGE, TEST | PAGE)

    assert pr["summary"] == "lacking in lib.py; only its docs and tests arrived"


def test_deleting_only_the_test_of_deleted_code_is_no_port(tmp_path):
    gone = dict.fromkeys(TEST)

    assert judged(tmp_path, BASE | TEST, gone | {"lib.py": None}, gone)["disposition"] == "omitted"


def lines(text):
    return "".join(f"{word.replace('>', '    ')}\n" for word in text.split())


STEPS = "open_log() load() check() train() save()"
MOVED = "load() check() train() open_log() save()"


@pytest.mark.parametrize(
    ("old", "new", "ours", "expected"),
    [
        (STEPS, MOVED, MOVED, "ported"),
        (STEPS, MOVED, "mine() load() check() train() first() open_log() second() save()", "ported"),
        (STEPS, MOVED, "load() train(fast) open_log(quiet) store()", "ported"),
        (STEPS, MOVED, STEPS, "omitted"),
        (STEPS, MOVED, "mine() open_log(quiet) load() check() train() save()", "omitted"),
        (STEPS, MOVED, "load() open_log() check() train() save()", "omitted"),
        (STEPS, MOVED, "load() check() train() save()", "omitted"),
        (STEPS, MOVED + " report()", STEPS + " report()", "partly-ported"),
        (STEPS, "#Later. " + MOVED, "#Later. " + STEPS, "omitted"),
        ("first() second()", "second() first()", "second() mine() first()", "ported"),
        ("first() second()", "second() first()", "first(mine) second()", "omitted"),
        ("first() second()", "second() first()", "first() second(mine)", "omitted"),
        (
            "a() stop() b() c() d() stop()",
            "a() b() c() stop() d() stop()",
            "a() b() c() x() stop() y() d() stop()",
            "ported",
        ),
        (
            "a() stop() b() c() d() stop()",
            "a() b() c() stop() d() stop()",
            "a() x() stop() b() c() d() stop()",
            "omitted",
        ),
        ("if(a): >b() c()", "if(a): >b() >c()", "if(a): >b() >mine() >c()", "ported"),
        ("if(a): >b() c()", "if(a): >b() >c()", "if(a): >b() >mine() c()", "omitted"),
        ("if(a): >b() >c() d()", "if(a): >b() c() d()", "if(a): >b() c() d()", "ported"),
        ("if(a): >b() >c() d()", "if(a): >b() c() d()", "if(a): >b() >mine() c() d()", "ported"),
        ("if(a): >b() >c() d()", "if(a): >b() c() d()", "if(a): >b() >c() d()", "omitted"),
        ("if(a): >b() >c() d()", "if(a): >b() c() d()", "try: >if(a): >>b() >c() >d()", "ported"),
        ("if(a): >b() >c() d()", "if(a): >b() c() d()", "try: >if(a): >>b() >>c() >d()", "omitted"),
        ("if(a): >b() >c('x') d()", "if(a): >b() c('x') d()", 'if(a): >b() c("x") d()', "ported"),
        ("if(a): >b() >c('x') d()", "if(a): >b() c('x') d()", 'if(a): >b() >c("x") d()', "omitted"),
        ("x() if(a): >c() >b() d()", "x() c() if(a): >b() d()", "x() c() if(a): >b() d()", "ported"),
        ("x() if(a): >c() >b() d()", "x() c() if(a): >b() d()", "try: >x() >c() >if(a): >>b() >d()", "ported"),
        ("x() if(a): >c() >b() d()", "x() c() if(a): >b() d()", "x() if(a): >c() >b() d()", "omitted"),
        ("if(a): >c() >b() d()", "if(a): >b() c() d()", "if(a): >b() >c() d()", "partly-ported"),
        ("if(a): >c() else: >c() d()", "if(a): >x() c() d()", "if(a): >x() c() d()", "ported"),
        ("if(a): >b() >c() d() c()", "if(a): >b() c() d() c()", "if(a): >b() d() c()", "omitted"),
        ("if(a): >b() >c() d() c()", "if(a): >b() c() d() c()", "if(a): >b() >c() d() c()", "omitted"),
        (STEPS, "load() check() train() save()", "mine() load() check() train() save()", "ported"),
        (STEPS, "load() check() train() save()", "open_log(quiet) load() check() train() save()", "omitted"),
        ("a() stop() b() stop() c()", "a() stop() b() c()", "a() b() stop() c()", "omitted"),
        ("a() step_one() step_two() b()", "a() step_two() b()", "a() step_two(x) b()", "ported"),
        ("a() x() y() z() b() c()", "a() x() y() z() b() x() y() z() c()", "a() b() x() y() z() c()", "ported"),
        ("x() y() z() a() b() c() d()", "a() b() c() d() x() y() z()", "a() b() c() d() x() y() z() y()", "ported"),
        ("x() y() z() a() b() c() d()", "a() b() c() d() x() y() z()", "x() y() z() a() b() c() d() y()", "omitted"),
        ("rate=1", "rate=2", "rate=2.5", "omitted"),
    ],
)
def test_moves_and_deletions_among_the_forks_own_lines(tmp_path, old, new, ours, expected):
    pr = judged(tmp_path, {"run.py": lines(old)}, {"run.py": lines(new)}, {"run.py": lines(ours)})

    assert pr["disposition"] == expected


def test_a_moved_line_that_was_deleted_later_is_not_looked_for_among_its_equals(tmp_path):
    def steps(text):
        return {"run.py": lines(text)}

    upstream, fork = ported(tmp_path, steps("one() stop() a() b() c() stop() d() e()"))
    upstream.commit(steps("a() b() c() stop() d() one() stop() e()"), "Move (#1)")
    upstream.commit(steps("a() b() c() stop() d() e()"), "Delete (#2)")
    upstream.commit(steps("a() b() c() stop() d() e() f() stop()"), "Add (#3)")
    fork.commit(steps("a() b() c() stop() d() e()"))
    pass_over(upstream, fork)

    assert result(fork, "audit", "prs")["prs"][0]["disposition"] == "superseded"


def test_a_line_that_was_not_moved_is_named(tmp_path):
    pr = judged(tmp_path, {"run.py": lines(STEPS)}, {"run.py": lines(MOVED)}, {})

    assert pr["files"][0]["missing"] == ["~ open_log()"]


def test_the_order_of_imports_counts_only_by_itself(tmp_path):
    old, new = "import os\nimport json\n", "import json\nimport os\n"

    alone = judged(tmp_path / "alone", {"a.py": old}, {"a.py": new}, {})
    beside_code = judged(tmp_path / "beside", {"a.py": old}, {"a.py": new + "A = 1\n"}, {"a.py": old + "A = 1\n"})

    assert (alone["disposition"], beside_code["disposition"]) == ("omitted", "ported")


def test_a_deleted_file_that_the_fork_keeps_under_its_own_name_is_omitted(tmp_path):
    pr = judged(tmp_path, BASE | {"run.py": lines(STEPS)}, {"run.py": None}, {"run.py": None, "go.py": lines(STEPS)})

    assert (pr["disposition"], pr["files"][0]["path"]) == ("omitted", "go.py")


def test_what_no_sync_has_reached_waits_unless_the_fork_has_it(tmp_path):
    upstream, fork = ported(tmp_path, BASE | {"run.py": lines(STEPS)}, rules=OWN)
    early = [CODE, {"run.py": lines("load() check() train() save()")}]
    others = [OWNED, {"half.py": "A = 1\nB = 2\n"}, {"lib.py": "SIZE = 3\n"}, PAGE, dict.fromkeys(PAGE)]
    for number, change in enumerate(early + others, 1):
        upstream.commit(change, f"Change (#{number})")
    fork.commit(early[0] | early[1] | {"half.py": "A = 1\n"})

    run = fork.syncbot("audit", "prs", "--format", "json")

    assert (run.status, run.json["findings"]) == (0, [])
    assert [pr["disposition"] for pr in run.json["prs"]] == ["ported"] * 2 + ["waiting"] * 5
    assert [pr["summary"] for pr in run.json["prs"][2:]] == [
        "not merged yet; it will be held: rule ours",
        "not merged yet; the fork has a part of it",
        "not merged yet",
        "not merged yet; superseded by #7",
        "not merged yet",
    ]


def test_waiting_is_no_decision(tmp_path):
    upstream, fork = ported(tmp_path, BASE)
    upstream.commit(CODE, "Change (#1)")
    sync(fork)

    run = fork.syncbot("ledger", "decide", "1", "waiting", "--reason", "Later.")

    assert (run.status, "is no decision" in run.err) == (2, True)
