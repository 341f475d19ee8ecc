import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from syncbot.audit.patches.applying import Scratch
from syncbot.audit.patches.reading import read_patch
from syncbot.audit.patches.source import EngineSource
from syncbot.errors import SyncbotError
from tests.repos import Repo

TEXT = "".join(f"line {number}\n" for number in range(30))


def patch_of(folder, before, after):
    repo = Repo(folder / "work")
    repo.commit(before)
    repo.commit(after)
    return subprocess.run(["git", "diff", "-M", "HEAD^"], cwd=repo.root, capture_output=True, check=True).stdout


def outcomes(folder, engine, *patches):
    Repo(folder / "engine").write(engine)
    scratch = Scratch(EngineSource(folder / "engine"), 0)
    return [each for patch in patches for file in read_patch(patch, "x.patch") for each in scratch.apply(file)]


def statuses(*arguments):
    return [each.status for each in outcomes(*arguments)]


def test_each_hunk_has_its_own_outcome(tmp_path):
    changed = TEXT.replace("line 4\n", "four\n").replace("line 14\n", "fourteen\n").replace("line 24\n", "other\n")
    patch = patch_of(tmp_path, {"a.py": TEXT}, {"a.py": changed})
    newer = "import new\n" + TEXT.replace("line 14\n", "fourteen\n").replace("line 24\n", "rewritten\n")

    first, second, third = outcomes(tmp_path, {"a.py": newer}, patch)

    assert (first.status, second.status, third.status) == ("applies", "already-upstream", "conflicts")
    assert "+1 from" in first.detail
    assert "`line 24`" in third.detail
    assert patch.decode().split("\n")[third.line - 1].startswith(third.header)
    assert (tmp_path / "engine/a.py").read_text() == newer


def test_added_lines_elsewhere_in_the_file_do_not_make_a_hunk_upstream(tmp_path):
    patch = patch_of(tmp_path, {"a.py": TEXT}, {"a.py": TEXT.replace("line 14\n", "line 14\nguard()\n")})

    [hunk] = outcomes(tmp_path, {"a.py": TEXT.replace("line 15\n", "") + "guard()\n"}, patch)

    assert hunk.status == "conflicts"
    assert "read it before you drop" in hunk.detail


def test_a_later_patch_meets_the_result_of_an_earlier_one(tmp_path):
    middle = TEXT.replace("line 9\n", "nine\n")
    first = patch_of(tmp_path, {"a.py": TEXT}, {"a.py": middle})
    second = patch_of(tmp_path, {"a.py": middle}, {"a.py": middle.replace("nine\n", "nine, again\n")})

    assert statuses(tmp_path, {"a.py": TEXT}, first, second) == ["applies", "applies"]
    assert statuses(tmp_path, {"a.py": TEXT}, second, first) == ["conflicts", "applies"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a.py": TEXT}, {"a.py": TEXT + "last\n"}),
        ({"a.py": TEXT}, {"a.py": TEXT.removesuffix("line 29\n")}),
        ({"a.py": TEXT}, {"a.py": "first\n" + TEXT}),
        ({"a.py": TEXT}, {"a.py": TEXT.removesuffix("\n")}),
        ({"a.py": TEXT}, {"b.py": "new\n"}),
        ({"a.py": TEXT}, {"a.py": None}),
        ({"a.py": TEXT}, {"a.py": None, "b.py": TEXT}),
        ({"a.py": TEXT}, {"a.py": None, "b.py": TEXT.replace("line 9\n", "nine\n")}),
        ({"a b 文.py": TEXT}, {"a b 文.py": TEXT + "x\n"}),
        ({"a b.py": TEXT}, {"a b.py": TEXT + "x\n"}),
        ({"a.py": b"caf\xe9\rone\ntwo\r\n"}, {"a.py": b"caf\xe9\rone\nthree\r\n"}),
    ],
)
def test_a_patch_applies_before_and_is_upstream_after(tmp_path, before, after):
    patch = patch_of(tmp_path, before, after)

    assert statuses(tmp_path, before, patch) == ["applies"]
    assert statuses(tmp_path, after, patch) == ["already-upstream"]


def test_a_path_cannot_lead_out_of_the_source(tmp_path):
    (tmp_path / "outside.py").write_text("secret\n")
    patch = b"--- a/../outside.py\n+++ b/../outside.py\n@@ -1 +1 @@\n-secret\n+other\n"

    [hunk] = outcomes(tmp_path, {"a.py": TEXT}, patch)

    assert (hunk.status, hunk.detail) == ("conflicts", "the engine has no such file")


@pytest.mark.parametrize("data", [b"", b"just words\n", b"--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n-one\n+two\n"])
def test_what_is_no_patch_is_refused(data):
    with pytest.raises(SyncbotError, match=r"x\.patch: the patch"):
        read_patch(data, "x.patch")


LINES = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "d\n"]), max_size=3)


@settings(max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.integers(0, 30), new=LINES, drift_place=st.integers(0, 30), drift=LINES)
def test_it_agrees_with_git_apply(tmp_path, place, new, drift_place, drift):
    lines = TEXT.splitlines(keepends=True)
    patch = patch_of(tmp_path, {"a.py": TEXT}, {"a.py": "".join([*lines[:place], "x\n", *new, *lines[place + 1 :]])})
    engine = "".join([*lines[:drift_place], *drift, *lines[drift_place:]])

    [status] = statuses(tmp_path, {"a.py": engine}, patch)
    git = subprocess.run(["git", "apply", "--check"], input=patch, cwd=tmp_path / "engine", capture_output=True)

    assert (status == "applies") == (git.returncode == 0)
