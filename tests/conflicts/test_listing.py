import json

from tests.conflicts.asking import conflicts, ids, resolve
from tests.merge.pull_requests import forked, land, rows


def test_a_block_comes_with_all_that_deciding_it_takes(fork):
    first = conflicts(fork)[0]

    assert {key: first[key] for key in ("path", "line", "end_line", "kind", "ours", "base", "theirs")} == {
        "path": "a.txt",
        "line": 3,
        "end_line": 9,
        "kind": "content",
        "ours": "fork one\n",
        "base": "zenith one\n",
        "theirs": "zenith first\n",
    }
    assert first["upstream"] == {"path": "a.txt", "base": "acme one\n", "theirs": "acme first\n"}
    assert [(each["label"], each["title"], each["message"]) for each in first["upstream_commits"]] == [
        ("#1", "Say it first", "It reads better.")
    ]
    assert {(each["before"], each["after"]) for each in first["rules"]} == {("acme", "zenith")}
    assert len(first["fork_commits"]) == 1
    assert conflicts(fork, "pkg")[0]["where"] == "limit"


def test_a_conflict_without_markers_has_whole_files_for_sides(fork):
    gone, old = conflicts(fork, "--kind", "modify/delete")

    assert (gone["line"], gone["shape"], gone["ours"], gone["theirs"]) == (None, "fork-removed", None, rows(n1="new"))
    assert (old["shape"], old["base"], old["theirs"]) == ("upstream-removed", rows(9), None)


def test_ids_hold_and_lines_follow_while_an_editor_works(fork):
    first, second = conflicts(fork, "a.txt")
    lines = fork.read("a.txt").splitlines(keepends=True)
    fork.write({"a.txt": "".join([*lines[:2], "by hand\n", *lines[9:]]).replace("fork two", "half done")})

    [left] = conflicts(fork, "a.txt")

    assert (left["id"], left["line"], left["ours"]) == (second["id"], second["line"] - 6, "half done\n")
    assert "settled already" in fork.syncbot("resolve", first["id"], "--take", "ours").err


def test_equal_blocks_keep_their_own_ids(tmp_path):
    def text(word):
        return rows(30, n3=word, n13=word, n23=word)

    upstream, fork = forked(tmp_path, {"a.txt": text("old")}, {"a.txt": text("ours")})
    land(upstream, 1, {"a.txt": text("theirs")})
    fork.syncbot("merge")
    first, _, third = ids(fork)

    lines = fork.read("a.txt").splitlines(keepends=True)
    fork.write({"a.txt": "".join([*lines[:19], "by hand\n", *lines[26:]])})
    assert ids(fork) == [first, third]
    resolve(fork, third, "--take", "theirs")
    resolve(fork, first, "--take", "ours")

    assert fork.read("a.txt") == rows(30, n3="ours", n13="by hand", n23="theirs")


def test_a_block_that_lost_a_marker_is_listed_with_its_file(fork):
    second = ids(fork, "a.txt")[1]
    fork.write({"a.txt": fork.read("a.txt").replace("=======\n", "", 1)})

    [left] = conflicts(fork, "a.txt")

    assert (left["kind"], left["message"]) == ("unfinished", "a.txt:3 still has conflict markers: resolve them")
    assert "cannot be told apart" in fork.syncbot("resolve", second, "--take", "ours").err
    resolve(fork, left["id"], "--take", "theirs")
    assert fork.read("a.txt") == rows(n2="zenith first", n8="clean", n15="second")


def test_the_checks_say_which_side_would_break(tmp_path):
    def code(top, value):
        return f"{top} = 1\n\n\n\n\n\ndef f():\n    return {value}\n"

    upstream, fork = forked(tmp_path, {"a.py": code("OLD", "OLD")}, {"a.py": code("OLD", "OLD + 1")})
    land(upstream, 1, {"a.py": code("NEW", "NEW")})
    fork.syncbot("merge")

    [conflict] = fork.syncbot("conflicts", "--format", "json").json["conflicts"]

    assert {side: [each["subject"] for each in found] for side, found in conflict["errors"].items()} == {
        "ours": ["OLD"],
        "theirs": [],
    }
    assert "with ours" in fork.syncbot("conflicts", "a.py").out


def test_a_record_that_does_not_say_what_was_written_still_gives_ids_that_hold(fork):
    record = json.loads(fork.read(".syncbot/merge.json"))
    del record["written"], record["answers"]
    fork.write({".syncbot/merge.json": json.dumps(record)})
    fork.git("add", ".syncbot")

    for name in ids(fork):
        resolve(fork, name, "--take", "theirs")

    assert fork.syncbot("merge", "--continue").status == 0


def test_the_status_says_whether_anything_is_left(pair):
    _, fork = pair
    assert (fork.syncbot("conflicts").status, conflicts(fork)) == (0, [])
    fork.syncbot("merge")
    assert fork.syncbot("conflicts").status == 1
    resolve(fork, ".", "--take", "theirs")
    run = fork.syncbot("conflicts")
    assert (run.status, run.out) == (0, "No conflict is left.\nNext: syncbot merge --continue\n")


def test_an_error_elsewhere_is_not_laid_on_a_conflict_that_only_has_its_letters(tmp_path):
    def files(size, top, value):
        return {"a.py": f"sizes = {size}  # s\n", "b.py": f"{top} = 1\n\n\n\n\n\nprint({value})\n"}

    upstream, fork = forked(tmp_path, files(1, "s", "s"), files(2, "s", "s + 1"))
    land(upstream, 1, files(3, "t", "t"))
    fork.syncbot("merge")

    conflicts = fork.syncbot("conflicts", "--format", "json").json["conflicts"]

    assert {it["path"]: [each["subject"] for each in it["errors"]["ours"]] for it in conflicts} == {
        "a.py": [],
        "b.py": ["s"],
    }


def test_an_error_in_the_same_file_belongs_to_the_block_that_has_its_whole_name(tmp_path):
    def code(size, top, value):
        return {"a.py": ("\n" * 8).join([f"sizes = {size}", f"{top} = 1", f"print({value})\n"])}

    upstream, fork = forked(tmp_path, code(1, "s", "s"), code(2, "s", "s + 1"))
    land(upstream, 1, code(3, "t", "t"))
    fork.syncbot("merge")

    conflicts = fork.syncbot("conflicts", "--format", "json").json["conflicts"]

    assert [[each["subject"] for each in it["errors"]["ours"]] for it in conflicts] == [[], ["s"]]


def test_an_error_in_another_file_is_shown_only_if_one_side_avoids_it(tmp_path):
    def lib(name, size):
        return {"lib.py": f"def {name}(size={size}): return 'never'\n"}

    upstream, fork = forked(tmp_path, lib("old", 1), lib("old", 2))
    land(upstream, 1, lib("new", 3) | {"use.py": "from lib import new\nfrom lib import never\n"})
    fork.syncbot("merge")

    [conflict] = fork.syncbot("conflicts", "--format", "json").json["conflicts"]

    subjects = {side: [each["subject"] for each in found] for side, found in conflict["errors"].items()}
    assert subjects == {"ours": ["new"], "theirs": []}
