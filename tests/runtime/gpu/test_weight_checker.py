"""vLLM's weight checker, on an engine that replays CUDA graphs and whose sleep frees memory."""

import pytest
from engines import GRAPHS, PATIENCE, PROBED, PROMPT, SAMPLED, assert_made_by, config, launched
from models import checkpoint_tensors, method_for
from on_release import only_newer
from rollout_runtime import Client, FromCheckpoint, sync_weights, weight_checksums
from rollout_runtime.errors import WeightSyncError
from rollout_runtime.weights.checker import WeightsDiffer
from upstream_calls import post, serialized

pytestmark = only_newer
NORM = "model.layers.1.input_layernorm.weight"


@pytest.fixture(scope="module")
def started(dense):
    with launched(config(dense[0], **PROBED, enforce_eager=False, compilation_config=GRAPHS)) as (engine,):
        yield engine, weight_checksums(engine)


@pytest.fixture
def engine(started, dense):
    sync_weights(started[0], FromCheckpoint(dense[0]), version="0", timeout=PATIENCE)
    return started[0]


@pytest.mark.parametrize("method", ["checkpoint", "tensors", "broadcast"])
async def test_a_sync_is_published_only_with_the_expected_checksums(engine, started, dense, method):
    with pytest.raises(WeightSyncError, match="other weights than expected"):
        sync_weights(engine, method_for(method, dense[1]), version="1", timeout=PATIENCE, checksums=started[1])
    assert (engine.weight_version(), engine.is_paused()) == ("0", True)
    sync_weights(engine, method_for(method, dense[0]), version="2", timeout=PATIENCE, checksums=started[1])
    assert_made_by(dense[0], await Client(engine.url).generate(PROMPT, SAMPLED))


async def test_upstreams_check_around_a_sleep_passes_only_once_every_tensor_is_back(engine, dense):
    def update(tensors):
        post(engine, "/pause_generation")
        post(engine, "/update_weights_from_tensor", serialized_named_tensors=serialized(tensors), weight_version="1")
        post(engine, "/continue_generation")

    tensors = checkpoint_tensors(dense[0], "cuda")
    last = {NORM: tensors.pop(NORM)}
    post(engine, "/weights_checker", action="snapshot")
    post(engine, "/weights_checker", action="reset_tensors")
    post(engine, "/release_memory_occupation")
    post(engine, "/resume_memory_occupation", tags=["weights"])
    update(tensors)
    with pytest.raises(WeightsDiffer, match=rf"in dp0:\S+:{NORM}\. Check"):
        post(engine, "/weights_checker", action="compare")
    update(last)
    post(engine, "/weights_checker", action="compare")
    post(engine, "/resume_memory_occupation", tags=["kv_cache"])
    assert_made_by(dense[0], await Client(engine.url).generate(PROMPT, SAMPLED))
