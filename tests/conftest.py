import os
import subprocess
from pathlib import Path

import pytest

NEWER_GIT = Path(__file__).parents[1] / ".venv-git/bin"


@pytest.fixture(autouse=True)
def isolated_from_the_machine(monkeypatch, tmp_path_factory):
    """No test sees the user's git settings or cache."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "SYNCBOT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # A newer git repacks in the background after a commit, while a test may be copying or reading the repository.
    for name, value in ("COUNT", "1"), ("KEY_0", "maintenance.auto"), ("VALUE_0", "false"):
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@localhost")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


def _require_git_that_runs(monkeypatch, args, reason):
    """The machine's git if it can, or else the one that `scripts/setup dev` installs."""
    for path in os.environ["PATH"], f"{NEWER_GIT}{os.pathsep}{os.environ['PATH']}":
        monkeypatch.setenv("PATH", path)
        if subprocess.run(["git", *args], capture_output=True).returncode == 0:
            return
    pytest.skip(f"{reason}; `scripts/setup dev` installs it where micromamba is on PATH")


@pytest.fixture
def git_with_lfs(monkeypatch):
    _require_git_that_runs(monkeypatch, ["lfs", "version"], "git-lfs is missing")


@pytest.fixture
def git_with_reftable(monkeypatch, tmp_path_factory):
    probe = ["init", "--ref-format=reftable", tmp_path_factory.mktemp("probe")]
    _require_git_that_runs(monkeypatch, probe, "reftable needs git 2.45 or later")
