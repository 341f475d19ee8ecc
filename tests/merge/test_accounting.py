"""Every change of both sides is in the result, in a conflict, or listed with who dropped it and why."""

import pytest

from syncbot.merge.accounting.check import unaccounted
from syncbot.merge.accounting.versions import MergeVersions
from syncbot.merge.resolvers import formatting
from tests.repos import Repo, adopt

ROWS = "".join(f"row {number}\n" for number in range(10))
CLOSE = "def close(db):\n    db.flush()\n    db.report()\n    db.close()\n\n\n"
GUARDED = "if tidy:\n    sweep(\n        deep=True,\n    )\n"
OTHERS = "".join(f"def step{number}():\n    return {number}\n\n\n" for number in range(5))


def pair(tmp_path, path, base, ours, theirs, **more):
    upstream, fork = adopt(tmp_path, {path: base}, {path: ours, **more})
    upstream.commit({path: theirs}, "Change it (#4)")
    return upstream, fork


def merge(fork, *options):
    return fork.syncbot("merge", "--format", "json", *options)


def dropped(report):
    return [(each["path"], each["side"], each["by"], each["lines"]) for each in report["dropped"]]


@pytest.mark.parametrize(
    ("path", "versions", "expected"),
    [
        ("a.txt", ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"), []),
        ("a.txt", ("a\nb\n", "a\nb\n", "a\nb\nc\n", "a\nb\n"), [("upstream", "missing", "c")]),
        ("a.txt", ("a\nb\n", "a\n", "a\nb\n", "a\nb\n"), [("fork", "restored", "b")]),
        (
            "a.txt",
            ("a\nb\n", "a\nb\n", "a\nb\n", "a\nz\n"),
            [("neither", "missing", "b"), ("neither", "invented", "z")],
        ),
        ("a.txt", ("a\nb\n", "a\nb\n", "a\nx\ny\nb\n", "a\ny\nx\nb\n"), [("upstream", "misplaced", "y")]),
        ("a.py", ("if a:\n  b\n  c\n", "if a:\n  b\n  c\n", "if a:\n  b\nc\n", "if a:\n  b\nc\n"), []),
        (
            "a.py",
            ("from m import a\n", "from m import a, b\n", "from m import a, c\n", "from m import (\n a, b, c)\n"),
            [],
        ),
        (
            "a.py",
            ("from m import a\n", "from m import a, b\n", "from m import a, c\n", "from m import a, c\n"),
            [("fork", "missing", "from m import b")],
        ),
    ],
    ids=["whole", "missing", "restored", "invented", "reordered", "dedented", "joined imports", "lost import"],
)
def test_the_check(path, versions, expected):
    assert [each.identity for each in unaccounted(path, MergeVersions(*versions))] == expected


@pytest.mark.parametrize(
    ("path", "base", "ours", "theirs"),
    [
        ("a.py", CLOSE + OTHERS, CLOSE.replace("    db.report()\n", "") + OTHERS, OTHERS + CLOSE),
        (
            "a.py",
            "def a(x):\n    x.one()\n",
            "def a(x):\n    x.one()\n    x.end()\n",
            "def a(x):\n    x.one()\n\n\ndef b(x):\n    x.end()\n",
        ),
        ("a.md", "# A\n\n- one\n", "# A\n\n- one\n- be brief\n", "# A\n\n- one\n\n# B\n\n- be brief\n"),
        ("a.yaml", "a:\n  x: 1\n", "a:\n  x: 1\n  on: true\n", "a:\n  x: 1\nb:\n  on: true\n"),
        ("a.sh", "run \\\n  --in \\\n  $D\n", "run \\\n  --from \\\n  $D\n", "run \\\n  --n 1 \\\n  --in \\\n  $D\n"),
        ("requirements.txt", "a\n-e .\nb\n", "a\nSix<2\n-e .\nb\nc\n", "a\n-e .\nb\nsix>=2\n"),
        ("requirements.txt", "six==1\na\nb\nc\n", "a\nb\nc\nsix==2\n", "a\nb\nc\n"),
        ("a.yaml", "a: 1\nb: 2\nc: 3\n", "top: 1\na: 1\nb: 2\nc: 3\n", "a: 1\nb: 2\nc: 3\ntop: 2\n"),
        ("a.py", "a()\nb()\nc()\n", "opt.step()\na()\nb()\nc()\n", "a()\nb()\nc()\nopt.step()\n"),
        ("a.txt", f"keep me out\n{ROWS}", ROWS, f"{ROWS}keep me out\n"),
        ("a.py", "a()\nb()\nc()\n", f"{GUARDED}a()\nb()\nc()\n", f"a()\nb()\nc()\n{GUARDED}"),
        (
            "a.py",
            "def a():\n    pass\n",
            "@slow\ndef a():\n    pass\n",
            "@slow\ndef b():\n    pass\ndef a():\n    pass\n",
        ),
        ("a.c", "f();\n", "f();\nlog(x);\n", "f();\n#if TRACE\nlog(x);\n#endif\n"),
        ("a.sh", "run\n", "N=1\nrun\n", "N=1\nN=4\nrun\n"),
        ("a.sh", "A=(\n  --n 1\n)\n", "A=(\n  --n 1\n  --use_gpu\n)\n", "A=(\n  --n 1\n  --no-use-gpu\n)\n"),
        ("a.toml", 'd = [\n"a",\n"b",\n]\n', 'd = [\n"six<2",\n"a",\n"b",\n]\n', 'd = [\n"a",\n"b",\n"six>=2",\n]\n'),
        (
            "a.py",
            "class A:\n x = 1\n y = 1\n",
            "class A:\n n = 1\n x = 1\n y = 1\n",
            "class A:\n x = 1\n y = 1\n n: int = 2\n",
        ),
        ("prompt.txt", "Reply:\n", "Reply: \n", "Your reply:\n"),
        (
            "a.py",
            "from m import a, b\n\nX = 1\n",
            'from m import a, b, c\n\nX = 1\nY: "list[b]"\n',
            "from m import a\n\nX = 1\n",
        ),
    ],
    ids=[
        "a deletion in moved code",
        "a line that goes to another function",
        "to another heading",
        "to another key",
        "a flag and its value",
        "two pins",
        "a new pin of a removed package",
        "one key twice",
        "one statement twice",
        "a deleted line that was moved",
        "one block twice",
        "a decorator that goes to another function",
        "a line that goes into a branch",
        "a value that the next line overrides",
        "a flag and its opposite",
        "two pins in a list",
        "one attribute twice",
        "a space that is data",
        "an import that an annotation needs",
    ],
)
def test_a_merge_that_would_lose_a_change_is_a_conflict(tmp_path, path, base, ours, theirs):
    _, fork = pair(tmp_path, path, base, ours, theirs)

    run = merge(fork)

    assert (run.status, run.statuses) == (1, {path: "conflict"})
    assert fork.syncbot("merge", "--continue").status == 1


@pytest.mark.parametrize(
    ("path", "base", "first", "last"),
    [
        ("a.sh", "run \\\n{}  -a \\\n  -b \\\n{}  x\n", "  --env A=1 \\\n", "  --env B=1 \\\n"),
        ("a.sh", "run \\\n{}  -a \\\n  -b \\\n{}  x\n", "  --exclude a \\\n", "  --exclude b \\\n"),
        ("a.sh", "{}a\nb\n{}", "PATH=a:$PATH\n", "PATH=b:$PATH\n"),
        ("a.yaml", "{}a: 1\n---\nb: 1\n{}", "name: x\n", "name: y\n"),
    ],
)
def test_what_may_be_given_twice_merges_cleanly(tmp_path, path, base, first, last):
    _, fork = pair(tmp_path, path, base.format("", ""), base.format(first, ""), base.format("", last))

    assert (merge(fork).statuses, fork.read(path)) == ({path: "merged"}, base.format(first, last))


def moved_by_both(tmp_path, base, ours, theirs):
    upstream, fork = adopt(tmp_path, {"old.txt": base}, {"old.txt": base})
    fork.commit({"old.txt": None, "new.txt": ours}, "Move it early")
    upstream.commit({"old.txt": None, "new.txt": theirs}, "Move it (#4)")
    return fork


@pytest.mark.parametrize("end", ["", "upstream's end\n"], ids=["only moved", "moved and edited"])
def test_a_file_that_both_sides_moved_keeps_its_base(tmp_path, end):
    fork = moved_by_both(tmp_path, f"limit = 1\n{ROWS}", f"limit = 2\n{ROWS}", f"limit = 1\n{ROWS}{end}")

    assert (merge(fork).status, fork.read("new.txt")) == (0, f"limit = 2\n{ROWS}{end}")


def test_a_file_that_both_sides_moved_is_still_checked(tmp_path):
    fork = moved_by_both(tmp_path, f"keep me out\n{ROWS}", ROWS, f"{ROWS}keep me out\n")

    assert [each["kind"] for file in merge(fork).json["files"] for each in file["conflicts"]] == ["lost-change"]


def fields(**widths):
    return "".join(f"field(\n    {name!r},\n    width={width},\n)\n" for name, width in widths.items())


def test_a_common_line_that_both_added_may_be_changed_elsewhere(tmp_path):
    theirs = fields(a=2, b=1, c=1, new=1)
    _, fork = pair(tmp_path, "a.py", fields(a=1, b=1, c=1), fields(a=1, b=1, c=1, new=1), theirs)

    assert (merge(fork).statuses, fork.read("a.py")) == ({"a.py": "merged"}, theirs)


def test_a_common_line_that_both_added_hides_no_loss_of_it():
    versions = fields(a=1, b=1), fields(a=1, b=1, new=1), fields(a=2, b=1, new=1), fields(a=2, b=1, new=2)

    assert ("upstream", "missing", "    width=1,") in [
        each.identity for each in unaccounted("a.py", MergeVersions(*versions))
    ]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "answer", "listed"),
    [
        ("wait(10)\n", "wait(20)\n", "", "wait(20)\n", ["- wait(20)"]),
        ("", "a.b()\n", "a.mend()\n", "a.b()\n# a.mend()\n", ["+ a.mend()"]),
        ("", "def b():\n    pass\n", "@fast\n", "@fast\ndef b():\n    pass\n", ["~ @fast"]),
        ("f(a=1, b=2)\n", "f(a=5, b=2)\n", "f(a=1, b=2, c=3)\n", "f(\n    a=5,\n    b=2,\n    c=3,\n)\n", []),
        ("", "x.go()\nmine()\nx.go()\n", "new()\nx.go()\n", "new()\nx.go()\nmine()\n", []),
    ],
    ids=["a deletion of an edited line", "commented out", "a decorator", "joined and wrapped", "the fork's own copy"],
)
def test_what_a_persons_answer_drops(tmp_path, base, ours, theirs, answer, listed):
    around = "start()\n{}def end():\n    pass\n"
    _, fork = pair(tmp_path, "a.py", *map(around.format, (base, ours, theirs)))
    merge(fork, "--without", "insertions")
    fork.write({"a.py": around.format(answer)})
    fork.git("add", "a.py")

    assert [line for *_, lines in dropped(merge(fork, "--continue").json) for line in lines] == listed


