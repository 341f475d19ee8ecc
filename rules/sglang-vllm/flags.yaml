# SGLang's server flags, for a project that passes them through under a prefix or starts a server itself.
# This file has the family and the flags that need no change. The others are in flags/, by topic.
#
# A flag is dropped only if it tunes the speed or the log of a part that vLLM does not have, or asks for what vLLM
# does anyway. One that sets a limit, changes results or has effects outside the engine is translated, or it stays
# and points to a gap. In a reason, a flag with dashes before it is vLLM's.
version: 1
rules:
  - id: engine-flags
    kind: flag-family
    reason: >-
      No rule says what this flag is in vLLM, and a swapped prefix could name one that does not exist.
      Add a flag rule for it.
    from: --sglang-
    to: --vllm-
    keys: [overrides]
    commands: [sglang.launch_server]
    examples:
      - {file: run.sh, before: serve --sglang-unheard-of 3}
      - {before: "Engine options start with `--sglang-`.", after: "Engine options start with `--vllm-`."}

  - id: same-in-vllm
    kind: flag
    reason: vLLM has a flag of the same name and meaning.
    from:
      - cpu-offload-gb
      - data-parallel-size
      - disable-custom-all-reduce
      - download-dir
      - dtype
      - enable-eplb
      - enable-lora
      - enable-mamba-cache-stochastic-rounding
      - enable-mfu-metrics
      - enable-ssl-refresh
      - mamba-backend
      - mamba-cache-philox-rounds
      - model-loader-extra-config
      - pipeline-parallel-size
      - revision
      - served-model-name
      - skip-tokenizer-init
      - ssl-ca-certs
      - ssl-certfile
      - ssl-keyfile
      - stream-interval
      - tokenizer-mode
      - tool-server
    examples:
      - {file: run.sh, before: serve --sglang-dtype half, after: serve --vllm-dtype half}

  - id: same-on-a-server
    kind: flag
    reason: vLLM's server has a flag of the same name and meaning.
    from: [enable-return-routed-experts, host, nnodes, port, trust-remote-code]
    places: [server, key]
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --host 127.0.0.1 --port 9000
        after: python -m vllm.entrypoints.cli.main serve --host 127.0.0.1 --port 9000

  - id: set-by-the-launcher
    kind: flag
    reason: Whatever starts the engines sets this for each of them, so it has no form with the prefix.
    gap: server-argument
    from:
      [dist-init-addr, enable-return-routed-experts, host, model, model-path, nccl-init-addr, nnodes, node-rank, port,
       random-seed, tensor-parallel-size, tp, tp-size, trust-remote-code]
    places: [prefixed]
    alias: true
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-dist-init-addr head:5000}

  - id: config-file
    kind: flag
    reason: vLLM also reads its flags from a file, but no rule has translated the keys in this one.
    gap: server-argument
    from: config
    alias: true
    review: true
    examples:
      - file: run.sh
        before: python -m sglang.launch_server --config engine.yaml
        after: python -m vllm.entrypoints.cli.main serve --config engine.yaml

  - id: serve-subcommand
    kind: text
    reason: The module that stands for SGLang's launcher is vLLM's command line, which serves only when told to.
    pattern: |-
      (?x)
      ( -m ["']? ( ,\s* | \s+ (?: -\ + )? | \ *\\\s+ ) (["']?) vllm\.entrypoints\.cli\.main \3 )
      (?! [\w.]\w | [\s"',\\-]+ (?: serve | bench | chat | complete | launch | run-batch | collect-env ) (?! [\w-] ) )
    to: \1\2\3serve\3
    examples:
      - file: compose.yaml
        before: "command:\n  - python\n  - -m\n  - sglang.launch_server\n"
        after: "command:\n  - python\n  - -m\n  - vllm.entrypoints.cli.main\n  - serve\n"
