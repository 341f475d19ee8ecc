"""Mends the replies of vLLM's token route.

A stream gets no finish reason if it is aborted, and no kept tokens at all. When its reader falls behind, it also loses
the routed experts. And no reply says how many draft tokens were accepted. A newer vLLM has mended all but the last.
"""

import json
from collections.abc import AsyncGenerator
from typing import Any

from vllm.entrypoints.scale_out.token_in_token_out.serving import ServingTokens
from vllm.outputs import RequestOutput
from vllm.utils.serial_utils import numpy2base64
from vllm.v1.engine.output_processor import RequestState

from rollout_runtime import releases
from rollout_runtime.plugin import pacing, patch

Outputs = AsyncGenerator[RequestOutput, None]


def install() -> None:
    pacing.install()  # first, so that the steps whose tokens it holds back are counted too
    make_output, add = RequestState.make_request_output, RequestOutput.add
    serve_plain, serve_stream = ServingTokens.serve_tokens_full_generator, ServingTokens.serve_tokens_stream_generator
    streams_kept_tokens, merges = releases.streams_kept_tokens(serve_stream), releases.merges_last_fields(add)

    def count_and_make_output(state: Any, new_token_ids: list[int], *args: Any, **kwargs: Any) -> Any:
        state.steps = getattr(state, "steps", 0) + bool(new_token_ids)
        output: Any = make_output(state, new_token_ids, *args, **kwargs)
        if output:
            output.steps = state.steps
        return output

    def add_with_last_fields(output: Any, later: Any, aggregate: bool) -> None:
        add(output, later, aggregate)
        if later.finished and len(output.outputs) == len(later.outputs) == 1:
            if not merges:
                output.outputs[0].routed_experts = later.outputs[0].routed_experts
                output.outputs[0].sampling_mask = later.outputs[0].sampling_mask
            output.steps = later.steps

    async def serve_whole_reply(serving: ServingTokens, request: Any, outputs: Outputs, *args: Any, **kw: Any) -> Any:
        if request.sampling_params.n > 1 or not serving.engine_client.vllm_config.speculative_config:
            return await serve_plain(serving, request, outputs, *args, **kw)
        end = _End(serving)
        reply: Any = await serve_plain(serving, request, end.watch(outputs), *args, **kw)
        if getattr(reply, "usage", None):
            reply.usage.speculation = end.speculation
        return reply

    def serve_whole_stream(
        serving: ServingTokens, request: Any, outputs: Outputs, request_id: str, *args: Any, **kw: Any
    ) -> Any:
        if request.sampling_params.n > 1:
            return serve_stream(serving, request, outputs, request_id, *args, **kw)
        end = _End(serving, streams_kept_tokens)
        return end.complete(serve_stream(serving, request, end.watch(outputs), request_id, *args, **kw), request_id)

    patch(RequestState, make_request_output=count_and_make_output)
    patch(RequestOutput, add=add_with_last_fields)
    if releases.renders_replies_itself(ServingTokens):
        _count_drafts_before_rendering(ServingTokens)
    else:
        patch(ServingTokens, serve_tokens_full_generator=serve_whole_reply)
    patch(ServingTokens, serve_tokens_stream_generator=serve_whole_stream)


def _count_drafts_before_rendering(serving_class: Any) -> None:
    build_fields = serving_class._build_response_fields

    def build_with_counts(serving: ServingTokens, request: Any, output: Any, *args: Any, **kwargs: Any) -> Any:
        fields = build_fields(serving, request, output, *args, **kwargs)
        if request.sampling_params.n == 1 and (counts := _speculation(serving, output)):
            fields["usage"].speculation = counts
        return fields

    patch(serving_class, _build_response_fields=build_with_counts)


def _speculation(serving: ServingTokens, last_output: Any) -> dict[str, int] | None:
    if not (drafting := serving.engine_client.vllm_config.speculative_config):
        return None
    return {"steps": last_output.steps, "drafts_per_step": drafting.num_speculative_tokens}


class _End:
    """The last output of a request."""

    def __init__(self, serving: ServingTokens, streams_kept_tokens: bool = False) -> None:
        self._serving = serving
        self._streams_kept_tokens = streams_kept_tokens
        self._drafting = serving.engine_client.vllm_config.speculative_config
        self._output: Any = None

    @property
    def speculation(self) -> dict[str, int] | None:
        return _speculation(self._serving, self._output)

    async def watch(self, outputs: Outputs) -> Outputs:
        async for output in outputs:
            if output.finished:
                self._output = output
            yield output

    async def complete(self, events: AsyncGenerator[str, None], request_id: str) -> AsyncGenerator[str, None]:
        """The events that follow the last output go out in one write."""
        ending = []
        with pacing.paced(request_id):
            async for event in events:
                if self._output is None:
                    yield event
                    continue
                if event.startswith("data: [DONE]") and (chunk := self._missing_chunk()):
                    ending.append(f"data: {json.dumps(chunk)}\n\n")
                ending.append(event)
        yield "".join(ending)

    def _missing_chunk(self) -> dict[str, Any] | None:
        last = self._output and self._output.outputs[0]
        if not last or last.finish_reason == "error":
            return None
        kept = None if self._streams_kept_tokens else last.sampling_mask
        if last.token_ids and not (kept or self._drafting):
            return None
        choice = {"index": 0, "token_ids": [], "finish_reason": last.finish_reason}
        choice["sampling_mask"] = kept and kept.token_ids
        choice["routed_experts"] = None if last.routed_experts is None else numpy2base64(last.routed_experts)
        return {"choices": [choice], "usage": {"speculation": self.speculation}}
