"""The fork keeps its own versions and changelog head, and nothing else of upstream's is kept out with them."""

import json

import pytest

from tests.repos import adopt


def rule(**fields):
    return json.dumps({"version": 1, "rules": [{"id": "own-release", "kind": "release", "reason": "Ours."} | fields]})


def merged(tmp_path, path, base, ours, theirs, **fields):
    """The fork after the merge, and the report."""
    upstream, fork = adopt(tmp_path, {path: base}, {path: ours}, rules=rule(scope=f"/{path}", **fields))
    upstream.commit({path: theirs}, "Release (#5)")
    return fork, fork.syncbot("merge", "--format", "json")


def module(version, timeout=1, remark=""):
    return f'PROTOCOL = "1.0"\n__version__ = "{version}"{remark}\nTIMEOUT = {timeout}\n'


VERSION = '__version__ = "<version>"'


@pytest.mark.parametrize("own", ["7.0", "1.0", "1.0+newt.2", "2021.01.07-1", "7.0rc1", "1.0-newt3"])
def test_the_value_stays_and_the_changes_beside_it_arrive(tmp_path, own):
    theirs = module("1.1.dev0", 2, "  # noqa").replace('PROTOCOL = "1.0"', 'PROTOCOL = "1.1"')
    fork, run = merged(tmp_path, "a.py", module("1.0"), module(own), theirs, stamps=VERSION)

    assert (run.status, fork.read("a.py")) == (0, theirs.replace("1.1.dev0", own))
    [dropped], [file] = run.json["dropped"], run.json["files"]
    assert dropped["lines"] == ['- __version__ = "1.0" # noqa', '+ __version__ = "1.1.dev0" # noqa']
    assert (dropped["by"], dropped["side"]) == ("rule own-release", "upstream")
    assert (file["status"], file["rules"], file["is_bookkeeping"]) == ("merged", ["own-release"], True)


def test_a_release_is_recorded_and_is_nothing_to_port_or_audit(tmp_path):
    def files(version, log):
        return {"a.py": module(version), "NEWS": log + "version 1.0\n* Start the project\n"}

    rules = rule(scope=["/a.py", "/NEWS"], stamps=VERSION, changelog="version <version>")
    upstream, fork = adopt(tmp_path, files("1.0", ""), files("7.0", "version 7.0\n* Fork it\n\n"), rules=rules)
    log = ""
    for number in (1, 2):
        log = f"version 1.{number}\n* Mend the retry loop, part {number}\n\n{log}"
        upstream.commit(files(f"1.{number}", log), f"Release (#{number})")
        out = fork.syncbot("merge", "--commit").out
        assert ("release bookkeeping in NEWS" in out, "to port by hand" in out) == (True, False), out

    assert fork.read("a.py") == module("7.0")
    assert '+ __version__ = "1.2"' in fork.read(".syncbot/ledgers/history.yaml")
    audit = fork.syncbot("audit", "whole-tree", "--format", "json")
    assert (audit.status, audit.json["findings"]) == (0, [])
    assert "unexplained" not in json.dumps(audit.json["paths"])
    assert fork.syncbot("audit", "prs").status == 0


def test_the_audit_still_sees_the_rest_of_a_stamps_line(tmp_path):
    line = 'setup(name="a", version="{}", python_requires=">={}")\n'
    rules = rule(scope="/setup.py", stamps='setup(name="a", version="<version>"')
    _, fork = adopt(
        tmp_path, {"setup.py": line.format("1.0", "3.9")}, {"setup.py": line.format("7.0", "3.8")}, rules=rules
    )

    paths = fork.syncbot("audit", "whole-tree", "--format", "json").json["paths"]

    assert {each["path"]: each["status"] for each in paths}["setup.py"] == "unexplained-divergence"


def test_a_line_that_the_fork_reworded_stays_until_upstream_rewords_it(tmp_path):
    base, ours = "Check that you run 1.0 first.\n", "Please update to 7.0.\n"
    fields = {"stamps": "... you run <version>"}
    fork, run = merged(tmp_path / "bump", "a.md", base, ours, base.replace("1.0", "1.1"), **fields)
    assert (run.statuses, fork.read("a.md")) == ({"a.md": "held"}, ours)

    _, run = merged(tmp_path / "edit", "a.md", base, ours, "Check that you run 1.1 or later.\n", **fields)
    assert run.statuses == {"a.md": "conflict"}


def test_a_version_and_a_date_repeated_on_a_page(tmp_path):
    def page(version, date, word):
        return f"# Tool {version}\r\n\r\n" + f"Release {version} of {date} is {word}.\r\n\r\n" * 2

    fork, run = merged(
        tmp_path,
        "a.md",
        *(page("1.0", "2020-01-01", "out"), page("7.0", "2021-02-02", "out"), page("1.1", "2022-03-03", "here")),
        stamps=["# Tool <version>", "Release <version> of <date>"],
    )

    assert (run.status, fork.read("a.md")) == (0, page("7.0", "2021-02-02", "here"))


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [("-cuda12", "-cuda12", "held"), ("-cuda12", "-cuda13", "conflict"), ("", "-nightly", "conflict")],
)
def test_a_change_of_the_suffix_is_left_to_a_person(tmp_path, before, after, status):
    versions = (f"image: tool:{version}\n" for version in (f"1.0{before}", f"7.0{before}", f"1.1{after}"))
    _, run = merged(tmp_path, "a.yaml", *versions, stamps="image: tool:<version>")

    assert run.statuses == {"a.yaml": status}


