"""slime's unedited train.py learns on the runtime, with trainer and engine on one GPU.

SLIME_FORK_DIR             A fork from `syncbot init --runtime --profile slime-vime --at 624b824a`.
MEGATRON_DIR               Megatron-LM with the fork's docker/patch/latest/megatron.patch, unless it is installed.
GPU_CHECK_LOGS             Where each case keeps its logs.
GPU_CHECK_ENGINE_OPTIONS   More options for vLLM, as JSON with names in snake case.
GPU_CHECK_TRAIN_ARGUMENTS  More arguments for train.py.
GPU_CHECK_TRAIN_SECONDS    When a case is given up.

The cases share nothing, so they can run at the same time.
"""

import importlib.util
import os
import time
from pathlib import Path

import pytest
import torch
from models import make_model
from training_run import train

LEAST_GAIN = 0.2  # chance moves a step's mean reward by about 0.02
MOST_DIFFERENCE = 0.02
CASES = {
    "colocated": ("qwen3", "ipc"),
    "nccl": ("qwen3", "nccl"),
    "disk": ("qwen3", "disk"),
    "float32_logits": ("qwen3", "ipc"),
    "routing_replay": ("qwen3_moe", "ipc"),
}


@pytest.fixture
def fork():
    if not os.environ.get("SLIME_FORK_DIR"):
        pytest.skip("Training needs a fork of slime. Set SLIME_FORK_DIR.")
    if not os.environ.get("MEGATRON_DIR") and not importlib.util.find_spec("megatron"):
        pytest.skip("Training needs Megatron-LM. Install it, or set MEGATRON_DIR.")
    if not torch.cuda.is_available():
        pytest.skip("Training needs a GPU.")
    return Path(os.environ["SLIME_FORK_DIR"]).resolve()


@pytest.mark.parametrize("case", CASES)
def test_training_raises_the_reward(case, fork, tmp_path, record_property):
    kind, method = CASES[case]
    logs = Path(os.environ.get("GPU_CHECK_LOGS") or tmp_path, f"training-{case}")
    logs.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()

    steps = train(fork, make_model(tmp_path / "model", kind), method, logs, float32_logits=case == "float32_logits")

    record_property("seconds", round(time.monotonic() - started))
    record_property("rewards", [round(step.reward, 3) for step in steps])
    record_property("mean_logprob_differences", [round(step.difference, 4) for step in steps])
    record_property("largest_logprob_differences", [round(max(step.token_differences), 4) for step in steps])
    tokens = sorted(each for step in steps for each in step.token_differences)
    over = [round(each, 4) for each in tokens if each > MOST_DIFFERENCE]
    record_property(f"of {len(tokens)} tokens, those over {MOST_DIFFERENCE}", over)
    assert steps[-1].reward >= steps[0].reward + LEAST_GAIN, steps
    assert all(step.difference <= MOST_DIFFERENCE for step in steps), steps
    # In bfloat16 a logit between 4 and 8 moves in steps of 0.031, so one token can differ by that much.
    assert case != "float32_logits" or not over
