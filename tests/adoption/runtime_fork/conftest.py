import shutil

import pytest

from syncbot.system import shipped
from tests.repos import Executable, Link, Repo, syncbot

UPSTREAM = {
    ".gitignore": "*.json\n",
    "acme/backends/sglang_utils/client.py": (
        "import requests\n"
        "from sglang.srt.utils import kill_process_tree\n"
        "\n\n"
        "def flush(url, pid):\n"
        '    requests.get(f"{url}/flush_cache")\n'
        "    kill_process_tree(pid)\n"
    ),
    "run.sh": Executable("#!/bin/sh\ntrain --sglang-mem-fraction-static 0.5\n"),
    "start.sh": Link("run.sh"),
}


@pytest.fixture
def upstream(tmp_path):
    repo = Repo(tmp_path / "upstream")
    repo.commit(UPSTREAM, "Start")
    return repo


@pytest.fixture
def fork(upstream, tmp_path):
    run = syncbot("init", "--runtime", "--upstream", upstream.root, "--at", "HEAD", "--repo", "fork", cwd=tmp_path)
    assert run.status == 0, run.err
    return Repo(tmp_path / "fork")


@pytest.fixture
def next_release(fork, tmp_path, monkeypatch):
    """A copy of what syncbot ships, which it now ships in its place. The fork was started before."""
    root = tmp_path / "release"
    for folder in ("rules", "runtime"):
        shutil.copytree(shipped.shipped(folder), root / folder)
    (root / "templates").symlink_to(shipped.shipped("templates"))
    monkeypatch.setattr(shipped, "PACKAGE", root / "syncbot")
    return root
