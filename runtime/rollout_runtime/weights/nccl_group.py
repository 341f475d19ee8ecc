"""An NCCL group between a trainer (rank 0) and engine workers, in which no rank waits for a dead one.

torch's own NCCL group ends the whole process when a peer is lost, so this uses vLLM's bare communicator.
"""

import contextlib
import socket
import time

import torch
import torch.distributed as dist
from vllm.distributed.device_communicators.pynccl import PyNcclCommunicator
from vllm.distributed.device_communicators.pynccl_wrapper import NCCLLibrary
from vllm.distributed.utils import StatelessProcessGroup

from rollout_runtime.deadline import Deadline
from rollout_runtime.weights.torch_group import Rendezvous

_CLOSED = "closed"
_POLL_SECONDS = 0.0005
_POLLS_PER_QUESTION = 200


def require_nccl() -> None:
    """vLLM's communicator swallows the reason why it could not load the library."""
    try:
        NCCLLibrary()
    except (OSError, AttributeError, ValueError) as error:
        raise RuntimeError(
            f"vLLM cannot load NCCL: {error}. Install the NCCL that vLLM's own torch asks for, "
            "point VLLM_NCCL_SO_PATH at it, or sync from a checkpoint."
        ) from error


class NcclGroup:
    def __init__(self, at: Rendezvous, rank: int, device: torch.device, listener: socket.socket | None = None) -> None:
        """Blocks until all have joined."""
        self._stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
        members = StatelessProcessGroup.create(
            at.host, at.port, rank, at.world_size, store_timeout=int(at.timeout) + 1, listen_socket=listener
        )
        self._store = members.store
        self._communicator = PyNcclCommunicator(members, device)
        if self._communicator.disabled:  # it would skip each broadcast, and leave the receivers with empty memory
            require_nccl()
            raise RuntimeError("vLLM cannot use NCCL here. Unset VLLM_DISABLE_PYNCCL, or sync from a checkpoint.")

    def broadcast(self, tensor: torch.Tensor, deadline: Deadline) -> None:
        """Sends a tensor that is ready from rank 0, and fills it on every other rank."""
        with torch.cuda.device(tensor.device):
            self._communicator.broadcast(tensor, src=0, stream=self._stream)
            polls = 0
            while not self._stream.query():
                polls += 1
                if polls % _POLLS_PER_QUESTION == 0 and (deadline.passed or self._is_closed()):
                    self.close()
                    break
                time.sleep(_POLL_SECONDS)
        if self._communicator.disabled:
            raise TimeoutError("The broadcast was given up, because a member of its group left or took too long.")

    def close(self) -> None:
        """Also ends a broadcast that is under way, on every rank. Safe to call twice, and from another thread."""
        if self._communicator.rank == 0:
            with contextlib.suppress(dist.DistError):
                self._store.set(_CLOSED, "")
        self._communicator.destroy()

    def _is_closed(self) -> bool:
        try:
            return bool(self._store.check([_CLOSED]))
        except dist.DistError:  # rank 0 is gone
            return True
