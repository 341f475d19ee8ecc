# What slime and vime add around the engine. Builds on the pack sglang-vllm.
version: 1
disable: [kill-engines, stop-engines]
rules:
  - id: kill-vime-engines
    kind: shell
    reason: >-
      vime's own scripts end the engines with this pattern, for `vllm serve` and its workers. It does not match the router.
      The brackets keep it from matching the shell that runs it.
    from: [pkill, "-9", sglang]
    to: [pkill, "-9", "-f", "[v]llm serve|VLL[M]::"]
    examples:
      - {file: stop.sh, before: pkill -9 sglang, after: "pkill -9 -f '[v]llm serve|VLL[M]::'"}

  - id: stop-vime-engines
    kind: shell
    reason: No process is called vllm; see kill-vime-engines.
    from: [pkill, sglang]
    to: [pkill, "-f", "[v]llm serve|VLL[M]::"]
    examples:
      - {file: stop.sh, before: pkill sglang, after: "pkill -f '[v]llm serve|VLL[M]::'"}

  - id: own-options
    kind: flag
    reason: vime defines these options itself.
    from: [config, router-ip, router-port, server-concurrency, enable-deterministic-inference]
    places: [prefixed]
    examples:
      - {file: run.sh, before: serve --sglang-router-port 4000, after: serve --vllm-router-port 4000}

  - id: router-timeout
    kind: flag
    reason: >-
      vime calls its own option --router-request-timeout-secs, but vllm-router defines that too, and a parser that gets
      both stops. Use the name that your fork defines.
    from: router-request-timeout-secs
    places: [prefixed]
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-router-request-timeout-secs 9}

  - id: set-by-the-fork
    kind: flag
    reason: vime sets this for each engine itself, so it has no --vllm- form.
    gap: server-argument
    from:
      - enable-return-routed-experts
      - host
      - model-path
      - nnodes
      - node-rank
      - port
      - random-seed
      - tp
      - tp-size
      - trust-remote-code
    places: [prefixed]
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-tp-size 2}

  - id: delta-receiver
    kind: flag
    reason: Only slime's patched SGLang has this option.
    from: [update-weight-delta-chunk-bytes, update-weight-delta-read-workers]
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-update-weight-delta-read-workers $((2 * N)) -v, after: serve -v}

  - id: patched-variable
    kind: env
    reason: Only slime's patched SGLang reads this variable.
    from: SLIME_ENABLE_PROFILING
    examples:
      - {file: run.sh, before: export SLIME_ENABLE_PROFILING=1}
      - {file: run.sh, before: export SLIME_HOST_IP=127.0.0.1, after: export VIME_HOST_IP=127.0.0.1}

  - id: sglang-imports
    kind: protect
    reason: vime does not carry this module. Its FP8 helpers are in fp8_helpers.py; the rest has no counterpart.
    pattern: sglang\b(?:(?<=megatron_utils\.sglang)|(?<=from \.sglang)|(?<=\.\.sglang)(?= import))
    review: true
    examples:
      - {file: slime/backends/megatron_utils/update_weight/send.py, before: from ..sglang import Bucket}

  - id: engine-requests
    kind: route
    reason: The engine class sends this to a route that vLLM does not have under that name or with that body.
    scope: /slime/backends/sglang_utils/
    from:
      - /destroy_weights_update_group
      - /init_weights_update_group
      - /post_process_weights
      - /release_memory_occupation
      - /resume_memory_occupation
      - /update_weights_from_disk
      - /update_weights_from_distributed
      - /update_weights_from_tensor
      - /weights_checker
    via: [_make_request]
    examples:
      - {file: slime/backends/sglang_utils/client.py, before: self._make_request("weights_checker")}

  - id: teacher-url
    kind: text
    reason: The teacher is a vLLM server, whose generate route takes token ids.
    pattern: (--rm-url[ =]\S+?)(?<!/v1)/generate\b
    to: \1/inference/v1/generate
    review: true
    examples:
      - {before: "--rm-url http://$TEACHER/generate", after: "--rm-url http://$TEACHER/inference/v1/generate"}

  - id: router-version
    kind: text
    reason: The two routers number their versions differently, so this test may now choose the wrong branch.
    pattern: sglang_router\.__version__
    to: vllm_router.__version__
    review: true
    examples:
      - {file: routes.py, before: 'sglang_router.__version__ < "0.3"', after: 'vllm_router.__version__ < "0.3"'}
