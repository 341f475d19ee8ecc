import zipfile

import pytest

from tests.ported_fork import found, ledger, ported, result, sync
from tests.repos import adopt

PATCH = "--- a/motor/core.py\n+++ b/motor/core.py\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
FIRST, SECOND = "patches/motor.patch", "patches/motor-more.patch"
DOCKERFILE = "FROM motor:1.0\nCOPY patches/motor*.patch /tmp/\nRUN git apply /tmp/motor.patch\n"


@pytest.fixture
def pair(tmp_path):
    upstream, fork = ported(tmp_path, {"patches/oldmotor.patch": "+a\n"}, {FIRST: PATCH, "Dockerfile": DOCKERFILE})
    ledger(fork, "patches", patches=[{"path": FIRST, "reason": "Counts in digits."}])
    return upstream, fork


def wheel(folder, release, text):
    path = folder / f"motor-{release}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("motor/core.py", text)
        archive.writestr(f"motor-{release}.dist-info/METADATA", "")
    return path


def test_each_wheel_answers_whether_the_patch_can_go(pair, tmp_path):
    _, fork = pair
    texts = {"1.0": "one\ntwo\nthree\n", "2.0": "one\n2\nthree\n", "3.0": "one\nzwei\nthree\n"}
    options = [f"--against={wheel(tmp_path, release, text)}" for release, text in texts.items()]

    report = result(fork, "audit", "patches", *options)

    assert [(trial["release"], trial["patches"][0]["status"]) for trial in report["trials"]] == [
        ("1.0", "applies"),
        ("2.0", "already-upstream"),
        ("3.0", "conflicts"),
    ]
    assert [(each["check"], each["severity"], each["path"], each["line"]) for each in report["findings"]] == [
        ("patch-already-upstream", "warning", FIRST, 3),
        ("patch-conflict", "error", FIRST, 3),
    ]
    assert [fork.syncbot("audit", "patches", option).status for option in options] == [0, 0, 1]
    assert "can be dropped" in fork.syncbot("audit", "patches", options[1]).out


@pytest.mark.parametrize("folder", ["site", "site/motor"])
def test_a_folder_may_be_the_package_or_hold_it(pair, tmp_path, folder):
    zipfile.ZipFile(wheel(tmp_path, "1.0", "one\ntwo\nthree\n")).extractall(tmp_path / "site")

    [trial] = result(pair[1], "audit", "patches", "--against", tmp_path / folder)["trials"]

    assert (trial["release"], trial["patches"][0]["status"]) == ("1.0", "applies")


def test_a_source_that_is_not_there_is_bad_input(pair):
    run = pair[1].syncbot("audit", "patches", "--against", "9.9")

    assert (run.status, "neither a folder nor a wheel" in run.err) == (2, True)


def test_the_dockerfile_must_copy_and_apply_each_patch_in_order(pair):
    _, fork = pair
    fork.commit({SECOND: PATCH})
    assert found(fork, "audit", "patches") == [("unrecorded-patch", SECOND), ("patch-not-applied", SECOND)]

    entries = [{"path": FIRST, "reason": "One.", "order": 2}, {"path": SECOND, "reason": "Two.", "order": 1}]
    ledger(fork, "patches", patches=entries)
    fork.commit({"Dockerfile": DOCKERFILE + "RUN git apply /tmp/motor-more.patch\n"})
    assert found(fork, "audit", "patches") == [("patch-order", FIRST)]

    fork.commit({"Dockerfile": DOCKERFILE.replace("motor*", "motor") + "COPY patches/gone.patch /tmp/\n"})
    assert found(fork, "audit", "patches") == [
        ("patch-not-copied", SECOND),
        ("copied-patch-gone", "patches/gone.patch"),
    ]


def test_without_a_dockerfile_nothing_shows_that_the_patches_are_applied(pair):
    _, fork = pair
    fork.commit({"Dockerfile": None})

    assert [check for check, _ in found(fork, "audit", "patches")] == ["no-dockerfile"]


def test_a_binary_hunk_is_reported_as_not_tried(pair, tmp_path):
    _, fork = pair
    header = "diff --git a/motor/table.bin b/motor/table.bin\nindex 1111111..2222222 100644\n"
    fork.commit({FIRST: header + "Binary files a/motor/table.bin and b/motor/table.bin differ\n"})

    findings = found(fork, "audit", "patches", "--against", wheel(tmp_path, "1.0", ""))

    assert findings == [("unchecked-hunk", "motor/table.bin")]


def test_the_ledger_is_held_against_the_files_and_the_pin(pair):
    _, fork = pair
    later = {"path": "patches/motor-later.patch", "reason": "Not yet.", "as_of": "2999-01"}
    ledger(fork, "patches", patches=[{"path": FIRST, "reason": "One.", "pin": "0.9"}, later])
    assert found(fork, "audit", "patches") == [("patch-pin", FIRST)]

    fork.commit({later["path"]: PATCH})
    fork.commit({later["path"]: None, FIRST: "not a patch\n"})
    assert found(fork, "audit", "patches")[1:] == [("missing-patch", later["path"]), ("unreadable-patch", FIRST)]


def test_upstreams_changed_patch_is_listed_until_a_gap_or_decision_covers_it(pair):
    upstream, fork = pair
    theirs, uncovered = "patches/oldmotor.patch", [("uncovered-upstream-patch", "patches/oldmotor.patch")]
    upstream.commit({theirs: "+b\n"}, "Patch (#1)")
    sync(fork)
    assert found(fork, "audit", "patches") == uncovered

    fork.syncbot("ledger", "decide", theirs, "not-needed", "--reason", "motor has it.", "--by", "tester")
    assert found(fork, "audit", "patches") == []

    upstream.commit({theirs: "+c\n"}, "Patch again (#2)")
    assert result(fork, "audit", "patches")["uncovered"] == [{"path": theirs, "commits": ["#2"], "merged": False}]

    fork.syncbot("ledger", "add", "gap", "What it adds", "--path", theirs)
    assert found(fork, "audit", "patches") == []


def test_without_any_setting_the_forks_own_patches_are_found(tmp_path):
    _, fork = adopt(tmp_path, {"a": "a\n"}, {"a": "a\n", FIRST: PATCH, "Dockerfile": "FROM motor\n"})

    assert found(fork, "audit", "patches") == [("unrecorded-patch", FIRST), ("patch-not-copied", FIRST)]
