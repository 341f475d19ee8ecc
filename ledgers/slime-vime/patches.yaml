# The patches that vime applies to vLLM. `syncbot rules update` adds those of later cutoffs. Their owners, pins and order
# were not published with them, so the Dockerfile's order counts until `order` is filled in.
version: 1
dockerfile: docker/Dockerfile
patches:
  - path: docker/patch/latest/vllm.patch
    reason: Adds speculative statistics, the weight version and streamed sampling masks to generate responses.
    gaps: [G2, G3, G11]
    engine_prs: ["55935"]
    as_of: 2026-09

  - path: docker/patch/latest/vllm-pull_weights.patch
    reason: Lets each host pull a full or delta checkpoint.
    gaps: [G1]
    as_of: 2026-09

  - path: docker/patch/latest/vllm-pd-request-metrics.patch
    reason: Times each request of prefill/decode disaggregation, in part.
    gaps: [G5]
    as_of: 2026-09

  - path: docker/patch/latest/vllm-inflight-queue-diagnostics.patch
    reason: Reports the in-flight queue of each data-parallel rank.
    gaps: [G9]
    standing: submitted
    engine_prs: ["55274"]
    as_of: 2026-09
