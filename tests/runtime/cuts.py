"""What top-k and top-p keep, worked out from transformers' logprobs."""

import pytest
from rollout_runtime.sampling import asks_for_kept_tokens

CUTS = [{"top_k": 1}, {"top_k": 4}, {"top_p": 0.7}, {"top_k": 30, "top_p": 0.9}, {}, {"temperature": 0}]


def assert_cut(rows, generation, tolerance):
    """`rows` has the distribution of each generated token, at the request's temperature."""
    sampling = generation.sampling
    top_k, top_p = sampling.get("top_k", 0), sampling.get("top_p", 1)
    asks = asks_for_kept_tokens(sampling)
    assert len(generation.kept_tokens) == asks * len(generation.token_ids)
    assert generation.token_ids
    for step, (row, token) in enumerate(zip(rows, generation.token_ids, strict=True)):
        kept = generation.kept_tokens[step] if asks else []
        assert bool(kept) == (asks and (top_k > 0 or top_p < 1))
        expected = row[token] - (row[kept].logsumexp(0) if kept else 0)
        assert generation.logprobs[step] == pytest.approx(expected.item(), abs=tolerance)
        if kept:
            assert token in kept
            _assert_best(row, kept, top_k or len(row), top_p, tolerance)


def _assert_best(row, kept, top_k, top_p, tolerance):
    """They are the likeliest tokens, and just enough of them. Rounding may swap tokens at the edge."""
    best = row.topk(top_k).values
    assert row[kept].min() >= best[min(len(kept), top_k) - 1] - tolerance
    shares = (row[kept] - best.logsumexp(0)).exp()
    assert shares.sum() >= top_p - tolerance
    assert shares.sum() - shares.min() <= top_p + tolerance
