"""`divergence list` and `divergence rules`."""

import yaml

from tests.divergence.forks import forked, listed, restored, settings
from tests.repos import Executable, syncbot


def figures(edits):
    return [(edit["place"], edit["past_conflicts"], edit["waiting_conflicts"], edit["touches"]) for edit in edits]


def test_conflicts_rank_first_and_then_how_often_upstream_touches_the_place(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": settings()}, {})
    for value in (20, 21):
        upstream.commit({"a.py": settings(SECOND=value)})
    assert fork.syncbot("merge", "--commit").status == 0
    fork.commit({"a.py": settings(FIRST=100, SECOND=200, THIRD=300)})
    upstream.commit({"a.py": None, "b.py": "import os\n\n\n" + settings(SECOND=21)})
    quiet = upstream.head
    upstream.commit({"b.py": "import os\n\n\n" + settings(SECOND=21, THIRD=30)})

    assert figures(listed(fork)) == [("third", 0, 1, 1), ("second", 0, 0, 2), ("first", 0, 0, 0)]
    assert [edit["waiting_conflicts"] for edit in listed(fork, "--until", quiet)] == [0, 0, 0]


def test_past_conflicts_count_for_the_edits_of_their_place(tmp_path):
    ours = "import os\nimport re\n\n\n" + settings(FIRST=100, THIRD=300)
    upstream, fork = forked(tmp_path, {"a.py": "import os\n\n\n" + settings()}, {"a.py": ours})
    for value in (30, 31):
        upstream.commit({"a.py": "import os\nimport sys\n\n\n" + settings(THIRD=value)})
        assert fork.syncbot("merge").status == 1
        fork.syncbot("resolve", "a.py", "--take", "ours", "--reason", "Ours is needed.")
        assert fork.syncbot("merge", "--continue").status == 0

    assert figures(listed(fork)) == [("third", 2, 0, 2), (None, 0, 0, 1), ("first", 0, 0, 0)]


def test_a_merge_that_would_be_refused_is_only_a_note(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": "x = 1\n"}, {"a.py": "x = 2\n"})
    upstream.commit({"acme.txt": "One.\n", "zenith.txt": "Two.\n"})

    result = fork.syncbot("divergence", "list", "--format", "json").json

    assert (len(result["edits"]), result["waiting_conflicts"]) == (1, None)
    assert "both translate to zenith.txt" in result["notes"][0]


def test_a_conflict_over_a_whole_file_is_shared_among_its_edits(tmp_path):
    base = {"a.py": settings(), "gone.py": "x = 1\n"}
    upstream, fork = forked(tmp_path, base, {"a.py": settings(FIRST=100, THIRD=300), "gone.py": None})
    upstream.commit({"a.py": None, "gone.py": "x = 2\n"})

    assert [(edit["kind"], edit["cost"]) for edit in listed(fork)] == [("missing", 1), ("own", 0.5), ("own", 0.5)]


def test_picked_and_left_out_pull_requests_are_no_edits(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": settings()}, {"a.py": settings(SECOND=200)})
    upstream.commit({"a.py": settings(FIRST=10)}, "Not for the fork (#1)")
    fork.syncbot("ledger", "decide", "1", "excluded", "--reason", "No.", "--by", "me")
    fork.commit()
    assert fork.syncbot("merge", "--commit").status == 0
    upstream.commit({"b.py": "x = 1\n"}, "Waits (#2)")
    upstream.commit({"a.py": settings(FIRST=10, THIRD=30)}, "Picked (#3)")
    assert fork.syncbot("pick", "3").status == 0

    assert [(edit["place"], edit["kind"]) for edit in listed(fork)] == [("second", "own")]


def test_whole_files_are_listed_with_what_differs(tmp_path):
    base = {"moved.py": settings(), "run.sh": "ls\n", "logo.png": b"\0a", "dos.txt": "a\n", "gone.txt": "b\n"}
    ours = {"moved.py": None, "here.py": settings(FIRST=5), "run.sh": Executable("ls\n"), "logo.png": b"\0b"}
    _, fork = forked(tmp_path, base, ours | {"dos.txt": "a\r\n", "gone.txt": None, "new.txt": "c\n"})

    assert sorted((edit["path"], edit["kind"]) for edit in listed(fork)) == [
        *(("dos.txt", "line-ends"), ("gone.txt", "missing"), ("here.py", "moved"), ("here.py", "own")),
        *(("logo.png", "binary"), ("new.txt", "added"), ("run.sh", "mode")),
    ]


def test_an_id_outlasts_other_edits_and_a_merge(tmp_path):
    base = "x = [1,2]\na = 1\nb = 1\nx = [1,2]\nc = 1\nd = 1\ne = 1\n"
    upstream, fork = forked(tmp_path, {"a.py": base}, {"a.py": base.replace("1,2", "1, 2")})
    first, second = (edit["id"] for edit in listed(fork))

    restored(fork, first)
    fork.commit()
    upstream.commit({"a.py": f"import os\n{base}f = 1\n"})
    assert fork.syncbot("merge", "--commit").status == 0

    assert first != second
    assert [(edit["id"], edit["line"]) for edit in listed(fork)] == [(second, 5)]


def test_paths_and_ids_are_read_from_any_folder(tmp_path):
    _, fork = forked(
        tmp_path, {"acme/a.py": "x = 1\n", "b.py": "x = 1\n"}, {"zenith/a.py": "x = 2\n", "b.py": "x = 2\n"}
    )
    [edit] = listed(fork, "zenith")

    for target in ("a.py", "a.py:1", edit["id"]):
        run = syncbot("divergence", "list", target, cwd=fork.root / "zenith")
        assert "1 edit in 1 file" in run.out and "- x = 1\n    + x = 2" in run.out
    assert "2 edits" in syncbot("--repo", fork.root, "divergence", "list", cwd=tmp_path).out


def test_an_edit_that_repeats_gets_a_rule_that_the_next_merge_follows(tmp_path):
    base = {f"{name}.sh": f"cd {name}\ncurl --retry 3 $URL\n" for name in "abc"}
    upstream, fork = forked(
        tmp_path, base, {path: text.replace("--retry 3", "--retry 9") for path, text in base.items()}
    )
    assert "Edits that repeat: 3" in fork.syncbot("divergence", "list").out

    proposed = yaml.safe_load(fork.syncbot("divergence", "rules").out)["rules"]
    assert fork.syncbot("divergence", "rules", "--only", "nonesuch").status == 2
    assert fork.syncbot("divergence", "rules", "--accept").status == 0
    fork.commit()
    upstream.commit({"d.sh": "curl --retry 3 $URL\ncurl --retry 30 $URL\n"})

    assert (len(proposed), listed(fork), fork.syncbot("rules", "check").status) == (1, [], 0)
    assert fork.syncbot("merge").status == 0
    assert fork.read("d.sh") == "curl --retry 9 $URL\ncurl --retry 30 $URL\n"


def test_no_rule_is_proposed_where_the_fork_mostly_kept_upstreams_text(tmp_path):
    base = {f"{name}.sh": "curl --retry 3 $URL\n" for name in "abcdef"}
    _, fork = forked(tmp_path, base, {f"{name}.sh": "curl --retry 9 $URL\n" for name in "abc"})

    assert fork.syncbot("divergence", "rules", "--format", "json").json["proposals"] == []


def test_a_dropped_line_gets_a_rule_that_asks_for_review(tmp_path):
    base = {f"{name}.sh": f"cd {name}\n  report_usage now\nls\n" for name in "abc"}
    _, fork = forked(tmp_path, base, {f"{name}.sh": f"cd {name}\nls\n" for name in "abc"})

    [proposal] = fork.syncbot("divergence", "rules", "--accept", "--format", "json").json["proposals"]

    assert (proposal["rule"]["review"], proposal["support"], listed(fork)) == (True, 3, [])
