import pytest

from tests.repos import Executable, Link, Repo, syncbot


def init(upstream, folder, *options):
    return syncbot("init", "--runtime", "--upstream", upstream.root, "--repo", folder, *options, cwd=folder.parent)


def test_a_new_fork_is_the_runtime_and_the_mirror_committed(fork):
    files = fork.files()
    assert files["run.sh"] == Executable("#!/bin/sh\ntrain --vllm-gpu-memory-utilization 0.5\n")
    assert files["start.sh"] == Link("run.sh")
    client = fork.read("acme/backends/vllm_utils/client.py")
    assert "from rollout_runtime.process import kill_process_tree" in client
    assert 'requests_client.get(f"{url}/flush_cache")' in client
    assert "runtime/rollout_runtime/client.py" in files
    assert not any("__pycache__" in path for path in files)
    assert fork.git("status", "--porcelain", "--ignored") == ""
    assert fork.syncbot("merge", "--format", "json").json["state"] == "up-to-date"
    assert fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"] == []
    assert fork.syncbot("ledger", "check").status == 0


def test_it_starts_at_the_tip_of_the_branch_that_is_given(upstream, tmp_path):
    upstream.git("switch", "--quiet", "--create", "stable")
    tip = upstream.commit({"fix.txt": "1\n"})
    upstream.git("switch", "--quiet", "main")

    assert init(upstream, tmp_path / "fork", "--branch", "stabel").status == 2
    assert not (tmp_path / "fork").exists()
    assert init(upstream, tmp_path / "fork", "--branch", "stable", "--format", "json").json["cutoff"] == tip
    assert "branch: stable" in Repo(tmp_path / "fork").read(".syncbot/config.yaml")


def test_it_follows_upstream_without_a_conflict(upstream, fork):
    upstream.commit({"acme/ask.py": "import httpx\n\nclient = httpx.AsyncClient()\n"})
    assert fork.syncbot("merge", "--commit", "--format", "json").statuses == {"acme/ask.py": "added"}
    assert "client = httpx_client.AsyncClient()" in fork.read("acme/ask.py")


@pytest.mark.parametrize(
    "options, packs",
    [
        ((), ["sglang-vllm", "sglang-runtime", "slime-runtime"]),
        (("--profile", "sglang-vllm"), ["sglang-vllm", "sglang-runtime"]),
        (("--profile", "slime-vime"), ["sglang-vllm", "sglang-runtime", "slime-runtime", "slime-vime"]),
    ],
)
def test_each_profile_has_sound_rules(upstream, tmp_path, options, packs):
    own_flags = ("config", "router-ip", "router-port", "router-request-timeout-secs", "server-concurrency")
    upstream.commit({"acme/options.py": "".join(f'parser.add_argument("--sglang-{flag}")\n' for flag in own_flags)})
    assert init(upstream, tmp_path / "new", *options).status == 0
    folders = sorted(path.name for path in (tmp_path / "new/.syncbot/rules").iterdir() if path.is_dir())
    assert [name.partition("-")[2] for name in folders] == packs
    assert Repo(tmp_path / "new").syncbot("rules", "check", "--format", "json").json["problems"] == []


def test_a_repository_without_commits_will_do_and_a_rename_applies(upstream, tmp_path):
    fork = Repo(tmp_path / "new")
    assert init(upstream, fork.root, "--rename", "acme=zenith").status == 0
    assert "zenith/backends/vllm_utils/client.py" in fork.files()


def test_a_folder_with_a_file_in_it_is_refused(upstream, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/notes.txt").write_text("mine")
    run = init(upstream, tmp_path / "new")
    assert run.status == 2 and "not an empty folder" in run.err
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("options", [("--at", "nowhere"), ("--profile", "nothing"), ("--rename", "half")])
def test_bad_input_leaves_nothing_behind(upstream, tmp_path, options):
    assert init(upstream, tmp_path / "new", *options).status == 2
    assert not (tmp_path / "new").exists()


def test_upstream_may_not_take_the_runtimes_place(upstream, fork, tmp_path):
    upstream.commit({"runtime/pyproject.toml": "[project]\n"})
    empty = Repo(tmp_path / "new")
    for run in (init(upstream, empty.root), fork.syncbot("merge")):
        assert run.status == 2 and "runtime/pyproject.toml" in run.err
    assert [path.name for path in empty.root.iterdir()] == [".git"]
