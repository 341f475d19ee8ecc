"""Pulls of published versions, compared with the publisher's bytes."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from deltas import CHECKSUMS, INDEX, flip_last_byte, publish_delta, version_folder
from rollout_runtime.errors import BadWeights
from rollout_runtime.weights import local_checkpoint
from rollout_runtime.weights.checkpoint import require_finished_pull
from safetensors.numpy import load_file, save_file


def weights(seed):
    """`still` never changes."""
    random = np.random.default_rng(seed)
    return {"a": random.random((4, 9), np.float32), "b": random.integers(99, size=7), "still": np.arange(5.0)}


class Host:
    def __init__(self, root):
        self.base, self.source, self.folder = root / "base", root / "source", root / "local"
        self.base.mkdir()
        (self.base / "config.json").write_text("{}")
        save_file(weights(0), self.base / "model.safetensors")
        self.local = local_checkpoint.LocalCheckpoint(self.folder, self.source, self.base)

    def delta(self, version, **how):
        return publish_delta(self.source, version, weights(version - 1), weights(version), **how)

    def full(self, version, tensors):
        save_file(tensors, version_folder(self.source, version) / "other.safetensors")

    def assert_pulls(self, version, expected=None):
        self.local.pull(version)
        with self.local.files_of(version) as files:
            found = {name: tensor for file in files for name, tensor in load_file(file).items()}
        np.testing.assert_equal(found, expected or weights(version))
        np.testing.assert_equal(load_file(self.base / "model.safetensors"), weights(0))


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.mark.parametrize("checksum", CHECKSUMS)
@pytest.mark.parametrize("encoding", ["xor", "overwrite"])
def test_deltas_apply_one_by_one_or_several_at_once(host, encoding, checksum):
    for version in (1, 2, 3):
        host.delta(version, encoding=encoding, checksum=checksum)
    for version in (0, 1, 1, 3):
        host.assert_pulls(version)


def test_a_full_version_needs_no_history_and_deltas_follow_it(host):
    host.assert_pulls(0)
    host.full(5, weights(5))
    host.delta(6)
    host.assert_pulls(6)
    shutil.rmtree(host.source)
    host.delta(7)
    host.assert_pulls(7)


def test_a_delta_may_change_nothing(host):
    publish_delta(host.source, 1, weights(0), weights(0))
    host.assert_pulls(1, weights(0))


def test_workers_that_pull_together_apply_each_delta_once(host):
    host.delta(1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(host.assert_pulls, [1] * 4))


def test_what_an_earlier_run_left_is_not_taken_for_the_same_version_of_this_one(host):
    host.delta(1)
    host.assert_pulls(1)
    shutil.rmtree(host.source)
    host.full(1, weights(9))
    host.assert_pulls(1, weights(9))
    shutil.rmtree(host.source)
    host.assert_pulls(0)


def test_a_version_of_another_source_is_not_taken_for_one_that_was_pruned(host):
    host.delta(1)
    host.assert_pulls(1)
    host.source = host.source.with_name("other source")
    host.local = local_checkpoint.LocalCheckpoint(host.folder, host.source, host.base)
    host.delta(2)
    with pytest.raises(BadWeights, match="Version 1 is missing"):
        host.local.pull(2)


def test_nothing_is_trusted_from_before_the_host_went_down(host, monkeypatch):
    host.assert_pulls(0)
    save_file(weights(9), host.folder / "model.safetensors")
    monkeypatch.setattr(local_checkpoint, "_boot", lambda: "another")
    host.assert_pulls(0)


def test_a_link_to_the_base_is_not_written_through(host):
    host.folder.mkdir()
    (host.folder / "model.safetensors").symlink_to(host.base / "model.safetensors")
    host.delta(1)
    host.assert_pulls(1)


def cut_short(host):
    shard = host.delta(2) / "model-00001.safetensors"
    shard.write_bytes(shard.read_bytes()[:-3])


def lose_a_tensor(host):
    path = host.delta(2) / INDEX
    index = json.loads(path.read_text())
    index["weight_map"]["b"] = index["weight_map"]["a"]
    path.write_text(json.dumps(index))


FAULTS = {
    "is missing: this host": lambda host: None,
    "wrong checksum|damaged": lambda host: flip_last_byte(host.delta(2)),
    "wrong checksum": lambda host: publish_delta(host.source, 2, weights(0), weights(2)),
    "out of order": lambda host: host.delta(2, base_version="000000"),
    "leads from version 2 to 3": lambda host: host.delta(3).rename(host.source / "weight_v000002"),
    "missing, cut short": lambda host: (host.delta(2) / "model-00001.safetensors").unlink(),
    "cut short": cut_short,
    "disagree on b": lose_a_tensor,
    "index.json is damaged": lambda host: (host.delta(2) / INDEX).write_text("{"),
    "wrong shape": lambda host: (host.delta(2) / INDEX).unlink(),
    "'lz4'": lambda host: host.delta(2, compression_format="lz4"),
    "does not have": lambda host: publish_delta(host.source, 2, {"c": np.ones(1)}, {"c": np.zeros(1)}),
    "8 bytes for 144": lambda host: publish_delta(host.source, 2, {"a": np.ones(1)}, {"a": np.zeros(1)}),
    "lacks b": lambda host: host.full(2, {"a": weights(2)["a"]}),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_version_is_refused_and_a_good_one_then_repairs_the_folder(host, message):
    host.delta(1)
    host.assert_pulls(1)
    FAULTS[message](host)
    with pytest.raises(BadWeights, match=message):
        host.local.pull(2)
    with pytest.raises(BadWeights, match="does not hold version 2"), host.local.files_of(2):
        pass
    shutil.rmtree(version_folder(host.source, 2))
    host.delta(2)
    host.assert_pulls(2)


def test_a_folder_that_was_patched_in_part_is_no_checkpoint(host):
    flip_last_byte(host.delta(1))
    with pytest.raises(BadWeights):
        host.local.pull(1)
    with pytest.raises(BadWeights, match="did not finish"):
        require_finished_pull(host.folder)


def test_the_base_and_the_source_are_never_pulled_into(host):
    for folder in (host.base, host.source, host.source / "weight_v000001"):
        with pytest.raises(BadWeights, match="a folder of its own"):
            local_checkpoint.LocalCheckpoint(folder, host.source, host.base)
