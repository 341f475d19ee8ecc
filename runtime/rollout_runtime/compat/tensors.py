"""What upstream's trainer uses to hand tensors to an engine on its own host. Nothing is pickled."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import torch

from rollout_runtime.errors import InvalidRequest
from rollout_runtime.weights.buckets import SharedBucket, describe


class FlattenedTensorBucket:
    """As in SGLang, its tensors last until one engine has read them, even if the sender drops the bucket before."""

    supports_multi_dtypes = True

    def __init__(self, named_tensors: Iterable[tuple[str, torch.Tensor]]) -> None:
        self._shared = SharedBucket(named_tensors, until_read=True)

    def get_flattened_tensor(self) -> SharedBucket:
        return self._shared

    def get_metadata(self) -> None:
        """Names and shapes travel with the bucket."""


class MultiprocessingSerializer:
    @staticmethod
    def serialize(data: Mapping[str, Any], output_str: bool = False) -> str | bytes:
        shared = data.get("flattened_tensor") if isinstance(data, Mapping) else None
        if isinstance(shared, SharedBucket):
            text = json.dumps({"transport": shared.transport, "details": shared.details})
        elif isinstance(shared, torch.Tensor) and not shared.numel():  # for a worker that has no expert in this round
            text = json.dumps({"transport": "empty", "details": describe({})})
        else:
            raise InvalidRequest("Only a FlattenedTensorBucket's tensor can be serialized. Put the tensors in one.")
        return text if output_str else text.encode()


def monkey_patch_torch_reductions() -> None:
    """SGLang patches torch so that IPC handles name a GPU by its UUID. The runtime's handles already do."""
