"""A vLLM worker that shares the first GPU with its peers, and answers questions about itself."""

import hashlib
import os

import torch
from vllm.platforms import current_platform
from vllm.v1.worker import gpu_worker

_MOST_WORKERS = 2


class Worker(gpu_worker.Worker):
    def init_device(self):
        # NCCL refuses two ranks on one GPU of one host. Each poses as a host, and they talk over loopback.
        os.environ["NCCL_HOSTID"] = f"worker-{os.getpid()}"
        platform = type(current_platform)
        platform.logical_device_id_to_visible_device_id = platform.device_id_to_physical_device_id = staticmethod(
            lambda _: 0
        )
        count, torch.accelerator.device_count = torch.accelerator.device_count, lambda: _MOST_WORKERS
        try:
            super().init_device()
        finally:
            torch.accelerator.device_count = count

    def digests(self):
        """Of the bytes of the model's parameters, and of its draft's."""
        return [model and _digest(model) for model in (self.get_model(), self.get_draft_model())]

    def process_id(self):
        return os.getpid()


def _digest(model):
    digest = hashlib.sha256()
    for parameter in model.parameters():
        digest.update(parameter.detach().contiguous().view(-1).view(torch.uint8).cpu().numpy())
    return digest.hexdigest()
