import json

import pytest

BROKEN = "from elm.engine import Gone\n"


def classes(report):
    return {each["path"]: each["status"] for each in report["paths"]}


def test_a_fork_that_equals_its_mirror_is_clean(elm):
    assert elm.findings() == []
    assert elm.syncbot("audit", "whole-tree", "--fail-on", "warning").status == 0


def test_puts_every_path_in_a_class(elm):
    elm.edit("train.py", "load(path='a')", 'load(\n    path="a",\n)')
    elm.edit("elm/engine.py", "+= 1", "+= 2")
    elm.edit("guide.md", "Welcome.", "Our own welcome.")
    elm.write({"run.sh": None, "ours.txt": "ours\n", ".gitignore": "*.log\n", "ignored.log": "oak\n"})
    assert classes(elm.audit()) == {
        ".gitignore": "fork-only",
        "README.md": "accepted-divergence",
        "blog/news.md": "excluded",
        "elm/__init__.py": "identical",
        "elm/engine.py": "unexplained-divergence",
        "guide.md": "accepted-divergence",
        "ours.txt": "fork-only",
        "run.sh": "missing",
        "train.py": "formatting-only",
    }


def test_an_error_gives_status_1_and_a_warning_only_on_request(elm):
    elm.write({"run.sh": None})
    assert elm.syncbot("audit", "whole-tree").status == 0
    assert elm.syncbot("audit", "whole-tree", "--fail-on", "warning").status == 1
    elm.write({"new.py": BROKEN})
    result = elm.syncbot("audit", "whole-tree")
    assert result.status == 1
    assert result.out.index("error: missing-name (1)") < result.out.index("warning: omitted-file (1)")
    assert "  new.py:1: imports `Gone`" in result.out


def test_an_omission_names_the_pull_request_that_brought_it_across_a_rename(elm):
    oak = elm.upstream
    oak.write(
        {"oak/engine.py": oak.read("oak/engine.py") + "\n    def pop_metrics(self):\n        return self.loads\n"}
    )
    oak.commit(message="Report metrics (#12)")
    oak.git("mv", "oak/engine.py", "oak/motor.py")
    elm.git("mv", "elm/engine.py", "elm/motor.py")
    elm.skip_to(oak.commit({"extra.sh": "echo\n"}, "Rename (#13)"))
    origins = {each["subject"]: each["origin"] for each in elm.audit()["findings"] if each["origin"]}
    assert (origins["TURBOEngine.pop_metrics"]["pr"], origins["extra.sh"]["pr"]) == (12, 13)
    assert "(upstream #12: Report metrics)" in elm.syncbot("audit", "whole-tree").out


def test_reports_deletions_that_the_fork_did_not_follow(elm):
    elm.upstream.edit("oak/engine.py", 'DEBUG = os.environ.get("OAK_DEBUG")\n', "")
    elm.write({"elm/engine.py": elm.read("elm/engine.py") + "OUR_OWN = os.getcwd()\n"})
    elm.skip_to(elm.upstream.commit({"run.sh": None}, "Clean up (#20)"))
    assert [
        (each["check"], each["path"], each["line"], each["origin"]["pr"]) for each in elm.audit()["findings"][1:]
    ] == [
        ("kept-deleted-lines", "elm/engine.py", 3, 20),
        ("kept-deleted-file", "run.sh", None, 20),
    ]


def test_reports_a_fix_of_upstreams_that_changed_no_word(elm):
    elm.upstream.edit("oak/engine.py", "self.loads += 1", "self.loads -= 1")
    elm.skip_to(elm.upstream.commit(message="Count down (#21)"))
    [finding] = [each for each in elm.audit()["findings"] if each["severity"] == "warning"]
    assert "upstream changed that to `self.loads -= 1`" in finding["message"]


def test_a_line_that_the_fork_only_wraps_as_upstream_once_did_is_not_stale(elm):
    wrapped = "total = max(\n    1, 2\n)\n"
    elm.upstream.commit({"sums.py": f"print(1)\n{wrapped}"})
    elm.skip_to(elm.upstream.commit({"sums.py": "print(1)\ntotal = max(1, 2)\n"}))
    elm.write({"sums.py": f"print(0)\nprint(1)\n{wrapped}"})
    assert [each for each in elm.audit("sums.py")["findings"] if each["severity"] != "note"] == []


def test_a_fault_that_upstream_has_too_is_an_inherited_warning(elm):
    elm.skip_to(elm.upstream.commit({"tool.py": "from oak.engine import Gone\n"}, "Break"))
    elm.write({"tool.py": BROKEN, "ours.py": BROKEN})
    found = {
        each["path"]: (each["severity"], each["inherited"]) for each in elm.audit("tool.py", "ours.py")["findings"]
    }
    assert found == {"ours.py": ("error", False), "tool.py": ("warning", True)}


