"""The audit's view of what upstream newly does with its engine."""

import pytest

from tests.repos import Repo

ENGINE_FILE = "acme/backends/sglang_utils/news.py"
UNCOVERED = {
    "an import from the engine": ("from sglang.srt.mem_cache import pool\n", "sglang.srt.mem_cache.pool"),
    "another name in a bound module": ("from sglang.srt.utils import get_ip\n", "sglang.srt.utils.get_ip"),
    "the package under an alias": ("import sglang as sgl\n", "`sglang`"),
    "an import that a word swap disguises": ("if True: import sglang\n", "`vllm`"),
    "a name that the runtime lacks": ("from sglang.srt.server_args import PortArgs\n", "PortArgs"),
    "a new route": ('import requests\ndef f(url): requests.post(f"{url}/freeze_gc")\n', "/freeze_gc"),
    "a new route, joined": ('import requests\ndef f(url): requests.post(url + "/freeze_gc")\n', "/freeze_gc"),
    "a new route through the helper": ('def f(self): self._make_request("freeze_gc")\n', "/freeze_gc"),
    "a new route beside its address": ('def f(self): self.async_request(self.worker_url, "freeze_gc")\n', "/freeze_gc"),
    "the same with a query": ('def f(self, n): self.post(self.router_url, f"drain?limit={n}")\n', "/drain"),
    "a new field": ('def f(self): self._make_request("pause_generation", {"mode": "retract"})\n', "`mode`"),
    "a client that no rule swaps": ('import httpx\ndef f(url): httpx.post(f"{url}/generate")\n', "httpx.post"),
}


def findings(fork, severity):
    report = fork.syncbot("audit", "whole-tree", "--format", "json").json
    return [finding for finding in report["findings"] if finding["severity"] == severity]


@pytest.mark.parametrize("code, named", UNCOVERED.values(), ids=UNCOVERED)
def test_an_engine_call_that_no_rule_covers_stops_the_merge(upstream, fork, code, named):
    upstream.commit({ENGINE_FILE: code})
    run = fork.syncbot("merge", "--dry-run", "--format", "json")
    assert run.status == 1
    assert any(named in each["message"] for each in run.json["findings"] if each["check"] == "uncovered-engine-call")


def test_each_of_them_is_an_error_of_the_audit(upstream, tmp_path):
    files = {f"acme/backends/sglang_utils/n{number}.py": code for number, (code, _) in enumerate(UNCOVERED.values())}
    upstream.commit(files)
    fork = Repo(tmp_path / "new")
    assert fork.syncbot("init", "--runtime", "--upstream", upstream.root).status == 0
    failing = {each["path"] for each in findings(fork, "error") if each["check"] == "uncovered-engine-call"}
    assert failing == {path.replace("sglang", "vllm") for path in files}


def test_a_setting_that_the_runtime_lacks_is_an_error_and_one_that_it_takes_is_not(upstream, tmp_path):
    code = """from sglang.srt.server_args import ServerArgs
from sglang_router.launch_router import RouterArgs
def f(self):
    self.sync_request(self.router_url, f"add_worker?url={self.worker_url}")
    self.sync_request(self.worker_url, "release_memory_occupation", json={"tags": ["weights"], "later": None})
    return ServerArgs(log_level="error", tp_size=1, sleep_on_idle=True), RouterArgs(log_level="error", dp_aware=True)
"""
    settings = "rollout:\n  server_args:\n    mem_fraction_static: 0.6\n    crash_dump_folder: dumps\n"
    upstream.commit({ENGINE_FILE: code, "acme/ppo.yaml": settings})
    fork = Repo(tmp_path / "new")
    assert fork.syncbot("init", "--runtime", "--profile", "sglang-vllm", "--upstream", upstream.root).status == 0
    errors = {each["subject"] for each in findings(fork, "error") if each["path"].endswith(("news.py", "ppo.yaml"))}
    assert errors == {"sleep_on_idle", "dp_aware", "crash_dump_folder"}


def test_a_call_under_a_gap_is_a_note_that_names_it(upstream, fork):
    code = 'from sglang.srt.layers.moe import gemm\ndef f(self): self._make_request("weights_checker")\n'
    upstream.commit({ENGINE_FILE: code})
    assert fork.syncbot("merge", "--commit").status == 0
    notes = [each["message"] for each in findings(fork, "note") if each["check"] == "engine-call-under-gap"]
    assert [note.split("`")[-2] for note in notes] == ["engine-kernels", "weight-checker"]


def test_other_servers_and_the_forks_own_use_of_vllm_are_no_engine_calls(upstream, fork):
    upstream.commit({"acme/judge.py": 'import httpx\ndef f(judge_url): httpx.post(f"{judge_url}/score_answer")\n'})
    fork.commit({"acme/ours.py": 'import httpx, vllm\ndef f(vllm_url): httpx.get(f"{vllm_url}/v1/models")\n'})
    assert fork.syncbot("merge", "--commit").status == 0
    assert findings(fork, "error") == []
