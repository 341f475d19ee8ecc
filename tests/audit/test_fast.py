from syncbot.audit.merge_checks import merge_findings
from syncbot.fork.repository import Fork

BROKEN = "from elm.engine import Gone\n"


def brought_in(elm):
    merged, fork = elm.commit(message="Merge"), Fork(elm.root)
    findings = merge_findings(fork, fork.mirror(), "HEAD~", merged)
    assert merge_findings(fork, fork.mirror(), "HEAD~", merged) == findings
    return [(finding.check, finding.path, finding.subject) for finding in findings]


def test_reports_an_untouched_caller_of_what_the_merge_changed(elm):
    elm.commit({"ours.py": "def f(engine):\n    engine.load.remote(path='a')\n", "old.py": BROKEN}, "Ours")
    elm.edit("elm/engine.py", "load(self, path)", "load(self, file='')")
    elm.edit("train.py", "path=", "file=")
    assert brought_in(elm) == [("wrong-arguments", "ours.py", "path")]


def test_reports_a_definition_that_both_sides_added(elm):
    elm.write({"train.py": "def f(): ...\n" + elm.read("train.py") + "def f(): ...\n"})
    assert brought_in(elm) == [("duplicate-definition", "train.py", "f")]


def test_an_old_fault_that_moved_is_not_new(elm):
    elm.commit({"old.py": BROKEN}, "Ours")
    elm.git("mv", "old.py", "new.py")
    assert brought_in(elm) == []


def test_conflict_markers_cause_no_alarm(elm):
    elm.edit("elm/engine.py", "class TURBO", "<<<<<<< elm\n=======\nimport steam\n>>>>>>> oak\nclass TURBO")
    assert brought_in(elm) == []


def test_reports_what_used_a_deleted_file_or_option(elm):
    parser = "def add(parser):\n    parser.add_argument('--top-k')\n"
    ours = {"cli.py": parser, "go.sh": "train --top-k 1\n", "use.py": "print(args.top_k)\nargs = 1\n"}
    elm.commit(ours | {"index.md": "[run](run.sh)\n"} | {f"other{number}.py": "" for number in range(40)})
    elm.write({"cli.py": "def add(parser): ...\n", "run.sh": None})
    assert brought_in(elm) == [
        ("undefined-option", "go.sh", "--top-k"),
        ("dead-link", "index.md", "run.sh"),
        ("undefined-args-attribute", "use.py", "args.top_k"),
    ]


def test_merge_does_not_call_a_broken_merge_clean(elm):
    elm.commit({"ours.py": "from elm.engine import DEBUG\n"})
    elm.upstream.edit("oak/engine.py", "DEBUG =", "VERBOSE =")
    elm.upstream.commit()
    result = elm.syncbot("merge", "--format", "json")
    assert result.status == 1
    assert [(each["path"], each["subject"]) for each in result.json["findings"]] == [("ours.py", "DEBUG")]


def test_merge_reports_a_keyword_that_both_sides_added_to_one_call(elm):
    call = "dict(\n{}    a=1,\n    b=2,\n    c=3,\n{})\n".format
    elm.upstream.commit({"call.py": call("", "")})
    assert elm.syncbot("merge", "--commit").status == 0
    elm.commit({"call.py": call("    seed=1,\n", "")})
    elm.upstream.commit({"call.py": call("", "    seed=1,\n")})
    result = elm.syncbot("merge", "--format", "json")
    assert result.status == 1
    assert [(each["check"], each["subject"]) for each in result.json["findings"]] == [("duplicate-argument", "seed")]


def start_conflict(elm):
    elm.commit({"ours.py": "from elm.engine import DEBUG\n", "new.py": "limit = 1\n"})
    elm.upstream.edit("oak/engine.py", "DEBUG =", "VERBOSE =")
    elm.upstream.commit({"new.py": "limit = 2\n"})
    assert [each["subject"] for each in elm.syncbot("merge", "--format", "json").json["findings"]] == ["DEBUG"]
    elm.write({"ours.py": "from elm.engine import VERBOSE\n", "new.py": "limit = LIMIT\n"})
    elm.git("add", "--all")


def test_continue_reports_a_bad_resolution_and_not_what_was_mended(elm):
    start_conflict(elm)
    result = elm.syncbot("merge", "--continue")
    assert result.status == 0
    assert "new.py:1  `LIMIT` is not defined" in result.out
    assert "DEBUG" not in result.out


def test_continue_finishes_without_upstream_and_says_what_it_did_not_check(elm):
    start_conflict(elm)
    tip = elm.upstream.head
    elm.upstream.root.rename(elm.upstream.root.with_name("gone"))
    result = elm.syncbot("merge", "--continue")
    assert (result.status, Fork(elm.root).cutoff) == (0, tip)
    assert "The fast checks could not be run" in result.out


def test_findings_are_not_recalled_once_a_missing_blob_has_arrived(elm):
    merged, fork = elm.commit({"new.py": BROKEN}), Fork(elm.root)
    blob = elm.git("rev-parse", "HEAD:new.py")
    (elm.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert merge_findings(fork, fork.mirror(), "HEAD~", merged) == []
    elm.git("hash-object", "-w", "new.py")
    assert [each.subject for each in merge_findings(fork, fork.mirror(), "HEAD~", merged)] == ["Gone"]


def test_a_large_fork_gives_the_same_findings(elm):
    elm.commit({f"other{number}.py": "" for number in range(250)} | {"old.py": BROKEN})
    elm.write({"old.py": BROKEN + "print(lost)\n", "run.sh": "source gone.sh\n"})
    assert ("undefined-name", "old.py", "lost") in (found := brought_in(elm))
    assert "Gone" not in [subject for _, _, subject in found]


def test_a_longer_option_in_a_conflict_excuses_no_other(elm):
    parser = "def add(parser):\n    parser.add_argument('--top')\n"
    elm.commit({"cli.py": parser, "go.sh": "train --top 1\n"} | {f"other{number}.py": "" for number in range(40)})
    conflict = "<<<<<<< elm\nA = '--top-k'\n=======\nA = ''\n>>>>>>> oak\n"
    elm.write({"cli.py": "def add(parser): ...\n", "other1.py": conflict})
    assert brought_in(elm) == [("undefined-option", "go.sh", "--top")]
