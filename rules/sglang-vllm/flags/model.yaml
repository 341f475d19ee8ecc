# The checkpoint, its tokenizer and its precision.
version: 1
rules:
  - id: model-path
    kind: flag
    reason: vLLM calls the checkpoint the model.
    from: [model, model-path]
    to: model
    places: [server, key]
    reads: {host: host, port: port}
    adjust:
      - {places: [server], when: {port: ""}, ask: "no port is given: SGLang listens on 30000, and vLLM on 8000"}
      - {places: [server], when: {host: ""}, ask: "no host is given: SGLang listens on loopback, and vLLM on every address"}
    examples:
      - file: launch.py
        before: 'run(["python", "-m", "sglang.launch_server", "--model-path", folder])'
        after: 'run(["python", "-m", "vllm.entrypoints.cli.main", "serve", "--model", folder])'

  - id: tokenizer-path
    kind: flag
    reason: Both name a tokenizer other than the checkpoint's.
    from: tokenizer-path
    to: tokenizer
    examples:
      - {file: run.sh, before: serve --sglang-tokenizer-path /words, after: serve --vllm-tokenizer /words}

  - id: config-overrides
    kind: flag
    reason: Both change fields of the checkpoint's config.json.
    from: json-model-override-args
    to: hf-overrides
    adjust:
      - {places: [key], ask: "as a field, vLLM takes a mapping and not JSON in a string"}
    examples:
      - {file: run.sh, before: 'serve --sglang-json-model-override-args "$ROPE"', after: 'serve --vllm-hf-overrides "$ROPE"'}

  - id: context-length
    kind: flag
    reason: Both limit the prompt and the output together.
    from: context-length
    to: max-model-len
    adjust:
      - {when: {value: '[\d.]+[KMGT]i?'}, ask: "write the number out: vLLM reads a capital suffix as a power of two, and has no Ki"}
    examples:
      - {before: "Raise `--sglang-context-length`.", after: "Raise `--vllm-max-model-len`."}

  - id: random-seed
    kind: flag
    reason: vLLM calls it the seed.
    from: random-seed
    to: seed
    places: [server, key]
    examples:
      - {file: engines.yaml, before: "overrides: {random_seed: 7}", after: "overrides: {seed: 7}"}

  - id: model-implementation
    kind: flag
    reason: vLLM runs its own model code or that of Transformers, but not MindSpore's.
    from: model-impl
    values: {sglang: vllm}
    other_values: keep
    unless: mindspore
    examples:
      - {file: run.sh, before: serve --sglang-model-impl transformers, after: serve --vllm-model-impl transformers}

  - id: embedding-model
    kind: flag
    reason: vLLM serves embeddings with its pooling runner. Check that it pools as SGLang did.
    from: is-embedding
    takes: none
    review: true
    cases:
      - emit: [runner pooling]
    examples:
      - {file: run.sh, before: serve --sglang-is-embedding, after: serve --vllm-runner pooling}

  - id: quantization
    kind: flag
    reason: vLLM has the same flag, but not all of SGLang's methods. It finds most of them in the checkpoint by itself.
    from: quantization
    values: {modelopt_fp8: modelopt}
    other_values: keep
    unless: auto-round.*|bitsandbytes|gguf|marlin|mlx_.*|modelslim|mxfp_w4a8|nvfp4_online|petit_nvfp4|qoq|quark_.*|unquant|w4afp8|w8a8_.*
    examples:
      - {file: run.sh, before: serve --sglang-quantization fp8, after: serve --vllm-quantization fp8}

  - id: cache-dtype
    kind: flag
    reason: vLLM has the same flag, but spells bfloat16 out. Its four-bit cache is NVFP4, and SGLang's is MXFP4.
    from: kv-cache-dtype
    values: {bf16: bfloat16}
    other_values: keep
    unless: fp4_e2m1
    examples:
      - {file: run.sh, before: serve --sglang-kv-cache-dtype bf16, after: serve --vllm-kv-cache-dtype bfloat16}
      - {file: run.sh, before: serve --sglang-kv-cache-dtype fp8_e5m2, after: serve --vllm-kv-cache-dtype fp8_e5m2}

  - id: state-dtype
    kind: flag
    reason: Both set the type of a state-space layer's cached state.
    from: mamba-ssm-dtype
    to: mamba-ssm-cache-dtype
    examples:
      - {file: run.sh, before: serve --sglang-mamba-ssm-dtype float32, after: serve --vllm-mamba-ssm-cache-dtype float32}

  - id: precision
    kind: flag
    reason: This changes the numbers that the model computes, and no flag of vLLM's does the same.
    gap: server-argument
    review: true
    from:
      enable-deterministic-inference: set VLLM_BATCH_INVARIANT=1, and give each request a seed
      rl-on-policy-target: vLLM has no kernels that are made to match a trainer's; see VLLM_BATCH_INVARIANT
      enable-fp32-lm-head: recent releases take head_dtype float32 in --hf-overrides
      enable-tf32-matmul: set VLLM_FLOAT32_MATMUL_PRECISION=high
      quantization-param-path: vLLM reads the KV cache's scales from the checkpoint only
      torchao-config: see --quantization torchao, which reads its settings from the model's config
      deepep-dispatcher-output-dtype: vLLM sends tokens in the type that the experts are quantized to
      enable-deepseek-v4-fp4-indexer: see --attention-config
      enable-int8-mamba-checkpoint: vLLM caches these states unquantized; see --mamba-ssm-cache-dtype
      int8-mamba-ckpt-size: vLLM has no separate pool of quantized states
      enable-quant-communications: vLLM has no flag that quantizes what the ranks exchange
      flashinfer-mxfp4-moe-precision: see --moe-backend and --quantization-config
      triton-attention-reduce-in-fp32: vLLM's kernel has no such choice
      triton-attention-split-tile-size: for results that do not depend on the batch, set VLLM_BATCH_INVARIANT=1
    examples:
      - {file: run.sh, before: serve --sglang-enable-fp32-lm-head}

  - id: quantize-at-start
    kind: flag
    reason: vLLM does not run ModelOpt or FlashRL when it starts. Quantize the checkpoint first, or see --quantization.
    gap: server-argument
    review: true
    from:
      [modelopt-checkpoint-restore-path, modelopt-checkpoint-save-path, modelopt-export-path, modelopt-quant,
       quantize-and-serve, rl-quant-profile]
    examples:
      - {file: run.sh, before: serve --sglang-modelopt-quant fp8}

  - id: load-format
    kind: flag
    reason: vLLM has the same flag, but not all of SGLang's loaders.
    from: load-format
    unless: bitsandbytes|flash_rl|gguf|layered|private|remote|remote_instance
    examples:
      - {file: run.sh, before: serve --sglang-load-format dummy, after: serve --vllm-load-format dummy}

  - id: load-strategy
    kind: flag
    reason: vLLM has one option for how it reads safetensors files.
    from: [weight-loader-disable-mmap, weight-loader-prefetch-checkpoints]
    takes: none
    cases:
      - {when: {weight-loader-prefetch-checkpoints: "(?i)(false)?"}, emit: [safetensors-load-strategy eager]}
      - {when: {weight-loader-disable-mmap: "(?i)(false)?"}, emit: [safetensors-load-strategy prefetch]}
    examples:
      - {file: run.sh, before: serve --sglang-weight-loader-disable-mmap, after: serve --vllm-safetensors-load-strategy eager}

  - id: prefetch-threads
    kind: flag
    reason: Both give the threads that read the checkpoint ahead.
    from: weight-loader-prefetch-num-threads
    to: safetensors-prefetch-num-threads
    examples:
      - file: run.sh
        before: serve --sglang-weight-loader-prefetch-num-threads 2
        after: serve --vllm-safetensors-prefetch-num-threads 2

  - id: loading
    kind: flag
    reason: No flag of vLLM's loads a model in this way.
    gap: server-argument
    review: true
    from:
      checkpoint-engine-wait-weights-before-ready: vLLM reports ready at once; hold requests back until the first update
      custom-weight-loader: put the function on a --worker-extension-cls
      decrypted-config-file: see --hf-config-path, which names a folder
      delete-ckpt-after-loading: delete the checkpoint from the launcher
      dllm-algorithm: recent releases have --diffusion-config, with other settings
      dllm-algorithm-config: recent releases have --diffusion-config, with other settings
      model-checksum: verify the files before the server starts
      model-config-parser: see --config-format
      tokenizer-backend: for fastokens, set VLLM_USE_FASTOKENS=1
      weight-loader-drop-cache-after-load: vLLM leaves the checkpoint in the page cache
    examples:
      - {file: run.sh, before: serve --sglang-model-checksum}

  - id: first-weight-version
    kind: flag
    reason: vLLM has no flag that names the version of the first weights. Set it with the first update.
    gap: server-argument
    from: weight-version
    alias: true # a trainer may well have a variable of this name
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-weight-version 0}

  - id: weights-from-a-peer
    kind: flag
    reason: vLLM cannot start from the weights of a running SGLang server. See --load-format and --weight-transfer-config.
    gap: server-argument
    review: true
    from:
      - engine-info-bootstrap-port
      - modelexpress-config
      - remote-instance-weight-loader-backend
      - remote-instance-weight-loader-seed-instance-ip
      - remote-instance-weight-loader-seed-instance-service-port
      - remote-instance-weight-loader-send-weights-group-ports
      - remote-instance-weight-loader-start-seed-via-transfer-engine
    examples:
      - {file: run.sh, before: serve --sglang-remote-instance-weight-loader-backend nccl}
