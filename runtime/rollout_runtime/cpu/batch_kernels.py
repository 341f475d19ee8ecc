"""The C++ kernels with which vLLM's standalone CPU runner builds a batch and samples, in plain PyTorch.

A request has a place in the batch and a row in the runner's state. `rows` gives the row for each place, and `starts`
the place's first token in the batch. That runner drafts no tokens.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor


def _requests(rows: Tensor, starts: Tensor) -> Iterator[tuple[int, slice]]:
    """Each request's row, and its tokens in the batch."""
    bounds = starts.tolist()
    return ((row, slice(bounds[place], bounds[place + 1])) for place, row in enumerate(rows.tolist()) if row >= 0)


def _positions(computed: Tensor, tokens: slice) -> Tensor:
    return computed + torch.arange(tokens.stop - tokens.start)


def gather_blocks(table: Tensor, out: Tensor, rows: Tensor, block_counts: Tensor, _padded: int) -> None:
    for place, row in enumerate(rows.tolist()):
        out[place, : block_counts[row]] = table[row, : block_counts[row]]


def map_slots(
    table: Tensor, out: Tensor, rows: Tensor, starts: Tensor, positions: Tensor, size: int, enabled: bool, padding: int
) -> None:
    out.fill_(padding)
    for row, tokens in _requests(rows, starts) if enabled else ():
        out[tokens] = table[row, positions[tokens] // size] * size + positions[tokens] % size


def copy_prompts(
    out: Tensor, following: Tensor, rows: Tensor, starts: Tensor, known: Tensor, prompt_sizes: Tensor, computed: Tensor
) -> None:
    for row, tokens in _requests(rows, starts):
        if computed[row] < prompt_sizes[row]:
            positions = _positions(computed[row], tokens)
            out[tokens] = known[row, positions]
            after = positions[-1] + 1
            following[0, row] = known[row, after] if after < prompt_sizes[row] else 0


def count_positions(rows: Tensor, starts: Tensor, computed: Tensor, out: Tensor, lengths: Tensor) -> None:
    lengths.zero_()
    lengths[: len(rows)] = computed[rows] + starts[: len(rows) + 1].diff()
    for row, tokens in _requests(rows, starts):
        out[tokens] = _positions(computed[row], tokens)


def count_image_positions(
    out: Tensor, of_prompts: Tensor, shifts: Tensor, rows: Tensor, starts: Tensor, sizes: Tensor, computed: Tensor
) -> None:
    """Multimodal RoPE has several positions for each token. After the prompt they all count on from its end."""
    axes = len(out)
    for row, tokens in _requests(rows, starts):
        plain = _positions(computed[row], tokens)
        in_prompt = computed[row] < sizes[row]
        out[:, tokens] = of_prompts[row * axes : (row + 1) * axes, plain] if in_prompt else plain + shifts[row]


def copy_last_tokens(
    out: Tensor, rows: Tensor, last: Tensor, starts: Tensor, lengths: Tensor, prompt_sizes: Tensor, *_drafts: object
) -> Tensor:
    """Returns the tokens of the batch that need logits."""
    ends = starts[1 : len(rows) + 1].long() - 1
    decoding = lengths[: len(rows)] > prompt_sizes[rows]
    out[ends[decoding]] = last[rows[decoding], 0].to(out.dtype)
    return ends


def next_prompt_tokens(count: int, starts: Tensor, rows: Tensor, computed: Tensor, known: Tensor) -> Tensor:
    out = torch.zeros(count, dtype=torch.int64)
    for row, tokens in _requests(rows, starts):
        out[tokens] = known[row, (_positions(computed[row], tokens) + 1).clamp(max=known.shape[1] - 1)]
    return out


def record_step(
    rows: Tensor,
    computed: Tensor,
    last: Tensor,
    token_counts: Tensor | None,
    sampled: Tensor,
    sampled_counts: Tensor,
    _rejected: Tensor,
    starts: Tensor | None,
    known: Tensor,
    known_counts: Tensor,
) -> None:
    for place, row in enumerate(rows.tolist()):
        if row < 0:
            continue
        for token in sampled[place, : sampled_counts[place]].tolist():
            last[row] = known[row, known_counts[row]] = token
            known_counts[row] += 1
            if token_counts is not None:
                token_counts[row, token] += 1
        if starts is not None:
            computed[row] += starts[place + 1] - starts[place]


def bias_logits(
    logits: Tensor,
    rows: Tensor,
    positions: Tensor,
    allowed_counts: Tensor,
    allowed: Tensor,
    biased_counts: Tensor,
    biased: Tensor,
    biases: Tensor,
    least_lengths: Tensor,
    stop_counts: Tensor,
    has_grammar: Tensor,
    stops: Tensor,
    _any_grammar: bool,
) -> None:
    """`allowed_token_ids`, `logit_bias` and `min_tokens`. The last gives way if a grammar allows nothing but a stop."""
    for own, row, position in zip(logits, rows.tolist(), positions.tolist(), strict=True):
        if allowed_counts[row]:
            own += torch.full_like(own, -torch.inf).index_fill(0, allowed[row, : allowed_counts[row]].long(), 0)
        own[biased[row, : biased_counts[row]]] += biases[row, : biased_counts[row]]
        if position + 1 < least_lengths[row]:
            going_on = own.index_fill(0, stops[row, : stop_counts[row]].long(), -torch.inf)
            if not has_grammar[row] or going_on.isfinite().any():
                own.copy_(going_on)


def sample(
    logits: Tensor, rows: Tensor, temperatures: Tensor, seeds: Tensor, positions: Tensor, scale: bool, *_: object
) -> Tensor:
    """The largest logit after Gumbel noise. The noise depends on the request's seed and the position alone."""
    tokens = []
    for own, row, position in zip(logits.double(), rows.tolist(), positions.tolist(), strict=True):
        if temperature := float(temperatures[row]):
            noise = np.random.default_rng([int(seeds[row]) % 2**64, position]).gumbel(size=len(own))
            own = own / (temperature if scale else 1) + torch.from_numpy(noise)
        tokens.append(int(own.argmax()))
    return torch.tensor(tokens, dtype=torch.int64)
