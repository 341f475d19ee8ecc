"""`divergence restore`: what it asks for, what it leaves alone, and what it does to the next merge."""

import sys

import pytest

from tests.divergence.forks import forked, listed, renamed, restored, settings
from tests.repos import Executable, Repo

PLAIN, SPACED = "sizes = [1,2]\n", "sizes = [1, 2]\n"
FLAG_RULE = "version: 1\nrules:\n  - {id: jobs, kind: flag, reason: Ours., from: --workers, to: --jobs}\n"


def test_restoring_spares_the_next_merge_a_conflict(tmp_path):
    upstream, fork = forked(tmp_path, {"run.sh": "ls -l /a\n"}, {"run.sh": "ls \\\n  -l /a\n"})
    upstream.commit({"run.sh": "ls -l /b\n"})

    result = restored(fork)
    assert fork.git("status", "--porcelain") == "M  run.sh"
    fork.commit()

    assert (result["conflicts_before"], result["conflicts_after"], result["is_staged"]) == (1, 0, True)
    assert fork.syncbot("merge").status == 0
    assert fork.read("run.sh") == "ls -l /b\n"


def test_a_dry_run_shows_the_diff_and_the_proof_and_writes_nothing(tmp_path):
    _, fork = forked(tmp_path, {"a.py": PLAIN}, {"a.py": SPACED})
    before = fork.state(), fork.git("count-objects", "-v")

    run = fork.syncbot("divergence", "restore", "--dry-run")

    assert f"-{SPACED}+{PLAIN}" in run.out
    assert "1 layout: Python parses both to the same syntax tree." in run.out
    assert (run.status, fork.state(), fork.git("count-objects", "-v")) == (0, *before)


def test_the_forks_own_comment_stays_unless_it_is_asked_for(tmp_path):
    own = "x = 1  # two would overflow\n"
    _, fork = forked(tmp_path, {"a.py": "x = 1\n", "b.py": "x = 1\n"}, {"a.py": own, "b.py": own})

    run = fork.syncbot("divergence", "restore")
    assert "--also own-comment: 2" in run.out and fork.read("a.py") == own

    restored(fork, "a.py", "--also", "own-comment")
    assert (fork.read("a.py"), fork.read("b.py")) == ("x = 1\n", own)


def test_a_word_that_the_fork_took_out_of_a_comment_is_its_own(tmp_path):
    _, fork = forked(tmp_path, {"a.py": "x = 1  # do not retry\n"}, {"a.py": "x = 1  # do retry\n"})

    assert [edit["kind"] for edit in listed(fork)] == ["own-comment"]


def test_a_comment_that_was_dropped_beside_the_forks_work_is_not_put_back(tmp_path):
    _, fork = forked(tmp_path, {"a.py": "# Twice.\nx = 1\ny = 2 * x\n"}, {"a.py": "x = 1\ny = 3 * x\n"})

    assert restored(fork)["restored"] == []
    assert sorted(edit["kind"] for edit in listed(fork)) == ["own", "own-comment"]


def test_an_id_or_a_line_takes_one_edit_even_without_a_proof(tmp_path):
    files = {"Makefile": "a:  b\nx\nc:  d\ny\ne:  f\n"}
    _, fork = forked(tmp_path, files, {"Makefile": "a: b\nx\nc: d\ny\ne: f\n"})
    first = next(edit["id"] for edit in listed(fork) if edit["line"] == 1)

    run = fork.syncbot("divergence", "restore", first, "Makefile:5")

    assert fork.read("Makefile") == "a:  b\nx\nc: d\ny\ne:  f\n"
    assert "These have no proof" in run.out


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("a.py:1", "It is the fork's own work."),
        ("a.py:2", "a.py:2 is no edit of the fork"),
        ("0123abcd", "neither a committed path nor the id of an edit"),
        ("nonesuch.py", "neither a committed path nor the id of an edit"),
        ("../outside", "outside the fork"),
        ("--until=nonesuch", "nonesuch"),
    ],
)
def test_bad_input_changes_nothing(tmp_path, target, cause):
    _, fork = forked(tmp_path, {"a.py": "x = 1\ny = 1\n", "b.py": PLAIN}, {"a.py": "x = 2\ny = 1\n", "b.py": SPACED})
    before = fork.state()

    run = fork.syncbot("divergence", "restore", "b.py", target)

    assert (run.status, fork.state()) == (2, before)
    assert cause in run.err and "fix: " in run.err


