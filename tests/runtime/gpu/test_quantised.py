"""slime's update of compressed-tensors weights, on vLLM's int4 kernels."""

import pytest
from engines import PROMPT, ask_workers, config, launched
from int4 import make_int4_model
from models import checkpoint_tensors
from rollout_runtime import Client
from upstream_calls import update_quantised

KINDS = ["qwen3", "qwen3_moe"]


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """For each kind of model, two checkpoints and an engine that started from each."""
    folders = [make_int4_model(tmp_path_factory.mktemp(kind), kind, seed)[0] for kind in KINDS for seed in range(2)]
    with launched(*(config(folder, worker_extension_cls="waiting.Waiting") for folder in folders)) as engines:
        yield {kind: (*engines[2 * at : 2 * at + 2], folders[2 * at + 1]) for at, kind in enumerate(KINDS)}


@pytest.mark.parametrize("kind", KINDS)
async def test_an_updated_engine_equals_one_that_started_from_the_new_checkpoint(pairs, kind, record_property):
    """Each bucket is dropped before the engine reads it, as RL2 drops them."""
    updated, fresh, new = pairs[kind]
    before, expected = [await Client(engine.url).score(PROMPT) for engine in (updated, fresh)]
    assert before != pytest.approx(expected, abs=0.1)
    waiting = []
    tensors = checkpoint_tensors(new, "cuda")
    update_quantised(updated, tensors, "1", lambda: waiting.extend(*ask_workers(updated, "waiting_layers")))
    after = await Client(updated.url).score(PROMPT)
    record_property("largest difference", max(abs(one - other) for one, other in zip(after, expected, strict=True)))
    assert after == pytest.approx(expected, abs=1e-3)
    assert (updated.weight_version(), [name for name in waiting if "layers." in name]) == ("1", [])
