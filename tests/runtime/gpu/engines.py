"""Engines for the GPU check, and what transformers and the driver say of them."""

import contextlib
import functools
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pynvml
import torch
from rollout_runtime import Engine, EngineConfig
from transformers import AutoModelForCausalLM

PATIENCE = 120
TOLERANCE = 0.02
"""For a logprob in bfloat16."""
PROMPT = [(7 * number * number + 3) % 700 for number in range(48)]
SAMPLED = {"temperature": 1, "max_tokens": 24, "ignore_eos": True}
PROBED = {"worker_cls": "one_gpu.Worker", "disable_custom_all_reduce": True}
GRAPHS = {"mode": 0, "cudagraph_mode": "FULL_DECODE_ONLY"}
"""CUDA graphs without torch.compile."""
_SMALL = {
    "max_model_len": 1024,
    "max_num_seqs": 32,
    "max_num_batched_tokens": 2048,
    "kv_cache_memory_bytes": 2**28,
    "gpu_memory_utilization": 0.05,
    "enforce_eager": True,
}


def config(model, **options):
    options = _SMALL | json.loads(os.environ.get("GPU_CHECK_ENGINE_OPTIONS", "{}")) | options
    path = os.pathsep.join(filter(None, (str(Path(__file__).parent), os.environ.get("PYTHONPATH"))))
    env = {"PYTHONPATH": path, "VLLM_ALLREDUCE_USE_SYMM_MEM": "0"}
    logs = os.environ.get("GPU_CHECK_LOGS")
    return EngineConfig(str(model), options, env=env, startup_timeout=300, log_dir=logs and Path(logs))


@contextlib.contextmanager
def launched(*configs):
    """Starts them all at once."""
    with ThreadPoolExecutor(len(configs)) as pool:
        starts = [pool.submit(Engine.launch, each) for each in configs]
    with contextlib.ExitStack() as running:
        for start in starts:
            if not start.exception():
                running.enter_context(start.result())
        yield [start.result() for start in starts]


def ask_workers(engine, method):
    return engine.http.post("/collective_rpc", {"method": method})["results"]


@functools.cache
def reference(folder):
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).cuda()


def differences(folder, generation, temperature=1):
    """Between each logprob and transformers' in float32."""
    tokens = torch.tensor(generation.prompt_ids + generation.token_ids).cuda()
    with torch.no_grad():
        rows = (reference(folder)(tokens[None, :-1]).logits[0] / temperature).log_softmax(-1)
    expected = rows.gather(1, tokens[1:, None])[len(generation.prompt_ids) - 1 :, 0].cpu()
    return (expected - torch.tensor(generation.logprobs)).abs()


def assert_made_by(folder, generation, temperature=1):
    assert generation.token_ids
    assert differences(folder, generation, temperature).max() < TOLERANCE


def gpu_mib(process_ids):
    pynvml.nvmlInit()
    devices = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
    running = [each for device in devices for each in pynvml.nvmlDeviceGetComputeRunningProcesses(device)]
    if used := [each.usedGpuMemory for each in running if each.pid in process_ids]:
        return sum(used) // 2**20
    free, total = torch.cuda.mem_get_info()  # in a container, the driver knows processes by other ids
    return (total - free) // 2**20


def processes_of(engine):
    root = psutil.Process(engine.process.pid)
    return [root, *root.children(recursive=True)]
