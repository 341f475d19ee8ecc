"""CUDA IPC handles as JSON. vLLM's own client pickles them, and a server that unpickles runs whatever it is sent."""

import base64
from collections.abc import Mapping
from typing import Any

import torch
from torch.multiprocessing.reductions import rebuild_cuda_tensor, reduce_tensor

_DEVICE, _COUNTER = 6, 11
"""Among the arguments of `rebuild_cuda_tensor`."""
_CLASSES = {each.__name__: each for each in (torch.Tensor, torch.TypedStorage, torch.UntypedStorage)}


def export_tensor(tensor: torch.Tensor, *, until_read: bool = False) -> dict[str, list[Any]]:
    """The tensor's handle under its GPU's id. Keep the tensor alive until every reader has answered.

    torch frees a shared tensor when exactly one reader has let go of it, so with two readers or none it would leak.
    Its count is therefore settled here, and the readers get the name of a counter that does not exist.
    `until_read` is for exactly one reader, and leaves it to torch to keep the memory until then.
    """
    reduce: Any = reduce_tensor
    arguments = list(reduce(tensor)[1])
    if not until_read:
        storage: Any = torch.UntypedStorage
        storage._release_ipc_counter_cuda(*arguments[_COUNTER : _COUNTER + 2])
        arguments[_COUNTER] += b"-settled"
    return {_gpu_id(tensor.device): encode_handle(tuple(arguments))}


def import_tensor(handles: Mapping[str, list[Any]], device: torch.device) -> torch.Tensor:
    if _gpu_id(device) not in handles:
        raise ValueError("The tensors are on another GPU than this worker. Send them by broadcast instead.")
    arguments = list(decode_handle(handles[_gpu_id(device)]))
    arguments[_DEVICE] = device.index  # each process numbers the GPUs in its own way
    rebuild: Any = rebuild_cuda_tensor
    tensor: torch.Tensor = rebuild(*arguments)
    return tensor


def _gpu_id(device: torch.device) -> str:
    return str(torch.cuda.get_device_properties(device).uuid)


def encode_handle(arguments: tuple[Any, ...]) -> list[Any]:
    return [_encode(argument) for argument in arguments]


def decode_handle(encoded: list[Any]) -> tuple[Any, ...]:
    return tuple(_decode(argument) for argument in encoded)


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _encode(value: object) -> object:
    if isinstance(value, bytes):
        return {"bytes": base64.b64encode(value).decode()}
    if isinstance(value, torch.dtype):
        return {"dtype": dtype_name(value)}
    if isinstance(value, type):
        return {"class": value.__name__}
    return list(value) if isinstance(value, tuple) else value


def _decode(value: object) -> object:
    match value:
        case {"bytes": str(text)}:
            return base64.b64decode(text)
        case {"dtype": str(name)} if isinstance(getattr(torch, name, None), torch.dtype):
            return getattr(torch, name)
        case {"class": str(name)} if name in _CLASSES:
            return _CLASSES[name]
        case list():
            return tuple(value)
        case None | int():
            return value
    raise ValueError(f"{value!r} is no part of a CUDA IPC handle")
