"""The pacing of streams, on vLLM's own output processor and with a clock that the test sets."""

import contextlib
from types import SimpleNamespace

import numpy as np
import pytest
from on_release import IS_PINNED
from rollout_runtime.plugin import pacing
from vllm.sampling_params import RequestOutputKind, SamplingParams
from vllm.v1.engine import EngineCoreOutput, EngineCoreRequest, FinishReason
from vllm.v1.engine.output_processor import OutputProcessor, RequestOutputCollector, RequestState
from vllm.v1.outputs import LogprobsLists

pytestmark = pytest.mark.newest


class Stream:
    """Token `n` has the logprob `-n`."""

    def __init__(self):
        self.now = 0
        self.processor = OutputProcessor(None, **{"log_stats" if IS_PINNED else "collect_stats": False})
        self.queue = RequestOutputCollector(RequestOutputKind.DELTA, "inner")
        sampling = SamplingParams(logprobs=0, detokenize=False, output_kind=RequestOutputKind.DELTA)
        absent = dict.fromkeys(("mm_features", "pooling_params", "lora_request", "cache_salt", "data_parallel_rank"))
        request = EngineCoreRequest("inner", [1], sampling_params=sampling, arrival_time=0, **absent)
        request.external_req_id = "stream"
        self.processor.add_request(request, None, queue=self.queue)

    def step(self, now, token, finish_reason=None):
        self.now = now
        logprobs = LogprobsLists(np.array([[token]]), np.array([[-float(token)]]), np.array([1]), [0])
        own, packed = ({"new_logprobs": logprobs}, {}) if IS_PINNED else ({}, {"packed_logprobs": logprobs})
        output = EngineCoreOutput("inner", [token], finish_reason=finish_reason, **own)
        self.processor.process_outputs([output], **packed)
        return self.chunk()

    def chunk(self):
        if (output := self.queue.get_nowait()) is None:
            return None
        (chunk,) = output.outputs
        assert [{token: entry.logprob for token, entry in each.items()} for each in chunk.logprobs] == [
            {token: -token} for token in chunk.token_ids
        ]
        return chunk.token_ids


@pytest.fixture
def stream(monkeypatch):
    for name in ("__init__", "make_request_output"):
        monkeypatch.setattr(RequestState, name, getattr(RequestState, name))  # so that the patch is undone
    pacing.install()
    stream = Stream()
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: stream.now))
    return stream


@pytest.mark.parametrize(("streams", "seconds"), [(1, 0.1), (1000, 0.5), (5000, 1)])
def test_the_first_token_comes_at_once_and_the_others_wait_longer_among_more_streams(stream, streams, seconds):
    with contextlib.ExitStack() as opened:
        for name in ["stream", *map(str, range(streams - 1))]:
            opened.enter_context(pacing.paced(name))
        chunks = [stream.step(share * seconds, token) for token, share in enumerate([0, 0.5, 0.99, 1.01, 1.5])]
        assert chunks == [[0], None, None, [1, 2, 3], None]
        assert stream.step(1.6 * seconds, 5, FinishReason.LENGTH) == [4, 5]


def test_an_abort_delivers_the_tokens_that_were_held(stream):
    with pacing.paced("stream"):
        assert [stream.step(0, token) for token in (5, 6, 7)] == [[5], None, None]
        stream.processor.abort_requests(["stream"], internal=False)
        assert stream.chunk() == [6, 7]


def test_the_streams_of_other_routes_are_left_alone(stream):
    with pacing.paced("stream"):
        pass
    with pacing.paced("another"):
        assert [stream.step(0, token) for token in (5, 6)] == [[5], [6]]
