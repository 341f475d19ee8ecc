"""In the order of a training run: each training rollout puts the engine to sleep, and an update wakes it."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from forks import syncbot
from reference import until
from rollout_runtime import Engine, Router
from transformers import AutoModelForCausalLM


def model_in(folder):
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)


def assert_made(folder, batch, temperature):
    with torch.no_grad():
        rows = (model_in(folder)(batch["states"]).logits / temperature).log_softmax(-1)
    sampled = batch["action_mask"].bool()
    assert sampled.any(-1).all()
    expected = rows.gather(-1, batch["actions"][..., None])[..., 0]
    assert batch["llm_logps"][sampled].tolist() == pytest.approx(expected[sampled].tolist(), abs=1e-3)


def update(rollout, folder):
    """In two dtypes, so that RL2 drops some buckets before it sends them. The checkpoint's numbers fit both."""
    tensors = model_in(folder).state_dict().items()
    rollout.update((name, tensor.bfloat16() if "k_" in name or "up_" in name else tensor) for name, tensor in tensors)


def test_the_fork_is_the_runtime_and_the_mirror_with_every_engine_call_accounted_for(fork):
    audit = syncbot("audit", "whole-tree", "--repo", fork)
    assert all(each["status"] == "identical" or each["path"].startswith("runtime/") for each in audit["paths"])
    assert [each for each in audit["findings"] if "engine" in each["check"]] == []


def test_the_rollout_launches_vllm_with_a_seed_and_joins_the_router(rollout):
    assert Router(rollout.router_url).workers() == [rollout.worker_url]
    assert Engine(rollout.worker_url).vllm_config()["model_config"]["seed"] != 0


def test_an_evaluation_is_greedy(run, config, checkpoints):
    run(train=False)
    groups = (Path(config.test.save_dir) / "step1.jsonl").read_text().splitlines()
    assert len(groups) == 3
    for (sample,) in map(json.loads, groups):
        states = {name: torch.tensor(values) for name, values in sample["state_dict"].items()}
        with torch.no_grad():
            best = model_in(checkpoints[0])(states["states"][None, :-1]).logits[0].log_softmax(-1).max(-1)
        sampled = states["action_mask"][1:].bool()
        assert (sample["turn"], states["states"][1:][sampled].tolist()) == (2, best.indices[sampled].tolist())
        assert states["logps"][1:][sampled].tolist() == pytest.approx(best.values[sampled].tolist(), abs=1e-3)


async def test_a_pause_also_aborts_requests_that_have_no_token_yet(rl2, rollout, config):
    """On a CPU, the engine runs 16 requests at a time."""
    settings = config.train.copy()
    settings.update(responses_per_prompt=17, sampling_params={"max_new_tokens": 1000, "ignore_eos": True})
    group, engine = rl2.SampleGroup(settings, rollout.tokenizer, {"prompt": "one"}), Engine(rollout.worker_url)

    @sys.modules["RL2.utils.communication"].with_session
    async def interrupt():
        running = asyncio.create_task(group.generate(rollout.router_url, rollout.env.generate))
        await until(lambda: (load := engine.metrics()).running + load.waiting == 17)
        await rl2.async_request(rollout.worker_url, "pause_generation")
        await rl2.async_request(rollout.worker_url, "continue_generation")
        await running

    await interrupt()
    assert {sample.status.name for sample in group.samples} == {"ABORTED"}
    assert min(sample.previous_response_length for sample in group.samples) == 0


@pytest.mark.parametrize("step", [0, 1])
def test_each_training_step_samples_from_the_weights_of_the_last_update(rollout, run, config, checkpoints, step):
    batch, _ = run(train=True)
    assert len(batch["states"]) == 6
    assert_made(checkpoints[step], batch, config.train.sampling_params.temperature)
    assert Engine(rollout.worker_url).metrics().asleep
    update(rollout, checkpoints[step + 1])
    assert not Engine(rollout.worker_url).is_sleeping()


def test_a_partial_rollout_keeps_what_it_aborted_and_goes_on_with_it(rollout, run, config, checkpoints):
    """One group ends at once, while the other is in the middle of a long answer."""
    short, long = rollout.train_dataloader(2)
    long.config = config.train.copy()
    long.config.sampling_params = {"temperature": 0.7, "max_new_tokens": 400, "ignore_eos": True}
    for sample in long.samples:
        sample.sample["turns"] = 1
    config.train.update(partial_rollout=True, prompts_per_rollout=1)
    rollout.sample_buffer, rollout.train_dataloader = [short, long], lambda count: []
    run(train=True)
    assert rollout.sample_buffer == [long]
    assert all(each.status.name == "ABORTED" and 0 < each.previous_response_length < 400 for each in long.samples)
    update(rollout, checkpoints[2])
    config.train.partial_rollout, rollout.train_dataloader = False, lambda count: [long]
    batch, _ = run(train=True)
    assert batch["action_mask"].sum(-1).tolist() == [400, 400]
    assert_made(checkpoints[2], batch, 0.7)


def test_rl2_ends_its_router_and_its_engine(fork, rl2, rollout):
    asyncio.run(rl2.shutdown_processes_when_exit(asyncio.sleep)(0))
    assert not any(process.is_alive() for process in rl2.PROCESSES)
    assert not Engine(rollout.worker_url).healthy()
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=fork) == b""
