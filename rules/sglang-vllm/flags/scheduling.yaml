# What goes into a batch. With DP attention, SGLang shares the engine's limits out among its data-parallel ranks,
# while vLLM's limits are those of one rank.
version: 1
rules:
  - id: running-requests
    kind: flag
    reason: Both limit the requests in a batch, but with DP attention SGLang counts all ranks together and vLLM each by itself.
    from: max-running-requests
    to: max-num-seqs
    reads: {ranks: [dp-size, dp, data-parallel-size], split: enable-dp-attention}
    adjust:
      - {when: {split: .+, ranks: "(?!1$).+"}, number: value // ranks}
    examples:
      - {file: run.sh, before: serve --sglang-max-running-requests 24, after: serve --vllm-max-num-seqs 24}
      - file: run.sh
        before: python -m sglang.launch_server --dp 4 --enable-dp-attention --max-running-requests 24
        after: python -m vllm.entrypoints.cli.main serve --data-parallel-size 4 --max-num-seqs 6

  - id: prefill-chunk
    kind: flag
    reason: >-
      vLLM cuts a prefill to its budget of tokens for one step, which is that of one data-parallel rank. It must be
      positive; to turn chunks off, use --no-enable-chunked-prefill.
    from: chunked-prefill-size
    to: max-num-batched-tokens
    unless: '-\d+|0'
    reads: {ranks: [dp-size, dp, data-parallel-size], split: enable-dp-attention}
    adjust:
      - {when: {split: .+, ranks: "(?!1$).+"}, number: value // ranks}
    examples:
      - file: engines.yaml
        before: "overrides:\n  chunked_prefill_size: 2048  # small steps\n"
        after: "overrides:\n  max_num_batched_tokens: 2048  # small steps\n"

  - id: overlap-schedule
    kind: flag
    reason: Both plan the next step while the GPU runs this one, unless that is turned off.
    from: disable-overlap-schedule
    to: async-scheduling
    takes: none
    negate: true
    examples:
      - {file: engines.yaml, before: "overrides: {disable_overlap_schedule: true}", after: "overrides: {async_scheduling: false}"}

  - id: schedule-policy
    kind: flag
    reason: Of SGLang's orders, vLLM has first come, first served. Its priorities run the other way round.
    from: schedule-policy
    to: scheduling-policy
    values: {fcfs: fcfs}
    examples:
      - {file: run.sh, before: serve --sglang-schedule-policy fcfs, after: serve --vllm-scheduling-policy fcfs}

  - id: priorities
    kind: flag
    reason: >-
      vLLM has --scheduling-policy priority, with nothing to tune. It serves the lowest number first, and SGLang by default
      the highest, so the requests may have to change too.
    gap: server-argument
    review: true
    from:
      [abort-on-priority-when-disabled, default-priority-value, disable-priority-preemption, enable-priority-scheduling,
       priority-scheduling-preemption-threshold, schedule-low-priority-values-first]
    examples:
      - {file: run.sh, before: serve --sglang-enable-priority-scheduling}

  - id: admission
    kind: flag
    reason: This limits which requests are let in, and no flag of the same meaning is in every release of vLLM.
    gap: server-argument
    review: true
    from:
      allow-auto-truncate: a request must ask for it, with truncate_prompt_tokens
      max-prefill-tokens: vLLM has one budget for a step, --max-num-batched-tokens
      max-queued-requests: limit the requests in the router or the client; vLLM 0.30 has max_num_queued_reqs
      prefill-max-requests: see --max-num-seqs and --long-prefill-token-threshold
      schedule-conservativeness: recent releases keep a share of the cache free with --watermark
    examples:
      - {file: run.sh, before: serve --sglang-max-queued-requests 100}

  - id: scheduler-switches
    kind: flag
    reason: These tune the speed of SGLang's own scheduler, tokenizer process and memory pool.
    takes: none
    drop: true
    from:
      [disable-chunked-prefix-cache, disable-tokenizer-batch-decode, enable-dynamic-batch-tokenizer, enable-dynamic-chunking,
       enable-mixed-chunk, enable-page-major-kv-layout, enable-prefill-delayer, enable-tokenizer-batch-encode,
       enable-unified-memory, prefill-round-robin-balance, skip-server-warmup, sleep-on-idle]
    examples:
      - {file: run.sh, before: "# --sglang-enable-mixed-chunk\nserve\n", after: "serve\n"}

  - id: scheduler-settings
    kind: flag
    reason: >-
      These tune the speed of SGLang's own scheduler and tokenizer process, or how it parts its cache between kinds of
      layer. vLLM has one pool for all.
    drop: true
    from:
      [batch-notify-size, dynamic-batch-tokenizer-batch-size, dynamic-batch-tokenizer-batch-timeout, mamba-full-memory-ratio,
       mamba-radix-cache-strategy, mamba-track-interval, min-free-slots-delay, num-continuous-decode-steps,
       pp-async-batch-depth, pp-max-micro-batch-size, prefill-delayer-max-delay-ms, prefill-delayer-max-delay-passes,
       prefill-delayer-queue-min-ratio, prefill-delayer-token-usage-low-watermark, scheduler-recv-interval,
       swa-full-tokens-ratio]
    examples:
      - {file: run.sh, before: serve --sglang-scheduler-recv-interval 4 --tag a, after: serve --tag a}

  - id: watchdog
    kind: flag
    reason: >-
      vLLM 0.28 has no scheduler watchdog; VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS limits one step of an engine with
      several workers. VLLM_ENGINE_ITERATION_TIMEOUT_S is declared, but nothing reads it.
    gap: scheduler-watchdog
    from: [watchdog-timeout, soft-watchdog-timeout]
    drop: true
    examples:
      - {file: run.sh, before: "serve --tag a \\\n  --sglang-watchdog-timeout 60\n", after: "serve --tag a\n"}
