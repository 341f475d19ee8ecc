# What slime can do through SGLang and vime cannot through vLLM. `syncbot rules update` adds the gaps of later cutoffs.
# Those with `as_of` are from vime's sync pull requests of that time, which name no files: `paths` and `tests` are slime's
# files on the same subject, and `look_for` holds search terms. Both are model-labelled, as is an id that is no number.
version: 1
gaps:
  - id: G1
    capability: Host-local pull of full or delta checkpoints
    status: carried
    patches: [vllm-pull_weights.patch]
    paths: [/docker/patch/latest/sglang-pull_weights.patch]
    look_for: ["*pull_weights*"]
    as_of: 2026-09

  - id: G2
    capability: Speculative statistics in generate responses
    status: carried
    patches: [vllm.patch]
    as_of: 2026-09

  - id: G3
    capability: The request's weight version in generate responses
    status: carried
    patches: [vllm.patch]
    look_for: ["*weight_version*"]
    as_of: 2026-09

  - id: G5
    capability: Per-request timing of prefill/decode disaggregation
    status: partial
    patches: [vllm-pd-request-metrics.patch]
    as_of: 2026-09

  - id: G7
    capability: Top-p replay together with speculative decoding
    evidence: [One test runs with top-p 1.0 instead of 0.95.]
    paths: [/docker/patch/latest/sglang-top_p.patch]
    as_of: 2026-09

  - id: G8
    capability: Deterministic alignment of GLM training and rollout
    evidence: [Its tests stay out of CI.]
    tests:
      - tests/test_glm52_6layer_deterministic_e2e.py
      - tests/test_glm52_layerwise_zero_e2e.py
    paths: [/docker/patch/latest/sglang-deterministic.patch]
    as_of: 2026-09
    items:
      - id: G8.6
        capability: A part of G8 that vLLM proved to have natively
        status: native

  - id: G9
    capability: In-flight queue diagnostics for each data-parallel rank
    status: carried
    engine_prs: ["55274"]
    patches: [vllm-inflight-queue-diagnostics.patch]
    look_for: ["*inflight*"]
    as_of: 2026-09

  - id: G11
    capability: Token-aligned sampling masks while streaming
    status: carried
    engine_prs: ["55935"]
    patches: [vllm.patch]
    look_for: ["*sampling_mask*"]
    as_of: 2026-09

  - id: G12
    capability: Profiler options at run time
    as_of: 2026-09

  - id: host-cache-release
    capability: Releasing the host cache
    paths: [/docker/patch/latest/sglang-release_hicache.patch]
    as_of: 2026-09
