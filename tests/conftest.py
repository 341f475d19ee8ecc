import os

import pytest


@pytest.fixture(autouse=True)
def isolated_from_the_machine(monkeypatch, tmp_path_factory):
    """No test sees the user's git settings or cache."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "SYNCBOT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@localhost")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
