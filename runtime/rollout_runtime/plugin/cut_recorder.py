"""Watches one step of any of vLLM's samplers. They all cut with one function, which is wrapped for that step."""

import contextlib
import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

_CUT = "apply_top_k_top_p"
_SAMPLER_MODULES = (
    "vllm.v1.sample.ops.topk_topp_sampler",
    "vllm.v1.sample.rejection_sampler",
    "vllm.v1.watermarking.gpu_sampler",
    "vllm.v1.worker.cpu.sampler",
    "vllm.v1.worker.gpu.sample.sampler",
    "vllm.v1.worker.gpu.sample.states",
)


@dataclass(frozen=True)
class Cut:
    """By row of the step's logits."""

    first_rows: list[int]
    """For each request. It has one row, and one more for each of its draft tokens."""
    log_shares: NDArray[np.float32]
    """The log of the probability that was kept."""
    rows: NDArray[np.int64]
    token_ids: NDArray[np.int64]
    """With `rows`, the tokens that were kept, in order. A row without a cut has none."""

    def kept(self, row: int) -> NDArray[np.int64]:
        start, end = np.searchsorted(self.rows, [row, row + 1])
        return self.token_ids[start:end]


class Recorder(contextlib.ExitStack):
    def __init__(self, runner: Any, wants_kept: bool) -> None:
        super().__init__()
        self._runner = runner
        self._wants_kept = wants_kept
        self._shares: list[torch.Tensor] = []
        self._masks: list[torch.Tensor] = []
        self._row_counts: list[Any] = []
        self._order: torch.Tensor | None = None

    def __enter__(self) -> Self:
        for module in filter(None, map(sys.modules.get, _SAMPLER_MODULES)):
            self._wrap(module, _CUT, self._cut)
        verifier = getattr(self._runner, "rejection_sampler", None)
        if hasattr(verifier, "_verify"):
            self._wrap(verifier, "_verify", self._verify_chunk)
        elif verifier is not None:
            self._wrap(verifier, "forward", self._verify_drafts)
        return self

    @property
    def saw_a_cut(self) -> bool:
        return bool(self._shares)

    def cut(self, requests: int) -> Cut:
        """Waits for the GPU."""
        counts = [int(count) for part in self._row_counts for count in part.tolist()] or [1] * requests
        *first_rows, rows = itertools.accumulate(counts, initial=0)
        shares, pairs = np.zeros(rows, np.float32), np.empty((0, 2), np.int64)
        if self._shares:  # else every request was greedy
            order = slice(None) if self._order is None else self._order.argsort()
            shares = torch.cat(self._shares)[order].cpu().numpy()
            pairs = torch.cat(self._masks)[order].nonzero().cpu().numpy() if self._masks else pairs
        if (len(counts), len(shares)) != (requests, rows):
            raise RuntimeError(f"vLLM cut {len(shares)} rows for {requests} requests, but {rows} were expected.")
        return Cut(first_rows, shares, np.ascontiguousarray(pairs[:, 0]), pairs[:, 1])

    def _wrap(self, holder: Any, name: str, wrapper: Callable[..., Any]) -> None:
        original = getattr(holder, name)
        setattr(holder, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))
        self.callback(setattr, holder, name, original)

    def _cut(self, cut: Callable[..., torch.Tensor], logits: torch.Tensor, top_k: Any, top_p: Any) -> torch.Tensor:
        before = logits.float().logsumexp(-1)
        logits = cut(logits, top_k, top_p)
        self._shares.append(logits.float().logsumexp(-1) - before)
        if self._wants_kept:
            is_cut = torch.zeros_like(before, dtype=torch.bool)
            if top_k is not None:
                is_cut |= top_k < logits.shape[-1]
            if top_p is not None:
                is_cut |= top_p < 1
            self._masks.append(logits.isfinite() & is_cut[:, None])
        return logits

    def _verify_drafts(self, verify: Callable[..., Any], drafts: Any, *args: Any) -> Any:
        """The first model runner cuts the last row of each request, and then the others."""
        self._order = torch.cat([drafts.bonus_logits_indices, drafts.target_logits_indices])
        self._row_counts.append(np.array(drafts.num_draft_tokens) + 1)
        return verify(drafts, *args)

    def _verify_chunk(self, verify: Callable[..., Any], logits: torch.Tensor, *args: Any) -> Any:
        """The second one goes through the rows in chunks, and does not cut a chunk that needs no cut."""
        recorded = len(self._shares)
        self._row_counts.append(args[3].diff())  # cu_num_logits
        result = verify(logits, *args)
        if len(self._shares) == recorded:
            self._cut(lambda same, *_: same, logits, None, None)
        return result