@pytest.mark.parametrize("theirs", ["wait(30)\n", ""], ids=["two versions", "an edit and a deletion"])
def test_a_union_of_rival_edits_is_a_conflict(tmp_path, theirs):
    _, fork = pair(
        tmp_path, "a.txt", "a\nwait(10)\n", "a\nwait(20)\n", f"a\n{theirs}", **{".gitattributes": "* merge=union\n"}
    )

    assert merge(fork).statuses == {"a.txt": "conflict"}


def test_a_refused_answer_leaves_the_others_standing(tmp_path):
    script = "A=(\n  --x 1\n{})\nmkdir out\nB=(\n  --y 1\n{})\n"
    sides = (("", ""), ("  --a\n", "  --fast\n"), ("  --b\n", "  --no-fast\n"))
    _, fork = pair(tmp_path, "a.sh", *(script.format(*side) for side in sides))

    (notice,) = merge(fork).json["notices"]

    assert fork.read("a.sh").startswith("A=(\n  --x 1\n  --a\n  --b\n)\n")
    assert notice["detail"] == "flag-list: both sides added `--no-fast` or its like, so it is there twice"


def test_an_import_that_upstream_made_lazy_stays_lazy(tmp_path):
    use = "\n\ndef run():\n{}    return gpu.start(os.name)\n"
    theirs = "import os\n" + use.format("    import gpu\n")
    _, fork = pair(
        tmp_path,
        "a.py",
        "import os\nimport gpu\n" + use.format(""),
        "import os\nimport gpu\nimport re\n" + use.format(""),
        theirs,
    )

    merge(fork)

    assert fork.read("a.py") == theirs.replace("import os\n", "import os\nimport re\n")


