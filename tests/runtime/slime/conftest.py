"""A fork of real slime, and its own router and engine. `scripts/check-slime` runs this folder, once for each fork."""

import argparse
import contextlib
import importlib
import json
import multiprocessing
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
import ray
from forks import syncbot
from reference import STORY, Weights, model_folder
from rollout_runtime.local_ray import ray_session
from rollout_runtime.network import LOOPBACK, free_port
from rollout_runtime.process import kill_process_tree


@dataclass
class Fork:
    root: Path
    merge: dict | None
    adoption: dict | None

    def module(self, name):
        module = importlib.import_module(f"vime.{name}")
        assert Path(module.__file__).is_relative_to(self.root)
        return module


def git(root, *arguments):
    identity = ("-c", "user.name=check", "-c", "user.email=check@localhost")
    subprocess.run(["git", "-C", root, *identity, *arguments], check=True)


def started(root, is_merged):
    """At a897e1f4, or at 44d29ee5 and then merged through 624b824a."""
    start = ("--upstream", os.environ["SLIME_CLONE"], "--at", "44d29ee5" if is_merged else "a897e1f4")
    syncbot("init", "--runtime", "--profile", "slime-vime", "--repo", root, *start)
    return Fork(root, syncbot("merge", "624b824a", "--commit", "--repo", root) if is_merged else None, None)


def adopted(root, is_merged):
    """vime's hand port of a897e1f4. In the merge through 624b824a, each file with a conflict becomes upstream's."""
    git(root, "clone", "--quiet", "--shared", "--no-checkout", os.environ["VIME_CLONE"], ".")
    git(root, "checkout", "--quiet", "--detach", "d16d1dc8a")
    start = ("--upstream", os.environ["SLIME_CLONE"], "--at", "a897e1f4")
    syncbot("init", "--profile", "slime-vime", "--repo", root, *start)
    git(root, "add", ".syncbot")
    git(root, "commit", "--quiet", "--message", "Adopt syncbot")
    adoption = syncbot("runtime", "adopt", "--repo", root, statuses=[1])  # vime's own tests of its port now fail
    git(root, "commit", "--quiet", "--message", "Adopt the runtime")
    merge = syncbot("merge", "624b824a", "--repo", root, statuses=[1]) if is_merged else None
    for path in (file["path"] for file in (merge["files"] if merge else ()) if file["status"] == "conflict"):
        stages = subprocess.check_output(["git", "-C", root, "ls-files", "--unmerged", "--", path], text=True)
        git(root, *(("checkout", "--quiet", "--theirs") if " 3\t" in stages else ("rm", "--quiet")), "--", path)
    git(root, "commit", "--quiet", "--all", "--allow-empty", "--message", "Take upstream's side")
    return Fork(root, merge, adoption)


@pytest.fixture(scope="session")
def fork(tmp_path_factory):
    root, kind = tmp_path_factory.mktemp("fork"), os.environ["SLIME_FORK"]
    fork = (adopted if kind.startswith("adopted") else started)(root, kind.endswith("merged"))
    sys.path.insert(0, str(root))
    path = os.pathsep.join(filter(None, (str(root), os.environ.get("PYTHONPATH"))))
    # Without its host address, slime would look for one through a public address.
    os.environ.update(VIME_HOST_IP=LOOPBACK, GLOO_SOCKET_IFNAME="lo", PYTHONPATH=path)
    os.environ.update(WANDB_MODE="disabled", WANDB_ERROR_REPORTING="false")
    return fork


@pytest.fixture(scope="session")
def args(fork, tmp_path_factory):
    """From slime's own parsers. Megatron's is left out, so the few values that come from it are set here."""
    prompts = tmp_path_factory.mktemp("data") / "prompts.jsonl"
    short = "<|im_start|>user\nWhat is 2+2? Answer with one word.<|im_end|>\n<|im_start|>assistant\n"
    long = ", ".join(map(str, range(1, 12))) + ","
    prompts.write_text("".join(json.dumps({"input": text, "label": "4"}) + "\n" for text in (short, long)))
    command_line = f"""train.py --hf-checkpoint {model_folder()} --rollout-num-gpus 1 --num-gpus-per-node 1
        --prompt-data {prompts} --label-key label --rm-type f1 --partial-rollout
        --rollout-batch-size 1 --over-sampling-batch-size 2 --n-samples-per-prompt 2
        --update-weight-disk-dir {prompts.parent}/source --update-weight-local-checkpoint-dir {prompts.parent}/local
        --rollout-temperature 0 --rollout-max-response-len 400
        --vllm-max-model-len 1024 --vllm-kv-cache-memory-bytes 512M --vllm-router-port {free_port()}"""
    engine_arguments = fork.module("backends.vllm_utils.arguments")
    with mock.patch.object(sys, "argv", command_line.split()):
        parser = fork.module("utils.arguments").get_vime_extra_args_provider()(argparse.ArgumentParser())
        parsed = vars(parser.parse_known_args()[0]) | vars(engine_arguments.vllm_parse_args())
    args = argparse.Namespace(**parsed | {"fp16": False, "rollout_external": False, "debug_rollout_only": True})
    engine_arguments.validate_args(args)
    return args


@pytest.fixture(scope="session")
def router(fork, args):
    rollout = fork.module("ray.rollout")
    # slime tries each port on every interface.
    with mock.patch.object(rollout, "find_available_port", lambda _: free_port()):
        args.vllm_router_ip, args.vllm_router_port = rollout._start_router(args)
    fork.module("utils.http_utils").init_http_client(args)
    yield f"http://{args.vllm_router_ip}:{args.vllm_router_port}"
    for process in multiprocessing.active_children():
        kill_process_tree(process.pid)


class Actor:
    """slime's engine class in a Ray actor, as slime runs it, with calls that wait for their answer."""

    def __init__(self, handle):
        self.handle = handle

    def __getattr__(self, method):
        return lambda *args, **kwargs: ray.get(getattr(self.handle, method).remote(*args, **kwargs), timeout=1200)


def give_an_accelerator(actor):
    """By 624b824a, slime will not work out a GPU's id on a host without one, unless it is handed a back end."""

    def in_the_actor(_):
        from vime.utils.accelerator import set_accelerator
        from vime.utils.accelerator.cuda import CUDAAccelerator

        class Absent(CUDAAccelerator):
            def is_available(self):
                return True

        set_accelerator(Absent())

    ray.get(actor.handle.__ray_call__.remote(in_the_actor))


@pytest.fixture(scope="session")
def engine(fork, args, router):
    engine_class = fork.module("backends.vllm_utils.vllm_engine").VLLMEngine
    with ray_session():
        actor = Actor(ray.remote(engine_class).remote(args, rank=0, base_gpu_id=0))
        if fork.merge:
            give_an_accelerator(actor)
        actor.init(dist_init_addr=f"{LOOPBACK}:{free_port()}", port=free_port(), nccl_port=free_port())
        yield actor
        with contextlib.suppress(ray.exceptions.RayError):
            actor.shutdown()


@pytest.fixture(scope="session")
def generate(fork, args, engine):
    """Runs one of slime's generate functions on slime's own event loop, with slime's own sampling parameters."""
    rollout = fork.module("rollout.vllm_rollout")

    def run(function=rollout.generate, sample=None, tokens=8):
        sample = sample or fork.module("utils.types").Sample(prompt=STORY)
        sampling = rollout.GenerateState(args).sampling_params | {"max_new_tokens": tokens}
        return fork.module("utils.async_utils").run(function(args, sample, sampling))

    return run


@pytest.fixture(scope="session")
def original():
    return Weights()
