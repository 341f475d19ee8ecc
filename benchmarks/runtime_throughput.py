"""Throughput through the runtime, against plain HTTP calls to the same server.

usage: .venv-runtime/bin/python benchmarks/runtime_throughput.py [--url URL] [--rounds N] ...

Each round sends one batch in each way, in rotating order, so that drift in the machine's load falls on all alike.
The exit status is 1 if the median of a way's per-round ratios is below the target.
"""

import argparse
import asyncio
import statistics
import sys
import time
from collections.abc import Awaitable, Callable

import aiohttp
from rollout_runtime import Client, Engine, EngineConfig
from rollout_runtime.compat.httpx_client import AsyncClient

TARGET = 0.95
PLAIN = "plain HTTP"
Way = Callable[[list[int]], Awaitable[int]]


def ways(url: str, tokens: int, session: aiohttp.ClientSession, upstream: AsyncClient) -> dict[str, Way]:
    """Each sends one prompt and returns how many tokens came back. All of them ask for logprobs."""
    sampling = {"temperature": 0, "max_tokens": tokens, "ignore_eos": True}
    client = Client(url)

    async def plain(prompt: list[int]) -> int:
        body = {"token_ids": prompt, "sampling_params": {**sampling, "logprobs": 0}}
        async with session.post(f"{url}/inference/v1/generate", json=body) as response:
            return len((await response.json())["choices"][0]["token_ids"])

    async def runtime(prompt: list[int]) -> int:
        return len((await client.generate(prompt, sampling)).token_ids)

    async def rewritten(prompt: list[int]) -> int:
        body = {"input_ids": prompt, "sampling_params": sampling, "return_logprob": True}
        return len((await upstream.post(f"{url}/generate", json=body)).json()["output_ids"])

    return {PLAIN: plain, "Client.generate": runtime, "upstream's /generate": rewritten}


async def tokens_per_second(way: Way, requests: int) -> float:
    prompts = [list(range(100 + number, 116 + number)) for number in range(requests)]
    start = time.perf_counter()
    return sum(await asyncio.gather(*map(way, prompts))) / (time.perf_counter() - start)


async def measure(url: str, arguments: argparse.Namespace) -> dict[str, list[float]]:
    connector, no_limit = aiohttp.TCPConnector(limit=0, force_close=True), aiohttp.ClientTimeout()
    async with (
        aiohttp.ClientSession(connector=connector, timeout=no_limit) as session,
        AsyncClient(timeout=None) as upstream,
    ):
        by_name = ways(url, arguments.tokens, session, upstream)
        for way in by_name.values():
            await tokens_per_second(way, 1)  # loads the tokenizer
        names = list(by_name)
        rates: dict[str, list[float]] = {name: [] for name in names}
        for _ in range(arguments.rounds):
            for name in names:
                rates[name].append(await tokens_per_second(by_name[name], arguments.requests))
            names.append(names.pop(0))
    return rates


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", help="a running server; by default one is launched")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--requests", type=int, default=16, help="sent at once, in each batch")
    parser.add_argument("--tokens", type=int, default=8, help="generated for each request")
    arguments = parser.parse_args()
    with Engine.attach(arguments.url) if arguments.url else Engine.launch(EngineConfig(arguments.model)) as engine:
        rates = asyncio.run(measure(engine.url, arguments))
    medians = []
    for name, rate in rates.items():
        ratios = [ours / plain for ours, plain in zip(rate, rates[PLAIN], strict=True)]
        medians.append(statistics.median(ratios))
        spread = f"{min(ratios):.0%} to {max(ratios):.0%}"
        print(f"{name:22} {statistics.median(rate):7.1f} tokens/s  {medians[-1]:6.1%} of plain (rounds: {spread})")
    return 0 if min(medians) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
