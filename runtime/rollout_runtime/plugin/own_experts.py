"""Checks the tensors that a trainer sends to some workers only.

vLLM drops another worker's expert without a word, and the worker that lacks it would serve uninitialised memory.
"""

import re
from collections.abc import Iterable
from typing import Any

import torch

_EXPERT = re.compile(r"\.experts\.(\d+)\.")
_FIX = "Send every worker all the tensors, or use expert parallelism with linear placement and without rebalancing."


def require_own_experts(names: Iterable[str], model: torch.nn.Module, parallel_config: Any) -> None:
    """An expert has one owner. So if all are sent, and each only to its owner, no worker lacks any."""
    maps = [getattr(module, "_expert_map", None) for module in model.modules()]
    places = {tuple(each.tolist()) for each in maps if each is not None}
    for name in names:
        if not (expert := _EXPERT.search(name)):
            raise ValueError(f"{name} is no single expert, but only some workers were sent it. {_FIX}")
        number = int(expert[1])
        is_own = places and all(number < len(each) and each[number] >= 0 for each in places)
        if not is_own or parallel_config.enable_eplb:
            raise ValueError(f"{name} was sent to a worker that is not its one owner. {_FIX}")
