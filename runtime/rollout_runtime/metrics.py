"""An engine's load and token counts, from vLLM's Prometheus page."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from prometheus_client.parser import text_string_to_metric_families

from rollout_runtime.errors import BadReply


@dataclass(frozen=True)
class Metrics:
    taken_at: float
    running: int
    waiting: int
    prompt_tokens: int
    generated_tokens: int
    asleep: bool
    weights_discarded: bool
    speculates: bool = False

    @classmethod
    def parse(cls, page: str) -> Self:
        totals: Counter[str] = Counter()
        for family in text_string_to_metric_families(page):
            for sample in family.samples:
                if sample.name.startswith("vllm:"):
                    totals[sample.labels.get("sleep_state", sample.name)] += int(sample.value)
        if "vllm:num_requests_running" not in totals:
            raise BadReply("The engine reports no request metrics. Start it without --disable-log-stats.")
        return cls(
            taken_at=time.monotonic(),
            running=totals["vllm:num_requests_running"],
            waiting=totals["vllm:num_requests_waiting"],
            prompt_tokens=totals["vllm:prompt_tokens_total"],
            generated_tokens=totals["vllm:generation_tokens_total"],
            asleep=totals["weights_offloaded"] + totals["discard_all"] > 0,
            weights_discarded=totals["discard_all"] > 0,
            speculates="vllm:spec_decode_num_drafts_total" in totals,
        )


@dataclass(frozen=True)
class Throughput:
    prompt_tokens_per_second: float
    generated_tokens_per_second: float

    @classmethod
    def between(cls, readings: Iterable[tuple[Metrics, Metrics]]) -> Self:
        """The sum over engines, each given as an earlier and a later reading."""
        prompt = generated = 0.0
        for earlier, later in readings:
            seconds = later.taken_at - earlier.taken_at
            prompt += (later.prompt_tokens - earlier.prompt_tokens) / seconds
            generated += (later.generated_tokens - earlier.generated_tokens) / seconds
        return cls(prompt, generated)
