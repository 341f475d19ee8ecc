# The choice and tuning of kernels.
version: 1
rules:
  - id: attention-backend
    kind: flag
    reason: The value must name one of vLLM's attention back ends.
    from: attention-backend
    values:
      fa3: FLASH_ATTN
      flashinfer: FLASHINFER
      triton: TRITON_ATTN
      flashmla: FLASHMLA
      nsa: FLASHMLA_SPARSE
      dsa: FLASHMLA_SPARSE
      cutlass_mla: CUTLASS_MLA
      flex_attention: FLEX_ATTENTION
      tokenspeed_mla: TOKENSPEED_MLA
      trtllm_mla: FLASHINFER_MLA
    examples:
      - {file: run.sh, before: serve --sglang-attention-backend triton, after: serve --vllm-attention-backend TRITON_ATTN}
      - {file: run.sh, before: serve --sglang-attention-backend wave}

  - id: kernel-tuning
    kind: flag
    reason: Both let FlashInfer time its kernels at the start, unless that is turned off.
    from: disable-flashinfer-autotune
    to: enable-flashinfer-autotune
    takes: none
    negate: true
    examples:
      - {file: run.sh, before: serve --sglang-disable-flashinfer-autotune, after: serve --no-vllm-enable-flashinfer-autotune}

  - id: kernel-choices
    kind: flag
    reason: vLLM parts this choice of kernel differently. Leave it out, unless the run depends on it.
    gap: server-argument
    review: true
    from:
      decode-attention-backend: --attention-backend is for both phases
      prefill-attention-backend: --attention-backend is for both phases; see also --attention-config
      bf16-gemm-backend: --linear-backend is for all linear layers
      fp4-gemm-backend: --linear-backend is for all linear layers
      fp4-gemm-runner-backend: --linear-backend is for all linear layers
      fp8-gemm-backend: --linear-backend is for all linear layers
      fp8-gemm-runner-backend: --linear-backend is for all linear layers
      linear-attn-backend: see --gdn-prefill-backend
      linear-attn-decode-backend: vLLM chooses for itself
      linear-attn-prefill-backend: see --gdn-prefill-backend
      sampling-backend: see VLLM_USE_FLASHINFER_SAMPLER
      dsa-topk-backend: vLLM's indexer has one kernel for its top k, which may break ties differently
    examples:
      - {file: run.sh, before: serve --sglang-sampling-backend pytorch}

  - id: sparse-attention-kernels
    kind: flag
    reason: >-
      vLLM has one sparse attention back end for both phases, and picks its kernel by --kv-cache-dtype. Logprobs may
      differ, since SGLang's flashmla_kv rounds the cache to FP8 whatever its type, and a trainer may be matched to one kernel.
    gap: server-argument
    drop: true
    review: true
    from: [dsa-decode-backend, dsa-prefill-backend, nsa-decode-backend, nsa-prefill-backend]
    examples:
      - {file: run.sh, before: serve --sglang-nsa-decode-backend flashmla_kv --tag a, after: serve --tag a}

  - id: precision-switches
    kind: flag
    reason: This turns off a shortcut that changes the numbers, and vLLM may take the same one unasked.
    gap: server-argument
    review: true
    takes: none
    from:
      disable-flashinfer-cutlass-moe-fp4-allgather: vLLM has no switch for quantizing only after the all-gather
      enforce-disable-flashinfer-allreduce-fusion: set pass_config.fuse_allreduce_rms to false in --compilation-config
    examples:
      - {file: run.sh, before: serve --sglang-enforce-disable-flashinfer-allreduce-fusion}

  - id: kernel-settings
    kind: flag
    reason: >-
      These tune SGLang's own kernels, scheduler and memory pool, and vLLM chooses for itself. If the run depends on
      one, see vLLM's --block-size and --attention-config.
    drop: true
    from:
      [deepep-config, dsa-paged-mqa-logits-backend, flashinfer-allreduce-fusion-backend, linear-replayssm-cache-len,
       load-balance-method, mamba-scheduler-strategy, moe-dense-tp-size, page-size, speculative-attention-mode,
       speculative-draft-attention-backend, tbo-token-distribution-threshold, triton-attention-num-kv-splits]
    examples:
      - {file: engines.yaml, before: "overrides:\n  page_size: 32\nname: a\n", after: "overrides: {}\nname: a\n"}

  - id: kernel-switches
    kind: flag
    reason: >-
      These turn one of SGLang's own fusions or shortcuts on or off. vLLM's compiler chooses its own; see pass_config in
      --compilation-config.
    takes: none
    drop: true
    from:
      [disable-attn-tp-gather, disable-shared-experts-fusion,
       enable-aiter-allreduce-fusion, enable-attn-tp-input-scattered, enable-dp-attention-local-control-broadcast,
       enable-flashinfer-allreduce-fusion, enable-fused-moe-sum-all-reduce, enable-fused-qk-norm-rope,
       enable-linear-replayssm, enable-mscclpp, enable-single-batch-overlap,
       enforce-shared-experts-fusion, flashinfer-mla-disable-ragged, pre-warm-nccl, speculative-skip-dp-mlp-sync]
    examples:
      - {file: run.sh, before: serve --sglang-enable-mscclpp --tag a, after: serve --tag a}
