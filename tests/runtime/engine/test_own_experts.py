"""slime's update in which each of two workers is sent only its own experts."""

import os
from pathlib import Path

import pytest
import torch
from models import make_model
from on_release import only_newer
from own_experts import send, split, update_by_layer
from reference import PATIENCE
from rollout_runtime import Client, Engine, EngineConfig, FromCheckpoint, sync_weights, weight_checksums
from rollout_runtime.errors import InvalidRequest, WeightSyncError
from transformers import AutoModelForCausalLM
from upstream_calls import post

pytestmark = [only_newer, pytest.mark.newest]
TOKENS = list(range(3, 700, 11))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """With weights so large that a wrong expert shows in the logprobs."""
    shape = {"dtype": torch.float32, "initializer_range": 0.1}
    return [make_model(tmp_path_factory.mktemp("experts"), "qwen3_moe", seed, **shape) for seed in range(2)]


@pytest.fixture(scope="module")
def two_workers(folders, tmp_path_factory):
    path = os.pathsep.join(filter(None, (str(Path(__file__).parent), os.environ.get("PYTHONPATH"))))
    options = {"max_model_len": 256, "kv_cache_memory_bytes": 2**24, "worker_cls": "experts_worker.CpuWorker"}
    options |= {"tensor_parallel_size": 2, "enable_expert_parallel": True}
    config = EngineConfig(str(folders[0]), options, env={"PYTHONPATH": path}, log_dir=tmp_path_factory.mktemp("logs"))
    with Engine.launch(config) as engine:
        yield engine


@pytest.fixture
def engine(two_workers, folders):
    post(two_workers, "/update_weights_from_disk", model_path=str(folders[0]), weight_version="0")
    post(two_workers, "/continue_generation")
    return two_workers


async def assert_serves(engine, folder):
    with torch.no_grad():
        rows = AutoModelForCausalLM.from_pretrained(folder)(torch.tensor([TOKENS])).logits[0].log_softmax(-1)
    expected = [rows[place, token].item() for place, token in enumerate(TOKENS[1:])]
    assert await Client(engine.url).score(TOKENS) == pytest.approx(expected, abs=1e-3)


async def test_each_worker_takes_its_own_experts_and_ends_as_from_a_checkpoint(engine, folders):
    await assert_serves(engine, folders[0])
    update_by_layer(engine, folders[1])
    await assert_serves(engine, folders[1])
    assert engine.weight_version() == "1"
    sync_weights(engine, FromCheckpoint(folders[1]), version="2", timeout=PATIENCE, checksums=weight_checksums(engine))


@pytest.mark.parametrize("mistake", ["swapped", "not an expert", "one is left out"])
async def test_tensors_that_leave_a_worker_without_some_are_never_served(engine, folders, mistake):
    common, (first, second) = split(folders[1])
    buckets, cause = {
        "swapped": ((second, first), "not its one owner"),
        "not an expert": ((common, {}), "no single expert"),
        "one is left out": ((first, dict(list(second.items())[1:])), "is missing"),
    }[mistake]
    post(engine, "/pause_generation")
    with pytest.raises(WeightSyncError, match=cause):
        send(engine, *buckets)
        post(engine, "/continue_generation")
    assert (engine.is_paused(), engine.weight_version()) == (True, "0")
    post(engine, "/pause_generation")
    send(engine, common | first, common | second)
    post(engine, "/continue_generation")
    await assert_serves(engine, folders[1])


def test_there_must_be_a_bucket_for_each_worker(engine, folders):
    _, (first, second) = split(folders[1])
    with pytest.raises(InvalidRequest, match="2 workers, but got 3"):
        send(engine, first, second, {})
    assert not engine.is_paused()
