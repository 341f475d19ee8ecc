"""A newer vLLM's model runner for GPUs, on a CPU: Triton's interpreter runs its kernels in Python.

Only that runner drafts tokens and records routed experts, and its samplers are the ones that a GPU uses.
"""

import asyncio
import os
import sys
from pathlib import Path

import pytest
import torch
from cuts import CUTS, assert_cut
from models import checkpoint_tensors, make_model_with_draft
from on_release import only_newer
from reference import PATIENCE
from rollout_runtime import Client, Engine, EngineConfig, FromCheckpoint, FromTensors, sync_weights
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM
from upstream_calls import post

pytestmark = [only_newer, pytest.mark.newest]
TRITON = Path(sys.prefix, "triton")
"""`scripts/setup-runtime --newest` keeps it off the path, since vLLM uses it wherever it finds it."""
DRAFTS = 2
PROMPT = list(range(3, 400, 23))
SAMPLED = {"temperature": 0.8, "max_tokens": 6, "ignore_eos": True}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Two tokens are so likely that a draft is often right."""
    folders = [make_model_with_draft(tmp_path_factory.mktemp("mtp"), seed) for seed in range(2)]
    for folder in folders:
        tensors = checkpoint_tensors(folder, "cpu")
        for head in (tensors["lm_head.weight"], tensors["model.layers.2.shared_head.head.weight"]):
            head[5], head[6] = 30 * head[5], -30 * head[5]
        save_file({name: tensor.clone() for name, tensor in tensors.items()}, folder / "model.safetensors")
    return folders


@pytest.fixture(scope="module")
def engine(folders, tmp_path_factory):
    path = os.pathsep.join(filter(None, (str(Path(__file__).parent), str(TRITON), os.environ.get("PYTHONPATH"))))
    env = {"PYTHONPATH": path, "TRITON_INTERPRET": "1", "CUDA_VISIBLE_DEVICES": ""}
    options = {
        "max_model_len": 256,
        "kv_cache_memory_bytes": 2**24,
        "worker_cls": "experts_worker.CpuWorker",
        "kernel_config": {"enable_jit_warmup": False},
        "enable_return_routed_experts": True,
        "speculative_config": {"method": "mtp", "num_speculative_tokens": DRAFTS},
    }
    config = EngineConfig(str(folders[0]), options, env=env, log_dir=tmp_path_factory.mktemp("logs"))
    with Engine.launch(config) as engine:
        yield engine


def run_transformers(folder, result):
    """The distribution of each generated token, and the experts of each token in the last layer."""
    model, chosen = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32), []
    model.model.layers[-1].mlp.gate.register_forward_hook(lambda _gate, _inputs, output: chosen.append(output[-1]))
    with torch.no_grad():
        logits = model(torch.tensor([PROMPT + result.token_ids[:-1]])).logits[0, len(PROMPT) - 1 :]
    return (logits / (result.sampling["temperature"] or 1)).log_softmax(-1), chosen[0]


async def streamed(client, sampling):
    return [each async for each in client.stream(PROMPT, sampling)][-1]


async def test_cuts_routed_experts_and_counts_of_drafts_in_one_batch(engine, folders):
    client = Client(engine.url, text=False)
    samplings = [SAMPLED | cut | {"return_kept_tokens": asks} for cut in CUTS for asks in (False, True)]
    requests = [streamed(client, each) if n % 3 else client.generate(PROMPT, each) for n, each in enumerate(samplings)]
    results = await asyncio.gather(*requests)
    for result in results:
        rows, experts = run_transformers(folders[0], result)
        assert_cut(rows, result, tolerance=1e-3)
        assert list(map(set, result.routed_experts[:, -1].tolist())) == list(map(set, experts.tolist()))
        counts = result.speculation
        assert (1 + counts.checks + counts.accepted, counts.drafted) == (6, DRAFTS * counts.checks)
    assert any(result.speculation.accepted for result in results)
    assert post(engine, "/get_server_info")["enable_return_routed_experts"] is True


@pytest.mark.parametrize("seed", [1, 0], ids=["tensors", "checkpoint"])
async def test_an_update_reaches_the_draft_layers(engine, folders, seed):
    tensors = checkpoint_tensors(folders[seed], "cpu")
    method = FromTensors(tensors, bucket_bytes=2**19) if seed else FromCheckpoint(folders[seed])
    sync_weights(engine, method, version=str(seed), timeout=PATIENCE)
    (sums,) = engine.http.post("/collective_rpc", {"method": "sum_draft_layer"})["results"]
    expected = [tensor.double().sum().item() for name, tensor in tensors.items() if is_of_the_draft_alone(name)]
    assert float(sums) == pytest.approx(sum(expected), abs=1e-3)
    result = await Client(engine.url, text=False).generate(PROMPT, SAMPLED)
    assert_cut(run_transformers(folders[seed], result)[0], result, tolerance=1e-3)


def is_of_the_draft_alone(name):
    return "layers.2." in name and "embed_tokens" not in name and "shared_head.head" not in name
