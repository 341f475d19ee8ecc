"""The calls with which slime sends each of two workers only its own experts."""

import re

import torch
from models import checkpoint_tensors
from rollout_runtime.compat.tensors import MultiprocessingSerializer
from upstream_calls import post, serialized

EXPERTS_OF_A_WORKER = 4


def send(engine, *buckets):
    empty = MultiprocessingSerializer.serialize({"flattened_tensor": torch.empty(0), "metadata": []}, output_str=True)
    each = [serialized(bucket)[0] if bucket else empty for bucket in buckets]
    body = {"serialized_named_tensors": each, "load_format": "flattened_bucket", "weight_version": "1"}
    post(engine, "/update_weights_from_tensor", **body)


def split(folder, device="cpu"):
    """The tensors that every worker needs, and the experts of each."""
    common, own = {}, [{}, {}]
    for name, tensor in checkpoint_tensors(folder, device).items():
        expert = re.search(r"experts\.(\d+)", name)
        (own[int(expert[1]) // EXPERTS_OF_A_WORKER] if expert else common)[name] = tensor
    return common, own


def _of_layer(tensors, layer):
    return {name: tensor for name, tensor in tensors.items() if f"layers.{layer}." in name}


def update_by_layer(engine, folder, device="cpu"):
    """In the last two rounds, one of the workers gets nothing."""
    common, (first, second) = split(folder, device)
    post(engine, "/pause_generation")
    send(engine, common, common)
    send(engine, _of_layer(first, 0), _of_layer(second, 0))
    send(engine, _of_layer(first, 1), {})
    send(engine, {}, _of_layer(second, 1))
    post(engine, "/continue_generation")
