"""vLLM's CPU attention kernels in plain PyTorch. Caches are laid out [block, kv head, slot in block, head size]."""

import math

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

_NO_WINDOW = (None, -1, (-1, -1))


def map_slots(query_start_loc: Tensor, positions: Tensor, block_table: Tensor, out: Tensor, block_size: int) -> None:
    """Writes the cache slot of each scheduled token into `out`."""
    tokens_per_request = query_start_loc.diff().long()
    request = torch.repeat_interleave(torch.arange(len(tokens_per_request)), tokens_per_request)
    position = positions[: len(request)]
    block = block_table[request, position // block_size].long()
    out[: len(request)] = block * block_size + position % block_size


def write_cache(
    key: Tensor, value: Tensor, key_cache: Tensor, value_cache: Tensor, slots: Tensor, *_: object, **__: object
) -> None:
    """Stores each token's key and value in its slot. Padding has a negative slot."""
    block_size = key_cache.shape[2]
    real = slots >= 0
    block, offset = slots[real] // block_size, slots[real] % block_size
    key_cache[block, :, offset] = key[: len(slots)][real]
    value_cache[block, :, offset] = value[: len(slots)][real]


def paged_attention(
    *,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    output: Tensor,
    query_start_loc: Tensor,
    seq_lens: Tensor,
    block_table: Tensor,
    scale: float,
    causal: bool,
    alibi_slopes: Tensor | None = None,
    softcap: float = 0,
    s_aux: Tensor | None = None,
    sliding_window: int | tuple[int, int] | None = None,
    **_: object,
) -> None:
    """Causal attention of each request's new tokens over its cached ones."""
    if not causal or alibi_slopes is not None or softcap or s_aux is not None or sliding_window not in _NO_WINDOW:
        raise NotImplementedError("The CPU plugin has plain causal attention only. Use a Llama-type model, or a GPU.")
    starts = query_start_loc.tolist()
    for request, length in enumerate(seq_lens.tolist()):
        start, end = starts[request], starts[request + 1]
        query_positions = torch.arange(length - (end - start), length)
        attended = scaled_dot_product_attention(
            query[start:end].transpose(0, 1)[None],
            _read_cache(key_cache, block_table[request], length),
            _read_cache(value_cache, block_table[request], length),
            attn_mask=torch.arange(length) <= query_positions[:, None],
            scale=scale,
            enable_gqa=True,
        )
        output[start:end] = attended[0].transpose(0, 1)


def _read_cache(cache: Tensor, blocks: Tensor, length: int) -> Tensor:
    """One request's first `length` entries, as [1, kv head, token, head size]."""
    used = blocks[: math.ceil(length / cache.shape[2])].long()
    return cache[used].transpose(0, 1).flatten(1, 2)[None, :, :length]
