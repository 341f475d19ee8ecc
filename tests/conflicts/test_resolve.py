import pytest

from tests.conflicts.asking import conflicts, ids, resolve, state
from tests.conflicts.conftest import CODE
from tests.merge.pull_requests import done, forked, land, rows
from tests.repos import Executable, Link, Repo


def conflicted(folder, base, ours, theirs):
    upstream, fork = forked(folder, {"a": base}, {"a": ours})
    land(upstream, 1, {"a": theirs})
    assert fork.syncbot("merge").status == 1
    return fork


def test_a_script_finishes_with_the_first_ids_and_the_report_says_how(fork, tmp_path):
    first, second, gone, old, code = ids(fork)
    (tmp_path / "answer").write_text("joined")

    assert resolve(fork, second, "--take", "both")["staged"] == []
    assert resolve(fork, first, "--from", tmp_path / "answer", "--reason", "Said | our <way>.")["staged"] == ["a.txt"]
    resolve(fork, gone, old, "--take", "ours", "--reason", "As we had it.")
    assert "As we had it." in fork.syncbot("report", "pr").out
    assert resolve(fork, code, "--take", "suggestion")["left"] == 0
    finished = done(fork, "merge", "--continue")

    assert fork.read("a.txt") == rows(n2="joined", n8="clean", n15="fork two\nsecond")
    assert fork.read("pkg/code.py") == CODE.format("dict(size=2, depth=3)")
    assert ("gone.txt" in fork.files(), fork.read("old.txt")) == (False, rows(9, n1="the fork's work"))
    assert [(each["path"], each["by"], each["reason"], each.get("places", [])) for each in finished["settled"]] == [
        ("a.txt", "person", "Said | our <way>.", []),
        ("a.txt", "person", "Both sides were taken.", []),
        ("gone.txt", "person", "As we had it.", []),
        ("old.txt", "person", "As we had it.", []),
        ("pkg/code.py", "person", "The suggestion was taken.", ["limit"]),
    ]
    assert ("gone.txt", "upstream", "As we had it.") in [
        (it["path"], it["side"], it["reason"]) for it in finished["dropped"]
    ]
    row = next(line for line in fork.syncbot("report", "pr").out.splitlines() if "Said" in line)
    assert ("<way>" in row, row.count(" | ")) == (False, 3)


def test_taking_a_side_keeps_the_clean_changes_and_lists_what_it_drops(fork):
    dropped = resolve(fork, "a.txt", "--take", "ours")["dropped"]

    assert fork.read("a.txt") == rows(n2="fork one", n8="clean", n15="fork two")
    assert [(each["side"], each["lines"]) for each in dropped] == [("upstream", ["+ zenith first", "+ second"])]


def test_one_kind_is_answered_together(fork):
    answered = resolve(fork, "--kind", "modify/delete", "--take", "theirs")

    assert (answered["staged"], answered["left"]) == (["gone.txt", "old.txt"], 3)
    assert (fork.read("gone.txt"), "old.txt" in fork.files()) == (rows(n1="new"), False)
    assert fork.git("show", f"{answered['saved']}:old.txt") == rows(9, n1="the fork's work").rstrip()


def test_an_answer_with_errors_stands_and_exits_with_1(fork, tmp_path):
    (tmp_path / "answer").write_text("    return nowhere\n")

    errors = resolve(fork, ids(fork, "pkg")[0], "--from", tmp_path / "answer", status=1)["errors"]

    assert [(each["path"], each["subject"]) for each in errors] == [("pkg/code.py", "nowhere")]
    assert fork.read("pkg/code.py") == CODE.format("nowhere")


def test_an_answer_that_was_edited_away_is_not_reported_as_given(fork):
    resolve(fork, ".", "--take", "theirs", "--reason", "Upstream knows.")
    fork.write({"pkg/code.py": CODE.format("None")})

    settled = {each["path"]: each["reason"] for each in done(fork, "merge", "--continue")["settled"]}

    assert (settled["a.txt"], settled["pkg/code.py"]) == ("Upstream knows.", "It was resolved or edited by hand.")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["c0000000", "--take", "ours"], "has no conflict"),
        (["a.txt", "nowhere.txt", "--take", "ours"], "has no conflict"),
        (["a.txt"], "no answer is given"),
        (["--take", "ours"], "no conflict is named"),
        (["a.txt", "--take", "ours", "--from", "a.txt"], "do not go together"),
        (["a.txt", "--from", "a.txt"], "conflict marker"),
        (["a.txt", "--from", "absent"], "No such file"),
        (["a.txt", "old.txt", "--from", "old.txt"], "one conflict, or one whole file"),
        (["pkg", "gone.txt", "--take", "suggestion"], "no suggestion"),
        (["a.txt", "old.txt", "--take", "both"], "cannot be joined"),
        (["--kind", "typo", "--take", "ours"], "no conflict of the kind"),
        (["--with", "no-such-program"], "cannot be run"),
    ],
)
def test_bad_input_changes_nothing(fork, words, cause):
    before = state(fork)

    run = fork.syncbot("resolve", *words)

    assert (run.status, cause in run.err, state(fork)) == (2, True, before), run.err


