"""slime's update of compressed-tensors weights. All of it is vLLM's own but the matrix product."""

import os
from pathlib import Path

import pytest
import torch
from int4 import make_int4_model
from models import checkpoint_tensors
from rollout_runtime import Client, Engine, EngineConfig
from rollout_runtime.errors import WeightSyncError
from transformers import AutoModelForCausalLM
from upstream_calls import post, update_quantised

TOKENS = list(range(3, 700, 17))


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    return [make_int4_model(tmp_path_factory.mktemp("int4"), "qwen3", seed, torch.float32) for seed in range(2)]


@pytest.fixture(scope="module")
def int4_engine(checkpoints, tmp_path_factory):
    path = os.pathsep.join(filter(None, (str(Path(__file__).parent), os.environ.get("PYTHONPATH"))))
    options = {"max_model_len": 256, "kv_cache_memory_bytes": 2**24, "worker_cls": "int4_worker.CpuWorker"}
    logs = tmp_path_factory.mktemp("logs")
    with Engine.launch(EngineConfig(str(checkpoints[0][0]), options, env={"PYTHONPATH": path}, log_dir=logs)) as engine:
        yield engine


async def assert_serves(engine, plain):
    with torch.no_grad():
        rows = AutoModelForCausalLM.from_pretrained(plain)(torch.tensor([TOKENS])).logits[0].log_softmax(-1)
    expected = [rows[place, token].item() for place, token in enumerate(TOKENS[1:])]
    assert await Client(engine.url).score(TOKENS) == pytest.approx(expected, abs=1e-3)


async def test_each_update_is_repacked(int4_engine, checkpoints):
    await assert_serves(int4_engine, checkpoints[0][1])
    for version, (quantised, plain) in enumerate(reversed(checkpoints)):
        update_quantised(int4_engine, checkpoint_tensors(quantised, "cpu"), str(version))
        await assert_serves(int4_engine, plain)
        assert int4_engine.weight_version() == str(version)


async def test_weights_without_their_scale_are_not_served_and_a_checkpoint_then_is(int4_engine, checkpoints):
    quantised, plain = checkpoints[1]
    name = "model.layers.1.mlp.down_proj.weight_packed"
    with pytest.raises(WeightSyncError, match="is missing"):
        update_quantised(int4_engine, {name: checkpoint_tensors(quantised, "cpu")[name]}, "part")
    assert int4_engine.weight_version() != "part"
    post(int4_engine, "/update_weights_from_disk", model_path=str(quantised), weight_version="whole")
    post(int4_engine, "/continue_generation")
    await assert_serves(int4_engine, plain)