def test_uncommitted_work_is_left_alone(tmp_path):
    names = ("clean.py", "edited.py", "staged.py", "hidden.py")
    _, fork = forked(tmp_path, dict.fromkeys(names, PLAIN), dict.fromkeys(names, SPACED))
    fork.git("update-index", "--assume-unchanged", "hidden.py")
    fork.write(dict.fromkeys((*names[1:], "new.py"), f"{SPACED}more = 1\n"))
    fork.git("add", "staged.py")

    result = restored(fork)

    assert [fork.read(name) for name in names] == [PLAIN, *[f"{SPACED}more = 1\n"] * 3]
    assert fork.git("status", "--porcelain").split("\n") == ["M  clean.py", " M edited.py", "M  staged.py", "?? new.py"]
    assert sorted(each["edit"]["path"] for each in result["left"]) == sorted(names[1:])


def test_what_is_accepted_or_owned_is_left_alone(tmp_path):
    rules = """version: 1
rules:
  - {id: mine, kind: own, reason: Ours., scope: /owned.py}
  - {id: intro, kind: own, reason: Ours., scope: /page.md, sections: [{start: "^# Intro", end: "^# Rest"}]}
"""
    page = "# Intro\n\nOne{0}two.\n\n# Rest\n\nThree{0}four.\n"
    base = {"owned.py": PLAIN, "page.md": page.format(" "), "found.py": "print( missing )\n"}
    ours = {"owned.py": SPACED, "page.md": page.format("\n"), "found.py": "print(missing)\n"}
    ours["accepted.py"], base["accepted.py"] = f"{SPACED}y = 1\nx = 1\n", f"{PLAIN}y = 1\nx = 2\n"
    _, fork = forked(tmp_path, base, ours, rules)
    assert fork.syncbot("audit", "accept-divergence", "accepted.py", "--reason", "Wanted.", "--by", "me").status == 0
    assert fork.syncbot("audit", "accept", "found.py", "--reason", "Injected.", "--by", "me").status == 0
    fork.commit()

    named = fork.syncbot("divergence", "restore", "accepted.py:1")
    restored(fork, "--also", "unproved")

    assert named.status == 2 and "accepted: Wanted." in named.err
    assert {path: fork.read(path) for path in ours} == ours | {"page.md": ours["page.md"].replace("e\nf", "e f")}


