import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import ray
from reference import ENDLESS, GREEDY, MODEL, PATIENCE, until, until_generating
from rollout_runtime import Client, EngineConfig, FromTensors, GroupConfig, start_groups
from rollout_runtime.cluster import engine_ids
from rollout_runtime.local_ray import ray_session
from rollout_runtime.network import LOOPBACK, listen


def free_base_port():
    """Below the ports that the system hands out, so that a dead engine's port stays free for its replacement."""
    for base in range(21000, 30000, 2):
        with contextlib.suppress(OSError), listen(LOOPBACK, base), listen(LOOPBACK, base + 1):
            return base
    raise AssertionError("no two free ports")


async def test_a_group_survives_the_death_of_an_engine(config, prompt, changed):
    base = free_base_port()
    with start_groups({"policy": GroupConfig(config, engines=2, health_interval=0.5)}, base_port=base) as groups:
        group = groups["policy"]
        urls = [f"http://127.0.0.1:{base + engine_id}" for engine_id in range(2)]
        assert sorted(group.router.workers()) == urls
        trainer_tensors = {name: tensor.clone() for name, tensor in changed.tensors.items()}
        group.sync_weights(FromTensors(trainer_tensors), version="1", timeout=PATIENCE)
        for tensor in trainer_tensors.values():
            tensor.zero_()  # training goes on, so the replacement cannot take its weights from here

        client = group.client()
        batch = asyncio.gather(*(client.generate(prompt, ENDLESS | {"max_tokens": 32}) for _ in range(6)))
        doomed = group.engines[0]
        await until_generating(doomed, 3)
        pid = group.replicas[0].pid()
        assert doomed.metrics().running == 3
        os.kill(pid, signal.SIGKILL)
        results = await batch
        changed.assert_made(results[0])
        assert [(each.token_ids, each.weight_version) for each in results] == [(results[0].token_ids, "1")] * 6
        assert len(results[0].token_ids) == 32
        assert group.throughput().generated_tokens_per_second > 0

        await until(lambda: len(group.engines) == 2 and doomed not in group.engines)
        assert sorted(group.router.workers()) == urls
        replaced = await Client(urls[0]).generate(prompt, GREEDY)
        changed.assert_made(replaced)
        assert replaced.weight_version == "1"
        pids = [group.router.process.pid, *(replica.pid() for replica in group.replicas)]
    assert not any(map(psutil.pid_exists, pids))


def test_ports_are_disjoint_across_models():
    models = {name: GroupConfig(EngineConfig(name), engines) for name, engines in (("policy", 3), ("judge", 2))}
    assert engine_ids(models) == {"policy": range(3), "judge": range(3, 5)}


def test_a_private_ray_keeps_to_loopback():
    engines = set(psutil.Process().children(recursive=True))  # they may still be connected to the model hub
    with ray_session():
        assert ray.get(ray.remote(lambda: Path.home()).remote()) == Path.home()
        processes = set(psutil.Process().children(recursive=True)) - engines
        assert "gcs_server" in {process.name() for process in processes}
        sockets = [each for each in psutil.net_connections() if each.pid in {process.pid for process in processes}]
    addresses = {address.ip for each in sockets for address in (each.laddr, each.raddr) if address}
    assert {address.removeprefix("::ffff:") for address in addresses} == {LOOPBACK}


HEAD = """
import sys, ray
from rollout_runtime.local_ray import ray_session
with ray_session():
    print("address", ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
    print("jobs", len(ray._private.state.jobs()), flush=True)
"""
TRAINER = f"""
import sys
from rollout_runtime import EngineConfig, GroupConfig, start_groups
hasty = GroupConfig(EngineConfig({MODEL!r}, startup_timeout=0.5))
with start_groups({{"policy": hasty}}, base_port=int(sys.argv[1]), ray_address=sys.argv[2]):
    pass
"""


def test_on_a_given_cluster_a_failed_start_is_reported_and_the_cluster_is_left_running(tmp_path, monkeypatch):
    """Both sides are processes of their own, since Ray reads a cluster's token once in each."""
    (tmp_path / "token").write_text(os.urandom(32).hex())
    monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", str(tmp_path / "token"))
    with subprocess.Popen(
        [sys.executable, "-c", HEAD], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as head:
        address = next(line.split()[1] for line in head.stdout if line.startswith("address"))
        command = [sys.executable, "-c", TRAINER, str(free_base_port()), address]
        trainer = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        assert "jobs 2" in head.communicate()[0]
    assert "StartupError: Engine 0 did not start: vllm was not ready within 0.5 s" in trainer.stderr