def test_what_a_resolver_overrules_is_listed(tmp_path):
    _, fork = pair(tmp_path, "a.py", "x = max(1,2)\n", "x = max(1, 2)\n", "x = max(1,3)\n")

    assert dropped(merge(fork).json) == [("a.py", "fork", "formatting", ["+ x = max(1, 2)"])]


def test_many_conflicts_of_layout_cost_no_more_parses_than_one(tmp_path, monkeypatch):
    def text(call):
        return "".join(f"def f{n}():\n    return {call}\n\n\n" for n in range(100))

    _, fork = pair(tmp_path, "a.py", text("max(1,2)"), text("max(1, 2)"), text("max(1,3)"))
    compare, calls = formatting.is_same_code, []
    monkeypatch.setattr(formatting, "is_same_code", lambda *texts: calls.append(1) or compare(*texts))

    merge(fork)

    assert (fork.read("a.py"), len(calls)) == (text("max(1,3)"), 1)


@pytest.mark.parametrize(
    ("theirs", "kind"),
    [
        (ROWS.replace("row 1", "theirs"), "content"),
        (ROWS.replace("row 8", "theirs"), "lost-change"),
        (b"\0", "lost-change"),
    ],
    ids=["in the same line", "elsewhere", "binary"],
)
def test_a_merge_driver_cannot_drop_upstreams_change(tmp_path, theirs, kind):
    _, fork = pair(tmp_path, "a", ROWS, ROWS.replace("row 1", "ours"), theirs, **{".gitattributes": "a merge=mine\n"})
    fork.git("config", "merge.mine.driver", "true")

    (file,) = merge(fork).json["files"]

    assert (file["status"], [each["kind"] for each in file["conflicts"]]) == ("conflict", [kind])


