# LoRA adapters.
version: 1
rules:
  - id: lora-rank
    kind: flag
    reason: vLLM has the same flag, but takes only 1, 8, 16, 32, 64, 128, 256, 320 or 512. Round up.
    from: max-lora-rank
    unless: (?!(?:1|8|16|32|64|128|256|320|512)$)\d+
    examples:
      - {file: run.sh, before: serve --sglang-max-lora-rank 32, after: serve --vllm-max-lora-rank 32}

  - id: loras-in-a-batch
    kind: flag
    reason: Both limit the adapters in a batch. SGLang counts the base model as one, and vLLM does not.
    from: max-loras-per-batch
    to: max-loras
    review: true
    examples:
      - {file: run.sh, before: serve --sglang-max-loras-per-batch 4, after: serve --vllm-max-loras 4}

  - id: loras-on-the-host
    kind: flag
    reason: Both limit the adapters in the host's memory.
    from: max-loaded-loras
    to: max-cpu-loras
    examples:
      - {file: run.sh, before: serve --sglang-max-loaded-loras 16, after: serve --vllm-max-cpu-loras 16}

  - id: lora-adapters
    kind: flag
    reason: This decides which adapters are loaded, or how, and no flag of vLLM's does the same.
    gap: server-argument
    review: true
    from:
      lora-paths: give --enable-lora, --max-lora-rank, and each adapter as NAME=PATH to --lora-modules
      lora-target-modules: --lora-target-modules takes the names of vLLM's fused layers, such as qkv_proj, and not all
      lora-eviction-policy: vLLM always evicts the adapter that was used least recently
      lora-drain-wait-threshold: vLLM does not stop one adapter's requests to let in another's
      lora-strict-loading: vLLM has no switch for how strictly it reads an adapter
      --no-sglang-lora-strict-loading: vLLM has no switch for how strictly it reads an adapter
      experts-shared-outer-loras: recent releases have --enable-moe-shared-loras
      --no-sglang-experts-shared-outer-loras: recent releases have --enable-moe-shared-loras
    examples:
      - {file: run.sh, before: serve --sglang-lora-paths a=/adapters/a}

  - id: lora-switches
    kind: flag
    reason: These tune the speed of SGLang's own LoRA code.
    from: [enable-lora-overlap-loading, lora-use-virtual-experts]
    takes: none
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-enable-lora-overlap-loading --tag a, after: serve --tag a}

  - id: lora-kernels
    kind: flag
    reason: These choose and tune SGLang's own LoRA kernels.
    from: [lora-backend, max-lora-chunk-size]
    drop: true
    examples:
      - {file: run.sh, before: serve --sglang-lora-backend triton --tag a, after: serve --tag a}
