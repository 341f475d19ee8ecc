"""One run of a fork's train.py on one GPU: its arguments, its environment, its logs and what it measured."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import torch
from rollout_runtime import releases
from rollout_runtime.config import command_line_words
from rollout_runtime.network import LOOPBACK
from rollout_runtime.process import kill_process_tree
from training_launch import IS_TRAINER, SHOW_STACKS_AT
from transformers import AutoConfig

STEPS = 8
# With a common start, what the model learns on one prompt carries over to the others.
PROMPTS = [f"write a few words about {topic}" for topic in ("birds", "rain", "the sea", "us")]
_ABSENT_GPU = "99"
_TAIL_LINES = 45
_FLOAT32_LOGITS = {
    "spec": ["training_layers", "block_spec_with_float32_logits"],
    "vllm_hf_overrides": {"head_dtype": "float32"},
}


@dataclass(frozen=True)
class Step:
    """`difference` is slime's own measure: the mean over samples of the mean distance between their logprobs."""

    reward: float
    difference: float
    token_differences: list[float] = field(repr=False)


def train(fork, model, method, logs, float32_logits=False):
    """`method` is ipc, nccl or disk. Returns each step's figures, or fails with the telling part of the logs."""
    limit = float(os.environ.get("GPU_CHECK_TRAIN_SECONDS", 300))
    # Not pytest's folder: Ray and vLLM put sockets here, and a socket's path has room for about 100 characters.
    with tempfile.TemporaryDirectory(prefix="t", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        options = _model_options(model) | _training_options(scratch) | _sync_options(method, scratch)
        options |= {f"vllm_{option}": value for option, value in _engine_options(method).items()}
        options |= _FLOAT32_LOGITS if float32_logits else {}
        options |= {"check_weight_update_equal": True} if releases.has_weight_checker() else {}
        command = [sys.executable, "-m", "training_launch", str(fork / "train.py")]
        command += [word for option, value in options.items() for word in command_line_words(option, value)]
        command += shlex.split(os.environ.get("GPU_CHECK_TRAIN_ARGUMENTS", ""))
        environment = _environment(fork, scratch) | {SHOW_STACKS_AT: str(time.time() + limit - 5)}
        try:
            failure = _run(command, environment, scratch, logs / "train.log", limit)
        finally:
            _keep_logs(scratch, logs)
        if failure:
            pytest.fail(f"train.py {failure}. The full logs are in {logs}.\n{_telling_lines(logs)}", pytrace=False)
        return [_read_step(scratch / f"step-{step}.pt") for step in range(STEPS)]


def _model_options(model):
    config = AutoConfig.from_pretrained(model)
    options = {
        "hf_checkpoint": model,
        "load": model,
        "num_layers": config.num_hidden_layers,
        "hidden_size": config.hidden_size,
        "ffn_hidden_size": config.intermediate_size,
        "num_attention_heads": config.num_attention_heads,
        "group_query_attention": True,
        "num_query_groups": config.num_key_value_heads,
        "kv_channels": config.head_dim,
        "vocab_size": config.vocab_size,
        "position_embedding_type": "rope",
        "rotary_base": int(config.rope_parameters["rope_theta"]),
        "normalization": "RMSNorm",
        "norm_epsilon": config.rms_norm_eps,
        "qk_layernorm": True,
        "swiglu": True,
        "disable_bias_linear": True,
        "untie_embeddings_and_output_weights": True,
        "attention_dropout": 0,
        "hidden_dropout": 0,
        # The rest does without Transformer Engine and apex.
        "spec": ["training_layers", "block_spec"],
        "transformer_impl": "local",
        "rope_fusion": False,
        "persist_layer_norm": False,
        "masked_softmax_fusion": False,
        "gradient_accumulation_fusion": False,
    }
    if config.model_type != "qwen3_moe":
        return options
    return options | {
        "num_experts": config.num_experts,
        "moe_router_topk": config.num_experts_per_tok,
        "moe_ffn_hidden_size": config.moe_intermediate_size,
        "moe_token_dispatcher_type": "alltoall",
        "moe_router_dtype": "fp32",
        "moe_aux_loss_coeff": 0,
        "use_rollout_routing_replay": True,
    }


def _training_options(scratch):
    prompts = scratch / "prompts.jsonl"
    prompts.write_text("".join(json.dumps({"input": prompt}) + "\n" for prompt in PROMPTS))
    # NCCL refuses two ranks on one GPU, unless it takes them to be on different hosts.
    trainer_environment = {IS_TRAINER: "1", "NCCL_HOSTID": "trainer"}
    return {
        "actor_num_nodes": 1,
        "actor_num_gpus_per_node": 1,
        "num_gpus_per_node": 1,
        "train_env_vars": trainer_environment,
        "prompt_data": prompts,
        "custom_rm_path": "training_reward.low_token_share",
        "num_rollout": STEPS,
        "rollout_batch_size": len(PROMPTS),
        "n_samples_per_prompt": 32,
        "num_steps_per_rollout": 1,
        "rollout_max_response_len": 4,
        "advantage_estimator": "grpo",
        "lr": 5e-3,
        "lr_decay_style": "constant",
        "weight_decay": 0,
        "use_dynamic_batch_size": True,
        "max_tokens_per_gpu": 1024,
        "update_weight_buffer_size": 2**20,  # so that an update has several buckets
        "save_debug_train_data": scratch / "step-{rollout_id}.pt",
    }


def _sync_options(method, scratch):
    if method == "ipc":
        # The engine sleeps while the trainer works. The trainer's own sleep is left to --offload-train.
        return {"colocate": True, "offload_train": False}
    # Ray gives the engine the GPU that is not there, so it is sent back to the first.
    group = {"worker_type": "regular", "num_gpus": 1, "overrides": {"base_gpu_id": 0}}
    engines = scratch / "engines.yaml"
    engines.write_text(json.dumps({"vllm": [{"name": "default", "server_groups": [group]}]}))
    options = {"rollout_num_gpus": 1, "vllm_config": engines, "update_weight_transport": method}
    return options | ({"update_weight_disk_dir": scratch / "weights"} if method == "disk" else {})


def _engine_options(method):
    # vLLM stops if the whole GPU has less free memory after a sleep than before. So an engine that sleeps must free
    # more than the other processes on that GPU can take meanwhile.
    cache_bytes = 2**31 if method == "ipc" else 2**26
    options = {
        "gpu_memory_utilization": 0.05,
        "kv_cache_memory_bytes": cache_bytes,
        "max_model_len": 256,
        "max_num_seqs": 128,
        "max_num_batched_tokens": 2048,
        "enforce_eager": True,
    }
    return options | json.loads(os.environ.get("GPU_CHECK_ENGINE_OPTIONS") or "{}")


def _environment(fork, scratch):
    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    folders = [*inherited, Path(__file__).parent, fork, os.environ.get("MEGATRON_DIR")]
    gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "").partition(",")[0] or "0"
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(str(Path(folder).resolve()) for folder in folders if folder),
        "PYTHONUNBUFFERED": "1",
        "TMPDIR": str(scratch),
        "RAY_TMPDIR": str(scratch),
        "OMP_NUM_THREADS": "2",
        "TORCH_COMPILE_DISABLE": "1",  # compiling a few small functions would take longer than the training
        # Apart from the engine, the trainer wants a GPU of its own. Ray counts both ids, and CUDA ignores the second.
        "CUDA_VISIBLE_DEVICES": f"{gpu},{_ABSENT_GPU}",
        "RAY_OVERRIDE_RESOURCES": json.dumps({"GPU": 2, "CPU": 4}),
        "RAY_worker_niceness": "0",  # by default, the trainer and the engine would yield to every other process
        "RAY_DEDUP_LOGS": "0",
        "RAY_COLOR_PREFIX": "0",
        "CUDA_DEVICE_MAX_CONNECTIONS": "1",  # as slime's scripts set it
        "VIME_HOST_IP": LOOPBACK,  # without it, slime looks for its address through a public one
        "VLLM_HOST_IP": LOOPBACK,
        "GLOO_SOCKET_IFNAME": "lo",
        "NCCL_SOCKET_IFNAME": "lo",
        "NCCL_HOSTID": "engine",
        "NCCL_IB_DISABLE": "1",
        "NCCL_RAS_ENABLE": "0",  # it listens on one fixed port
        "NCCL_DEBUG": os.environ.get("NCCL_DEBUG", "WARN"),
        "HF_HUB_OFFLINE": "1",
        "WANDB_MODE": "disabled",
        "WANDB_ERROR_REPORTING": "false",
    }


