"""A torch process group between a trainer (rank 0) and engine workers, apart from either side's default group."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

import torch
import torch.distributed as dist

from rollout_runtime.network import is_loopback


@dataclass(frozen=True)
class Rendezvous:
    name: str
    host: str
    port: int
    world_size: int
    backend: str
    timeout: float


class TorchGroup:
    def __init__(self, backend: Any, store: dist.Store) -> None:
        self._backend = backend
        self._store = store

    @classmethod
    def join(cls, at: Rendezvous, rank: int, listening_fd: int | None = None) -> Self:
        """Blocks until all have joined. Rank 0 hands over a socket, or torch would listen on every interface."""
        timeout = timedelta(seconds=at.timeout)
        store = dist.TCPStore(at.host, at.port, at.world_size, rank == 0, timeout, master_listen_fd=listening_fd)
        # The keys that torch itself uses for a named group, so that a trainer may bring its own group.
        device = "cuda" if at.backend == "nccl" else "cpu"
        keys = dist.PrefixStore(f"{at.name}/{at.name}//{device}/", store)
        backends: Any = dist
        if at.backend == "nccl":
            return cls(backends.ProcessGroupNCCL(keys, rank, at.world_size, timeout), store)
        gloo = backends.ProcessGroupGloo
        if not is_loopback(at.host):
            return cls(gloo(keys, rank, at.world_size, timeout), store)
        options = gloo._Options()
        options._timeout = timeout
        options._devices = [gloo.create_device(hostname=at.host)]
        return cls(gloo(keys, rank, at.world_size, options), store)

    def broadcast(self, tensors: Iterable[torch.Tensor]) -> None:
        """Sends the tensors from rank 0, and fills them on every other rank."""
        for work in [self._backend.broadcast(tensor, 0) for tensor in tensors]:
            work.wait()

    def close(self) -> None:
        self._backend.abort()
