import json
import math

import pytest
from rollout_runtime import Engine, FromCheckpoint, sync_weights
from rollout_runtime.errors import BadWeights, InvalidRequest, WeightSyncError
from rollout_runtime.weights.checkpoint import INDEX
from scripted import ScriptedServer

SHAPES = {"model.embed_tokens.weight": [4, 2], "model.layers.0.q.weight": [2, 2]}
DRAFT_LAYER = {"model.layers.1.q.weight": [2, 2]}


def write(path, shapes):
    header, end = {}, 0
    for name, shape in shapes.items():
        header[name] = {"dtype": "U8", "shape": shape, "data_offsets": [end, end := end + math.prod(shape)]}
    text = json.dumps(header).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(len(text).to_bytes(8, "little") + text + bytes(end))


def script_an_engine(server, served):
    server.on("/v1/models", {"data": [{"root": str(served)}]})
    server.on("/metrics", b"vllm:num_requests_running 0\n")
    server.on("/is_sleeping", {"is_sleeping": False})
    server.on("/reset_prefix_cache", {"success": True})
    for route in ("/pause", "/collective_rpc", "/update_weight_version", "/resume"):
        server.on(route, {})
    return Engine(server.url)


@pytest.fixture
def engine(scripted, tmp_path):
    write(tmp_path / "served/model.safetensors", SHAPES | DRAFT_LAYER)
    (tmp_path / "served/config.json").write_text('{"num_hidden_layers": 1, "tie_word_embeddings": true}')
    return script_an_engine(scripted, tmp_path / "served")


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "new/model.safetensors", SHAPES)
    return tmp_path / "new"


def sync(engines, folder):
    sync_weights(engines, FromCheckpoint(folder), version="8", timeout=60)


def changes(server):
    steps = ("/pause", "/collective_rpc", "/reset_prefix_cache", "/update_weight_version", "/resume")
    return [route for route in server.order if route in steps]


DAMAGE = {
    "no weights": (lambda file: file.unlink(), "no .safetensors"),
    "cut short": (lambda file: file.write_bytes(file.read_bytes()[:-1]), "cut short"),
    "missing shard": (
        lambda file: file.with_name(INDEX).write_text('{"weight_map": {"a": "gone"}}'),
        "gone is missing",
    ),
    "broken index": (lambda file: file.with_name(INDEX).write_text("[]"), "not a checkpoint's index"),
    "stale shard": (lambda file: write(file.with_name("old.safetensors"), SHAPES), "twice"),
    "no tensors": (lambda file: write(file, {}), "no tensors"),
    "missing tensor": (lambda file: write(file, {"model.embed_tokens.weight": [4, 2]}), "lacks model.layers.0.q"),
    "unknown tensor": (lambda file: write(file, SHAPES | {"value_head.weight": [1]}), "has value_head.weight"),
    "wrong shape": (lambda file: write(file, SHAPES | {"model.layers.0.q.weight": [2, 3]}), r"\(2, 3\), not \(2, 2\)"),
}


@pytest.mark.parametrize("damage, message", DAMAGE.values(), ids=DAMAGE)
def test_a_bad_checkpoint_never_reaches_the_engine(scripted, engine, folder, damage, message):
    damage(folder / "model.safetensors")
    with pytest.raises(BadWeights, match=message):
        sync(engine, folder)
    assert changes(scripted) == []


def test_the_sequence_with_a_busy_cache_a_tied_head_and_no_draft_layer(scripted, engine, folder):
    write(folder / "head.safetensors", {"lm_head.weight": [4, 2]})
    scripted.on("/reset_prefix_cache", {"success": False}, {"success": True})
    sync(engine, folder)
    resets = ["/reset_prefix_cache"] * 2
    assert changes(scripted) == ["/pause", "/collective_rpc", *resets, "/update_weight_version", "/resume"]


@pytest.mark.parametrize("step", ["/pause", "/collective_rpc", "/reset_prefix_cache"])
def test_a_failed_step_publishes_nothing_and_stays_paused(scripted, engine, folder, step):
    scripted.on(step, (500, {"error": "out of memory"}))
    with pytest.raises(WeightSyncError, match="out of memory"):
        sync(engine, folder)
    assert changes(scripted)[-1] == step


def test_a_version_that_one_engine_cannot_publish_is_taken_back_from_the_other(scripted, engine, folder, tmp_path):
    with ScriptedServer() as second:
        other = script_an_engine(second, tmp_path / "served")
        second.on("/update_weight_version", (500, {}))
        with pytest.raises(WeightSyncError):
            sync([engine, other], folder)
        second.shutdown()
    assert scripted.received["/update_weight_version"][-1] == {"new_version": "7"}
    assert "/resume" not in scripted.order


@pytest.mark.parametrize("version, timeout", [(3, 60), ("", 60), ("3", 0)])
def test_a_sync_needs_a_version_and_a_timeout(engine, folder, version, timeout):
    with pytest.raises(InvalidRequest):
        sync_weights(engine, FromCheckpoint(folder), version=version, timeout=timeout)