@pytest.mark.parametrize("form", ["{}", "\ufeff{}"], ids=["plain", "marked"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_file_keeps_its_form_and_mode(tmp_path, form, newline):
    def saved(text):
        return form.format(text.removesuffix("\n").replace("\n", newline))

    base = "# Sizes.\nx = 1\nsizes = [\n    1,\n]\n"
    _, fork = forked(tmp_path, {"a.py": base}, {"a.py": Executable(saved("x = 1\nsizes = [1]\n"))})

    restored(fork)

    assert fork.read("a.py") == saved(base)
    assert fork.git("ls-files", "--stage", "a.py").startswith("100755")


def test_a_checkout_that_converts_line_ends_keeps_them(tmp_path):
    _, fork = forked(tmp_path, {"a.py": PLAIN}, {"a.py": SPACED, ".gitattributes": "*.py text eol=crlf\n"})
    fork.write({"a.py": None})
    fork.git("checkout", "a.py")

    restored(fork)

    assert fork.read("a.py") == PLAIN.replace("\n", "\r\n")


def test_it_refuses_during_a_merge(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": "x = 1\n", "b.py": PLAIN}, {"a.py": "x = 2\n", "b.py": SPACED})
    upstream.commit({"a.py": "x = 3\n"})
    fork.syncbot("merge")

    run = fork.syncbot("divergence", "restore")

    assert (run.status, fork.read("b.py")) == (2, SPACED)
    assert "in progress" in run.err


def test_layout_that_the_forks_formatter_wants_stays(tmp_path):
    formatter = "import sys; sys.stdout.write(sys.stdin.read().replace(',2', ', 2'))"
    ours = {"a.py": f"{SPACED}x = 1\ny = (2)\n", "tools/format.py": formatter}
    _, fork = forked(tmp_path, {"a.py": f"{PLAIN}x = 1\ny = 2\n"}, ours)
    setting = f"merge:\n  formatters: [{{scope: '*.py', run: '{sys.executable} tools/format.py'}}]\n"
    fork.commit({".syncbot/config.yaml": fork.read(".syncbot/config.yaml") + setting})

    result = restored(fork)

    assert fork.read("a.py") == f"{SPACED}x = 1\ny = 2\n"
    assert [each["reason"] for each in result["left"]] == ["The fork's formatter would make this edit again."]


def test_what_a_rule_now_does_is_taken_only_when_asked(tmp_path):
    base = {"run.sh": "acme --workers 2\n", "own.sh": "acme --workers 2\n"}
    _, fork = forked(tmp_path, base, {"own.sh": "zenith --workers 8\n"}, FLAG_RULE)

    assert {edit["path"]: edit["kind"] for edit in listed(fork)} == {"run.sh": "rule", "own.sh": "own"}
    assert restored(fork)["restored"] == []
    run = fork.syncbot("divergence", "restore", "--also", "rule")

    assert (fork.read("run.sh"), fork.read("own.sh")) == ("zenith --jobs 2\n", "zenith --workers 8\n")
    assert "may change behaviour" in run.out and "jobs" in run.out


def behind(tmp_path, versions, ours):
    """A fork that was adopted at upstream's last version, after these versions of its own."""
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    for number, files in enumerate(versions):
        upstream.commit(files, f"Change (#{number})")
    for files in ours:
        fork.commit(files)
    fork.syncbot("init", "--upstream", upstream.root, "--at", upstream.head, "--rename", "acme=zenith")
    fork.commit()
    return upstream, fork


OLD, NEW = settings(SECOND="'acme one'"), settings(SECOND="'acme two'")


def test_a_stale_copy_is_taken_only_when_asked(tmp_path):
    versions = [{"old.py": OLD}, {"old.py": NEW}, {"old.py": None, "a.py": NEW}, {"a.py": f"import os\n{NEW}"}]
    _, fork = behind(tmp_path, versions, [{"a.py": renamed(f"import os\n{OLD}")}])

    [edit] = listed(fork)
    assert (edit["kind"], edit["remark"]) == ("stale", 'The fork lacks upstream\'s #1 "Change" here.')
    assert restored(fork)["restored"] == []

    restored(fork, "--also", "stale")
    assert fork.read("a.py") == renamed(f"import os\n{NEW}")


def test_what_the_fork_took_back_on_purpose_is_not_stale(tmp_path):
    _, fork = behind(tmp_path, [{"a.py": OLD}, {"a.py": NEW}], [{"a.py": renamed(NEW)}, {"a.py": renamed(OLD)}])

    assert [edit["kind"] for edit in listed(fork)] == ["own"]


def test_half_of_a_commit_is_not_stale(tmp_path):
    versions = [{"a.py": settings()}, {"a.py": settings(FIRST="'one'", THIRD="'three'")}]
    _, fork = behind(tmp_path, versions, [{"a.py": settings(FIRST="'one'")}])

    assert [edit["kind"] for edit in listed(fork)] == ["own"]


def test_a_side_that_a_person_kept_in_a_merge_is_not_stale(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": OLD}, {})
    upstream.commit({"a.py": NEW})
    fork.syncbot("merge")
    fork.git("checkout", "HEAD", "--", "a.py")
    assert fork.syncbot("merge", "--continue").status == 0

    assert [edit["kind"] for edit in listed(fork)] == ["own"]


def test_a_stale_copy_stays_where_upstreams_text_would_not_work(tmp_path):
    later = {"a.py": settings(FIRST="limit()", THIRD="'three'"), "b.py": "import a\n"}
    later["a.py"] = later["a.py"].replace("def first", "from helper import limit\ndef first")
    versions = [{"a.py": settings(), "helper.py": "def limit(): ...\n", "b.py": "import a\n"}, later]
    _, fork = behind(tmp_path, versions, [{"a.py": settings(), "helper.py": "x = 1\n", "b.py": "import a\n"}])

    result = restored(fork, "--also", "stale")

    assert (result["restored"], fork.read("a.py")) == ([], settings())
    assert len(result["left"]) == 3 and all("[missing-name]" in each["reason"] for each in result["left"])

    named = fork.syncbot("divergence", "restore", "a.py:1")
    assert named.status == 1 and "missing-name" in named.out