def test_repairing_a_fault_of_upstreams_is_no_omission(elm):
    elm.skip_to(elm.upstream.commit({"go.sh": 'source "$(dirname "$0")/old/run.sh"\n'}, "Break"))
    elm.write({"go.sh": 'source "$(dirname "$0")/run.sh"\n'})
    assert elm.findings() == []


def test_reports_a_link_into_an_excluded_folder_and_a_lost_mode(elm):
    (elm.upstream.root / "run.sh").chmod(0o755)
    elm.skip_to(elm.upstream.commit({"index.md": "[news](blog/news.md)\n"}, "Link"))
    elm.write({"index.md": "[news](blog/news.md)\n"})
    link, mode = [each for each in elm.audit()["findings"] if each["severity"] == "warning"]
    assert "is excluded from the fork" in link["message"]
    assert not link["inherited"]
    assert (mode["check"], mode["path"]) == ("lost-executable-bit", "run.sh")


def test_since_keeps_what_is_new_on_either_side(elm):
    audited = elm.commit({"old.py": BROKEN}, "Old fault")
    elm.write({"old.py": "\n\n" + BROKEN, "new.py": BROKEN})
    elm.skip_to(elm.upstream.commit({"extra.sh": "echo\n"}, "Add"))
    assert elm.findings("--since", audited) == [
        ("omitted-file", "extra.sh", "extra.sh"),
        ("missing-name", "new.py", "Gone"),
    ]
    assert set(classes(elm.audit("--since", audited))) == {"extra.sh", "new.py", "old.py"}


def test_a_warm_cache_changes_nothing_and_hides_no_edit(elm):
    elm.write({"new.py": "from elm.engine import TURBOEngine\nTURBOEngine().load(file=1)\n", "run.sh": None})
    assert elm.audit() == elm.audit()
    elm.edit("elm/engine.py", "def load(self, path)", "def load(self, path=None, file=None)")
    assert [check for check, _, _ in elm.findings()] == ["omitted-file"]


def test_the_config_skips_paths_and_checks(elm):
    elm.write({"vendor/a.py": BROKEN, "run.sh": None})
    elm.configure(skip_paths=["vendor/"], skip_checks=["omitted-file"])
    assert elm.findings() == []
    elm.configure(skip_checks=["omited-file"])
    assert "did you mean `omitted-file`" in elm.audit()["error"]["message"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--since", "nowhere"], "unknown revision nowhere"),
        (["gone.py"], "neither the fork nor upstream has gone.py"),
        (["../upstream"], "outside the fork"),
        (["--dry-run"], "without --fix"),
    ],
)
def test_bad_input_names_its_cause(elm, arguments, cause):
    result = elm.syncbot("audit", "whole-tree", *arguments)
    assert result.status == 2
    assert cause in result.err


def test_sarif_has_a_rule_and_a_place_for_each_result(elm):
    elm.write({"a b.py": BROKEN, "run.sh": None})
    [log] = json.loads(elm.syncbot("audit", "whole-tree", "--format", "sarif").out)["runs"]
    assert [rule["id"] for rule in log["tool"]["driver"]["rules"]] == ["missing-name", "omitted-file"]
    places = [result["locations"][0]["physicalLocation"] for result in log["results"]]
    assert [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places] == [
        ("a%20b.py", 1),
        ("run.sh", 1),
    ]


def test_a_path_cannot_break_out_of_an_annotation(elm):
    elm.write({"a,b:%\n::stop.py": BROKEN})
    annotation, *summary = elm.syncbot("audit", "whole-tree", "--format", "github").out.splitlines()
    assert annotation.startswith("::error file=a%2Cb%3A%25\\n%3A%3Astop.py,line=1,title=missing-name::imports")
    assert len(summary) == 2


def test_odd_files_do_not_stop_it(elm):
    (elm.root / "latin.py").write_bytes(b"# coding: latin-1\r\nx = '\xe9\\ud800'\r\nmissing\r\n")
    (elm.root / "blob.py").write_bytes(b"\0\1")
    (elm.root / "link.py").symlink_to("nowhere")
    (elm.root / "caf\udce9.py").write_text("import elm.gone\n")
    (elm.root / "nested").mkdir()
    elm.git("-C", "nested", "init", "-q")
    expected = [("missing-module", "caf\udce9.py", "elm.gone"), ("undefined-name", "latin.py", "missing")]
    assert elm.findings() == expected
    assert elm.findings() == expected


def test_a_file_that_is_not_checked_out_is_not_called_fixable_and_gets_no_half_rename(elm):
    elm.commit({path: elm.read(path).replace("TURBOEngine", "STEamEngine") for path in ("train.py", "elm/engine.py")})
    assert "--fix repairs" in elm.syncbot("audit", "whole-tree").out
    elm.git("sparse-checkout", "set", ".syncbot")

    report = elm.audit("--fix")

    assert {each["replacement"] for each in report["findings"]} == {None}
    assert (report["fixes"], elm.git("status", "--porcelain")) == ([], "")
