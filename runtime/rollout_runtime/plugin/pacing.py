"""Lets the chunks of a stream carry several tokens.

With a chunk for each token, the API process is the limit long before the GPU is. So tokens are held back before vLLM
builds an output and wakes a task for them. A stream's first token goes out at once, and its end takes all that is held.
"""

import contextlib
import math
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from vllm.v1.engine.output_processor import RequestState

from rollout_runtime.plugin import patch

_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.1, 1.0
_CHUNKS_A_SECOND = 2000
"""What the streams of one API process share."""

_open_streams: Counter[str] = Counter()


def chunk_seconds(streams: int) -> float:
    """Tokens that come sooner than this after a chunk go out with a later one."""
    return min(max(streams / _CHUNKS_A_SECOND, _SHORTEST_SECONDS), _LONGEST_SECONDS)


@contextlib.contextmanager
def paced(request_id: str) -> Iterator[None]:
    _open_streams[request_id] += 1
    try:
        yield
    finally:
        _open_streams[request_id] -= 1
        if not _open_streams[request_id]:
            del _open_streams[request_id]


def install() -> None:
    create, make_output = RequestState.__init__, RequestState.make_request_output

    def hold_or_make_output(
        state: Any, new_token_ids: list[int], pooling_output: Any, finish_reason: Any, *args: Any, **kwargs: Any
    ) -> Any:
        state.held_tokens += new_token_ids
        is_paced = finish_reason is None and state.external_req_id in _open_streams
        if is_paced and time.monotonic() < state.next_chunk:
            return None
        tokens, state.held_tokens = state.held_tokens, []
        if is_paced and tokens:
            state.next_chunk = time.monotonic() + chunk_seconds(len(_open_streams))
        return make_output(state, tokens, pooling_output, finish_reason, *args, **kwargs)

    def create_with_nothing_held(state: Any, *args: Any, **kwargs: Any) -> None:
        create(state, *args, **kwargs)
        state.held_tokens, state.next_chunk = [], -math.inf

    patch(RequestState, __init__=create_with_nothing_held, make_request_output=hold_or_make_output)
