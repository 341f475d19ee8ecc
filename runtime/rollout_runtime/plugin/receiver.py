"""The engine's end of a weight transfer.

A vLLM server has one transfer back end, fixed at start. This one lets each message name its transport, so that one
server takes all of them: `nccl` and `ipc` on GPUs, a torch `group`, a safetensors `file`, or a checkpoint that the
worker's host has `pulled`.
"""

import contextlib
import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from safetensors import safe_open
from vllm.distributed.weight_transfer.base import (
    WeightTransferEngine,
    WeightTransferInitInfo,
    WeightTransferUpdateInfo,
)

from rollout_runtime import releases
from rollout_runtime.deadline import Deadline
from rollout_runtime.plugin import DRAFT_UNKNOWN
from rollout_runtime.plugin.own_experts import require_own_experts
from rollout_runtime.plugin.quantized import wait_only_for_weights
from rollout_runtime.weights.buckets import unpack
from rollout_runtime.weights.checkpoint import folder_of
from rollout_runtime.weights.cuda_ipc import import_tensor
from rollout_runtime.weights.nccl_group import NcclGroup
from rollout_runtime.weights.torch_group import Rendezvous, TorchGroup
from rollout_runtime.weights.transfer import PULL_HOOK_VARIABLE

if TYPE_CHECKING:
    from rollout_runtime.weights.local_checkpoint import LocalCheckpoint

_SEED_STEP = 1_000_003
_start_reload, _finish_reload = releases.reload_steps()


@dataclass
class Connection(WeightTransferInitInfo):
    """Joins the group `name` over `transport`; without a transport, leaves it. `joined` only asks, and `pull` pulls."""

    name: str
    transport: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Bucket(WeightTransferUpdateInfo):
    transport: str
    details: dict[str, Any]
    group: str = ""
    own: list[str] = field(default_factory=list)
    """The tensors that the other workers are not sent."""


class Receiver(WeightTransferEngine[Connection, Bucket]):
    init_info_cls = Connection
    update_info_cls = Bucket

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._torch_groups: dict[str, TorchGroup] = {}
        self._nccl_groups: dict[str, NcclGroup] = {}
        self._draft: tuple[Any, Any] | None = None
        self._base = self.model_config.model  # a reload from a checkpoint changes it
        # vLLM gives all data-parallel ranks one seed, so they would give identical samples. It seeds again after this.
        self.model_config.seed = (
            self.model_config.seed + _SEED_STEP * self.parallel_config.data_parallel_index
        ) % 2**31
        speculation = self.vllm_config.speculative_config
        self._has_own_draft = bool(
            speculation and speculation.method == "mtp" and speculation.model == self.model_config.model
        )

    def init_transfer_engine(self, init_info: Connection) -> None:
        if init_info.transport == "pull":
            self._pull(**init_info.details)
            return
        if init_info.transport == "joined":
            if init_info.name not in self._nccl_groups:
                raise LookupError(f"This worker is not in the group {init_info.name}.")
            return
        self._leave(init_info.name)
        if init_info.transport is None:
            return
        details = dict(init_info.details)
        rank = details.pop("rank_offset") + self._worker_rank
        at = Rendezvous(init_info.name, **details)
        if init_info.transport == "nccl":
            self._nccl_groups[at.name] = NcclGroup(at, rank, self.device)
        elif init_info.transport == "group":
            self._torch_groups[at.name] = TorchGroup.join(at, rank)
        else:
            raise ValueError(f"Unknown transport {init_info.transport!r}")

    def set_weight_update_target(self, model: torch.nn.Module, model_config: Any) -> None:
        """The only way in which vLLM shows a back end its draft model."""
        super().set_weight_update_target(model, model_config)
        self._draft = model, model_config

    def start_weight_update(self) -> None:
        for model, _ in self._targets():
            wait_only_for_weights(model)
            _start_reload(model)

    def finish_weight_update(self) -> None:
        for model, config in self._targets():
            _finish_reload(model, config, self.device)

    def update_weights(self, update_info: dict[str, Any]) -> None:
        try:
            super().update_weights(update_info)
        except Exception:
            # vLLM ends the update here, but would leave the layers that were still waiting without any storage.
            with contextlib.suppress(RuntimeError):  # that the update is incomplete would hide why
                self.finish_weight_update()
            raise

    def receive_weights(self, update_info: Bucket) -> None:
        """Takes the whole bucket before loading any of it, so that a failed load does not strand the sender."""
        details = dict(update_info.details)
        if update_info.own:
            require_own_experts(update_info.own, self.model, self.parallel_config)
        match update_info.transport:
            case "empty":
                pass
            case "file":
                self._load(lambda: _read(details["path"]))
            case "pulled":
                with self._local(details["folder"], details["source"]).files_of(details["version"]) as files:
                    self._load(lambda: (each for file in files for each in _read(str(file))))
            case "group":
                self._load(self._receive(self._torch_groups[update_info.group], **details).items)
            case "nccl":
                packed = torch.empty(details.pop("size"), dtype=torch.uint8, device=self.device)
                torch.cuda.current_stream().synchronize()  # earlier work may still read that memory
                self._nccl_groups[update_info.group].broadcast(packed, Deadline(details.pop("timeout")))
                self._load(lambda: unpack(packed, **details))
            case "ipc":
                packed = import_tensor(details.pop("handles"), self.device)
                self._load(lambda: unpack(packed, **details))
            case unknown:
                raise ValueError(f"Unknown transport {unknown!r}")

    def shutdown(self) -> None:
        for name in [*self._torch_groups, *self._nccl_groups]:
            self._leave(name)

    def _pull(self, folder: str, source: str, version: int) -> None:
        if version and (hook := os.environ.get(PULL_HOOK_VARIABLE)):
            pkgutil.resolve_name(hook)(source, version)
        self._local(folder, source).pull(version)

    def _local(self, folder: str, source: str) -> "LocalCheckpoint":
        from rollout_runtime.weights.local_checkpoint import LocalCheckpoint  # needs packages that vLLM lacks

        return LocalCheckpoint(Path(folder), Path(source), folder_of(self._base))

    def _leave(self, name: str) -> None:
        if group := self._torch_groups.pop(name, None) or self._nccl_groups.pop(name, None):
            group.close()

    def _targets(self) -> list[tuple[Any, Any]]:
        """Draft layers that lie in the model's own checkpoint are trained with it, and so take the same tensors."""
        if not self._has_own_draft:
            return [(self.model, self.model_config)]
        if self._draft is None:
            raise RuntimeError(DRAFT_UNKNOWN)
        return [self._draft] if self.model is self._draft[0] else [(self.model, self.model_config), self._draft]

    @property
    def _worker_rank(self) -> int:
        parallel = self.parallel_config
        return int(parallel.data_parallel_index * parallel.world_size + parallel.rank)

    def _receive(
        self, group: TorchGroup, names: list[str], dtype_names: list[str], shapes: list[list[int]]
    ) -> dict[str, torch.Tensor]:
        tensors = {
            name: torch.empty(shape, dtype=getattr(torch, dtype), device=self.device)
            for name, dtype, shape in zip(names, dtype_names, shapes, strict=True)
        }
        group.broadcast(tensors.values())
        return tensors

    def _load(self, tensors: Callable[[], Iterable[tuple[str, torch.Tensor]]]) -> None:
        with releases.loading_in_parts():
            for model, _ in self._targets():
                model.load_weights(tensors())


def _read(path: str) -> Iterator[tuple[str, torch.Tensor]]:
    with safe_open(path, framework="pt") as file:
        yield from ((name, file.get_tensor(name)) for name in file.offset_keys())
