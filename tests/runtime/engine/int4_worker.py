"""The CPU worker, with an int4 matrix product in PyTorch. It reads the layout into which vLLM repacks the weights."""

import torch
from rollout_runtime import releases
from rollout_runtime.cpu.worker import TorchCpuWorker


def multiply(input, q_weight, scales, bias, **_):
    inputs = input.shape[-1]
    nibbles = q_weight[..., None] >> 4 * torch.arange(8) & 15
    levels = nibbles.view(-1, inputs, 16).transpose(0, 1).flatten(1) - 8  # in blocks of 16 outputs
    return torch.nn.functional.linear(input, (levels * scales.repeat_interleave(inputs // len(scales), 0)).T, bias)


releases.cpu_operators().cpu_gemm_wna16 = multiply


class CpuWorker(TorchCpuWorker):
    pass
