"""Small models in compressed-tensors' int4 format, with the tensors that slime's quantiser sends."""

import json
import shutil

import torch
from models import checkpoint_tensors, make_model
from safetensors.torch import save_file

GROUP = 32
_CONFIG = {
    "quant_method": "compressed-tensors",
    "format": "pack-quantized",
    "quantization_status": "compressed",
    "ignore": ["lm_head", "re:.*mlp.gate$"],
    "config_groups": {
        "group_0": {
            "targets": ["Linear"],
            "weights": {"num_bits": 4, "type": "int", "symmetric": True, "strategy": "group", "group_size": GROUP},
        }
    },
}


def make_int4_model(root, kind, seed, dtype=torch.bfloat16):
    """Two checkpoints of the same numbers: a quantised one, and a plain one for transformers."""
    plain = make_model(root / "plain", kind, seed, dtype)
    packed, rounded = {}, checkpoint_tensors(plain, "cpu")
    for name, weight in rounded.items():
        if not name.endswith("_proj.weight"):
            packed[name] = weight
            continue
        groups = weight.float().unflatten(1, (-1, GROUP))
        scale = (groups.abs().amax(-1, keepdim=True) / 7).to(dtype)
        levels = (groups / scale).round().clamp(-8, 7)
        rounded[name] = (levels * scale).flatten(1).to(dtype)
        nibbles = (levels + 8).to(torch.int32).view(len(weight), -1, 8) << 4 * torch.arange(8, dtype=torch.int32)
        packed[f"{name}_packed"] = nibbles.sum(-1, dtype=torch.int32)
        packed[f"{name}_scale"] = scale[..., 0].contiguous()
        packed[f"{name}_shape"] = torch.tensor(weight.shape, dtype=torch.int32)
    quantised = shutil.copytree(plain, root / "int4")
    save_file(packed, quantised / "model.safetensors")
    save_file({name: tensor.clone() for name, tensor in rounded.items()}, root / "rounded")
    (root / "rounded").replace(plain / "model.safetensors")
    config = json.loads((plain / "config.json").read_text())
    (quantised / "config.json").write_text(json.dumps(config | {"quantization_config": _CONFIG}))
    return quantised, plain
