import json
import math
import socket

import pytest
from rollout_runtime import Engine, FromCheckpoint, sync_weights
from rollout_runtime.errors import BadWeights, EngineUnavailable, InvalidRequest, WeightSyncError
from rollout_runtime.weights.checkpoint import INDEX, layout_of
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
    for route in ("/pause", "/collective_rpc", "/update_weight_version", "/wake_up"):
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
    steps = ("/pause", "/collective_rpc", "/reset_prefix_cache", "/update_weight_version", "/wake_up")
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
    assert changes(scripted) == ["/pause", "/collective_rpc", *resets, "/update_weight_version", "/wake_up"]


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
    assert "/wake_up" not in scripted.order


@pytest.mark.parametrize("version, timeout", [(3, 60), ("", 60), ("3", 0)])
def test_a_sync_needs_a_version_and_a_timeout(engine, folder, version, timeout):
    with pytest.raises(InvalidRequest):
        sync_weights(engine, FromCheckpoint(folder), version=version, timeout=timeout)


def test_an_engine_that_never_answers_is_given_up_at_the_timeout(folder):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(EngineUnavailable, match=r"read timeout=[0-2]\."),
    ):
        engine = Engine(f"http://127.0.0.1:{silent.getsockname()[1]}")
        sync_weights(engine, FromCheckpoint(folder), version="8", timeout=0.09)


def served(tmp_path, shapes):
    write(tmp_path / "other/model.safetensors", shapes)
    (tmp_path / "other/config.json").write_text("{}")
    return layout_of(str(tmp_path / "other"), "the test")


def test_experts_may_come_fused(tmp_path):
    parts = {"gate_proj": [3, 4], "up_proj": [3, 4], "down_proj": [4, 3]}
    layout = served(tmp_path, {f"m.experts.{n}.{part}.weight": parts[part] for n in range(2) for part in parts})
    fused = {"m.experts.gate_up_proj": (2, 6, 4), "m.experts.down_proj": (2, 4, 3)}

    layout.check(fused, "It")
    assert layout.lacking_beside(fused) == set()
    assert layout.lacking_beside({"m.experts.gate_up_proj": (2, 6, 4)}) == {
        f"m.experts.{n}.down_proj.weight" for n in range(2)
    }
    with pytest.raises(BadWeights, match=r"lacks m\.experts\.1\.down_proj"):
        layout.check(fused | {"m.experts.down_proj": (1, 4, 3)}, "It")


def test_a_vision_tower_may_be_left_out_whole_while_the_engine_has_it(tmp_path):
    layout = served(tmp_path, {"model.norm.weight": [2], "model.visual.a.weight": [2], "model.visual.b.weight": [2]})
    text_only = {"model.norm.weight": (2,)}

    layout.check(text_only, "It")
    with pytest.raises(BadWeights, match=r"lacks model\.visual\.b"):
        layout.check(text_only | {"model.visual.a.weight": (2,)}, "It")
    with pytest.raises(BadWeights, match=r"lacks model\.visual"):
        layout.check(text_only, "It", keeps_old_weights=False)


def test_a_norm_beside_a_joined_layer_does_not_ask_for_that_layer(tmp_path):
    layout = served(tmp_path, {f"m.attn.{name}.weight": [2] for name in ("q_proj", "k_proj", "q_norm")})
    assert layout.lacking_beside({"m.attn.q_norm.weight": (2,)}) == set()
    assert layout.lacking_beside({"m.attn.q_proj.weight": (2,)}) == {"m.attn.k_proj.weight"}