def test_the_list_shows_the_value_in_a_long_line(tmp_path):
    versions = (f"{'Read this first. ' * 10}You must run {version}.\n" for version in ("1.0", "7.0", "1.1"))
    _, run = merged(tmp_path, "a.md", *versions, stamps="... must run <version>")

    assert [line[-9:] for line in run.json["dropped"][0]["lines"]] == [" run 1.0.", " run 1.1."]


GAP = "a = 1\nb = 2\nc = 3\n"


@pytest.mark.parametrize(
    ("base", "theirs"),
    [
        pytest.param(
            f'[package]\nversion = "1.0"\n{GAP}[dependencies.core]\nversion = "1.0"\n',
            f'[package]\nversion = "1.1"\n{GAP}[dependencies.core]\nversion = "1.1"\n',
            id="a dependency of the same form and value",
        ),
        pytest.param(
            f'[package]\nversion = "1.0"\n{GAP}',
            f'[package]\n{GAP}[protocol]\nversion = "2.0"\n',
            id="another line takes over the form",
        ),
        pytest.param('[package]\nversion = "1.0"\n', '[protocol]\nversion = "2.0"\n', id="another table"),
        pytest.param('[package]\nversion = "1.0"\n', '[package]\nversion = "from git"\n', id="no longer a version"),
    ],
)
def test_what_may_be_no_stamp_is_merged_as_text(tmp_path, base, theirs):
    fork, run = merged(tmp_path, "a.toml", base, base, theirs, stamps='version = "<version>"')

    assert (fork.read("a.toml"), run.json["dropped"]) == (theirs, [])
    assert [(each["action"], each["rule"]) for each in run.json["notices"]] == [("review", "own-release")]


def test_a_loose_form_does_not_swallow_another_version_on_a_page(tmp_path):
    page = "Tool version {}\n\nText.\n\nPython version {}\n"
    versions = (page.format("1.0", "3.8"), page.format("7.0", "3.8"), page.format("1.0", "3.9"))
    fork, _ = merged(tmp_path, "a.md", *versions, stamps="... version <version>")

    assert fork.read("a.md") == page.format("7.0", "3.9")


def log(*entries, intro="All changes.", old="Frist", end="Ask us."):
    head = "".join(f"## {title}\n\n- {text}\n\n" for title, text in entries)
    return f"# Changes\n{intro}\n{head}## 0.9\n\n- {old}\n\n## Contact\n\n{end}\n"


@pytest.mark.parametrize(
    "ours",
    [[("7.0", "Ours"), ("1.0", "One")], [], [("1.0", "Our own 1.0")], [("Unreleased", "Ours"), ("1.0", "One")]],
    ids=["above upstream's", "left behind", "the same number", "unreleased"],
)
def test_the_changelogs_head_stays_and_the_rest_is_merged(tmp_path, ours):
    edits = {"intro": "Every change.", "old": "First", "end": "Write to us."}
    base = log(("Unreleased", "Soon"), ("1.0", "One"))
    theirs = log(("Unreleased", "Later"), ("1.1", "Soon"), ("1.0", "One"), **edits)
    fork, run = merged(tmp_path, "CHANGES.md", base, log(*ours), theirs, changelog="## <version>")

    assert (run.status, fork.read("CHANGES.md")) == (0, log(*ours, **edits))
    assert sorted(run.json["dropped"][0]["lines"]) == ["+ ## 1.1", "+ - Later"]


def test_without_a_shared_entry_the_page_after_the_entries_is_still_merged(tmp_path):
    ours = log(("7.0", "Ours"), old="Other")
    fork, _ = merged(tmp_path, "a.md", log(), ours, log(("1.0", "One"), end="Write."), changelog="## <version>")

    assert fork.read("a.md") == ours.replace("Ask us.", "Write.")


def test_lines_that_a_release_takes_into_its_entry_are_not_deleted(tmp_path):
    base = "Next\n* Faster\n\nv1.0\n* One\n"
    theirs = "Next\n\nv1.1\n* Faster\n\nv1.0\n* One\n"
    fork, run = merged(tmp_path, "NEWS", base, base, theirs, changelog="v<version>")

    assert (fork.read("NEWS"), [each["action"] for each in run.json["notices"]]) == (theirs, ["review"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "Give `stamps` or `changelog`"),
        ({"stamps": r"version (\d+)"}, "marks no value"),
        ({"stamps": "... <version>"}, "fits any line"),
        ({"changelog": "<version>\n====="}, "several lines"),
    ],
)
def test_a_bad_rule_is_refused_with_its_fix(tmp_path, fields, message):
    _, fork = adopt(tmp_path, {"a": "1\n"}, {"a": "1\n"}, rules=rule(scope="/a", **fields))

    run = fork.syncbot("rules", "check")

    assert (run.status, message in run.err, "local.yaml" in run.err) == (2, True, True), run.err
