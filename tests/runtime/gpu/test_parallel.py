"""Tensor and data parallelism of two, with both workers on the one GPU."""

import aiohttp
import pytest
from engines import PATIENCE, PROBED, PROMPT, SAMPLED, assert_made_by, config, launched
from models import method_for
from rollout_runtime import Client, Generation, sync_weights
from rollout_runtime.plugin.version_stamp import GENERATE_ROUTE


@pytest.fixture(scope="module")
def engines(dense):
    kinds = ("tensor", "data")
    split = [{f"{kind}_parallel_size": 2, "distributed_executor_backend": "mp"} for kind in kinds]
    with launched(*(config(dense[0], **PROBED, **options) for options in split)) as started:
        yield dict(zip(kinds, started, strict=True))


async def on_rank(engine, rank):
    body = {"token_ids": PROMPT, "sampling_params": SAMPLED | {"logprobs": 0}}
    headers = {"X-data-parallel-rank": str(rank)}
    async with aiohttp.request("POST", engine.url + GENERATE_ROUTE, json=body, headers=headers) as response:
        return Generation("", PROMPT, SAMPLED).extended(await response.json())


async def test_data_parallel_ranks_sample_apart(engines):
    first, second = [await on_rank(engines["data"], rank) for rank in range(2)]
    assert first.token_ids != second.token_ids


@pytest.mark.parametrize("method", ["checkpoint", "tensors", "broadcast"])
@pytest.mark.parametrize("kind", ["tensor", "data"])
async def test_every_worker_gets_each_update(engines, dense, kind, method):
    engine = engines[kind]
    for step, folder in enumerate([dense[1], dense[0]] * 2):
        sync_weights(engine, method_for(method, folder), version=str(step), timeout=PATIENCE)
        assert_made_by(folder, await Client(engine.url).generate(PROMPT, SAMPLED))
        for rank in range(2 if kind == "data" else 0):
            assert_made_by(folder, await on_rank(engine, rank))
