"""slime's updates through a checkpoint on the engine's host."""

import copy
import shutil

import pytest
from deltas import as_bytes, flip_last_byte, publish_delta, version_folder
from reference import GREEDY
from rollout_runtime import Client
from rollout_runtime.compat import pulls
from rollout_runtime.errors import BadWeights, WeightSyncError
from upstream_calls import post


def mixed(weights, other, part):
    """With the other's tensors where the name has that part."""
    result = copy.copy(weights)
    result.tensors = weights.tensors | {name: tensor for name, tensor in other.tensors.items() if part in name}
    return result


@pytest.fixture
def source(tmp_path):
    yield tmp_path / "source"
    shutil.rmtree(tmp_path)


def pull(engine, source, version):
    folders = {"local_checkpoint_dir": str(source.with_name("local")), "source_dir": str(source)}
    post(engine, "/pull_weights", **folders, target_version=version)


def load(engine, source, version):
    post(engine, "/pause_generation")
    post(engine, "/update_weights_from_disk", model_path=str(source.with_name("local")), weight_version=str(version))
    post(engine, "/continue_generation")


async def assert_serves(engine, prompt, weights, version):
    generation = await Client(engine.url).generate(prompt, GREEDY)
    weights.assert_made(generation)
    assert generation.weight_version == str(version)


async def test_full_versions_and_deltas_are_pulled_and_then_loaded(launched, source, prompt, original, changed):
    first = mixed(original, changed, "layers.3.")
    second = mixed(first, changed, "norm")
    publish_delta(source, 1, as_bytes(original.tensors), as_bytes(first.tensors))
    publish_delta(source, 2, as_bytes(first.tensors), as_bytes(second.tensors), "overwrite", "blake3")
    changed.save(version_folder(source, 3))
    pull(launched, source, 0)
    served = original, "default"
    for version, weights in enumerate((first, second, changed), 1):
        pull(launched, source, version)
        await assert_serves(launched, prompt, *served)
        load(launched, source, version)
        served = weights, version
    await assert_serves(launched, prompt, *served)


async def test_a_bad_delta_publishes_nothing(launched, source, prompt, original, changed):
    new = mixed(original, changed, "norm")
    old_bytes, new_bytes = as_bytes(original.tensors), as_bytes(new.tensors)
    faults = {
        "missing": lambda: None,
        "out of order": lambda: publish_delta(source, 1, old_bytes, new_bytes, base_version="000004"),
        "wrong checksum|damaged": lambda: flip_last_byte(publish_delta(source, 1, old_bytes, new_bytes)),
    }
    pull(launched, source, 0)
    for message, publish in faults.items():
        publish()
        with pytest.raises(BadWeights, match=message):
            pull(launched, source, 1)
        with pytest.raises(BadWeights, match="failed to pull version 1"):
            load(launched, source, 1)
        post(launched, "/continue_generation")
        await assert_serves(launched, prompt, original, "default")
    pulls._last_pulls.clear()  # as for another process
    with pytest.raises(BadWeights, match="did not finish"):
        load(launched, source, 1)

    publish_delta(source, 1, old_bytes, new_bytes)
    pull(launched, source, 1)
    shutil.rmtree(source.with_name("local"))
    with pytest.raises(WeightSyncError, match="does not hold version 1"):
        load(launched, source, 1)
    assert (launched.is_paused(), launched.weight_version()) == (True, "default")
    pull(launched, source, 1)
    load(launched, source, 1)
    await assert_serves(launched, prompt, new, 1)
