"""Each sync method, to two engines."""

import gc
import json
import os
import time

import psutil
import pytest
import torch
from engines import PATIENCE, PROBED, PROMPT, SAMPLED, ask_workers, assert_made_by, config, gpu_mib, launched
from models import Gathered, checkpoint_tensors, method_for
from rollout_runtime import Client, FromCheckpoint, FromTensors, sync_weights
from rollout_runtime.compat import requests_client
from rollout_runtime.compat.tensors import FlattenedTensorBucket, MultiprocessingSerializer

METHODS = ["checkpoint", "tensors", "broadcast"]
UPDATES = 50


@pytest.fixture(scope="module")
def engines(dense):
    with launched(*[config(dense[0], **PROBED)] * 2) as both:
        yield both


@pytest.fixture(scope="module")
def digests(engines, dense):
    """Of each checkpoint, as vLLM's own loader reads it."""
    found = []
    for folder in dense:
        sync_weights(engines, FromCheckpoint(folder), version="read", timeout=PATIENCE)
        found.append(ask_workers(engines[0], "digests"))
    return found


@pytest.fixture(autouse=True)
def first_weights(engines, dense, digests):
    sync_weights(engines, FromCheckpoint(dense[0]), version="0", timeout=PATIENCE)


@pytest.mark.parametrize("method", METHODS)
async def test_each_method_gives_both_engines_every_byte(engines, dense, digests, method):
    sync_weights(engines, method_for(method, dense[1]), version="1", timeout=PATIENCE)
    for engine in engines:
        assert ask_workers(engine, "digests") == digests[1] != digests[0]
        generation = await Client(engine.url).generate(PROMPT, SAMPLED)
        assert_made_by(dense[1], generation)
        assert generation.weight_version == "1"


def test_a_sender_may_gather_each_tensor_into_one_buffer(engines, dense, digests):
    sync_weights(engines, FromTensors(Gathered(checkpoint_tensors(dense[1], "cuda"))), version="1", timeout=PATIENCE)
    assert ask_workers(engines[0], "digests") == digests[1]


@pytest.mark.parametrize("is_paused", [True, False])
def test_upstream_may_send_one_tensor_at_a_time_from_one_buffer(engines, dense, digests, is_paused):
    def post(route, **body):
        requests_client.post(engines[0].url + route, json=body).raise_for_status()

    if is_paused:
        post("/pause_generation")
    for name, tensor in Gathered(checkpoint_tensors(dense[1], "cuda")).items():
        data = {"flattened_tensor": FlattenedTensorBucket([(name, tensor)]).get_flattened_tensor()}
        post("/update_weights_from_tensor", serialized_named_tensors=[MultiprocessingSerializer.serialize(data, True)])
    if is_paused:
        post("/continue_generation")
    assert (ask_workers(engines[0], "digests"), engines[0].is_paused()) == (digests[1], False)


@pytest.mark.parametrize("method", METHODS)
def test_many_updates_leave_memory_and_threads_as_after_the_first(engines, dense, method, record_property):
    ids = [os.getpid(), *(int(each) for engine in engines for each in ask_workers(engine, "process_id"))]
    methods = [method_for(method, folder, bucket_bytes=2**22) for folder in dense]

    def usage():
        gc.collect()
        time.sleep(1)  # threads end a moment after their work
        processes = [*map(psutil.Process, ids)]
        return {
            "GPU MiB": gpu_mib(ids),
            "sender's tensors MiB": torch.cuda.memory_allocated() // 2**20,
            "threads": sum(each.num_threads() for each in processes),
            "open files": sum(each.num_fds() for each in processes),
            "host MiB": sum(each.memory_info().rss for each in processes) // 2**20,
        }

    sync_weights(engines, methods[1], version="first", timeout=PATIENCE)
    first, started = usage(), time.monotonic()
    for number in range(UPDATES):
        sync_weights(engines, methods[number % 2], version=str(number), timeout=PATIENCE)
    record_property("seconds an update", round((time.monotonic() - started) / UPDATES, 3))
    last = usage()
    record_property("after the first, after the last", json.dumps({name: (first[name], last[name]) for name in first}))
    slack = {"GPU MiB": 32, "sender's tensors MiB": 0, "threads": 4, "open files": 4, "host MiB": 100}
    assert {name for name in first if last[name] > first[name] + slack[name]} == set()
