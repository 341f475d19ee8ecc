"""In the order of a training run: the tests after the rollout change the engine's weights, and the last one ends it."""

import re
import subprocess
from pathlib import Path

import pytest
import ray
import torch.distributed as dist
from deltas import as_bytes, publish_delta
from forks import syncbot
from reference import Weights, tokenizer
from rollout_runtime import Engine, Router
from rollout_runtime.network import LOOPBACK, listen
from rollout_runtime.weights.buckets import buckets

BUCKET_BYTES = 100 * 2**20


def assert_made(weights, sample):
    split = len(sample.tokens) - sample.response_length
    weights.assert_greedy(sample.tokens[:split], sample.tokens[split:], sample.rollout_log_probs)
    assert sample.response == tokenizer().decode(sample.tokens[split:])


def test_the_fork_is_the_runtime_and_the_mirror_with_every_engine_call_accounted_for(fork):
    if fork.adoption:
        pytest.skip("a hand port has work of its own")
    if fork.merge:
        assert (fork.merge["state"], len(fork.merge["upstream_commits"])) == ("finished", 125)
        assert {"conflict", "resolved"}.isdisjoint(file["status"] for file in fork.merge["files"])
    audit = syncbot("audit", "whole-tree", "--repo", fork.root)
    assert {each["status"] for each in audit["paths"]} == {"identical", "excluded", "fork-only"}
    assert all(each["path"].startswith("runtime/") for each in audit["paths"] if each["status"] == "fork-only")
    assert "engine-call-under-gap" in {finding["check"] for finding in audit["findings"]}
    sglang_import = re.compile(r"^\s*(?:import|from) +(?:sglang|sgl_)", re.MULTILINE)
    assert [path for path in fork.root.rglob("*.py") if sglang_import.search(path.read_text())] == []


def test_an_adopted_fork_has_no_new_error_in_its_package_and_no_unbound_call(fork):
    if not fork.adoption:
        pytest.skip("this fork was started on the runtime")
    assert [
        each for each in fork.adoption["findings"] if each["severity"] == "error" and each["path"].startswith("vime/")
    ] == []
    assert [
        each for each in fork.adoption["dependents"] if each["path"].startswith("vime/") and not each["is_prose"]
    ] == []
    findings = syncbot("audit", "whole-tree", "vime", "--repo", fork.root, statuses=[0, 1])["findings"]
    assert "engine-call-under-gap" in {each["check"] for each in findings}
    assert [each for each in findings if each["check"] == "uncovered-engine-call"] == []


def test_the_engine_class_launches_vllm_and_joins_the_router(engine, router):
    assert engine.health_generate(timeout=120)
    assert Router(router).workers() == [engine.get_url()]


def test_generate(generate, original):
    sample = generate()
    assert_made(original, sample)
    assert (sample.status.name, sample.response_length, sample.weight_versions) == ("TRUNCATED", 8, ["default"])


def test_streaming_generate(fork, generate, original):
    sample = generate(fork.module("rollout.vllm_streaming_rollout").generate_streaming)
    assert_made(original, sample)
    assert (sample.status.name, sample.response_length) == ("TRUNCATED", 8)


@pytest.mark.parametrize("custom", [None, "vime.rollout.vllm_streaming_rollout.generate_streaming"])
def test_generate_rollout_aborts_the_slow_group_and_keeps_its_prefix(
    fork, args, generate, original, custom, monkeypatch
):
    monkeypatch.setattr(args, "custom_generate_function_path", custom)
    source = fork.module("rollout.data_source").RolloutDataSourceWithBuffer(args)
    (finished,) = fork.module("rollout.vllm_rollout").generate_rollout(args, 0, source).samples
    (partial,) = source.buffer
    assert [sample.status.name for sample in finished + partial] == ["COMPLETED"] * 2 + ["ABORTED"] * 2
    for sample in finished + partial:
        assert_made(original, sample)
    prefix = partial[0].response_length
    resumed = generate(sample=partial[0], tokens=prefix + 4)
    assert resumed.response_length >= prefix + 4
    assert_made(original, resumed)


def test_flush_cache(engine, generate):
    generate(tokens=1)
    assert generate(tokens=1).prefix_cache_info.cached_tokens >= 64
    engine.flush_cache()
    assert generate(tokens=1).prefix_cache_info.cached_tokens == 0


