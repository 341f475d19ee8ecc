"""The fork's patches on the new release, and the gaps and rules that go with it."""

import pytest

from tests.upgrade.releases import NEW, OLD, MotorFork, changed, patch_of

WORKER, PATH = "motor/worker.py", "patches/latest/motor.patch"
GUARDED = changed(OLD, WORKER, "self.resume()", "if self.awake:\n                    self.resume()")
OTHER_CONTEXT = ("return batch", "return list(batch)")
RELEASES = {
    "untouched": (OLD, True, "yes"),
    "taken": (GUARDED, False, "no"),
    "taken, and changed around": (changed(GUARDED, WORKER, *OTHER_CONTEXT), False, "probably-not"),
    "changed around": (changed(OLD, WORKER, *OTHER_CONTEXT), False, "yes"),
    "mended another way": (changed(GUARDED, WORKER, "self.awake", "not self.asleep"), False, "unknown"),
}


def outlook(tmp_path, patched, new, files=None):
    report = MotorFork(tmp_path, {PATH: patch_of(OLD, patched), **(files or {})}, new=new).report("--dry-run")
    return report, report["patches"][0]


@pytest.mark.parametrize("name", RELEASES)
def test_applying_and_being_needed_are_told_apart(tmp_path, name):
    change, applies, needed = RELEASES[name]

    _, patch = outlook(tmp_path, GUARDED, OLD | change)

    assert (patch["applies"], patch["needed"]) == (applies, needed)


@pytest.mark.parametrize("file", [WORKER, "motor/pulling.py"])
def test_a_patch_that_applies_is_needless_if_the_engine_has_its_function_elsewhere(tmp_path, file):
    method = "def pull(self):\n                pass\n\n            "
    patched = changed(OLD, WORKER, "def load", f"{method}def load")

    _, patch = outlook(tmp_path, patched, OLD | {file: OLD[WORKER].replace("def busy", f"{method}def busy")})

    assert (patch["applies"], patch["needed"]) == (True, "probably-not")


@pytest.mark.parametrize("in_conflict", [{}, changed(OLD, "motor/codec.py", "read_all", "read_some")])
def test_a_hunk_that_applies_may_still_break_its_module(tmp_path, in_conflict):
    patched = changed(OLD, WORKER, "from abc import abstractmethod\n", "\n") | in_conflict

    new = OLD | changed(OLD, WORKER, "def busy", "@abstractmethod\n            def busy")

    _, patch = outlook(tmp_path, patched, new | changed(OLD, "motor/codec.py", "Reader", "Stream"))

    assert patch["applies"] == (not in_conflict)
    assert patch["faults"] == [f"{WORKER} uses `abstractmethod`, which is not defined"]


def test_a_patch_follows_its_file_to_say_whether_it_is_needed(tmp_path):
    patched = changed(OLD, "motor/codec.py", "read_all(", "read_some(")

    _, patch = outlook(tmp_path, patched, NEW)

    assert (patch["applies"], patch["needed"]) == (False, "yes")
    assert "motor/wire/codec.py" in patch["hunks"][0]["detail"]


@pytest.mark.parametrize(
    ("new", "broken"), [(OLD, []), (NEW, [("a.py", PATH), ("run.sh", PATH)])], ids=["fits", "conflicts"]
)
def test_what_a_patch_adds_breaks_only_if_the_patch_does_not_apply(tmp_path, new, broken):
    patched = changed(OLD, "motor/transfer.py", "def legacy", "def pull():\n            pass\n\n        def legacy")
    patched |= changed(
        OLD, "motor/api/cli.py", "for name", 'parser.add_argument("--pull-from")\n                for name'
    )
    files = {"a.py": "from motor.transfer import pull\n", "run.sh": "train --motor-pull-from here\n"}

    report, patch = outlook(tmp_path, patched, new, files)

    assert [(each["path"], each["patch"]) for each in report["breaks"]] == broken
    assert (patch["needed"], patch["used_by"]) == ("yes", ["--motor-pull-from", "motor.transfer.pull"])


def test_a_config_field_that_a_patch_adds_breaks_with_the_patch(tmp_path):
    patched = changed(OLD, "motor/config.py", "tree_width: int = 2", "tree_width: int = 2\n            depth: int = 1")

    report, _ = outlook(tmp_path, patched, NEW, {"run.sh": "train --motor-draft.depth 2\n"})

    assert [(each["subject"], each["patch"]) for each in report["breaks"]] == [("depth", PATH)]


def test_patches_that_cannot_be_tried_say_so(tmp_path):
    files = {PATH: "not a diff\n", "patches/latest/motor-c.patch": patch_of({"csrc/a.c": "a\n"}, {"csrc/a.c": "b\n"})}
    files["other/fix.patch"] = patch_of(OLD, GUARDED)

    report = MotorFork(tmp_path, files).report("--dry-run")

    assert {each["status"]: each["applies"] for each in report["patches"]} == {"unreadable": None, "unchecked": None}
    assert "other/fix.patch" in report["notes"][-1]


GAPS = """\
version: 1
gaps:
  - {id: watchdog, capability: A watchdog, look_for: ["*watchdog*"]}
  - {id: guard, capability: A guard, status: carried, patches: [motor.patch]}
  - {id: swapping, capability: Swapping, status: native, look_for: ["*swap*"]}
  - {id: other, capability: Something else, look_for: ["*eager*"]}
"""
RULES = """\
version: 1
rules:
  - {id: family, kind: flag-family, reason: Flags., from: --turbine-, to: --motor-}
  - {id: offload, kind: flag, reason: Renamed., from: offload, to: swap-space}
  - {id: share, kind: flag, reason: It has none., from: memory-share, drop: true}
  - {id: timeout, kind: flag, reason: It has none., from: timeout, drop: true, gap: watchdog}
  - {id: graphs, kind: flag, reason: Renamed., from: graphs, to: graph-limit}
"""


def test_gaps_and_rules_that_the_release_bears_on_are_named_at_their_lines(tmp_path):
    fork = MotorFork(tmp_path, {PATH: patch_of(OLD, GUARDED)}, new=NEW | GUARDED)
    fork.repo.commit({".syncbot/ledgers/gaps.yaml": GAPS, ".syncbot/rules/local.yaml": RULES})

    report = fork.report("--dry-run")

    assert [(each["id"], each["outlook"], each["line"]) for each in (*report["gaps"], *report["rules"])] == [
        ("watchdog", "may-close", 3),
        ("guard", "may-close", 4),
        ("swapping", "may-reopen", 5),
        ("offload", "void", 4),
        ("share", "may-be-needless", 5),
        ("timeout", "may-be-needless", 6),
    ]
