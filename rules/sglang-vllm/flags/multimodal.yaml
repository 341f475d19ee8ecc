# Images, video and audio.
version: 1
rules:
  - id: encoder-attention-backend
    kind: flag
    reason: The value must name one of vLLM's attention back ends.
    from: mm-attention-backend
    to: mm-encoder-attn-backend
    values: {sdpa: TORCH_SDPA, fa3: FLASH_ATTN, triton_attn: TRITON_ATTN}
    examples:
      - {before: "Pass `--sglang-mm-attention-backend sdpa`.", after: "Pass `--vllm-mm-encoder-attn-backend TORCH_SDPA`."}

  - id: encoder-data-parallel
    kind: flag
    reason: Both give each tensor-parallel rank the whole encoder and a share of the inputs.
    from: mm-enable-dp-encoder
    takes: none
    cases:
      - emit: [mm-encoder-tp-mode data]
    examples:
      - {file: run.sh, before: serve --sglang-mm-enable-dp-encoder, after: serve --vllm-mm-encoder-tp-mode data}

  - id: inputs-in-a-request
    kind: flag
    reason: Both limit the images, videos and recordings in a request.
    from: limit-mm-data-per-request
    to: limit-mm-per-prompt
    examples:
      - {file: run.sh, before: 'serve --sglang-limit-mm-data-per-request "$LIMITS"', after: 'serve --vllm-limit-mm-per-prompt "$LIMITS"'}

  - id: input-processing
    kind: flag
    reason: This changes what the model sees of an image or a video, and no flag of vLLM's does the same.
    gap: server-argument
    review: true
    from:
      disable-fast-image-processor: see use_fast in --mm-processor-kwargs
      enable-precise-embedding-interpolation: vLLM's code for each model has one way to interpolate
      mm-process-config: --mm-processor-kwargs and --media-io-kwargs part these settings differently
    examples:
      - {file: run.sh, before: serve --sglang-disable-fast-image-processor}

  - id: multimodal-switches
    kind: flag
    reason: vLLM takes every input that the model can, and has its own ways to cache and pass them.
    takes: none
    drop: true
    from: [enable-broadcast-mm-inputs-process, enable-multimodal, enable-prefix-mm-cache, keep-mm-feature-on-device]
    examples:
      - {file: run.sh, before: serve --sglang-enable-multimodal --tag a, after: serve --tag a}
