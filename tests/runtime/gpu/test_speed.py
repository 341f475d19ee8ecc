"""Throughput and the time of an update. The figures are printed, and only the results are checked."""

import asyncio
import statistics
import time

import aiohttp
import pytest
import torch
from engines import GRAPHS, PATIENCE, PROMPT, config, launched
from models import checkpoint_tensors, make_model
from rollout_runtime import Client, FromTensors, Router, sync_weights
from rollout_runtime.plugin.version_stamp import GENERATE_ROUTE

TOKENS = 32
SAMPLING = {"temperature": 1, "max_tokens": TOKENS, "ignore_eos": True}
ROUNDS = 3
API_PROCESSES = [1, 4]
CAPTURED = {"cudagraph_capture_sizes": [64, 256, 1024]}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """About 1.2 GB in 310 tensors."""
    shape = {"hidden_size": 1536, "intermediate_size": 4096, "num_hidden_layers": 28, "num_attention_heads": 8}
    with torch.device("cuda"):
        return make_model(tmp_path_factory.mktemp("large"), **shape)


@pytest.fixture(scope="module")
def engines(large):
    """By their number of API processes."""
    options = {"max_num_seqs": 1024, "max_num_batched_tokens": 16384, "kv_cache_memory_bytes": 2**31}
    options |= {"enforce_eager": False, "compilation_config": GRAPHS | CAPTURED}
    with launched(*(config(large, **options, api_server_count=count) for count in API_PROCESSES)) as started:
        yield dict(zip(API_PROCESSES, started, strict=True))


async def tokens_a_second(request, in_flight):
    """Each of the callers sends its next request when it has the last one's answer."""

    async def caller():
        return sum([await request() for _ in range(turns)])

    turns, started = max(128 // in_flight, 1), time.perf_counter()
    tokens = sum(await asyncio.gather(*(caller() for _ in range(in_flight))))
    assert tokens == in_flight * turns * TOKENS
    return tokens / (time.perf_counter() - started)


def test_the_time_of_a_colocated_update(engines, large, record_property):
    engine = engines[1]
    tensors = checkpoint_tensors(large, "cuda")
    copies = {name: torch.empty_like(tensor) for name, tensor in tensors.items()}

    def milliseconds(action):
        times = []
        for _ in range(7):
            started = time.perf_counter()
            action()
            torch.cuda.synchronize()
            times.append(time.perf_counter() - started)
        return round(1000 * statistics.median(times), 1)

    record_property("MiB, tensors", (sum(each.nbytes for each in tensors.values()) // 2**20, len(tensors)))
    record_property(
        "ms for a plain copy", milliseconds(lambda: [copies[name].copy_(tensors[name]) for name in tensors])
    )
    record_property(
        "ms for an update",
        milliseconds(lambda: sync_weights(engine, FromTensors(tensors), version="1", timeout=PATIENCE)),
    )
    assert engine.weight_version() == "1"


@pytest.mark.parametrize(("api_processes", "in_flight"), [(1, 64), (1, 1024), (4, 1024)])
async def test_throughput(engines, api_processes, in_flight, record_property):
    engine, chunk_counts = engines[api_processes], []

    def plain(**more):
        body = {"token_ids": PROMPT, "sampling_params": SAMPLING | {"logprobs": 0} | more}

        async def request():
            async with session.post(engine.url + GENERATE_ROUTE, json=body) as response:
                return len((await response.json())["choices"][0]["token_ids"])

        return request

    def through(client):
        async def request():
            return len((await client.generate(PROMPT, SAMPLING)).token_ids)

        return request

    async def streamed():
        lengths = [len(generation.token_ids) async for generation in client.stream(PROMPT, SAMPLING)]
        chunk_counts.append(len(lengths))
        return lengths[-1]

    client = Client(engine.url)
    with Router.launch() as router:
        router.add(engine.url)
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            ways = {
                "plain": plain(),
                "plain with the client's body": plain(detokenize=False, output_kind=2),
                "client": through(client),
                "client through the router": through(Client(router.url)),
                "client's stream": streamed,
            }
            for request in ways.values():
                await tokens_a_second(request, max(in_flight // 4, 128))  # to warm up
            chunk_counts.clear()
            rounds = [{way: await tokens_a_second(ways[way], in_flight) for way in ways} for _ in range(ROUNDS)]
    for way in ways:
        rates = sorted(each[way] for each in rounds)
        share = statistics.median(each[way] / each["plain"] for each in rounds)
        record_property(way, f"{share:.0%} of plain; tokens/s {', '.join(f'{rate:.0f}' for rate in rates)}")
    record_property("chunks in a stream of the client", round(statistics.mean(chunk_counts), 1))
