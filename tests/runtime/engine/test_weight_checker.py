"""vLLM's weight checker, behind upstream's route and after a weight sync."""

import hashlib

import pytest
from on_release import only_newer, only_pinned
from reference import GREEDY, PATIENCE
from rollout_runtime import Client, FromCheckpoint, FromTensors, GapError, sync_weights, weight_checksums
from rollout_runtime.errors import InvalidRequest, WeightSyncError
from rollout_runtime.weights.checker import WeightsDiffer
from upstream_calls import post, serialized

pytestmark = pytest.mark.newest
NORM = "model.layers.7.input_layernorm.weight"


def check(engine, action):
    return post(engine, "/weights_checker", action=action)


def update(engine, tensors):
    post(engine, "/pause_generation")
    post(engine, "/update_weights_from_tensor", serialized_named_tensors=serialized(tensors), weight_version="1")
    post(engine, "/continue_generation")


@only_newer
async def test_upstreams_check_passes_only_once_every_tensor_is_back(launched, original, prompt):
    check(launched, "snapshot")
    check(launched, "reset_tensors")
    update(launched, {name: tensor for name, tensor in original.tensors.items() if name != NORM})
    with pytest.raises(WeightsDiffer, match=rf"in dp0:\S+:{NORM}\. Check"):
        check(launched, "compare")
    update(launched, {NORM: original.tensors[NORM]})
    assert check(launched, "compare") == {"success": True}
    original.assert_made(await Client(launched.url).generate(prompt, GREEDY))


@only_newer
def test_a_sync_is_published_only_with_the_expected_checksums(launched, original):
    expected = weight_checksums(launched)
    (of_norm,) = [checksum for name, checksum in expected.items() if name.endswith(NORM)]
    assert of_norm == hashlib.sha256(original.tensors[NORM].float().numpy()).hexdigest()
    wrong = FromTensors(original.tensors | {NORM: original.tensors[NORM] * 2})
    with pytest.raises(WeightSyncError, match=NORM):
        sync_weights(launched, wrong, version="1", timeout=PATIENCE, checksums=expected)
    assert (launched.weight_version(), launched.is_paused()) == ("default", True)
    sync_weights(launched, FromTensors(original.tensors), version="default", timeout=PATIENCE, checksums=expected)
    assert not launched.is_paused()


@only_newer
def test_weights_that_have_no_memory_are_not_read(launched, original):
    post(launched, "/release_memory_occupation")
    for read in (lambda: check(launched, "snapshot"), lambda: weight_checksums(launched)):
        with pytest.raises(InvalidRequest, match="first"):
            read()
    post(launched, "/resume_memory_occupation", tags=["weights"])
    check(launched, "snapshot")  # slime compares before the KV cache is back
    post(launched, "/resume_memory_occupation", tags=["kv_cache"])
    post(launched, "/pause_generation")
    post(launched, "/update_weights_from_tensor", serialized_named_tensors=serialized({NORM: original.tensors[NORM]}))
    with pytest.raises(InvalidRequest, match="middle of an update"):
        check(launched, "compare")
    post(launched, "/continue_generation")
    check(launched, "compare")


@only_pinned
def test_without_a_checker_it_is_a_gap_and_the_engine_serves_on(launched, changed_folder):
    with pytest.raises(GapError, match="'weight-checker'"):
        check(launched, "snapshot")
    with pytest.raises(GapError, match="'weight-checker'"):
        sync_weights(launched, FromCheckpoint(changed_folder), version="1", timeout=PATIENCE, checksums={"a": "b"})
    assert not launched.is_paused()
