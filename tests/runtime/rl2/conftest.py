"""A fork of real RL2, with the router and engine that its `Rollout` starts. `scripts/check-rl2` runs this folder."""

import asyncio
import importlib
import json
import os
import sys
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from forks import syncbot
from models import make_model
from omegaconf import OmegaConf
from rollout_runtime.network import LOOPBACK, free_port

PROMPTS = ["one two three " * 12, "four five six " * 12, "seven eight " * 14]
ENVIRONMENT = """
from functools import partial
from RL2.datasets import base_generate

async def env_step(sample):
    next_state = sample.state_text + sample.action_text + " go on"
    return {"next_state": next_state, "done": sample.turn >= sample.sample["turns"], "reward": 1.0}

generate = partial(base_generate, env_step_fn=env_step)
"""


@pytest.fixture(scope="session")
def fork(tmp_path_factory):
    root = tmp_path_factory.mktemp("fork")
    start = ("--upstream", os.environ["RL2_CLONE"], "--at", "9161ede5")
    syncbot("init", "--runtime", "--profile", "sglang-vllm", "--repo", root, *start)
    return root


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    return [make_model(tmp_path_factory.mktemp("model"), seed=seed, tie_word_embeddings=True) for seed in range(3)]


@pytest.fixture(scope="session")
def config(fork, checkpoints, tmp_path_factory):
    """RL2's own defaults, with what a launch script would set."""
    folder = tmp_path_factory.mktemp("run")
    lines = (json.dumps({"prompt": prompt, "turns": 2}) + "\n" for prompt in PROMPTS)
    (folder / "prompts.jsonl").write_text("".join(lines))
    (folder / "environment.py").write_text(ENVIRONMENT)
    data = {"path": str(folder / "prompts.jsonl"), "apply_chat_template": False}
    train = {"prompts_per_rollout": 3, "responses_per_prompt": 2, "dynamic_filtering": False}
    train["sampling_params"] = {"temperature": 0.7, "max_new_tokens": 6}
    rollout = {"train": data | train, "test": data, "env_path": str(folder / "environment.py"), "bucket_size": 1}
    rollout["server_args"] = {"context_length": 2048}
    actor = {"model_name": str(checkpoints[0]), "dtype": "float32"}
    given = {"actor": actor, "rollout": rollout, "trainer": {"save_dir": str(folder)}}
    merged = OmegaConf.merge(OmegaConf.load(fork / "RL2/trainer/config/ppo.yaml"), given).rollout
    OmegaConf.resolve(merged)  # as RL2's trainer does
    return merged


@pytest.fixture(scope="session")
def rl2(fork, tmp_path_factory):
    """Its module `workers.rollout`, as the one rank of a trainer without a GPU."""
    assert os.environ.get("HF_HUB_OFFLINE") == "1", "Run scripts/check-rl2."
    os.environ.update(LOCAL_RANK="0", GLOO_SOCKET_IFNAME="lo", WANDB_MODE="disabled", WANDB_ERROR_REPORTING="false")
    os.environ["HF_DATASETS_CACHE"] = str(tmp_path_factory.mktemp("datasets"))
    sys.path.insert(0, str(fork))
    module = importlib.import_module("RL2.workers.rollout")
    assert Path(module.__file__).is_relative_to(fork)
    importlib.import_module("wandb").init(mode="disabled")
    dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    sys.modules["RL2.utils.communication"].GLOO_GROUP = dist.group.WORLD  # its own helper asks for NCCL
    with pytest.MonkeyPatch.context() as patch:
        # RL2 listens on the address of the host's name, and tries ports on every interface.
        patch.setattr(module, "get_host", lambda: LOOPBACK)
        patch.setattr(module, "get_available_port", free_port)
        patch.setattr(torch.cuda, "synchronize", lambda: None)
        patch.setattr(torch.cuda, "current_device", lambda: "cpu")
        yield module
        asyncio.run(module.shutdown_processes_when_exit(asyncio.sleep)(0))
    dist.destroy_process_group()


@pytest.fixture(scope="session")
def rollout(rl2, config):
    return rl2.Rollout(config)


@pytest.fixture(scope="session")
def run(rollout):
    """One of RL2's rollouts, in its own HTTP session."""
    with_session = sys.modules["RL2.utils.communication"].with_session
    return lambda train: asyncio.run(asyncio.wait_for(with_session(rollout.__call__)(train, 1), 600))
