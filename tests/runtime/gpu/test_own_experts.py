"""Expert parallelism of two on the one GPU. Each worker reads its own experts through CUDA IPC."""

import pytest
from engines import PATIENCE, PROBED, PROMPT, SAMPLED, ask_workers, assert_made_by, config, launched
from models import make_model
from on_release import only_newer
from own_experts import send, split, update_by_layer
from rollout_runtime import Client, FromCheckpoint, sync_weights
from rollout_runtime.errors import WeightSyncError
from upstream_calls import post

pytestmark = only_newer


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Each token goes to all the experts, so that rounding cannot send it elsewhere than transformers does."""
    return [make_model(tmp_path_factory.mktemp("moe"), "qwen3_moe", seed, num_experts_per_tok=8) for seed in range(2)]


@pytest.fixture(scope="module")
def engine(folders):
    parallel = {"tensor_parallel_size": 2, "enable_expert_parallel": True, "distributed_executor_backend": "mp"}
    with launched(config(folders[0], **PROBED, **parallel)) as (engine,):
        yield engine


async def test_each_worker_ends_with_the_bytes_that_a_checkpoint_gives_it(engine, folders):
    before = ask_workers(engine, "digests")
    update_by_layer(engine, folders[1], "cuda")
    after = ask_workers(engine, "digests")
    assert_made_by(folders[1], await Client(engine.url).generate(PROMPT, SAMPLED))
    sync_weights(engine, FromCheckpoint(folders[1]), version="2", timeout=PATIENCE)
    assert ask_workers(engine, "digests") == after != before
    assert after[0] != after[1]


async def test_experts_that_went_to_the_other_worker_are_never_served(engine, folders):
    _, (first, second) = split(folders[0], "cuda")
    post(engine, "/pause_generation")
    with pytest.raises(WeightSyncError, match="not its one owner"):
        send(engine, second, first)
    assert engine.is_paused()
    update_by_layer(engine, folders[0], "cuda")
    assert_made_by(folders[0], await Client(engine.url).generate(PROMPT, SAMPLED))
