import logging
import tomllib
from pathlib import Path

import pytest
from rollout_runtime import releases
from rollout_runtime.plugin import patch

ROOT = Path(__file__).parents[2]


def test_both_releases_have_a_snapshot_and_the_pinned_one_is_installed():
    project = tomllib.loads((ROOT / "runtime/pyproject.toml").read_text())["project"]
    assert f"vllm=={releases.PINNED}" in project["optional-dependencies"]["engine"]
    assert all((ROOT / f"rules/surfaces/vllm-{each}.json").exists() for each in (releases.PINNED, releases.NEWEST))


@pytest.mark.parametrize(("version", "warns"), [("0.30.0", True), (f"{releases.NEWEST}+cu130", False)])
def test_an_untested_release_gets_a_warning(monkeypatch, caplog, version, warns):
    monkeypatch.setattr("importlib.metadata.version", lambda _: version)
    with caplog.at_level(logging.WARNING):
        releases.warn_if_untested()
    assert (f"never tested on vLLM {version}" in caplog.text) == warns


def test_a_patch_of_something_that_vllm_lacks_fails_and_changes_nothing():
    class Scheduler:
        schedule = "vLLM's"

    with pytest.raises(releases.UnfitRelease, match=r"has no Scheduler\.renamed.*Install vLLM"):
        patch(Scheduler, schedule="ours", renamed="ours")
    assert Scheduler.schedule == "vLLM's"