def test_a_driver_is_checked_across_a_rename(tmp_path):
    upstream, fork = adopt(
        tmp_path, {"a": ROWS}, {"a": ROWS + "ours\n", ".gitattributes": "a merge=mine\nb merge=mine\n"}
    )
    upstream.commit({"a": None, "b": "theirs\n" + ROWS})
    fork.git("config", "merge.mine.driver", "true")

    assert merge(fork).statuses["b"] == "conflict"


def test_a_driver_that_keeps_every_change_stands(tmp_path):
    _, fork = pair(tmp_path, "a", "a\n", "a\nours\n", "a\ntheirs\n", **{".gitattributes": "a merge=union\n"})

    assert (merge(fork).status, fork.read("a")) == (0, "a\nours\ntheirs\n")


@pytest.fixture
def conflicted(tmp_path):
    """One conflict, a clean change beside it, and a clean change in another file."""
    base = {"a.txt": f"start(size=1, wait=1)\n{ROWS}", "b.txt": "b\n"}
    upstream, fork = adopt(tmp_path, base, base | {"a.txt": f"start(size=2, wait=1)\n{ROWS}"})
    upstream.commit({"a.txt": f"start(size=1, wait=5)\n{ROWS.replace('row 7', 'mended')}", "b.txt": "c\n"}, "Wait (#4)")
    return upstream, fork


