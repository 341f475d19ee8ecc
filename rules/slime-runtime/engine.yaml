# What slime, and a project derived from it, adds around the engine. Builds on the pack sglang-runtime.
version: 1
rules:
  - id: own-options
    kind: flag
    reason: Upstream defines this option itself.
    from: [config, router-ip, router-port, router-request-timeout-secs, server-concurrency]
    places: [prefixed]
    examples:
      - {file: run.sh, before: serve --sglang-router-port 4000, after: serve --vllm-router-port 4000}

  - id: image-variables
    kind: env
    reason: Only slime's image, or the patched SGLang in it, reads this variable.
    from: [SGLANG_IMAGE_*, SGLANG_TENSOR_DUMP_*]
    examples:
      - {file: run.sh, before: export SGLANG_TENSOR_DUMP_FOLDER=out}

  - id: delta-receiver
    kind: flag
    reason: Only slime's patched SGLang has this option.
    from: [update-weight-delta-chunk-bytes, update-weight-delta-read-workers]
    drop: true
    gap: delta-weights
    examples:
      - {file: run.sh, before: serve --sglang-update-weight-delta-read-workers 4 -v, after: serve -v}

  - id: gap-weights-checker
    kind: route
    reason: The pinned vLLM cannot snapshot or compare its weights. On 0.36.0 the runtime answers this route.
    scope: "*.py"
    from: /weights_checker
    via: [_make_request]
    gap: weight-checker
    examples:
      - {file: client.py, before: self._make_request("weights_checker")}

  - id: post-process-weights
    kind: route
    reason: The runtime answers this route. vLLM restores and repacks quantized weights by itself.
    scope: "*.py"
    from: /post_process_weights
    via: [_make_request]
    keep: true
    examples:
      - {file: client.py, before: self._make_request("post_process_weights")}

  - id: pull-weights
    kind: route
    reason: The runtime answers this route, which slime patches into SGLang.
    scope: "*.py"
    from: /pull_weights
    via: [_make_request]
    keep: true
    examples:
      - {file: client.py, before: self._make_request("pull_weights")}

  - id: gap-engine-metrics
    kind: route
    reason: Only slime's patched router gathers its engines' metrics.
    scope: "*.py"
    from: /engine_metrics
    via: [_make_request]
    gap: router-metrics
    examples:
      - {file: client.py, before: self._make_request("engine_metrics")}
