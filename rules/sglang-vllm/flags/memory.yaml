# The GPU's memory, the KV cache, and what is moved to the host.
version: 1
rules:
  - id: memory-fraction
    kind: flag
    reason: >-
      Both set the share of the GPU's memory that the engine takes, but vLLM's share also holds its activations and
      graphs. The same number is safe, and leaves less for the KV cache: raise it if there is room.
    from: mem-fraction-static
    to: gpu-memory-utilization
    adjust:
      - ask: the number is upstream's, and gives vLLM a smaller KV cache
    examples:
      - file: run.sh
        before: serve --sglang-mem-fraction-static=${SGLANG_MEM_FRACTION_STATIC}
        after: serve --vllm-gpu-memory-utilization=${VLLM_GPU_MEMORY_UTILIZATION}
      - {file: plan.py, before: share = args.sglang_mem_fraction_static, after: share = args.vllm_gpu_memory_utilization}

  - id: memory-saver
    kind: flag
    reason: vLLM gives up its memory by sleeping.
    from: enable-memory-saver
    to: enable-sleep-mode
    takes: none
    examples:
      - {file: run.sh, before: serve --sglang-enable-memory-saver, after: serve --vllm-enable-sleep-mode}

  - id: prefix-cache
    kind: flag
    reason: vLLM's prefix cache does the work of the radix cache, and is on unless it is turned off.
    from: disable-radix-cache
    to: enable-prefix-caching
    takes: none
    negate: true
    examples:
      - {file: run.sh, before: serve --sglang-disable-radix-cache, after: serve --no-vllm-enable-prefix-caching}

  - id: one-kind-of-cache
    kind: flag
    reason: Both give layers with a sliding window as much cache as the others.
    from: disable-hybrid-swa-memory
    to: disable-hybrid-kv-cache-manager
    takes: none
    examples:
      - {file: run.sh, before: serve --sglang-disable-hybrid-swa-memory, after: serve --vllm-disable-hybrid-kv-cache-manager}

  - id: cache-limits
    kind: flag
    reason: This decides how much is cached, or what, and no flag of vLLM's does the same.
    gap: server-argument
    review: true
    from:
      max-total-tokens: give --kv-cache-memory-bytes, or the tokens divided by the block size as --num-gpu-blocks-override
      max-mamba-cache-size: vLLM keeps these states in the KV cache's pool; see --max-num-seqs
      prefill-only-disable-kv-cache: see --runner pooling
      radix-cache-backend: vLLM's prefix cache cannot be replaced by a flag
      radix-eviction-policy: vLLM always evicts what was used least recently
      strip-thinking-cache: vLLM caches the output too
      enable-session-radix-cache: vLLM does not group its cache by session
      enable-weights-cpu-backup: vLLM keeps the weights on the host if it is put to sleep at level 1
      enable-draft-weights-cpu-backup: vLLM keeps the weights on the host if it is put to sleep at level 1
    examples:
      - {file: run.sh, before: serve --sglang-max-total-tokens 4096}

  - id: layer-offload
    kind: flag
    reason: Both pick the same layers to keep on the host, but vLLM moves all their weights unless --offload-params says which.
    from: [offload-group-size, offload-num-in-group, offload-prefetch-step]
    unless: '-\d+'
    adjust:
      - ask: more of each layer leaves the GPU than upstream's did
    examples:
      - {file: run.sh, before: serve --sglang-offload-group-size 4, after: serve --vllm-offload-group-size 4}

  - id: weights-on-the-host
    kind: flag
    reason: vLLM runs no experts on the CPU, and offloads in one way. See --cpu-offload-gb and --cpu-offload-params.
    gap: server-argument
    review: true
    from:
      [kt-cpuinfer, kt-max-deferred-experts-per-token, kt-method, kt-num-gpu-experts, kt-threadpool-count, kt-weight-path,
       offload-mode]
    examples:
      - {file: run.sh, before: serve --sglang-kt-method AMXINT8}

  - id: host-cache
    kind: flag
    reason: >-
      vLLM has none of SGLang's cache tiers. For a KV cache on the host, give --kv-offloading-size, in GiB for all the
      tensor-parallel ranks together, and --kv-offloading-backend. Storage behind it needs a --kv-transfer-config.
    gap: host-cache
    review: true
    from:
      [enable-hierarchical-cache, enable-hisparse, enable-lmcache, hicache-io-backend, hicache-mem-layout, hicache-ratio,
       hicache-size, hicache-storage-backend, hicache-storage-backend-extra-config, hicache-storage-prefetch-policy,
       hicache-write-policy, hierarchical-sparse-attention-extra-config, hisparse-config, lmcache-config-file]
    examples:
      - {file: run.sh, before: serve --sglang-enable-hierarchical-cache}
