"""A made-up trainer on SGLang, and a fork that ported it to vLLM by hand and has work of its own."""

from tests.repos import Executable, adopt

ENGINE = """\
import requests
from sglang.srt.server_args import ServerArgs


class Engine:
    def __init__(self, args):
        self.engine_url = args.url
        self.settings = ServerArgs(model_path=args.model)

    def flush(self):
        requests.get(f"{self.engine_url}/flush_cache")

    def sleep(self):
        requests.post(f"{self.engine_url}/release_memory_occupation")

    def describe(self):
        return "an engine"
"""
PORTED_ENGINE = """\
import requests
from vllm import EngineArgs

SLEEP_LEVEL = 2


class Engine:
    def __init__(self, args):
        self.engine_url = args.url
        self.settings = EngineArgs(model=args.model)

    def flush(self):
        requests.post(f"{self.engine_url}/reset_prefix_cache")

    def sleep(self):
        requests.post(f"{self.engine_url}/sleep", params={"level": SLEEP_LEVEL})

    def describe(self):
        return "our own engine"
"""
ROLLOUT = """\
import json

import requests

RETRIES = 1


def generate(args, engine_url, tokens):
    body = {"input_ids": tokens, "return_logprob": True}
    return requests.post(f"{engine_url}/generate", json=body).json()


def logprobs(reply):
    return reply["meta_info"]["output_token_logprobs"]


def score(text):
    return len(json.loads(text))
"""
PORTED_ROLLOUT = """\
import json
from math import log, prod

import requests

RETRIES = 5


def _native_body(args, tokens):
    return {"token_ids": tokens, "priority": args.request_priority, "size": prod(tokens)}


def generate(args, engine_url, tokens):
    return requests.post(f"{engine_url}/inference/v1/generate", json=_native_body(args, tokens)).json()


def logprobs(reply):
    return reply["choices"][0]["logprobs"]


def score(text):
    return log(len(json.loads(text)))


def bonus():
    return 2
"""
BASE = {
    "acme/__init__.py": "",
    "acme/engine.py": ENGINE,
    "acme/rollout.py": ROLLOUT,
    "acme/options.py": 'def add(parser):\n    parser.add_argument("--model")\n',
    "acme/loss.py": "def loss(x):\n    return x\n",
    "run.sh": Executable("#!/bin/sh\ntrain --sglang-mem-fraction-static 0.5\n"),
    "README.md": "acme\n",
}
OURS = {
    "zenith/__init__.py": "",
    "zenith/engine.py": PORTED_ENGINE,
    "zenith/rollout.py": PORTED_ROLLOUT,
    "zenith/options.py": BASE["acme/options.py"] + '    parser.add_argument("--request-priority")\n',
    "zenith/loss.py": "def loss(x):\n    return abs(x)\n",
    "zenith/own.py": "from zenith.rollout import bonus\n\nTOTAL = bonus()\n",
    "run.sh": Executable("#!/bin/sh\ntrain --vllm-gpu-memory-utilization 0.9\n"),
    "README.md": "zenith, by us\n",
}


def hand_port(folder, base=None, ours=None, rules=None):
    """Returns upstream and the fork. `base` and `ours` add to the usual files, or replace them."""
    options = ("--profile", "sglang-vllm", "--rename", "acme=zenith")
    rules = rules and f"version: 1\n{rules}"
    return adopt(folder, BASE | (base or {}), OURS | (ours or {}), *options, rules=rules)


def adopted(fork, *options, status=0):
    """The JSON report of `runtime adopt`."""
    run = fork.syncbot("runtime", "adopt", *options, "--format", "json")
    assert run.status == status, run.err + run.out
    return run.json


def undone(report, path):
    return [edit["name"] for file in report["files"] if file["path"] == path for edit in file["undone"]]


def notices(report, words):
    return {each["rule"] or each["path"]: each["detail"] for each in report["notices"] if words in each["reason"]}