def _run(command, environment, folder, log_path, limit):
    """Says what went wrong, if anything did."""
    with log_path.open("w") as log:
        print(shlex.join(command), file=log, flush=True)
        process = subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
    try:
        status = process.wait(limit)
    except subprocess.TimeoutExpired:
        return f"did not finish within {limit:g} s (GPU_CHECK_TRAIN_SECONDS)"
    finally:
        if process.poll() is None:
            kill_process_tree(process.pid)
    return f"exited with status {status}" if status else None


def _keep_logs(scratch, logs):
    for log in scratch.glob("*.log"):
        shutil.copy(log, logs / f"server-{log.name}")
    for stacks in scratch.glob("stacks-*.txt"):
        if stacks.stat().st_size:
            shutil.copy(stacks, logs)
    for folder in scratch.glob("ray/session_2*/logs"):
        shutil.make_archive(str(logs / "ray"), "gztar", folder)


def _telling_lines(logs):
    """The end of each log, and its first traceback too, since later ones mostly follow from it."""
    parts = []
    for log in [*sorted(logs.glob("server-*.log")), logs / "train.log"]:
        lines = [line[:240] for line in log.read_text(errors="replace").splitlines() if line.strip()]
        first = next((at for at, line in enumerate(lines[:-_TAIL_LINES]) if "Traceback" in line), None)
        if first is not None:
            ends = (at for at in range(first, len(lines)) if re.search(r"\w(Error|Exception)\b.*: ", lines[at]))
            end = next(ends, first + _TAIL_LINES) + 1
            parts += [f"--- the first traceback in {log.name}", *lines[first:end][-_TAIL_LINES // 2 :]]
        parts += [f"--- the end of {log.name}", *lines[-_TAIL_LINES:]]
    return "\n".join(parts)


def _read_step(path):
    dump = torch.load(path)
    distances = [(sample["log_probs"] - sample["rollout_log_probs"]).abs() for sample in dump["samples"]]
    return Step(
        reward=sum(dump["raw_reward"]) / len(dump["raw_reward"]),
        difference=torch.stack([each.mean() for each in distances]).mean().item(),
        token_differences=torch.cat(distances).tolist(),
    )
