from syncbot.audit.fast import merge_findings
from syncbot.fork import Fork

BROKEN = "from elm.engine import Gone\n"


def brought_in(elm, merged=None):
    fork = Fork(elm.root)
    findings = merge_findings(fork, fork.mirror(), "HEAD~" if merged else "HEAD", merged)
    return [(finding.check, finding.path, finding.subject) for finding in findings]


def test_reports_an_untouched_caller_of_what_the_merge_changed(elm):
    elm.commit({"ours.py": "def f(engine):\n    engine.load.remote(path='a')\n", "old.py": BROKEN}, "Ours")
    elm.edit("elm/engine.py", "load(self, path)", "load(self, file='')")
    elm.edit("train.py", "path=", "file=")
    assert brought_in(elm) == [("wrong-arguments", "ours.py", "path")]
    assert brought_in(elm, elm.commit(message="Merge")) == [("wrong-arguments", "ours.py", "path")]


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
