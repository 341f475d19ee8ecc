"""The engine's end of a weight transfer.

A vLLM server has one transfer back end, fixed at start. This one lets each message name its transport, so that one
server takes all of them: vLLM's own `nccl` and `ipc` engines on GPUs, a torch `group`, or a `file` in shared memory.
"""

from dataclasses import dataclass, field
from typing import Any

import torch
from safetensors.torch import load_file
from vllm.distributed.weight_transfer.base import (
    WeightTransferEngine,
    WeightTransferInitInfo,
    WeightTransferUpdateInfo,
)
from vllm.distributed.weight_transfer.factory import WeightTransferEngineFactory
from vllm.model_executor.model_loader.reload import finalize_layerwise_reload, initialize_layerwise_reload

from rollout_runtime.weights.cuda_ipc import decode_handle
from rollout_runtime.weights.torch_group import Rendezvous, TorchGroup


@dataclass
class Connection(WeightTransferInitInfo):
    """Joins the group `name` over `transport`; without a transport, leaves it."""

    name: str
    transport: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Bucket(WeightTransferUpdateInfo):
    transport: str
    details: dict[str, Any]
    group: str = ""


class Receiver(WeightTransferEngine[Connection, Bucket]):
    init_info_cls = Connection
    update_info_cls = Bucket

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._torch_groups: dict[str, TorchGroup] = {}
        self._nccl_groups: dict[str, WeightTransferEngine[Any, Any]] = {}

    def init_transfer_engine(self, init_info: Connection) -> None:
        self._torch_groups.pop(init_info.name, None)
        self._nccl_groups.pop(init_info.name, None)
        if init_info.transport == "nccl":
            engine = self._vllm_engine("nccl")
            engine.init_transfer_engine(engine.parse_init_info(init_info.details))
            self._nccl_groups[init_info.name] = engine
        elif init_info.transport == "group":
            details = dict(init_info.details)
            rank = details.pop("rank_offset") + self._worker_rank
            self._torch_groups[init_info.name] = TorchGroup.join(Rendezvous(init_info.name, **details), rank)
        elif init_info.transport is not None:
            raise ValueError(f"Unknown transport {init_info.transport!r}")

    def start_weight_update(self) -> None:
        initialize_layerwise_reload(self.model)

    def finish_weight_update(self) -> None:
        finalize_layerwise_reload(self.model, self.model_config)

    def update_weights(self, update_info: dict[str, Any]) -> None:
        try:
            super().update_weights(update_info)
        except Exception:
            # vLLM ends the update here, but would leave the layers that were still waiting without any storage.
            self.finish_weight_update()
            raise

    def receive_weights(self, update_info: Bucket) -> None:
        details = update_info.details
        match update_info.transport:
            case "file":
                self._load(load_file(details["path"]))
            case "group":
                self._load(self._receive(self._torch_groups[update_info.group], **details))
            case "nccl":
                self._nccl_groups[update_info.group].update_weights(details)
            case "ipc":
                handles = [{gpu: decode_handle(each[gpu]) for gpu in each} for each in details["ipc_handles"]]
                self._vllm_engine("ipc").update_weights({**details, "ipc_handles": handles})
            case unknown:
                raise ValueError(f"Unknown transport {unknown!r}")

    def shutdown(self) -> None:
        self._torch_groups.clear()
        self._nccl_groups.clear()

    @property
    def _worker_rank(self) -> int:
        parallel = self.parallel_config
        return int(parallel.data_parallel_index * parallel.world_size + parallel.rank)

    def _vllm_engine(self, backend: str) -> WeightTransferEngine[Any, Any]:
        config = type(self.config)(backend=backend)
        return WeightTransferEngineFactory.create_engine(config, self.vllm_config, self.device, self.model)

    def _receive(
        self, group: TorchGroup, names: list[str], dtype_names: list[str], shapes: list[list[int]]
    ) -> dict[str, torch.Tensor]:
        """Takes the whole bucket before loading any of it, so that a failed load does not strand the sender."""
        tensors = {
            name: torch.empty(shape, dtype=getattr(torch, dtype), device=self.device)
            for name, dtype, shape in zip(names, dtype_names, shapes, strict=True)
        }
        group.broadcast(tensors.values())
        return tensors

    def _load(self, tensors: dict[str, torch.Tensor]) -> None:
        model: Any = self.model
        model.load_weights(tensors.items())
