import pytest

from syncbot.ledgers.divergences import Divergences

BROKEN = "from elm.engine import Gone\n"


def test_after_accepting_all_only_new_findings_fail(elm):
    elm.write({"a.py": BROKEN, "run.sh": None})
    elm.syncbot("audit", "accept", "--all", "--reason", "Known at adoption.")
    assert "signed_off_by: Tester" in elm.read(Divergences.FILE)
    elm.write({"a.py": "import os\n\n" + BROKEN})
    assert elm.syncbot("audit", "whole-tree", "--fail-on", "warning").status == 0
    assert elm.audit()["counts"]["accepted"] == 2
    elm.write({"b.py": BROKEN})
    assert elm.findings() == [("missing-name", "b.py", "Gone")]


def test_an_acceptance_covers_as_many_findings_as_there_were(elm):
    elm.write({"a.sh": "pkill turbo\n"})
    elm.syncbot("audit", "accept", "a.sh", "--reason", "A stub.")
    elm.write({"a.sh": "pkill turbo\npkill turbo\n"})
    assert len(elm.findings()) == 1


def test_accepts_one_line_until_that_line_changes(elm):
    elm.write({"a.py": BROKEN + "from elm.engine import Lost\n"})
    elm.syncbot("audit", "accept", "a.py:2", "--reason", "Generated.", "--by", "Someone")
    assert elm.findings() == [("missing-name", "a.py", "Gone")]
    elm.edit("a.py", "import Lost", "import Lost as Found")
    assert len(elm.findings()) == 2
    assert "unused-acceptance" in [each["check"] for each in elm.audit()["findings"]]
    assert "Removed 1 acceptance" in elm.syncbot("audit", "prune").out
    assert "unused-acceptance" not in [each["check"] for each in elm.audit()["findings"]]


def test_an_accepted_omission_returns_when_upstream_changes_what_was_left_out(elm):
    elm.edit("elm/engine.py", 'DEBUG = os.environ.get("ELM_DEBUG")\n', "")
    elm.syncbot("audit", "accept", "elm", "--check", "omitted-definition", "--reason", "Not needed.")
    assert elm.findings() == []
    elm.upstream.edit("oak/engine.py", '"OAK_DEBUG"', '"OAK_DEBUG", "1"')
    elm.skip_to(elm.upstream.commit())
    assert elm.findings() == [("omitted-definition", "elm/engine.py", "DEBUG")]


@pytest.mark.parametrize("side", ["in the fork", "upstream"])
def test_an_accepted_divergence_holds_until_either_side_changes(elm, side):
    elm.edit("run.sh", "docker run forest/elm\n", "")
    elm.syncbot("audit", "accept-divergence", "run.sh", "--reason", "No image.")
    assert elm.findings() == []
    assert {"path": "run.sh", "status": "accepted-divergence", "reason": "No image."} in elm.audit()["paths"]
    changed = elm.upstream if side == "upstream" else elm
    changed.edit("run.sh", "#!/bin/bash\n", "#!/bin/bash\n# A remark.\n")
    if side == "upstream":
        elm.skip_to(elm.upstream.commit())
    assert [check for check, _, _ in elm.findings()] == ["changed-divergence", "omitted-lines"]
    assert f"changed {side} after" in elm.syncbot("audit", "whole-tree").out
    elm.syncbot("audit", "accept-divergence", "--all", "--reason", "Still no image.")
    assert elm.findings() == []
    assert elm.read(Divergences.FILE).count("path: run.sh") == 1


def test_an_accepted_divergence_hides_no_fault(elm):
    elm.write({"train.py": BROKEN})
    elm.syncbot("audit", "accept-divergence", "train.py", "--reason", "Ours.")
    assert elm.findings() == [("missing-name", "train.py", "Gone")]


def test_comments_in_the_ledger_stay(elm):
    elm.write({"a.py": BROKEN, Divergences.FILE: "# Reviewed weekly.\nversion: 1\n"})
    elm.syncbot("audit", "accept", "--all", "--reason", "no: #1 | 'yes'")
    assert elm.read(Divergences.FILE).startswith("# Reviewed weekly.\n")
    assert elm.findings() == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["accept", "--reason", "x"], "unclear which findings"),
        (["accept", "--all", "--cause", "missing-name:Gone", "--reason", "x"], "unclear which findings"),
        (["accept", "--cause", "missing-name:Gon", "--reason", "x"], "did you mean `missing-name:Gone`"),
        (["accept", "a.py", "--reason", " "], "no reason"),
        (["accept", "a.py", "train.py", "--reason", "x"], "no such finding to accept at train.py"),
        (["accept", "--all", "--check", "typo", "--reason", "x"], "no check `typo`"),
        (["accept-divergence", "train.py", "--reason", "x"], "train.py has no divergence"),
    ],
)
def test_bad_input_writes_nothing(elm, arguments, cause):
    elm.commit({"a.py": BROKEN}, "Break")
    result = elm.syncbot("audit", *arguments)
    assert result.status == 2
    assert cause in result.err
    assert elm.git("status", "--porcelain") == ""


def test_prune_keeps_a_divergence_of_mode_alone(elm):
    (elm.root / "run.sh").chmod(0o755)
    elm.syncbot("audit", "accept-divergence", "run.sh", "--reason", "We run it directly.")
    assert "Removed 0" in elm.syncbot("audit", "prune").out
    (elm.root / "run.sh").chmod(0o644)
    assert "Removed 1" in elm.syncbot("audit", "prune").out


def test_a_note_does_not_use_up_the_acceptance_of_a_warning(elm):
    elm.write({"a.md": "Unlike:\noak\n\n\n\noak\n"})
    assert [each["severity"] for each in elm.audit("a.md")["findings"]] == ["note", "warning"]
    elm.syncbot("audit", "accept", "a.md", "--reason", "Meant.")
    assert elm.findings("a.md") == []


def test_a_path_that_is_not_unicode_can_be_accepted(elm):
    elm.write({"caf\udce9.py": BROKEN})
    elm.syncbot("audit", "accept", "--all", "--reason", "Known.")
    assert elm.findings() == []


def test_a_divergence_is_accepted_again_where_its_entry_stands(elm):
    elm.write({"run.sh": "true\n", "train.py": ""})
    elm.syncbot("audit", "accept-divergence", "--all", "--reason", "Ours.")
    elm.edit(Divergences.FILE, "path: run.sh", "path: 'run.sh'  # ask first")
    before = elm.read(Divergences.FILE).split("\n")
    elm.write({"run.sh": "false\n"})
    elm.syncbot("audit", "accept-divergence", "run.sh", "--reason", "Ours.")
    changed = [
        old.split()[0] for old, new in zip(before, elm.read(Divergences.FILE).split("\n"), strict=True) if old != new
    ]
    assert [key for key in changed if key != "date:"] == ["fork:"]
