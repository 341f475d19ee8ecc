"""slime's own router launch, engine class and rollout, with a prefill and a decode worker."""

import copy
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from reference import STORY
from rollout_runtime import Engine, Router
from rollout_runtime.network import LOOPBACK, free_port
from rollout_runtime.process import kill_process_tree


@pytest.fixture
def own_args(fork, args, monkeypatch):
    """With a router of their own."""
    rollout, own = fork.module("ray.rollout"), copy.copy(args)
    monkeypatch.setattr(rollout, "find_available_port", lambda _: free_port())  # slime tries every interface
    earlier = set(multiprocessing.active_children())
    own.vllm_router_ip, own.vllm_router_port = rollout._start_router(own, has_pd_disaggregation=True, force_new=True)
    fork.module("utils.http_utils").init_http_client(own)
    # slime keeps the first arguments that it sees in a singleton.
    monkeypatch.setattr(fork.module("utils.misc").SingletonMeta, "_instances", {})
    yield own
    for process in set(multiprocessing.active_children()) - earlier:
        kill_process_tree(process.pid)


@pytest.fixture
def workers(fork, own_args, monkeypatch):
    module = fork.module("backends.vllm_utils.vllm_engine")
    monkeypatch.setattr(module, "accelerator", SimpleNamespace(resolve_visible_device_id=int), raising=False)

    def start(rank, worker_type):
        worker = module.VLLMEngine(own_args, rank=rank, worker_type=worker_type, base_gpu_id=0)
        ports = {"port": free_port(), "nccl_port": free_port()}
        ports["disaggregation_bootstrap_port"] = free_port() if worker_type == "prefill" else None
        worker.init(dist_init_addr=f"{LOOPBACK}:{free_port() - 10}", **ports)  # the decode worker listens 10 higher
        return worker

    with ThreadPoolExecutor() as pool:
        return list(pool.map(start, [0, 1], ["prefill", "decode"]))


def test_a_rollout_through_both_workers(fork, own_args, workers, original):
    rollout, run = fork.module("rollout.vllm_rollout"), fork.module("utils.async_utils").run
    sampling = rollout.GenerateState(own_args).sampling_params | {"max_new_tokens": 8}
    for generate in (rollout.generate, fork.module("rollout.vllm_streaming_rollout").generate_streaming):
        sample = run(generate(own_args, fork.module("utils.types").Sample(prompt=STORY), dict(sampling)))
        original.assert_greedy(sample.tokens[:-8], sample.tokens[-8:], sample.rollout_log_probs)
    counters = Engine(workers[1].get_url()).http.request("GET", "/metrics").text
    assert 'source="local_compute"} 0.0' in counters
    assert 'source="external_kv_transfer"} 0.0' not in counters

    for worker in workers:
        worker.flush_cache()
        worker.shutdown()
    assert Router(f"http://{own_args.vllm_router_ip}:{own_args.vllm_router_port}").workers() == []
