"""A real call of each Python name that a release documented, on a fork that the release had left."""

import json
import pkgutil

import msgspec
import pytest

from tests.compatibility.releases import RELEASES, lost, recorded
from tests.repos import Repo

pytestmark = pytest.mark.parametrize("release", RELEASES)


def call(name, *arguments, **keywords):
    """By its documented name, which a move of the code must not carry along."""
    return pkgutil.resolve_name(f"syncbot.{name}")(*arguments, **keywords)


@pytest.fixture
def restore(release, states_of, tmp_path):
    return lambda state: states_of(release, "ported").restore(state, tmp_path)


def test_a_fork_has_its_cutoff_and_a_mirror(restore, tmp_path):
    fork = call("fork.Fork", directory=restore("ready").root)

    assert fork.cutoff == Repo(tmp_path / "upstream").git("rev-parse", "v1")
    assert fork.mirror(revision="v3").read()["elm/greeting.py"] == b'TEXT = "elm on TURBO"\n'
    assert "elm/greeting.py" not in fork.mirror().read()


def test_adopt(restore, tmp_path):
    root, source = restore("ported").root, str(tmp_path / "upstream")

    adoption = call("adoption.adopt", directory=root, source=source, at="v1", profile_name=None, renames=["oak=elm"])

    assert (adoption.rules, adoption.cutoff) == (1, call("fork.Fork", root).cutoff)


@pytest.mark.parametrize(
    ("name", "keywords", "state", "line"),
    [
        ("merge.session.preview", {"range_text": "v2", "without": ()}, "ready", "merge v2 --dry-run"),
        ("merge.session.start", {"range_text": "v2", "commit": True, "without": ()}, "ready", "merge v2 --commit"),
        ("merge.session.finish", {"keep": ()}, "staged", "merge --continue"),
        ("merge.session.abort", {}, "staged", "merge --abort"),
        ("explain.explain", {"place": "train.sh:3"}, "ready", "explain train.sh:3"),
    ],
)
def test_a_function_returns_what_its_command_printed(release, restore, name, keywords, state, line):
    ran = recorded(release, "ported")["commands"][line.split()[0]]["steps"]
    step = next(step for step in ran if (step["from"], step["run"]) == (state, line))

    result = call(name, fork=call("fork.Fork", restore(state).root), **keywords)

    as_attributes = {key: getattr(result, key) for key in step["same"]}
    assert list(lost(step["outcome"]["json"], json.loads(msgspec.json.encode(as_attributes)))) == []


def test_bad_input_raises_an_error_with_cause_and_fix(restore):
    fork = call("fork.Fork", restore("ready").root)

    with pytest.raises(pkgutil.resolve_name("syncbot.errors.SyncbotError")) as raised:
        call("merge.session.finish", fork)

    assert "no merge is in progress" in raised.value.cause
    assert "syncbot merge" in raised.value.fix
