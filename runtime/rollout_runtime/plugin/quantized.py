"""Lets vLLM repack each layer of int4 experts as soon as it has come."""

import torch
from vllm.model_executor.model_loader.reload.meta import SKIP_LOAD_TENSORS

_ORDERS = ("w13_weight_g_idx", "w2_weight_g_idx")
_NEVER_READ = ("w13_g_idx_sort_indices", "w2_g_idx_sort_indices", "w13_weight_shape", "w2_weight_shape")


def wait_only_for_weights(model: torch.nn.Module) -> None:
    """vLLM holds back what a layer was sent until it has counted as many elements as the layer has.

    It counts index tensors too, which no checkpoint has unless it reorders activations. So every worker would keep a
    whole copy of all the model's experts until the end of the update. A newer vLLM has no such tensors.
    """
    methods = [layer.quant_method for layer in model.modules() if hasattr(layer, _ORDERS[0])]
    if methods and all(getattr(method, "actorder", "group") not in ("group", "dynamic") for method in methods):
        SKIP_LOAD_TENSORS.update(_ORDERS, _NEVER_READ)
