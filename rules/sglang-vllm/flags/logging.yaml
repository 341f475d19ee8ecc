# Logs, metrics, traces and aids to debugging.
version: 1
rules:
  - id: metrics
    kind: flag
    reason: vLLM always serves its metrics, with token histograms and for each data-parallel rank.
    from: [enable-metrics, collect-tokens-histogram, enable-metrics-for-all-schedulers]
    takes: none
    drop: true
    examples:
      - {file: run.py, before: 'argv = ["--sglang-enable-metrics", "--tag", "a"]', after: 'argv = ["--tag", "a"]'}

  - id: log-level
    kind: flag
    reason: vLLM takes its log level from the variable VLLM_LOGGING_LEVEL, not from a flag.
    gap: server-argument
    from: log-level
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-log-level debug}

  - id: http-log-level
    kind: flag
    reason: Both set the log level of the HTTP server.
    from: log-level-http
    to: uvicorn-log-level
    values: {critical: critical, debug: debug, error: error, info: info, warning: warning}
    examples:
      - {file: run.sh, before: serve --sglang-log-level-http error, after: serve --vllm-uvicorn-log-level error}

  - id: request-log
    kind: flag
    reason: Both log each request. vLLM logs the replies too only with --enable-log-outputs.
    from: log-requests
    to: enable-log-requests
    takes: none
    examples:
      - {file: run.sh, before: serve --sglang-log-requests, after: serve --vllm-enable-log-requests}

  - id: layer-markers
    kind: flag
    reason: Both mark each layer for NVIDIA's profiler.
    from: enable-layerwise-nvtx-marker
    to: enable-layerwise-nvtx-tracing
    takes: none
    examples:
      - {file: run.sh, before: serve --sglang-enable-layerwise-nvtx-marker, after: serve --vllm-enable-layerwise-nvtx-tracing}

  - id: traces
    kind: flag
    reason: >-
      vLLM sends traces whenever it has --otlp-traces-endpoint, which is a URL. SGLang's is a host and a port, and is used
      only with enable-trace.
    gap: server-argument
    review: true
    from: [enable-trace, otlp-traces-endpoint, trace-modules]
    examples:
      - {file: run.sh, before: serve --sglang-enable-trace}

  - id: metric-shapes
    kind: flag
    reason: vLLM's metrics have other names, and buckets and labels of their own. Change what reads them.
    gap: server-argument
    review: true
    from:
      [bucket-e2e-request-latency, bucket-inter-token-latency, bucket-time-to-first-token, extra-metric-labels,
       generation-tokens-buckets, prefill-delayer-forward-passes-buckets, prefill-delayer-wait-seconds-buckets,
       prompt-tokens-buckets, tokenizer-metrics-allowed-custom-labels, tokenizer-metrics-custom-labels-header]
    examples:
      - {file: run.sh, before: serve --sglang-bucket-time-to-first-token 0.1 1}

  - id: reports
    kind: flag
    reason: Another program may read what this writes, and vLLM does not write the same.
    gap: server-argument
    review: true
    from:
      crash-dump-folder: vLLM logs the batch that failed, and keeps no earlier requests
      enable-forward-pass-metrics: see --enable-logging-iteration-details, which only logs
      forward-pass-metrics-ipc-name: vLLM publishes nothing for each step
      forward-pass-metrics-worker-id: vLLM publishes nothing for each step
      export-metrics-to-file: scrape /metrics
      export-metrics-to-file-dir: scrape /metrics
      kv-events-config: --kv-events-config also needs enable_kv_cache_events, and its events differ
      log-requests-format: see --log-config-file
      log-requests-level: see --max-log-len and --enable-log-outputs
      log-requests-target: see --log-config-file
      uvicorn-access-log-exclude-prefixes: --disable-access-log-for-endpoints takes whole paths, with commas between them
    examples:
      - {file: run.sh, before: serve --sglang-crash-dump-folder /dumps}

  - id: debugging
    kind: flag
    reason: >-
      This looks into SGLang's own model code or cache. In vLLM, see --enforce-eager and --profiler-config, or add hooks
      with a --worker-extension-cls.
    gap: server-argument
    review: true
    from:
      [custom-sigquit-handler, debug-cuda-graph, debug-tensor-dump-input-file, debug-tensor-dump-layers,
       debug-tensor-dump-output-folder, enable-profile-cuda-graph, enable-torch-compile-debug-mode, forward-hooks, kv-canary,
       kv-canary-real-data, kv-canary-sweep-interval, msprobe-dump-config, stat-loggers, uses-mamba-radix-cache]
    examples:
      - {file: run.sh, before: serve --sglang-kv-canary raise}

  - id: log-switches
    kind: flag
    reason: These only add timings to SGLang's log.
    from: [enable-request-time-stats-logging, show-time-cost]
    takes: none
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-show-time-cost --tag a, after: serve --tag a}

  - id: log-settings
    kind: flag
    reason: These say when SGLang's own scheduler reports. vLLM logs by the clock; see VLLM_LOG_STATS_INTERVAL.
    from: [decode-log-interval, gc-warning-threshold-secs, load-snapshot-publish-interval]
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-decode-log-interval 10 --tag a, after: serve --tag a}
