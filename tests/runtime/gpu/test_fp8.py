"""slime's update of weights in blocks of FP8."""

import json
import shutil

import pytest
import torch
from engines import PROMPT, config, launched, reference
from models import checkpoint_tensors, make_model
from rollout_runtime import Client
from safetensors.torch import save_file
from upstream_calls import post, serialized

KINDS = ["qwen3", "qwen3_moe"]
BLOCK = 128
FP8 = torch.float8_e4m3fn


def make_fp8_model(root, kind, seed):
    """Two checkpoints of one model: a quantised one, and the plain one that it was made from."""
    plain = make_model(root / "plain", kind, seed)
    tensors = checkpoint_tensors(plain, "cpu")
    for name in [name for name in tensors if name.endswith("_proj.weight")]:
        blocks = tensors[name].float().unflatten(1, (-1, BLOCK)).unflatten(0, (-1, BLOCK))
        scales = blocks.abs().amax((1, 3), keepdim=True) / torch.finfo(FP8).max
        tensors[name] = (blocks / scales).to(FP8).view(tensors[name].shape)
        tensors[f"{name}_scale_inv"] = scales[:, 0, :, 0].contiguous()
    quantised = shutil.copytree(plain, root / "fp8")
    save_file(tensors, quantised / "model.safetensors")
    settings = json.loads((plain / "config.json").read_text())
    settings["quantization_config"] = {
        "quant_method": "fp8",
        "activation_scheme": "dynamic",
        "weight_block_size": [BLOCK, BLOCK],
        "ignored_layers": [name.removesuffix(".weight") for name in tensors if name.endswith("mlp.gate.weight")],
    }
    (quantised / "config.json").write_text(json.dumps(settings))
    return quantised, plain


@pytest.mark.parametrize("kind", KINDS)
async def test_an_updated_engine_equals_one_that_started_from_the_new_checkpoint(kind, tmp_path, record_property):
    (old, _), (new, plain) = [make_fp8_model(tmp_path / str(seed), kind, seed) for seed in range(2)]
    with launched(config(old), config(new)) as (updated, fresh):
        before, expected = [await Client(engine.url).score(PROMPT) for engine in (updated, fresh)]
        post(updated, "/pause_generation")
        for name, tensor in checkpoint_tensors(new, "cuda").items():
            post(updated, "/update_weights_from_tensor", serialized_named_tensors=serialized({name: tensor}))
        post(updated, "/continue_generation")
        after = await Client(updated.url).score(PROMPT)

    tokens = torch.tensor(PROMPT).cuda()
    with torch.no_grad():
        unquantised = reference(plain)(tokens[None, :-1]).logits[0].log_softmax(-1).gather(1, tokens[1:, None])
    distances = (unquantised[:, 0].cpu() - torch.tensor(after)).abs()
    record_property(
        "mean and largest difference from the plain model", f"{distances.mean():.3f}, {distances.max():.3f}"
    )
    assert before != pytest.approx(expected, abs=0.1)
    assert after == pytest.approx(expected, abs=1e-3)
    assert distances.mean() < 0.05
