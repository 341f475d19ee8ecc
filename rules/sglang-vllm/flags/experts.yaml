# Mixtures of experts.
version: 1
rules:
  - id: expert-parallel
    kind: flag
    reason: >-
      vLLM takes no size for expert parallelism. Its group is data x prefill-context x tensor parallel, so check that
      upstream's was as large.
    from: [ep, ep-size, expert-parallel-size]
    reads:
      size: [ep-size, ep, expert-parallel-size]
      # A trainer gives the size of its engines in a flag of its own.
      gpus: [tp-size, tp, tensor-parallel-size, --rollout-num-gpus-per-engine]
      ranks: [dp-size, dp, data-parallel-size]
      split: enable-dp-attention
    cases:
      - {when: {size: "1"}, emit: []}
      - {when: {size: <gpus>, split: .+}, emit: [enable-expert-parallel]}
      - {when: {size: <gpus>, ranks: "1?"}, emit: [enable-expert-parallel]}
      - {emit: [enable-expert-parallel], review: true}
    examples:
      - {file: run.sh, before: serve --sglang-ep-size $RANKS --tag a, after: serve --vllm-enable-expert-parallel --tag a}
      - {file: run.sh, before: serve --sglang-ep-size 1 --tag a, after: serve --tag a}

  - id: expert-parallel-switch
    kind: flag
    reason: Both turn expert parallelism on.
    from: enable-ep-moe
    to: enable-expert-parallel
    takes: none
    alias: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-ep-moe, after: serve --vllm-enable-expert-parallel}

  - id: expert-replicas
    kind: flag
    reason: vLLM spreads one copy of the experts over all the engine's GPUs. For more copies, start more engines.
    from: [moe-dp-size, moe-data-parallel-size]
    alias: true
    cases:
      - {when: {moe-dp-size: "1?", moe-data-parallel-size: "1?"}, emit: []}
    examples:
      - {file: run.sh, before: serve --sglang-moe-dp-size 1 --tag a, after: serve --tag a}

  - id: redundant-experts
    kind: flag
    reason: vLLM has redundant experts only as part of its expert load balancer, which moves experts while it serves.
    from: ep-num-redundant-experts
    reads: {balanced: enable-eplb}
    cases:
      - {when: {ep-num-redundant-experts: "0"}, emit: []}
      - when: {balanced: .+}
        emit: ['eplb-config {"num_redundant_experts":<ep-num-redundant-experts>}']
      - emit: ['eplb-config {"num_redundant_experts":<ep-num-redundant-experts>}', enable-eplb]
        review: true
    examples:
      - file: run.sh
        before: "serve \\\n  --sglang-ep-num-redundant-experts $SPARE\n"
        after: "serve \\\n  --vllm-eplb-config \"{\\\"num_redundant_experts\\\":$SPARE}\" \\\n  --vllm-enable-eplb\n"

  - id: expert-balancing
    kind: flag
    reason: >-
      vLLM's load balancer has one algorithm, and records nothing for later use. See --eplb-config, whose step_interval
      is the steps between two rebalancings, and --expert-placement-strategy.
    gap: server-argument
    review: true
    from:
      [enable-deepep-waterfill, enable-expert-distribution-metrics, ep-dispatch-algorithm, eplb-algorithm,
       eplb-min-rebalancing-utilization-threshold, eplb-rebalance-layers-per-chunk, eplb-rebalance-num-iterations,
       expert-distribution-recorder-buffer-size, expert-distribution-recorder-mode, init-expert-location]
    examples:
      - {file: run.sh, before: serve --sglang-eplb-rebalance-num-iterations 500}

  - id: elastic-experts
    kind: flag
    reason: SGLang's elastic expert parallelism outlives a lost rank. --enable-elastic-ep is for changing the engine's size.
    gap: server-argument
    review: true
    from: [elastic-ep-backend, elastic-ep-rejoin, enable-elastic-expert-backup, mooncake-ib-device]
    examples:
      - {file: run.sh, before: serve --sglang-elastic-ep-backend nixl}

  - id: deepep
    kind: flag
    reason: >-
      vLLM has one back end for each DeepEP mode, and needs expert parallelism on. It cannot switch between them as
      SGLang's default, auto, does. With data parallelism, high throughput turns all CUDA graphs off, and low latency
      takes only small steps: check that the choice suits this engine.
    gap: deepep-auto
    from: [moe-a2a-backend, deepep-mode]
    reads: {ranks: [dp-size, dp, data-parallel-size], chunk: chunked-prefill-size}
    cases:
      - when: {moe-a2a-backend: "deepep|", deepep-mode: normal}
        emit: [all2all-backend deepep_high_throughput, enable-expert-parallel]
      - when: {moe-a2a-backend: "deepep|", deepep-mode: low_latency}
        emit: [all2all-backend deepep_low_latency, enable-expert-parallel]
      # Decoding keeps its graphs, and vLLM picks a step that low latency can take.
      - when: {moe-a2a-backend: "deepep|", deepep-mode: "auto|", ranks: "(?!1$).+", chunk: ""}
        emit: [all2all-backend deepep_low_latency, enable-expert-parallel]
        review: true
      - when: {moe-a2a-backend: "deepep|", deepep-mode: "auto|"}
        emit: [all2all-backend deepep_high_throughput, enable-expert-parallel]
        review: true
      - {when: {moe-a2a-backend: none}, emit: []}
    examples:
      - file: run.sh
        before: "MOE=(\n  --sglang-moe-a2a-backend deepep\n  --sglang-deepep-mode low_latency\n)\n"
        after: "MOE=(\n  --vllm-all2all-backend deepep_low_latency\n  --vllm-enable-expert-parallel\n)\n"
      - {file: run.sh, before: serve --sglang-moe-a2a-backend mooncake}

  - id: older-deepep-switch
    kind: flag
    reason: Older releases of SGLang turned DeepEP on with this switch. See --all2all-backend.
    from: enable-deepep-moe
    takes: none
    drop: true
    gap: deepep-auto
    examples:
      - {file: run.sh, before: serve --sglang-enable-deepep-moe --tag a, after: serve --tag a}

  - id: batch-overlap
    kind: flag
    reason: Both overlap two halves of a batch. vLLM does it only with data and expert parallelism over DeepEP.
    from: enable-two-batch-overlap
    to: enable-dbo
    takes: none
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-two-batch-overlap, after: serve --vllm-enable-dbo}

  - id: moe-kernels
    kind: flag
    reason: The value must name one of vLLM's MoE back ends.
    from: moe-runner-backend
    to: moe-backend
    values:
      aiter: aiter
      auto: auto
      cutlass: cutlass
      deep_gemm: deep_gemm
      flashinfer_cutedsl: flashinfer_cutedsl
      flashinfer_cutlass: flashinfer_cutlass
      flashinfer_trtllm: flashinfer_trtllm
      marlin: marlin
      triton: triton
    examples:
      - {file: run.sh, before: serve --sglang-moe-runner-backend marlin, after: serve --vllm-moe-backend marlin}