@pytest.mark.parametrize("in_a_clone", [False, True])
def test_continue_and_the_report_list_what_a_person_dropped(conflicted, tmp_path, in_a_clone):
    _, fork = conflicted
    before = fork.files()
    fork.syncbot("merge", "--commit")
    if in_a_clone:
        fork.git("clone", "--quiet", "--no-local", ".", tmp_path / "clone")
        fork = Repo(tmp_path / "clone")
    fork.write(before)
    fork.git("add", "--all")

    report = merge(fork, "--continue").json

    assert dropped(report) == [
        ("a.txt", "upstream", "person", ["+ start(size=1, wait=5)", "+ mended", "- row 7"]),
        ("b.txt", "upstream", "person", ["+ c", "- b"]),
    ]
    assert dropped(fork.syncbot("report", "pr", "--format", "json").json) == dropped(report)
    assert "`+ mended`" in fork.syncbot("report", "pr").out


def test_an_answer_that_joins_both_edits_drops_nothing(conflicted):
    _, fork = conflicted
    fork.syncbot("merge")
    fork.write({"a.txt": f"start(size=2, wait=5)\n{ROWS.replace('row 7', 'mended')}"})

    assert merge(fork, "--continue").json["dropped"] == []


@pytest.mark.parametrize(("ours", "theirs", "answer"), [("b\n", None, "add"), (None, "b\n", "rm")])
def test_a_whole_file_that_was_overruled_is_listed(tmp_path, ours, theirs, answer):
    _, fork = pair(tmp_path, "a", "a\n", ours, theirs, other="x")
    fork.syncbot("merge")
    fork.git(answer, "a")

    assert "a  upstream's, by person: Upstream " in fork.syncbot("merge", "--continue").out


def test_throwing_the_merge_away_before_an_abort_is_no_answer(conflicted):
    _, fork = conflicted
    fork.syncbot("merge")
    fork.git("checkout", "HEAD", "--", ".")
    fork.syncbot("merge", "--abort")

    assert merge(fork).statuses["a.txt"] == "conflict"


@pytest.mark.parametrize(("seventh", "status"), [("mended", "resolved"), ("row 7", "conflict")])
def test_a_remembered_answer_may_drop_only_what_was_in_conflict(conflicted, seventh, status):
    _, fork = conflicted
    fork.syncbot("merge")
    fork.write({"a.txt": f"start(size=3)\n{ROWS.replace('row 7', seventh)}"})
    fork.syncbot("merge", "--abort")

    run = merge(fork)

    assert run.statuses["a.txt"] == status
    assert (("a.txt", "upstream", "remembered", ["+ start(size=1, wait=5)"]) in dropped(run.json)) == (
        status == "resolved"
    )


def test_a_remembered_answer_does_not_skip_a_later_line_of_upstreams(tmp_path):
    base, end = "X = 1\n\n\ndef g():\n    print(1)\n", "    print(end='')\n"
    ours = base.replace("X = 1", "X = 2") + "\n\ndef mine():\n    print(2)\n" + end
    upstream, fork = pair(tmp_path, "a.py", base, ours, base.replace("X = 1", "X = 3"))
    fork.syncbot("merge")
    fork.write({"a.py": ours.replace("X = 2", "X = 4")})
    fork.syncbot("merge", "--abort")
    upstream.commit({"a.py": upstream.read("a.py") + end})

    assert merge(fork).statuses == {"a.py": "conflict"}