def test_a_whole_file_is_not_taken_for_one_block(fork, tmp_path):
    (tmp_path / "answer").write_text(CODE.format("2"))

    assert "is a whole file" in fork.syncbot("resolve", ids(fork, "pkg")[0], "--from", tmp_path / "answer").err
    resolve(fork, "pkg/code.py", "--from", tmp_path / "answer")
    assert fork.read("pkg/code.py") == CODE.format("2")


@pytest.mark.parametrize("saved", [b"new\n", b"new", b"new\r\n", b"\xef\xbb\xbfnew\r\n"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_an_answer_takes_the_line_ends_of_its_file(tmp_path, saved, end):
    fork = conflicted(tmp_path, *(end.join([b"top", word, b"end", b""]) for word in (b"old", b"ours", b"theirs")))
    (tmp_path / "answer").write_bytes(saved)

    resolve(fork, *ids(fork), "--from", tmp_path / "answer")

    assert (fork.root / "a").read_bytes() == end.join([b"top", b"new", b"end", b""])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("top\nours", "top\ntheirs\n"), ("top\nours\n", "top\ntheirs"), (b"\0ours", b"\0theirs"), (b"\xe9\n", b"\xe8\n")],
)
@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_side_is_taken_byte_for_byte(tmp_path, ours, theirs, side):
    fork = conflicted(tmp_path, "top\nold\n", ours, theirs)

    resolve(fork, "a", "--take", side)
    done(fork, "merge", "--continue")

    wanted = {"ours": ours, "theirs": theirs}[side]
    assert (fork.root / "a").read_bytes() == (wanted if isinstance(wanted, bytes) else wanted.encode())


def test_a_link_and_a_mode_come_along(tmp_path):
    upstream, fork = forked(tmp_path, {"a": Link("x"), "b": "old\n"}, {"a": Link("y"), "b": "ours\n"})
    land(upstream, 1, {"a": Link("z"), "b": Executable("theirs\n")})
    fork.syncbot("merge")

    resolve(fork, ".", "--take", "theirs")

    assert (str((fork.root / "a").readlink()), fork.git("ls-files", "--stage", "b")[:6]) == ("z", "100755")


def test_a_file_that_both_sides_renamed_ends_up_under_one_name(tmp_path):
    upstream, fork = forked(tmp_path, {"a": rows()})
    fork.commit({"a": None, "ours": rows()})
    land(upstream, 1, {"a": None, "theirs": rows()})
    fork.syncbot("merge")

    resolve(fork, "--kind", "rename/rename", "--take", "theirs")
    done(fork, "merge", "--continue")

    assert fork.git("ls-files", "a", "ours", "theirs") == "theirs"


def test_another_clone_answers_a_merge_that_was_committed_as_it_is(pair, tmp_path):
    _, fork = pair
    fork.syncbot("merge", "--commit")
    fork.git("clone", "--quiet", ".", fork.root.with_name("other"))
    other = Repo(fork.root.with_name("other"))
    assert ids(other) == ids(fork)

    for name in ids(other):
        resolve(other, name, "--take", "ours")
    done(other, "merge", "--continue")

    assert (other.read("old.txt"), "gone.txt" in other.files()) == (rows(9, n1="the fork's work"), False)


def test_an_id_of_one_pick_does_not_answer_the_next(pair):
    _, fork = pair
    fork.syncbot("merge", "--each")
    [first] = ids(fork)
    resolve(fork, first, "--take", "theirs")
    assert fork.syncbot("merge", "--continue").status == 1

    assert fork.syncbot("resolve", first, "--take", "theirs").status == 2
    assert [each["path"] for each in conflicts(fork)] == ["a.txt", "gone.txt"]


def test_an_abort_after_answers_puts_all_back(pair):
    _, fork = pair
    before = state(fork)
    fork.syncbot("merge")
    resolve(fork, "old.txt", ids(fork)[0], "--take", "theirs")

    done(fork, "merge", "--abort")

    assert state(fork) == before