def test_release_and_resume_memory(engine, generate, original):
    engine.release_memory_occupation()
    assert Engine(engine.get_url()).is_sleeping()
    engine.resume_memory_occupation(tags=["weights"])
    engine.resume_memory_occupation(tags=["kv_cache", "cuda_graph"])
    assert_made(original, generate())


def from_disk(fork, engine, weights, version, folder):
    engine.update_weights_from_disk(model_path=str(weights.save(folder)), weight_version=version)


def from_tensor(fork, engine, weights, version, folder):
    """slime's sender imports Megatron, so this stands in for it, with the classes that slime's module hands it."""
    code = compile((fork.root / "vime/backends/megatron_utils/vllm.py").read_text(), "vllm.py", "exec")
    exec(code, slimes := {})
    for bucket in buckets(weights.tensors.items(), BUCKET_BYTES):
        flat = slimes["FlattenedTensorBucket"](named_tensors=list(bucket.items()))
        data = {"flattened_tensor": flat.get_flattened_tensor(), "metadata": flat.get_metadata()}
        serialized = slimes["MultiprocessingSerializer"].serialize(data, output_str=True)
        engine.update_weights_from_tensor([serialized], load_format="flattened_bucket", weight_version=version)


def from_distributed(fork, engine, weights, version, folder):
    """In a group that slime's own helper makes, on a store that listens on loopback only."""
    listener = listen(LOOPBACK)
    port = listener.getsockname()[1]
    joined = engine.handle.init_weights_update_group.remote(LOOPBACK, port, 1, 2, "weights", "gloo")
    store = dist.PrefixStore("weights", dist.TCPStore(LOOPBACK, port, 2, True, master_listen_fd=listener.detach()))
    make_group = fork.module("utils.distributed_utils").init_process_group
    group = make_group(backend="gloo", store=store, world_size=2, rank=0, group_name="weights")
    ray.get(joined)
    for bucket in buckets(weights.tensors.items(), BUCKET_BYTES):
        layout = list(bucket), [each.dtype for each in bucket.values()], [each.shape for each in bucket.values()]
        received = engine.handle.update_weights_from_distributed.remote(*layout, "weights", weight_version=version)
        for tensor in bucket.values():
            dist.broadcast(tensor, 0, group=group)
        ray.get(received)
    engine.destroy_weights_update_group("weights")


@pytest.mark.parametrize("seed, update", [(1, from_disk), (2, from_tensor), (3, from_distributed)])
def test_a_weight_update_reaches_a_cached_prompt(fork, engine, generate, seed, update, tmp_path):
    generate(tokens=1)
    before = generate()
    assert before.prefix_cache_info.cached_tokens >= 64
    weights = Weights(seed)
    engine.pause_generation()
    assert Engine(engine.get_url()).is_paused()
    update(fork, engine, weights, str(seed), tmp_path)  # without slime's flush: the runtime must reset the cache itself
    engine.continue_generation()
    after = generate()
    assert_made(weights, after)
    assert after.tokens != before.tokens
    assert after.weight_versions == [engine.get_weight_version()] == [str(seed)]


def test_a_delta_is_pulled_and_then_loaded(fork, args, engine, generate, original):
    if not fork.merge:
        pytest.skip("slime pulls weights only after a897e1f4")
    weights = Weights(4)
    publish_delta(Path(args.update_weight_disk_dir), 1, as_bytes(original.tensors), as_bytes(weights.tensors))
    engine.pull_weights(0)
    engine.pull_weights(1)
    engine.pause_generation()
    engine.update_weights_from_disk(model_path=args.update_weight_local_checkpoint_dir, weight_version="1")
    engine.post_process_weights(post_process_quantization=True)
    engine.continue_generation()
    after = generate()
    assert_made(weights, after)
    assert after.weight_versions == ["1"]


def test_an_unmapped_method_names_its_gap(engine):
    with pytest.raises(NotImplementedError, match="weight-checker"):
        engine.check_weights("snapshot")


def test_shutdown_leaves_the_router_and_ends_the_server(fork, engine, router):
    url = engine.get_url()
    engine.shutdown()
    assert Router(router).workers() == []
    assert not Engine(url).healthy()
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=fork.root) == b""
