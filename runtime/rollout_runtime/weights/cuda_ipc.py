"""CUDA IPC handles as JSON. vLLM's own client pickles them, and a server that unpickles runs whatever it is sent."""

import base64
from typing import Any

import torch
from torch.multiprocessing.reductions import reduce_tensor

_CLASSES = {each.__name__: each for each in (torch.Tensor, torch.TypedStorage, torch.UntypedStorage)}


def export_tensor(tensor: torch.Tensor) -> dict[str, list[Any]]:
    """The tensor's handle under its GPU's id, as vLLM's IPC engine looks it up. Keep the tensor alive meanwhile."""
    reduce: Any = reduce_tensor
    _, arguments = reduce(tensor)
    return {str(torch.cuda.get_device_properties(tensor.device).uuid): encode_handle(arguments)}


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
